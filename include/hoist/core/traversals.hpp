#pragma once

/// \file
/// The traversals of a whole tree. None uses stack in proportion to the depth of the term. With identity
/// and a pure strategy, each rewrites a shared subterm once, and keeps it shared.

#include <string_view>
#include <utility>

#include "hoist/core/choice.hpp"
#include "hoist/core/detail/walker.hpp"

namespace hoist {
namespace detail {

template <Plan ThePlan, class P, class DownStrategy, class UpStrategy>
Outcome<P> walk(const DownStrategy& down, const UpStrategy& up, const P& root, Context& context,
                Properties properties) {
  if constexpr (check_traversal<P>()) {
    return Walker<P, ThePlan, DownStrategy, UpStrategy>(down, up, context, properties).walk(root);
  } else {
    return Status::failed;
  }
}

template <Plan ThePlan, class S>
struct Walk : StrategyBase<Walk<ThePlan, S>, typename S::Program> {
  std::string_view name;
  Properties known;
  S strategy;

  template <class P>
  Outcome<P> apply(const P& root, Context& context) const {
    return detail::walk<ThePlan>(strategy, strategy, root, context, known);
  }
  [[nodiscard]] Properties properties() const { return known; }
  void describe(Description& out) const { out.call(name, strategy); }
};

template <Down AtDown, Quantifier Children, Up AtUp, class S>
auto make_walk(std::string_view name, S strategy) {
  auto lifted = as_strategy(std::move(strategy));
  return Walk<Plan{AtDown, Children, AtUp}, Lifted<S>>{
      {}, name, lifted.properties().at_any_depth(), std::move(lifted)};
}

template <class First, class Second>
struct DownUp : StrategyBase<DownUp<First, Second>, CommonProgram<First, Second>> {
  Properties known;
  First first;
  Second second;

  template <class P>
  Outcome<P> apply(const P& root, Context& context) const {
    return detail::walk<Plan{Down::then, Quantifier::all, Up::then}>(first, second, root, context, known);
  }
  [[nodiscard]] Properties properties() const { return known; }
  void describe(Description& out) const { out.call("downup", first, second); }
};

template <class P>
struct EqualTo : StrategyBase<EqualTo<P>, P> {
  static_assert(HasEquality<P>, "hoist: contains(term) needs Traversal<P>::equal");
  P wanted;

  Outcome<P> apply(const P& node, Context& context) const {
    return traversal_of<P>(context).equal(node, wanted) ? Status::unchanged : Status::failed;
  }
  [[nodiscard]] Properties properties() const { return {true, false, unbounded}; }
  void describe(Description& out) const {
    if constexpr (HasPrinter<P> && std::is_empty_v<Traversal<P>>) {
      out << stateless_traversal<P>.print(wanted);
    } else {
      out << "<term>";
    }
  }
};

template <class S>
struct Contains : StrategyBase<Contains<S>, typename S::Program> {
  Walk<Plan{Down::or_else, Quantifier::one, Up::nothing}, S> search;

