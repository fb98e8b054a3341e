#pragma once

#include <chrono>
#include <cstddef>

namespace hoist::pack::detail {

/// Stops a test whose term grows for ever. Fuel alone cannot, since one step may build any number of nodes.
class MemoryBudget {
 public:
  /// Allows the process to grow by 1 GiB, or by a quarter of `support::available_memory()`.
  MemoryBudget();

  void start_run();
  /// About once a millisecond, looks at the memory, and stops the current run if that is over the budget.
  void count_step();

 private:
  std::size_t allowed_bytes_;
  std::size_t first_ceiling_;
  std::size_t ceiling_ = 0;
  std::chrono::steady_clock::time_point next_check_;
};

}  // namespace hoist::pack::detail
