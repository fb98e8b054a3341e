#pragma once

#include <atomic>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "hoist/core/context.hpp"

namespace hoist {

/// The limits, the observers and the state of one run. What it points to must outlive the run.
struct RunOptions {
  /// How many rule applications and recursive strategy calls the run may make.
  std::uint64_t fuel = unlimited;
  /// The run stops soon after this time.
  std::optional<std::chrono::steady_clock::time_point> deadline{};
  /// The run stops soon after another thread sets this.
  const std::atomic<bool>* cancel = nullptr;
  /// Those who are told of each step, such as a `trace::Recorder`.
  std::vector<ObserverBase*> observers{};
  /// Objects for `Context::state`; also a `Traversal` that holds state, and the scope at the root.
  std::vector<StateRef> state{};
  /// The deepest term that a traversal follows: ends a rule that grows a term downwards for ever.
  std::size_t max_depth = default_max_depth;
  /// How much stack recursive strategies may use. 0: most of what the thread has.
  std::size_t stack_bytes = 0;
};

}  // namespace hoist
