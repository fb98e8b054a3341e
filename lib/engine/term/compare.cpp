#include <algorithm>
#include <bit>
#include <unordered_set>
#include <vector>

#include "hoist/term/term.hpp"
#include "layout.hpp"
#include "pair_hash.hpp"

namespace hoist {
namespace {

/// Trees up to this size are compared by plain recursion, which allocates nothing.
constexpr std::uint32_t small_tree = 128;

template <class Value>
int order_of(const Value& left, const Value& right) {
  if (left == right) return 0;
  return left < right ? -1 : 1;
}

/// The bits of a real, as an integer that sorts as the number does.
std::int64_t sortable_bits(double value) {
  const auto bits = std::bit_cast<std::int64_t>(value);
  return bits < 0 ? bits ^ INT64_MAX : bits;
}

using TermPairs = std::vector<std::pair<const Term*, const Term*>>;
using NodePairs = std::unordered_set<std::pair<const void*, const void*>, term::detail::PairHash>;

/// Of two integers, at least one of them big.
int compare_big(const Term& left, const Term& right) {
  if (left.is_negative() != right.is_negative()) return left.is_negative() ? -1 : 1;
  const auto length = [](const Term& term) { return term.is(term::Kind::integer) ? 0 : term.limbs().size(); };
  int order = order_of(length(left), length(right));
  for (std::size_t i = length(left); order == 0 && i-- > 0;)
    order = order_of(left.limbs()[i], right.limbs()[i]);
  return left.is_negative() ? -order : order;
}

/// Compares all of two nodes but their children and their attributes, whose lists it adds to `attributes`.
int compare_labels(const Term& left, const Term& right, TermPairs& attributes) {
  using term::Kind;
  if (left.head() != right.head()) {
    if (left.is_integer() && right.is_integer()) return compare_big(left, right);
    const auto rank = [](const Term& term) { return term.is_integer() ? Kind::integer : term.kind(); };
    if (left.kind() != right.kind()) return order_of(rank(left), rank(right));
    return order_of(left.name(), right.name());
  }
  if (left.arity() != right.arity()) return order_of(left.arity(), right.arity());
  if (left.has_attributes() || right.has_attributes()) [[unlikely]] {
    static const Term none;
    const auto list_of = [](const Term& term) -> const Term* {
      return term.has_attributes() ? &term::detail::attributes_of(term::detail::Access::node(term)) : &none;
    };
    attributes.emplace_back(list_of(left), list_of(right));
  }
  switch (left.kind()) {
    case Kind::integer:
      return order_of(left.as_integer(), right.as_integer());
    case Kind::big_integer:
      return compare_big(left, right);
    case Kind::form:
      return order_of(left.as_form(), right.as_form());
    case Kind::real:
      return order_of(sortable_bits(left.as_real()), sortable_bits(right.as_real()));
    case Kind::string:
      return order_of(left.as_string(), right.as_string());
    case Kind::variable:
      return order_of(left.index(), right.index());
    case Kind::local:
      return order_of(term::detail::payload_of<term::detail::Named>(left).serial,
                      term::detail::payload_of<term::detail::Named>(right).serial);
    case Kind::meta:
    case Kind::meta_run:
      return order_of(left.name(), right.name());
    case Kind::lambda:
      return term::compare(left.parameter_type(), right.parameter_type());
    default:
      return 0;
  }
}

int compare_small(const Term& left, const Term& right, TermPairs& attributes) {
  if (left.identity() == right.identity()) return 0;
  int order = compare_labels(left, right, attributes);
  for (std::size_t i = 0; order == 0 && i < left.arity(); ++i)
    order = compare_small(left[i], right[i], attributes);
  return order;
}

int compare_trees(const Term& left, const Term& right, TermPairs& attributes) {
  if (!left || !right) return order_of(static_cast<bool>(left), static_cast<bool>(right));
  if (left.size() <= small_tree) return compare_small(left, right, attributes);
  TermPairs pending{{&left, &right}};
  // A pair that comes up again was equal, or the walk would have ended.
  NodePairs seen;
  while (!pending.empty()) {
    const Term& one = *pending.back().first;
    const Term& other = *pending.back().second;
    pending.pop_back();
    if (one.identity() == other.identity()) continue;
    if (one.size() <= small_tree) {
      if (const int order = compare_small(one, other, attributes)) return order;
      continue;
    }
    if ((one.is_shared() || other.is_shared()) && !seen.emplace(one.identity(), other.identity()).second) {
      continue;
    }
    if (const int order = compare_labels(one, other, attributes)) return order;
    for (std::size_t i = one.arity(); i-- > 0;) pending.emplace_back(&one[i], &other[i]);
  }
  return 0;
}

}  // namespace

// Attributes come after all else, node by node, so that their depth costs no stack.
int term::compare(const Term& left, const Term& right) {
  TermPairs pending;
  int order = compare_trees(left, right, pending);
  if (order != 0 || pending.empty()) return order;
  std::ranges::reverse(pending);
  NodePairs seen;
  std::size_t compared = 0;
  while (order == 0 && !pending.empty()) {
    const auto [one, other] = pending.back();
    pending.pop_back();
    if (++compared > small_tree && !seen.emplace(one->identity(), other->identity()).second) continue;
    const auto first_new = static_cast<std::ptrdiff_t>(pending.size());
    order = compare_trees(*one, *other, pending);
    std::reverse(pending.begin() + first_new, pending.end());
  }
  return order;
}

bool Term::equal_nodes(const Term& left, const Term& right) {
  return left.size() == right.size() && term::compare(left, right) == 0;
}

}  // namespace hoist
