#include "common/run_flags.hpp"

#include <algorithm>
#include <chrono>
#include <iostream>

#include <hoist/support/diagnostic.hpp>

namespace hoist::cli {
namespace {

// Enough for real work, yet rules that grow a term for ever stop before memory, or the disk, is full.
constexpr std::uint64_t default_fuel = 100'000'000;
constexpr std::uint64_t default_traced_fuel = 10'000'000;
constexpr std::uint64_t default_cheap_fuel = 10'000'000'000;

}  // namespace

void RunFlags::add_to(Command& command) {
  command.option("--trace", trace_, "Write every step to this file, for `hoist trace`").value_name("F");
  command.flag("--timings", timings_, "Record in the trace how long each step took");
  command.flag("--steps-only", steps_only_,
               "Leave out of the trace the calls that rules make, which is faster");
  command
      .option("--fuel", fuel_,
              "Stop after N rule applications and recursive calls (default: 10^8 or more; 10^7 with --trace)")
      .value_name("N");
  command.option("--deadline", deadline_seconds_, "Stop after this long").value_name("SECONDS");
}

RunOptions RunFlags::limits() const {
  if (timings_ && !tracing()) throw support::InputError("--timings needs --trace");
  if (steps_only_ && !tracing()) throw support::InputError("--steps-only needs --trace");
  const std::uint64_t untraced_fuel = cheap_steps_ ? default_cheap_fuel : default_fuel;
  RunOptions options{.fuel = fuel_.value_or(tracing() ? default_traced_fuel : untraced_fuel),
                     .cancel = &cancel_flag()};
  options.state = state_;
  if (deadline_seconds_) {
    if (*deadline_seconds_ < 0) throw support::InputError("--deadline takes a number of seconds, 0 or more");
    const std::chrono::duration<double> wait(std::min(*deadline_seconds_, 1e9));
    options.deadline =
        std::chrono::steady_clock::now() + std::chrono::duration_cast<std::chrono::nanoseconds>(wait);
  }
  return options;
}

int report_stop(const Stop& stop) {
  const char* fix = stop.reason == StopReason::fuel ? more_fuel_advice : "";
  std::cerr << support::Diagnostic{.message = stop.message(), .fix = fix}.render();
  return exit_limit;
}

int report_failure(const Failure& failure) {
  std::cerr << support::Diagnostic{.message = failure.message()}.render();
  return exit_failed;
}

}  // namespace hoist::cli
