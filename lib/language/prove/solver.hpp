#pragma once

#include <optional>
#include <vector>

#include "session.hpp"

namespace hoist::pack::proving {

struct Answer {
  z3::check_result result = z3::unknown;
  /// Set if they can all hold.
  std::optional<z3::model> model = {};
};

/// Whether the facts can all hold. Each `round`, from 0, may take four times the work of the one before.
[[nodiscard]] Answer solve(Session& session, const std::vector<z3::expr>& facts, unsigned round);

/// The same with small numbers only, which is often easier, and gives a counterexample that does not
/// overflow.
[[nodiscard]] Answer solve_with_small_numbers(Session& session, std::vector<z3::expr> facts, unsigned round);

}  // namespace hoist::pack::proving
