#pragma once

#include <vector>

#include "session.hpp"

namespace hoist::pack::proving {

/// Whether facts about polynomials over the integers can be shown to contradict each other by linear
/// reasoning.
///
/// Z3 seldom proves that `(x * c + y) / c` is `x + y / c`. So each product of unknowns becomes an unknown of
/// its own, and lemmas restore what matters: if `S >= 1` and `T >= 1` then `S * T >= S + T - 1`, and so on
/// for the other signs. `S` and `T` are drawn from the facts' own comparisons and factors.
[[nodiscard]] bool contradict_linearly(Session& session, const std::vector<z3::expr>& facts, unsigned effort);

}  // namespace hoist::pack::proving
