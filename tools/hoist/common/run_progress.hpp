#pragma once

#include <atomic>
#include <cstdint>

#include <hoist/core/options.hpp>

#include "common/progress.hpp"

namespace hoist::cli {

/// Progress for one run with these options. Its steps are those that `--fuel` counts.
[[nodiscard]] inline Progress run_progress(const char* activity, const RunOptions& options) {
  static std::atomic<std::uint64_t> first_fuel;
  first_fuel = options.fuel;
  return Progress(activity, "steps", 0, []() -> std::uint64_t {
    const Context* context = Context::current();
    return context != nullptr && context->fuel_left() < first_fuel ? first_fuel - context->fuel_left() : 0;
  });
}

}  // namespace hoist::cli
