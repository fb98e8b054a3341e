#pragma once

// How C++ patterns match and build. Matching passes on a continuation, and the bindings so far are a type,
// so a variable is a reference that costs nothing, and an unbound one is a compile error.

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <tuple>
#include <type_traits>
#include <utility>

#include "hoist/core/protocol.hpp"

namespace hoist::patterns {

/// The base of every pattern; it also lets the operators be found.
struct Pattern {};

template <class T>
concept IsPattern = std::is_base_of_v<Pattern, T>;

namespace detail {

template <class P>
Traversal<P>& ambient_traversal() {
  if constexpr (std::is_empty_v<Traversal<P>>) {
    return hoist::detail::stateless_traversal<P>;
  } else {
    return hoist::detail::traversal_of<P>(*Context::current());
  }
}

template <class P>
struct NoBindings {
  using Program = P;
  Traversal<P>& traversal;

  static constexpr bool has(char /*name*/) { return false; }
};

template <char Name, class T, class Outer>
struct Binding {
  using Program = typename Outer::Program;
  Traversal<Program>& traversal;
  const T& value;
  const Outer& outer;

  static constexpr bool has(char name) { return name == Name || Outer::has(name); }
  template <char Wanted>
  [[nodiscard]] const auto& get() const {
    if constexpr (Wanted == Name) {
      return value;
    } else {
      return outer.template get<Wanted>();
    }
  }
};

/// Keeps the compiler from a second error after a failed assertion.
template <class P>
const P& stand_in() {
  hoist::detail::misuse("hoist: a pattern's variable is not bound\n");
}

/// What a left side looks at.
struct Reach {
  Depth levels = 0;
  std::uint64_t variables = 0;  // a bit for each
  bool compares_subterms = false;

  friend constexpr Reach operator+(Reach a, Reach b) {
    return {std::max(a.levels, b.levels), a.variables | b.variables,
            a.compares_subterms || b.compares_subterms || (a.variables & b.variables) != 0};
  }
};

template <class P, class Part>
constexpr Reach reach_of() {
  if constexpr (IsPattern<Part>) {
    return Part::template reach<P>();
  } else {
    return {0, 0, std::is_convertible_v<Part, P>};
  }
}

template <class P, class A, class B>
bool same([[maybe_unused]] Traversal<P>& traversal, const A& a, const B& b) {
  if constexpr (std::is_floating_point_v<A> && std::is_arithmetic_v<B>) {
    return (a == b && std::signbit(a) == std::signbit(b)) || (std::isnan(a) && std::isnan(b));
  } else if constexpr (std::is_integral_v<A> && std::is_integral_v<B>) {
    return std::cmp_equal(+a, +b);
  } else if constexpr (requires { traversal.equal_fields(a, b); }) {
    return traversal.equal_fields(a, b);
  } else if constexpr (std::is_same_v<A, P>) {
    static_assert(HasEquality<P>, "hoist: a pattern that compares subterms needs Traversal<P>::equal");
    return traversal.equal(a, b);
  } else {
    return a == b;
  }
}

/// `==` in a guard, where floats compare as numbers.
template <class P, class A, class B>
bool equals([[maybe_unused]] Traversal<P>& traversal, const A& a, const B& b) {
  if constexpr (std::is_floating_point_v<A> || std::is_floating_point_v<B>) {
    return a == b;
  } else {
    return detail::same(traversal, a, b);
  }
}

template <class Part, class Value, class Bindings, class Then>
bool match(const Part& part, const Value& value, const Bindings& bindings, const Then& then) {
  if constexpr (IsPattern<Part>) {
    return part.match(value, bindings, then);
  } else {
    return detail::same(bindings.traversal, value, part) && then(bindings);
  }
}

template <class Part, class Bindings>
decltype(auto) evaluate(const Part& part, [[maybe_unused]] const Bindings& bindings) {
  if constexpr (IsPattern<Part>) {
    return part.evaluate(bindings);
  } else {
    return part;
  }
}

template <class Base, class Attribute, class Operand>
struct Attributed;

/// An attribute with its operand: `type(a)`.
template <class Attribute, class Operand>
struct AttributeIs {
  Attribute attribute;
  Operand operand;
};

/// A pattern of a node, which may name attributes: `pattern[type(a)]`.
template <class Derived>
struct NodePattern : Pattern {
  static constexpr bool has_head = false;

