#pragma once

// At the edge of an array, a subscript rises by one from lane to lane until a clamp stops it, and a test of
// such a subscript holds in the first few lanes or in the last few. Both have vector forms.

#include <functional>
#include <optional>

#include "hoist/loops/ir.hpp"

namespace hoist::loops::detail {

using Varies = std::function<bool(const Node&)>;

/// What a subscript would be without its clamps, if that is `lane` plus something that does not vary.
[[nodiscard]] std::optional<Node> unclamped(const Node& subscript, const Node& lane, const Varies& varies);

/// An ordering of indices, which changes where the index `rising` reaches 0.
struct LaneTest {
  Node rising;
  Node unclamped;
  /// Whether it holds while `rising` is negative, and not from then on.
  bool holds_first;
};
[[nodiscard]] std::optional<LaneTest> as_lane_test(const Node& node, const Node& lane, const Varies& varies);

/// Whether every clamp and test of this loop's counter is of those kinds.
[[nodiscard]] bool has_only_ramps(const Node& loop);

}  // namespace hoist::loops::detail
