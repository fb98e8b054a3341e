#pragma once

/// \file
/// Rules as patterns over your own tree, one to a line:
///
///     using namespace hoist::patterns;
///     constexpr auto add = op<Kind::add>(make_add);
///     constexpr auto number = literal<Kind::number>(value_of, make_number);
///     const auto rules = hoist::rule_set(
///         rewrite<Expr>("addZero", add(x, number(0)), x),
///         rewrite<Expr>("fold", add(number(a), number(b)), number(a + b), a < 1000 && b < 1000));

#include <optional>
#include <string_view>
#include <type_traits>
#include <utility>

#include "hoist/core/analysis.hpp"
#include "hoist/core/detail/pattern_parts.hpp"
#include "hoist/core/rule.hpp"
#include "hoist/core/rule_set.hpp"

namespace hoist::patterns {

/// Binds a subterm or a datum. Used twice in a left side, it matches equal ones.
template <char Name>
struct Variable : detail::NodePattern<Variable<Name>> {
  /// For `rewrite`: how deep the pattern looks, and which variables it binds.
  template <class P>
  static constexpr detail::Reach reach() {
    return {0, std::uint64_t{1} << (static_cast<unsigned>(Name) % 64U), false};
  }
  /// For `rewrite`: binds or compares `value`, and goes on with `then`.
  template <class Value, class Bindings, class Then>
  bool match(const Value& value, const Bindings& bindings, const Then& then) const {
    if constexpr (Bindings::has(Name)) {
      return detail::same(bindings.traversal, value, bindings.template get<Name>()) && then(bindings);
    } else {
      return then(detail::Binding<Name, Value, Bindings>{bindings.traversal, value, bindings});
    }
  }
  /// For `rewrite`: the value that the variable is bound to.
  template <class Bindings>
  decltype(auto) evaluate(const Bindings& bindings) const {
    static_assert(Bindings::has(Name),
                  "hoist: a right side or a guard uses a variable that the left side does not bind");
    if constexpr (Bindings::has(Name)) {
      return bindings.template get<Name>();
    } else {
      return detail::stand_in<typename Bindings::Program>();
    }
  }
};

/// Matches anything, and binds nothing.
struct Wildcard : detail::NodePattern<Wildcard> {
  /// For `rewrite`: the pattern looks at nothing.
  template <class P>
  static constexpr detail::Reach reach() {
    return {};
  }
  /// For `rewrite`: goes on with `then`.
  template <class Value, class Bindings, class Then>
  bool match(const Value& /*value*/, const Bindings& bindings, const Then& then) const {
    return then(bindings);
  }
};

/// A variable, by custom for a subterm.
inline constexpr Variable<'x'> x{};
/// A second variable for a subterm.
inline constexpr Variable<'y'> y{};
/// A third variable for a subterm.
inline constexpr Variable<'z'> z{};
/// A variable, by custom for a datum such as a number.
inline constexpr Variable<'a'> a{};
/// A second variable for a datum.
inline constexpr Variable<'b'> b{};
/// A third variable for a datum.
inline constexpr Variable<'c'> c{};
/// The pattern that matches anything.
inline constexpr Wildcard any{};

/// Nodes with this `Traversal::head`: its operands are the children, and `make(children...)` builds one.
template <auto Head, class Make>
[[nodiscard]] constexpr detail::Operator<Head, Make> op(Make make) {
  return {{}, make};
}

/// Leaves with this head: its one operand is the datum `get(node)`, and `make(datum)` builds one.
template <auto Head, class Get, class Make>
[[nodiscard]] constexpr detail::Literal<Head, Get, Make> literal(Get get, Make make) {
  return {{}, get, make};
}

/// Nodes of a class that `hoist::Adapt` knows: its operands are the listed members, in order.
template <class Class>
inline constexpr detail::OfClass<Class> of{};

/// Data of a node that is no operand. With `type = attribute(get, set)`, the left side `sub(x, x)[type(a)]`
/// matches `a` against `get(node)`, and the right side `number(0)[type(a)]` is `set(number(0), a)`.
/// `get` looks at no other node. If it gives an empty optional, the pattern does not match.
template <class Get, class Set = detail::ReadOnly>
[[nodiscard]] constexpr detail::Attribute<Get, Set, false> attribute(Get get, Set set = {}) {
  return {get, set};
}

/// An analysis, as an attribute for left sides: with `low = fact(Low())`, `x[low(a)]` matches a node that has
/// this fact, and binds it to `a`. An analysis that has data members must outlive the rule.
template <Analysis A>
[[nodiscard]] constexpr auto fact(const A& analysis) {
  const auto read_only = [](auto get) {
    return detail::Attribute<decltype(get), detail::ReadOnly, true>{get, {}};
  };
  if constexpr (std::is_empty_v<A>) {
    return read_only([analysis](const auto& node) { return fact_of(analysis, node); });
  } else {
    return read_only([held = &analysis](const auto& node) { return fact_of(*held, node); });
  }
}
template <Analysis A>
requires(!std::is_empty_v<A>) void fact(const A&& temporary) = delete;

/// A pure function of bound values, in a right side or a guard.
template <class Function, class... Operands>
[[nodiscard]] constexpr auto call(Function function, Operands... operands) {
  return detail::computed(
      [function](const auto& bindings, const auto&... each) {
        return function(detail::evaluate(each, bindings)...);
      },
      std::move(operands)...);
}

/// Defines a binary operator on patterns. It is undefined again at the end of this header.
#define HOIST_PATTERN_OPERATOR(sign, expression)                                                             \
  template <class Left, class Right>                                                                         \
  requires(IsPattern<Left> || IsPattern<Right>) constexpr auto operator sign(Left first, Right second) {     \
    return detail::computed(                                                                                 \
        [](const auto& bound, const auto& left, const auto& right) { return expression; }, std::move(first), \
        std::move(second));                                                                                  \
  }
/// The same, for an operator that is applied to the bound values as it is.
#define HOIST_PATTERN_PLAIN_OPERATOR(sign) \
  HOIST_PATTERN_OPERATOR(sign, detail::evaluate(left, bound) sign detail::evaluate(right, bound))

// These compute with the bound values' own operators; `==` and `!=` compare subterms by `Traversal::equal`.
/// The sum of two bound values.
HOIST_PATTERN_PLAIN_OPERATOR(+)
/// The difference of two bound values.
HOIST_PATTERN_PLAIN_OPERATOR(-)
/// The product of two bound values.
HOIST_PATTERN_PLAIN_OPERATOR(*)
/// The quotient of two bound values.
HOIST_PATTERN_PLAIN_OPERATOR(/)
/// The remainder of two bound values.
HOIST_PATTERN_PLAIN_OPERATOR(%)
/// Whether the first bound value is less than the second.
HOIST_PATTERN_PLAIN_OPERATOR(<)
/// Whether the first bound value is at most the second.
HOIST_PATTERN_PLAIN_OPERATOR(<=)
/// Whether the first bound value is greater than the second.
HOIST_PATTERN_PLAIN_OPERATOR(>)
/// Whether the first bound value is at least the second.
HOIST_PATTERN_PLAIN_OPERATOR(>=)
/// Whether both guards hold.
HOIST_PATTERN_PLAIN_OPERATOR(&&)
/// Whether either guard holds.
HOIST_PATTERN_PLAIN_OPERATOR(||)
/// Whether two bound values, or subterms, are equal.
HOIST_PATTERN_OPERATOR(==, detail::equals(bound.traversal, detail::evaluate(left, bound),
                                          detail::evaluate(right, bound)))
/// Whether two bound values, or subterms, differ.
HOIST_PATTERN_OPERATOR(!=, !detail::equals(bound.traversal, detail::evaluate(left, bound),
                                           detail::evaluate(right, bound)))

#undef HOIST_PATTERN_PLAIN_OPERATOR
#undef HOIST_PATTERN_OPERATOR

/// Whether a guard does not hold.
template <IsPattern Operand>
constexpr auto operator!(Operand operand) {
  return patterns::call([](const auto& value) { return !value; }, std::move(operand));
}

/// The negation of a bound value.
template <IsPattern Operand>
constexpr auto operator-(Operand operand) {
  return patterns::call([](const auto& value) { return -value; }, std::move(operand));
}

/// The pure rule `left => right`, where `guard` holds. It knows its head and its depth, so `norm` and
/// `rule_set` need no more declared. This example uses the tree of the example of `Adapt`:
///
/// \snippet reference/main.cpp rewrite
template <class P, class Left, class Right, class Guard = bool>
[[nodiscard]] auto rewrite(std::string_view name, Left left, Right right, Guard guard = true) {
  const auto function = [left, right, guard](const P& node) {
    std::optional<P> result;
    detail::match(left, node, detail::NoBindings<P>{detail::ambient_traversal<P>()},
                  [&](const auto& bindings) {
                    if (!detail::evaluate(guard, bindings)) return false;
                    result.emplace(detail::evaluate(right, bindings));
                    return true;
                  });
    return result;
  };
  constexpr detail::Reach reach = detail::reach_of<P, Left>();
  const auto made = rule<P>(name, function)
                        .pure()
                        .depth(reach.compares_subterms || IsPattern<Guard> ? unbounded : reach.levels);
  if constexpr (requires { requires Left::has_head; }) {
    return made.on(detail::StaticHead<Left::template head<P>>());
  } else {
    return made;
  }
}

}  // namespace hoist::patterns
