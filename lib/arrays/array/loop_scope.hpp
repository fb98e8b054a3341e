#pragma once

// Walking the body of a loop with a name, and perhaps a range, for each variable that it binds.

#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "hoist/term/term.hpp"

namespace hoist::array::detail {

/// A map or a sequential reduction of a lambda over `indices(n)`.
[[nodiscard]] bool is_loop(const Term& term);

/// Such a `map` with no schedule, whose counter has no declared type.
[[nodiscard]] bool is_plain_map_loop(const Term& term);

/// `map(fun counter => body, indices(count))`, where `counter` is a local.
[[nodiscard]] Term map_loop(const Term& counter, const Term& body, const Term& count);

[[nodiscard]] bool holds(const Term& term, const Term& part);

/// What lies between the root of a walk and a subterm.
struct LoopScope {
  struct Variable {
    Term local;
    /// The length of its loop, if it is a counter.
    Term count = {};
    bool counts_reduction = false;

    [[nodiscard]] std::optional<std::int64_t> fixed_count() const;
  };

  /// Outermost first.
  std::vector<Variable> variables;
  /// Whether the subterm may be skipped, as a branch of an `if` or the step of an `ifold` may.
  bool is_conditional = false;
};

/// Like `term::replace`, but each variable that is bound on the way is a local. Loose variables are as seen
/// from `term`. It visits each path to a shared subterm, so see first that the term `is_walkable`.
[[nodiscard]] Term replace_in_loops(const Term& term,
                                    const std::function<Term(const Term&, const LoopScope&)>& replacement);

[[nodiscard]] bool is_walkable(const Term& term);

}  // namespace hoist::array::detail
