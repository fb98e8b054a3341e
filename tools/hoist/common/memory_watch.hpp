#pragma once

#include <cstddef>
#include <memory>
#include <optional>

#include <hoist/core/options.hpp>
#include <hoist/core/strategy.hpp>
#include <hoist/term/traversal.hpp>

namespace hoist::cli {

/// While it lives, sets `cancel_flag()` once the process has used too much memory. Fuel alone cannot
/// promise that, since one step may build any number of nodes. At most one may live at a time.
class MemoryWatch {
 public:
  /// By default 4096 MiB, or half of what the machine, its control group or `ulimit -v` allows.
  explicit MemoryWatch(std::optional<std::size_t> mebibytes = {});
  MemoryWatch(const MemoryWatch&) = delete;
  MemoryWatch& operator=(const MemoryWatch&) = delete;
  ~MemoryWatch();

  /// The stop as the user should hear of it: a size limit, if the watch cancelled the run.
  [[nodiscard]] Stop explain(Stop stop) const;
  /// Readies it for another run. Freed nodes stay with the process, and do not count against that run.
  void start_again();
  /// The same options for a run over terms, but that their trace, if any, records the stop as explained.
  [[nodiscard]] RunOptions explaining(RunOptions options);

 private:
  std::size_t mebibytes_;
  std::unique_ptr<ObserverBase> relay_;
};

/// The same strategy, but that a failed allocation stops the run, so that its rules are named. Under
/// `ulimit -v`, one large step can get there before the watch does.
[[nodiscard]] Strategy<Term> stopping_out_of_memory(Strategy<Term> strategy);

}  // namespace hoist::cli
