#pragma once

#include "hoist/core/protocol.hpp"
#include "hoist/match/rule.hpp"

namespace hoist::pack::engine {

/// How many levels of a term decide whether a first-order rule applies, as `hoist::depth_at` counts them.
///
/// A repeated variable or a condition can look at any depth, unless the rule also demands that the variable
/// be a leaf: then the variable's own level is the last that matters. That keeps `norm` of constant folding
/// linear.
[[nodiscard]] Depth reach_of(const Rule& rule);

}  // namespace hoist::pack::engine
