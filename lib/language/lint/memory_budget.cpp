#include "memory_budget.hpp"

#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <string>

#include "hoist/core.hpp"

namespace hoist::pack::detail {
namespace {

constexpr std::size_t most_test_bytes = std::size_t{1} << 30;
/// Memory takes time to fill, while a few steps may fill it.
constexpr std::chrono::milliseconds time_between_memory_checks{1};

std::size_t bytes_of_pages(std::size_t pages) {
  return pages * static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
}

/// 0 if the system does not tell.
std::size_t resident_bytes() {
  std::size_t mapped = 0;
  std::size_t resident = 0;
  std::ifstream("/proc/self/statm") >> mapped >> resident;
  return bytes_of_pages(resident);
}

std::size_t affordable_test_bytes() {
  std::size_t available = bytes_of_pages(static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES)));
  if (rlimit cap{}; getrlimit(RLIMIT_AS, &cap) == 0)
    available = std::min<std::size_t>(available, cap.rlim_cur);
  return std::min(most_test_bytes, available / 4);
}

}  // namespace

MemoryBudget::MemoryBudget()
    : allowed_bytes_(affordable_test_bytes()), first_ceiling_(resident_bytes() + allowed_bytes_) {}

void MemoryBudget::start_run() {
  ceiling_ = 0;
  next_check_ = std::chrono::steady_clock::now() + time_between_memory_checks;
}

void MemoryBudget::count_step() {
  const auto now = std::chrono::steady_clock::now();
  if (now < next_check_) return;
  next_check_ = now + time_between_memory_checks;
  const std::size_t resident = resident_bytes();
  // What an earlier test has freed stays resident, and must not count against this one.
  if (ceiling_ == 0) ceiling_ = std::max(first_ceiling_, resident + allowed_bytes_ / 16);
  if (resident <= ceiling_) return;
  Context::current()->stop(StopReason::size, "the test needs more than " +
                                                 std::to_string(allowed_bytes_ >> 20) + " MiB of memory");
}

}  // namespace hoist::pack::detail
