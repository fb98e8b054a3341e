// What every command that runs a strategy shares: limits, Ctrl-C, the trace, and the exit status.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <hoist/core/options.hpp>
#include <hoist/trace/recorder.hpp>

#include "common/command.hpp"

namespace hoist::cli {

///     flags.add_to(command);  // where the command is declared
///     RewriteResult<Term> result = hoist::run(strategy, input, flags.start<Term>());
///     if (!result) return report_failure(result);
class RunFlags {
 public:
  /// Adds `--trace`, `--timings`, `--steps-only`, `--fuel` and `--deadline`.
  void add_to(Command& command);

  /// The options for one run over a `P`. Opens the trace and starts the deadline's clock.
  template <class P>
  [[nodiscard]] RunOptions start(trace::RecordOptions record = {}) {
    RunOptions options = limits();
    if (!tracing()) return options;
    record.timings = timings_;
    if (steps_only_) record.record_calls = {};
    recorder_ = std::make_unique<trace::Recorder<P>>(trace_, std::move(record));
    options.observers.push_back(recorder_.get());
    return options;
  }
  /// For a strategy whose steps cost a few nanoseconds, which the usual default fuel would stop within a
  /// second.
  void expect_cheap_steps() { cheap_steps_ = true; }
  /// Passes an object to every run.
  void add_state(StateRef object) { state_.push_back(object); }
  /// The options for a run that is not traced.
  [[nodiscard]] RunOptions limits() const;
  [[nodiscard]] bool tracing() const { return !trace_.empty(); }
  /// `activity` for a `Progress`, or null if the trace may be going to the terminal.
  [[nodiscard]] const char* shown(const char* activity) const {
    return trace_ == "-" || (trace_.starts_with("/dev/") && trace_ != "/dev/null") ? nullptr : activity;
  }

 private:
  std::string trace_;
  bool timings_ = false;
  bool steps_only_ = false;
  bool cheap_steps_ = false;
  std::optional<std::uint64_t> fuel_;
  std::optional<double> deadline_seconds_;
  std::vector<StateRef> state_;
  std::unique_ptr<ObserverBase> recorder_;
};

/// Prints why a run stopped, with the rules that were firing. Returns `exit_limit`.
int report_stop(const Stop& stop);
/// Prints which strategy failed. Returns `exit_failed`.
int report_failure(const Failure& failure);

/// For a result that is no success: prints why, and returns the exit status.
template <class P>
int report_failure(const RewriteResult<P>& result) {
  return result.stopped() ? report_stop(result.stop()) : report_failure(result.failure());
}

}  // namespace hoist::cli
