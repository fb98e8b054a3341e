#pragma once

#include <cstddef>
#include <optional>

#include <hoist/core/failure.hpp>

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

 private:
  std::size_t mebibytes_;
};

}  // namespace hoist::cli
