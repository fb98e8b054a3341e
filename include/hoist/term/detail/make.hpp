#pragma once

#include <span>

#include "hoist/term/term.hpp"

namespace hoist::term::detail {

/// `Term::call`, but it moves from the arguments, and so touches no count.
[[nodiscard]] Term make_call(Symbol symbol, std::span<Term> arguments);

/// An equal term whose root has no other owner.
[[nodiscard]] Term copy_root(const Term& term);
/// Works out the hash, the size and `loose` of a node again, after its one owner has assigned to its
/// children.
void refresh(Term& term);

/// `Term::is_shared`, for one who knows of some of the owners.
[[nodiscard]] inline bool has_more_owners_than(const Term& term, std::int32_t count) {
  const std::int32_t owners =
      static_cast<const Node*>(term.identity())->owners.load(std::memory_order_relaxed);
  return owners > count || owners < 0;
}

}  // namespace hoist::term::detail