  template <class Attribute, class Operand>
  constexpr auto operator[](AttributeIs<Attribute, Operand> more) const {
    return Attributed<Derived, Attribute, Operand>{{}, static_cast<const Derived&>(*this), std::move(more)};
  }
};

/// A constructor with its operands: `add(x, y)`.
template <class Constructor, class... Operands>
struct Application : NodePattern<Application<Constructor, Operands...>> {
  Constructor constructor;
  std::tuple<Operands...> operands;

  static constexpr bool has_head = true;
  template <class P>
  static constexpr auto head = Constructor::template head<P>;
  template <class P>
  static constexpr Reach reach() {
    Reach below = (Reach{} + ... + reach_of<P, Operands>());
    ++below.levels;
    return below;
  }

  template <class Value, class Bindings, class Then>
  bool match(const Value& value, const Bindings& bindings, const Then& then) const {
    return constructor.template open<sizeof...(Operands)>(
        bindings.traversal, value, [&](const auto&... fields) {
          static_assert(sizeof...(fields) == sizeof...(Operands),
                        "hoist: give a pattern one operand for each member");
          return match_from<0>(std::tie(fields...), bindings, then);
        });
  }
  template <std::size_t Index, class Values, class Bindings, class Then>
  bool match_from(const Values& values, const Bindings& bindings, const Then& then) const {
    if constexpr (Index == sizeof...(Operands)) {
      return then(bindings);
    } else {
      return detail::match(std::get<Index>(operands), std::get<Index>(values), bindings,
                           [&](const auto& more) { return this->match_from<Index + 1>(values, more, then); });
    }
  }
  template <class Bindings>
  auto evaluate(const Bindings& bindings) const {
    return std::apply(
        [&](const auto&... each) {
          return constructor.build(bindings.traversal, detail::evaluate(each, bindings)...);
        },
        operands);
  }
};

template <class Derived>
struct Constructor {
  template <class... Operands>
  constexpr auto operator()(Operands... operands) const {
    return Application<Derived, Operands...>{
        {}, static_cast<const Derived&>(*this), {std::move(operands)...}};
  }
};

template <auto Head, class Make>
struct Operator : Constructor<Operator<Head, Make>> {
  Make make;

  template <class P>
  static constexpr auto head = Head;
  template <std::size_t Arity, class P, class Use>
  bool open(Traversal<P>& traversal, const P& node, const Use& use) const {
    if (traversal.head(node) != Head || traversal.arity(node) != Arity) return false;
    return [&]<std::size_t... Index>(std::index_sequence<Index...>) {
      return use(traversal.child(node, Index)...);
    }
    (std::make_index_sequence<Arity>());
  }
  template <class P, class... Children>
  P build(Traversal<P>& /*traversal*/, Children&&... children) const {
    return make(std::forward<Children>(children)...);
  }
};

template <auto Head, class Get, class Make>
struct Literal : Constructor<Literal<Head, Get, Make>> {
  Get get;
  Make make;

