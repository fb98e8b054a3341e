#pragma once

/// \file
/// The traversals of one level.

#include <cstddef>
#include <cstdint>
#include <utility>

#include "hoist/core/choice.hpp"
#include "hoist/core/detail/children.hpp"
#include "hoist/core/detail/memo.hpp"

namespace hoist {
namespace detail {

template <class S, class P>
Outcome<P> apply_to_child(const S& strategy, const P& parent, const P& child, std::size_t index,
                          Context& context, bool positioned) {
  if (!positioned) return strategy.apply(child, context);
  const Descent<P> descent(context, parent, index);
  return strategy.apply(child, context);
}

constexpr Properties one_level_down(Properties properties) {
  if (properties.depth != unbounded) ++properties.depth;
  return properties;
}

template <Quantifier How, class S>
struct OnChildren : StrategyBase<OnChildren<How, S>, typename S::Program> {
  Properties known;
  S strategy;

  template <class P>
  Outcome<P> apply(const P& node, Context& context) const {
    if constexpr (check_traversal<P>()) {
      Traversal<P>& traversal = traversal_of<P>(context);
      const std::size_t arity = traversal.arity(node);
      if (arity == 0) return How == Quantifier::all ? Status::unchanged : Status::failed;
      const std::uint64_t mark = context.mark();
      const bool positioned = needs_position<P>(context, known);
      Memo<P> siblings(context, known.pure && How != Quantifier::one && arity > 1);
      Outcome<P> outcome =
          visit_children<How>(traversal, node, arity, [&](const P& child, std::size_t index) {
            if (!siblings.may_recur(child))
              return apply_to_child(strategy, node, child, index, context, positioned);
            return apply_to_child(Shared<P>{strategy, siblings, index + 1 < arity}, node, child, index,
                                  context, positioned);
          });
      if (outcome.failed()) context.undo(mark);
      return outcome;
    } else {
      return Status::failed;
    }
  }
  [[nodiscard]] Properties properties() const { return known; }
  void describe(Description& out) const {
    out.call(How == Quantifier::one ? "one" : How == Quantifier::some ? "some" : "all", strategy);
  }

  /// Gives equal siblings one result.
  template <class P>
  struct Shared {
    const S& strategy;
    Memo<P>& siblings;
    bool more_to_come;

    Outcome<P> apply(const P& child, Context& context) const {
      if (const auto* entry = siblings.find(child)) return siblings.reuse(*entry, child);
      const auto ticket = siblings.begin();
      Outcome<P> outcome = strategy.apply(child, context);
      if (outcome.changed() && more_to_come) siblings.finish(ticket, child, outcome, false);
      return outcome;
    }
  };
};

template <Quantifier How, class S>
OnChildren<How, S> on_children(S strategy) {
  return {{}, one_level_down(strategy.properties()), std::move(strategy)};
}

template <class S>
struct OnChild : StrategyBase<OnChild<S>, typename S::Program> {
  Properties known;
  std::size_t index;
  S strategy;

  template <class P>
  Outcome<P> apply(const P& node, Context& context) const {
    if constexpr (check_traversal<P>()) {
      Traversal<P>& traversal = traversal_of<P>(context);
      if (index >= traversal.arity(node)) return Status::failed;
      Outcome<P> outcome = apply_to_child<S, P>(strategy, node, traversal.child(node, index), index, context,
                                                needs_position<P>(context, known));
      if (!outcome.changed()) return outcome;
      return Outcome<P>(with_child(traversal, node, index, std::move(*outcome)));
    } else {
      return Status::failed;
    }
  }
  [[nodiscard]] Properties properties() const { return known; }
  void describe(Description& out) const { out.call("child", index, strategy); }
};

}  // namespace detail

/// `s` on the leftmost child on which it succeeds. Fails if there is none, so on a leaf.
template <class S>
[[nodiscard]] auto one(S strategy) {
  return detail::on_children<detail::Quantifier::one>(as_strategy(std::move(strategy)));
}

/// `s` on every child, left to right. Fails if it fails on one; succeeds on a leaf.
template <class S>
[[nodiscard]] auto all(S strategy) {
  return detail::on_children<detail::Quantifier::all>(as_strategy(std::move(strategy)));
}

/// `s` on every child on which it succeeds. Fails if there is none.
template <class S>
[[nodiscard]] auto some(S strategy) {
  return detail::on_children<detail::Quantifier::some>(as_strategy(std::move(strategy)));
}

/// `s` on child `index`, counted from 0. Fails if there is no such child.
template <class S>
[[nodiscard]] detail::OnChild<detail::Lifted<S>> child(std::size_t index, S strategy) {
  auto lifted = as_strategy(std::move(strategy));
  return {{}, detail::one_level_down(lifted.properties()), index, std::move(lifted)};
}

}  // namespace hoist
