#pragma once

#include <cstddef>
#include <functional>
#include <optional>

#include <hoist/trace/trace.hpp>

namespace hoist::trace {

/// What `bisect` found.
struct Bisection {
  /// The step after which the test fails, having passed before it; 0 if the input fails already. Nothing
  /// if the last program passes.
  std::optional<std::size_t> step;
  /// How often the test was run.
  std::size_t runs = 0;
};

/// Searches the kept steps by halving. `passes` gets a program and the number of the step that gave it, and
/// is called at most `2 + ceil(log2(steps))` times.
[[nodiscard]] Bisection bisect(Trace& trace, const std::function<bool(NodeId, std::size_t)>& passes);

}  // namespace hoist::trace
