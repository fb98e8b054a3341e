#pragma once

#include <cstdint>
#include <span>
#include <unordered_map>
#include <vector>

#include "hoist/term/term.hpp"

namespace hoist::egraph {

/// All that a node has but its children. The two lowest bits give their number, and are `wide` for any
/// above 2.
using Op = std::uint32_t;
inline constexpr std::uint32_t wide = 3;

[[nodiscard]] constexpr bool is_wide(Op op) { return (op & wide) == wide; }
[[nodiscard]] constexpr std::uint32_t index_of(Op op) { return op >> 2U; }

/// Numbers the roots of terms.
class Operators {
 public:
  /// The root of `like`, over `arity` children.
  [[nodiscard]] Op of(const Term& like, std::size_t arity);
  /// The same for a leaf, which from now on is given back as this very node: a view is known by its identity.
  [[nodiscard]] Op adopt(const Term& leaf) {
    const Op op = of(leaf, 0);
    entries_[index_of(op)].form = leaf;
    return op;
  }
  /// The root without attributes and types: what a plain pattern asks of a node.
  [[nodiscard]] Op shape_of(const Term& like, std::size_t arity) { return shape(of(like, arity)); }

  [[nodiscard]] Op shape(Op op) const { return entries_[index_of(op)].shape; }
  /// A term with that root. Its children mean nothing. Valid until the next operator is added.
  [[nodiscard]] const Term& form(Op op) const { return entries_[index_of(op)].form; }
  [[nodiscard]] std::size_t arity(Op op) const { return is_wide(op) ? form(op).arity() : op & wide; }
  [[nodiscard]] std::size_t size() const { return entries_.size(); }

  /// Moves from `children`. Binders that differ only in their names have one operator, so `name` says which.
  [[nodiscard]] Term make(Op op, std::span<Term> children, term::Symbol name) const;

 private:
  struct Entry {
    Term form;
    Op shape;
  };

  Op add(const Term& form, std::size_t arity);

  std::vector<Entry> entries_;
  std::unordered_map<Term, Op> by_form_;
  /// The calls that have children and no attributes, by symbol and arity.
  std::unordered_map<std::uint64_t, Op> calls_;
};

/// The children that an e-graph looks into: none for the view of a subject's boundary.
[[nodiscard]] std::span<const Term> open_children(const Term& term);
[[nodiscard]] inline bool is_binder(const Term& term) {
  return term.is(term::Kind::lambda) || term.is(term::Kind::let);
}
/// A number, a string or a truth value.
[[nodiscard]] bool is_constant(const Term& term);

}  // namespace hoist::egraph