  template <class P>
  static constexpr auto head = Head;
  template <std::size_t Arity, class P, class Use>
  bool open(Traversal<P>& traversal, const P& node, const Use& use) const {
    return traversal.head(node) == Head && use(get(node));
  }
  template <class P, class Datum>
  P build(Traversal<P>& /*traversal*/, const Datum& datum) const {
    return make(datum);
  }
};

template <class Class>
struct OfClass : Constructor<OfClass<Class>> {
  template <class P>
  static constexpr auto head = Traversal<P>::template head_of<Class>;
  template <std::size_t Arity, class P, class Handle, class Use>
  bool open(Traversal<P>& traversal, const Handle& node, const Use& use) const {
    const Class* object = traversal.template get_if<Class>(node);
    return object != nullptr && traversal.with_fields(*object, use);
  }
  template <class P, class... Values>
  auto build(Traversal<P>& traversal, const Values&... values) const {
    if constexpr (std::is_aggregate_v<Class>) {
      Class object{};
      traversal.with_fields(object, [&](auto&... fields) { return ((fields = values), ..., true); });
      return traversal.make(std::move(object));
    } else {
      return traversal.make(Class(values...));
    }
  }
};

template <class Base, class Attribute, class Operand>
struct Attributed : NodePattern<Attributed<Base, Attribute, Operand>> {
  Base base;
  AttributeIs<Attribute, Operand> given;

  static constexpr bool has_head = Base::has_head;
  template <class P>
  static constexpr auto head = Base::template head<P>;
  template <class P>
  static constexpr Reach reach() {
    return reach_of<P, Base>() + reach_of<P, Operand>() + Reach{1, 0, Attribute::reads_subterms};
  }

  template <class Value, class Bindings, class Then>
  bool match(const Value& value, const Bindings& bindings, const Then& then) const {
    return base.match(value, bindings, [&](const auto& more) {
      const auto found = given.attribute.template read<typename Bindings::Program>(value);
      return found && detail::match(given.operand, *found, more, then);
    });
  }
  template <class Bindings>
  auto evaluate(const Bindings& bindings) const {
    return given.attribute.write(base.evaluate(bindings), detail::evaluate(given.operand, bindings));
  }
};

struct ReadOnly {};

/// `get` may give an optional.
template <class Get, class Set, bool ReadsSubterms>
struct Attribute {
  static constexpr bool reads_subterms = ReadsSubterms;
  Get get;
  Set set;

  template <class Operand>
  constexpr AttributeIs<Attribute, Operand> operator()(Operand operand) const {
    return {*this, std::move(operand)};
  }
  template <class P, class Node>
  auto read(const Node& node) const {
    if constexpr (std::is_invocable_v<const Get&, const Node&> && !ReadsSubterms) {
      return std::optional(get(node));
    } else {
      return std::optional(get(static_cast<const P&>(node)));
    }
  }
  template <class Node, class Value>
  auto write(const Node& node, [[maybe_unused]] const Value& value) const {
    static_assert(!std::is_same_v<Set, ReadOnly>,
                  "hoist: a right side can give a node only an attribute that has a function to set it");
    if constexpr (std::is_same_v<Set, ReadOnly>) {
      return node;
    } else {
      return set(node, value);
    }
  }
};

/// A function of bound values, for right sides and guards. It gets the bindings and its operands
/// unevaluated, so that `&&` can skip one.
template <class Compute, class... Operands>
struct Computed : Pattern {
  Compute compute;
  std::tuple<Operands...> operands;

  template <class P>
  static constexpr Reach reach() {
    return {};
  }
  template <class Value, class Bindings, class Then>
  bool match(const Value& /*value*/, const Bindings& /*bindings*/, const Then& /*then*/) const {
    static_assert(sizeof(Value) == 0,
                  "hoist: a left side cannot compute; bind a variable and test it in the guard");
    return false;
  }
  template <class Bindings>
  auto evaluate(const Bindings& bindings) const {
    return std::apply([&](const auto&... each) { return compute(bindings, each...); }, operands);
  }
};

template <class Compute, class... Operands>
constexpr Computed<Compute, Operands...> computed(Compute compute, Operands... operands) {
  return {{}, std::move(compute), {std::move(operands)...}};
}

/// A test of the head that a rule set can see at compile time.
template <auto Head>
struct StaticHead {
  static constexpr auto value = Head;

  template <class P>
  bool operator()(const P& node) const {
    return ambient_traversal<P>().head(node) == Head;
  }
};

}  // namespace detail
}  // namespace hoist::patterns
