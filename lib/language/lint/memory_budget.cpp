#include "memory_budget.hpp"

#include <algorithm>
#include <string>

#include "hoist/core.hpp"
#include "hoist/support/system.hpp"

namespace hoist::pack::detail {
namespace {

constexpr std::size_t most_test_bytes = std::size_t{1} << 30;
/// Memory takes time to fill, while a few steps may fill it.
constexpr std::chrono::milliseconds time_between_memory_checks{1};

}  // namespace

MemoryBudget::MemoryBudget()
    : allowed_bytes_(std::min(most_test_bytes, support::available_memory() / 4)),
      first_ceiling_(support::resident_memory() + allowed_bytes_) {}

void MemoryBudget::start_run() {
  ceiling_ = 0;
  next_check_ = std::chrono::steady_clock::now() + time_between_memory_checks;
}

void MemoryBudget::count_step() {
  const auto now = std::chrono::steady_clock::now();
  if (now < next_check_) return;
  next_check_ = now + time_between_memory_checks;
  const std::size_t resident = support::resident_memory();
  // What an earlier test has freed stays resident, and must not count against this one.
  if (ceiling_ == 0) ceiling_ = std::max(first_ceiling_, resident + allowed_bytes_ / 16);
  if (resident <= ceiling_) return;
  Context::current()->stop(StopReason::size, "the test needs more than " +
                                                 std::to_string(allowed_bytes_ >> 20) + " MiB of memory");
}

}  // namespace hoist::pack::detail
