#include "hoist/rec/rec.hpp"

#include <iostream>

#include "common/command.hpp"
#include "common/interrupt.hpp"
#include "common/native_compiler.hpp"
#include "common/run_progress.hpp"
#include "hoist/support/diagnostic.hpp"

namespace hoist::cli {
namespace {

struct RecOptions {
  std::string file;
  bool native = false;
  /// For rules that never end, yet neither repeat a term nor fill the memory.
  std::uint64_t fuel = 10'000'000'000;
};

int run_rec(const RecOptions& options) {
  const pack::rec::Specification specification = with_progress("reading the rules", [&] {
    return pack::rec::load(options.file, {options.native ? std::make_shared<NativeCompiler>() : nullptr});
  });
  std::size_t number = 0;
  for (const Term& term : specification.terms) {
    const std::string activity =
        "normalising term " + std::to_string(++number) + " of " + std::to_string(specification.terms.size());
    const RunOptions limits{.fuel = options.fuel, .cancel = &cancel_flag()};
    std::unique_ptr<const Progress> progress(new Progress(run_progress(activity.c_str(), limits)));
    const auto write = [&](std::string_view piece) {
      if (progress) exit_on_interrupt();
      progress.reset();
      return static_cast<bool>(std::cout << piece);
    };
    if (const auto stop = pack::rec::print_normal_form(specification.rules, term, limits, write)) {
      progress.reset();
      std::cerr << support::Diagnostic{.message = stop->message(),
                                       .fix = stop->reason == StopReason::fuel ? more_fuel_advice : ""}
                       .render();
      return exit_limit;
    }
    std::cout << std::endl;  // an exit by Ctrl-C flushes nothing
  }
  return exit_done;
}

}  // namespace

void add_rec_rec(Commands& commands) {
  Command& command = commands.add("rec", "Print the normal forms of a REC specification's EVAL terms",
                                  "hoist rec examples/rec/sort.rec");
  auto& options = command.state<RecOptions>();
  command.positional("FILE", options.file, "A .rec file, with those that it includes beside it").required();
  command.flag("--native", options.native, "Build the rules with the system's C++ compiler, and cache them");
  command.option("--fuel", options.fuel, "Stop a term after this many steps (default: 10^10)")
      .value_name("N");
  command.run([&options] { return run_rec(options); });
}

}  // namespace hoist::cli
