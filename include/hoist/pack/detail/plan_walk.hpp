#pragma once

#include <functional>

#include "hoist/pack/plan.hpp"

namespace hoist::pack::detail {

/// Calls `enter(plan, parent)` for each mention of a plan, in preorder, with a null parent for the root. It
/// returns whether to go on below that plan. Only one call of each definition is followed, since the
/// arguments of a recursion may never repeat.
void walk_plans(const Plan& root, const std::function<bool(const Plan&, const Plan*)>& enter);

}  // namespace hoist::pack::detail