  template <class P>
  Outcome<P> apply(const P& root, Context& context) const {
    return detail::test(search, root, context);
  }
  [[nodiscard]] Properties properties() const { return search.properties(); }
  void describe(Description& out) const { search.describe(out); }
};

}  // namespace detail

/// `topdown(s) = s <+ one(topdown(s))`: once, outermost first. Fails if `s` fails everywhere.
template <class S>
[[nodiscard]] auto topdown(S strategy) {
  return detail::make_walk<detail::Down::or_else, detail::Quantifier::one, detail::Up::nothing>(
      "topdown", std::move(strategy));
}

/// `bottomup(s) = one(bottomup(s)) <+ s`: once, innermost first. Fails if `s` fails everywhere.
template <class S>
[[nodiscard]] auto bottomup(S strategy) {
  return detail::make_walk<detail::Down::nothing, detail::Quantifier::one, detail::Up::or_else>(
      "bottomup", std::move(strategy));
}

/// `alltd(s) = s ; all(alltd(s))`: everywhere, parents first. Fails if `s` fails anywhere.
template <class S>
[[nodiscard]] auto alltd(S strategy) {
  return detail::make_walk<detail::Down::then, detail::Quantifier::all, detail::Up::nothing>(
      "alltd", std::move(strategy));
}

/// `allbu(s) = all(allbu(s)) ; s`: everywhere, children first. Fails if `s` fails anywhere.
template <class S>
[[nodiscard]] auto allbu(S strategy) {
  return detail::make_walk<detail::Down::nothing, detail::Quantifier::all, detail::Up::then>(
      "allbu", std::move(strategy));
}

/// `stoptd(s) = s <+ all(stoptd(s))`: at the outermost places where `s` succeeds. Never fails.
template <class S>
[[nodiscard]] auto stoptd(S strategy) {
  return detail::make_walk<detail::Down::or_else, detail::Quantifier::all, detail::Up::nothing>(
      "stoptd", std::move(strategy));
}

/// `sometd(s) = s <+ some(sometd(s))`: as `stoptd`, but fails if `s` fails everywhere.
template <class S>
[[nodiscard]] auto sometd(S strategy) {
  return detail::make_walk<detail::Down::or_else, detail::Quantifier::some, detail::Up::nothing>(
      "sometd", std::move(strategy));
}

/// `somebu(s) = some(somebu(s)) <+ s`: at the innermost places where `s` succeeds. Fails if there are none.
template <class S>
[[nodiscard]] auto somebu(S strategy) {
  return detail::make_walk<detail::Down::nothing, detail::Quantifier::some, detail::Up::or_else>(
      "somebu", std::move(strategy));
}

/// `tryAll(s) = all(tryAll(try(s))) ; try(s)`: one pass, children first. Never fails.
template <class S>
[[nodiscard]] auto try_all(S strategy) {
  return detail::make_walk<detail::Down::nothing, detail::Quantifier::all, detail::Up::try_then>(
      "tryAll", std::move(strategy));
}

/// `innermost(s) = allbu(try(s ; innermost(s)))`, where a success without change also ends. Never fails.
/// With identity and a pure `s`, it remembers normal forms rather than walk them after each step.
template <class S>
[[nodiscard]] auto innermost(S strategy) {
  return detail::make_walk<detail::Down::nothing, detail::Quantifier::all, detail::Up::normalise>(
      "innermost", std::move(strategy));
}

/// `downup(s) = s ; all(downup(s)) ; s`. Fails if `s` fails anywhere.
template <class S>
[[nodiscard]] auto downup(S strategy) {
  return detail::make_walk<detail::Down::then, detail::Quantifier::all, detail::Up::then>(
      "downup", std::move(strategy));
}

/// `downup(a, b) = a ; all(downup(a, b)) ; b`.
template <class A, class B>
[[nodiscard]] detail::DownUp<detail::Lifted<A>, detail::Lifted<B>> downup(A a, B b) {
  auto first = as_strategy(std::move(a));
  auto second = as_strategy(std::move(b));
  return {{}, (first.properties() | second.properties()).at_any_depth(), std::move(first), std::move(second)};
}

/// `contains(s) = probe(topdown(s))`. Given a term, it looks for an equal subterm.
template <class S>
[[nodiscard]] auto contains(S sought) {
  if constexpr (!NativeStrategy<S> && Traversable<S>) {
    if constexpr (requires(Traversal<S> & traversal) { traversal.share(sought); }) {
      if constexpr (std::is_empty_v<Traversal<S>>) detail::stateless_traversal<S>.share(sought);
    }
    return hoist::contains(detail::EqualTo<S>{{}, std::move(sought)});
  } else {
    detail::Contains<detail::Lifted<S>> test{{}, hoist::topdown(std::move(sought))};
    test.search.name = "contains";
    return test;
  }
}

}  // namespace hoist
