#include "in_place.hpp"

#include <algorithm>
#include <unordered_set>
#include <vector>

namespace hoist::lower::detail {
namespace {

using array::detail::Expr;
using array::detail::Primitive;

/// A loop's variable, or `outer * length + inner` of two loops that are joined.
struct Subscript {
  const Expr* inner;
  const Expr* outer = nullptr;
  std::int64_t length = 0;

  [[nodiscard]] bool equals(const Expr& index) const {
    if (outer == nullptr) return &index == inner;
    return index.is(Primitive::add) && &index[1] == inner && index[0].is(Primitive::mul) &&
           &index[0][0] == outer && index[0][1].is(Primitive::constant) && index[0][1].integer == length;
  }
  [[nodiscard]] std::uint64_t levels() const { return inner->free | (outer != nullptr ? outer->free : 0); }
};

/// The old value of what is being written: a variable, or a part of one, at some subscripts.
struct OldValue {
  const Expr* variable;
  /// `fst` or `snd` if the variable is a pair of the old value and other data; else `variable`.
  Primitive part = Primitive::variable;
  std::vector<Subscript> subscripts = {};

  [[nodiscard]] bool is_read_by(const Expr& expr) const { return (expr.free & variable->free) != 0; }

  [[nodiscard]] bool equals(const Expr& expr) const {
    const Expr* inner = &expr;
    for (auto subscript = subscripts.rbegin(); subscript != subscripts.rend(); ++subscript) {
      if (!inner->is(Primitive::get) || !subscript->equals((*inner)[0])) return false;
      inner = inner->operands[1];
    }
    return part == Primitive::variable ? inner == variable
                                       : inner->is(part) && inner->operands[0] == variable;
  }

  /// A variable of the same level as a subscript would be mistaken for it.
  [[nodiscard]] bool is_hidden_by(const Expr& bound) const {
    return std::ranges::any_of(
        subscripts, [&](const Subscript& subscript) { return (subscript.levels() & bound.free) != 0; });
  }
};

bool binds(const Expr& loop, const Expr& variable) {
  return loop[1].free == variable.free || (loop.is_fold() && loop[4].free == variable.free);
}

/// Whether `expr` reads nothing of the accumulator, or, if that is allowed, nothing but the old value.
bool reads_only(const Expr& root, const OldValue& old, bool may_read_old) {
  std::unordered_set<const Expr*> seen;
  for (std::vector<const Expr*> pending{&root}; !pending.empty();) {
    const Expr& expr = *pending.back();
    pending.pop_back();
    if (!old.is_read_by(expr) || !seen.insert(&expr).second || (may_read_old && old.equals(expr))) continue;
    if (expr.is(Primitive::variable)) return false;
    const bool is_projection = expr.is(Primitive::fst) || expr.is(Primitive::snd);
    if (is_projection && old.part != Primitive::variable && !expr.is(old.part) && &expr[0] == old.variable)
      continue;
    if (!expr.is_loop()) {
      pending.insert(pending.end(), expr.operands.begin(), expr.operands.end());
      continue;
    }
    pending.push_back(&expr[0]);
    if (expr.is_fold()) pending.push_back(&expr[3]);
    if (binds(expr, *old.variable) || !old.is_read_by(expr[2])) continue;
    if (old.is_hidden_by(expr[1]) || (expr.is_fold() && old.is_hidden_by(expr[4]))) return false;
    pending.push_back(&expr[2]);
  }
  return true;
}

bool is_clear_of(const Expr& expr, const OldValue& old) { return reads_only(expr, old, false); }
bool is_clear_of_body(const Expr& loop, const OldValue& old) {
  return binds(loop, *old.variable) || is_clear_of(loop[2], old);
}

bool allows(const Expr& expr, const OldValue& old);

bool allows_map(const Expr& map, const OldValue& old) {
  const Expr& array = map[0];
  if (array.is(Primitive::indices)) {
    OldValue element = old;
    element.subscripts.push_back({&map[1]});
    return !old.is_hidden_by(map[1]) && allows(map[2], element);
  }
  if (!is_clear_of_body(map, old)) return false;
  if (old.equals(array)) return allows(map[2], {&map[1]});
  if (!array.is(Primitive::zip)) return false;
  if (old.equals(array[0])) return is_clear_of(array[1], old) && allows(map[2], {&map[1], Primitive::fst});
  return old.equals(array[1]) && is_clear_of(array[0], old) && allows(map[2], {&map[1], Primitive::snd});
}

bool is_index_loop(const Expr& expr) { return expr.is(Primitive::map) && expr[0].is(Primitive::indices); }

/// A `join` or a `transpose` of two nested loops.
bool allows_rearranged(const Expr& layout, const OldValue& old) {
  const Expr& outer = layout[0];
  if (!is_index_loop(outer) || !is_index_loop(outer[2])) return false;
  const Expr& inner = outer[2];
  if (old.is_hidden_by(outer[1]) || old.is_hidden_by(inner[1]) || &outer[1] == &inner[1]) return false;
  OldValue element = old;
  if (layout.is(Primitive::transpose)) {
    element.subscripts.insert(element.subscripts.end(), {{&inner[1]}, {&outer[1]}});
  } else {
    const std::optional<std::int64_t> length = inner.type.length().constant();
    if (!length) return false;
    element.subscripts.push_back({&inner[1], &outer[1], *length});
  }
  return allows(inner[2], element);
}

/// Whether `expr` may be written over the old value.
bool allows(const Expr& expr, const OldValue& old) {
  if (is_clear_of(expr, old) || old.equals(expr)) return true;
  if (expr.type.is_scalar()) return reads_only(expr, old, true);
  switch (expr.primitive) {
    case Primitive::map:
      return allows_map(expr, old);
    case Primitive::join:
    case Primitive::transpose:
      return allows_rearranged(expr, old);
    case Primitive::reduce:
    case Primitive::scatter:
      return is_clear_of(expr[0], old) && is_clear_of_body(expr, old) && allows(expr[3], old);
    case Primitive::if_:
      return is_clear_of(expr[0], old) && allows(expr[1], old) && allows(expr[2], old);
    case Primitive::let:
      return is_clear_of(expr[0], old) && allows(expr[1], old);
    default:
      return false;
  }
}

}  // namespace

bool updates_in_place(const Expr& fold) {
  return allows(fold.is(Primitive::scatter) ? fold[2][1] : fold[2], {&fold[4]});
}

}  // namespace hoist::lower::detail
