#pragma once

// Where work is done, and how often. Rules decide that, by marking a term that mirrors the typed program.

#include <unordered_set>

#include "hoist/array/detail/expr.hpp"
#include "hoist/core.hpp"
#include "hoist/term/traversal.hpp"

namespace hoist::lower::detail {

struct Placement {
  using Exprs = std::unordered_set<const array::detail::Expr*>;

  /// Computed once for all their uses.
  Exprs shared;
  /// Computed outside the loops whose variables they do not need.
  Exprs hoisted;
  /// Folds whose steps overwrite their accumulators.
  Exprs in_place;
  Exprs used_variables;
};

/// `placeWork`, of the built-in pack `placement`.
[[nodiscard]] const Strategy<Term>& usual_placement();

/// What `strategy` marks. Throws `support::InputError` if it fails, is stopped, does more than mark, or marks
/// what would change the result.
[[nodiscard]] Placement place_work(const array::detail::Program& program, const Strategy<Term>& strategy,
                                   const RunOptions& options);

}  // namespace hoist::lower::detail
