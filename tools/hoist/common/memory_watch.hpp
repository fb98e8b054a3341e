#pragma once

#include <cstddef>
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

  /// As `hoist::run`. If memory runs out, the result, and its trace if there is one, is a stop at a size
  /// limit that names the rules.
  [[nodiscard]] RewriteResult<Term> run(const Strategy<Term>& strategy, const Term& input,
                                        RunOptions options) const;
  /// Readies it for another run. Freed nodes stay with the process, and do not count against that run.
  void start_again();

 private:
  std::size_t mebibytes_;
};

}  // namespace hoist::cli
