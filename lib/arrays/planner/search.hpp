#pragma once

#include <chrono>
#include <cstdint>

#include "problem.hpp"

namespace hoist::loops::planner::detail {

/// The steps and the time that all searches of one `plan` share.
class Budget {
 public:
  explicit Budget(const Options& options) : options_(options) {}

  [[nodiscard]] bool exhausted() const { return out_of_time_ || steps_ >= options_.step_limit; }
  [[nodiscard]] std::uint64_t steps() const { return steps_; }

  void spend_step() {
    if (steps_++ % 64 == 0 && options_.time_limit) {
      out_of_time_ = std::chrono::steady_clock::now() - start_ >= *options_.time_limit;
    }
  }

 private:
  Options options_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  std::uint64_t steps_ = 0;
  bool out_of_time_ = false;
};

/// The exact search, for at most `steps` of the budget. Sets `offsets` only if the problem fits.
/// Requires a tabulated problem whose peak is within the capacity.
[[nodiscard]] Outcome search(const Problem& problem, Bytes capacity, std::uint64_t steps, Budget& budget,
                             Offsets& offsets);

}  // namespace hoist::loops::planner::detail
