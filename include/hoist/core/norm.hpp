#pragma once

#include <utility>

#include "hoist/core/detail/normaliser.hpp"
#include "hoist/core/detail/walker.hpp"
#include "hoist/core/repeat.hpp"

namespace hoist {
namespace detail {

/// A strategy with state may come to succeed where it has failed, so its term is swept until a sweep makes no
/// step.
template <class P>
[[gnu::noinline]] Outcome<P> norm_in_place(Normaliser<P>&& normaliser, const P& root, Context& context) {
  Outcome<P> swept = normaliser.run(root);
  if (!swept.changed() || normaliser.is_finished()) return swept;
  return repeat_from(std::move(swept), context, false, [&](const P& current) {
    return normaliser.is_finished() ? Outcome<P>(Status::unchanged) : normaliser.run(current);
  });
}

/// The equation itself, for a strategy that reads the context, which any step may change anywhere. Of a pure
/// one, it still remembers the subterms on which it failed without a look at the context.
template <class P>
[[gnu::noinline]] Outcome<P> norm_from_the_root(StrategyRef<P> strategy, Properties properties, const P& root,
                                                Context& context) {
  Memo<P> memo(context, properties.pure);
  WalkMachine<P> topdown(Plan{Down::or_else, Quantifier::one, Up::nothing}, strategy, strategy, context, memo,
                         properties.pure, needs_position<P>(context, properties));
  Outcome<P> first = topdown.walk(root, true);
  if (!first.changed()) return first.stopped() ? Status::stopped : Status::unchanged;
  return repeat_from(std::move(first), context, properties.pure,
                     [&](const P& current) { return topdown.walk(current, true); });
}

/// Lets a pure strategy work in place for as long as it does not look at the context, where the ancestors are
/// out of date. The attempt that looks is taken back, and ends the sweep.
template <class S, class P>
struct UntilItReads : StrategyBase<UntilItReads<S, P>, P> {
  const S& strategy;
  bool& has_read;

  Outcome<P> apply(const P& node, Context& context) const {
    RunState& state = state_of(context);
    const Reads reads = state.reads;
    const RunScope::Spending spending = RunScope::spending(context);
    const std::uint64_t mark = context.mark();
    const std::uint64_t explanations = state.explanations;
    Outcome<P> outcome = strategy.apply(node, context);
    if (outcome.stopped() || (state.reads.scope == reads.scope && state.reads.position == reads.position))
      return outcome;
    context.undo(mark);
    state.drop_explanation_since(explanations);
    RunScope::refund(context, spending);
    has_read = true;
    return Status::unchanged;
  }
  [[nodiscard]] Properties properties() const { return strategy.properties(); }
  [[nodiscard]] Depth depth_at(const P& node) const { return strategy.depth_at(node); }
};

template <class S>
struct Norm : StrategyBase<Norm<S>, typename S::Program> {
  Properties known;
  S strategy;

  template <class P>
  Outcome<P> apply(const P& root, Context& context) const {
    if constexpr (!check_traversal<P>()) {
      return Status::failed;
    } else if constexpr (S::known_statically == Known::local && !KeepsOwnScope<P>) {
      return norm_in_place(Normaliser<P>(strategy, known.pure, context), root, context);
    } else {
      if constexpr (S::known_statically != Known::reads_context) {
        if (!known.reads_context && (known.pure || !KeepsOwnScope<P>)) {
          return norm_in_place(Normaliser<P>(strategy, known.pure, context), root, context);
        }
      }
      bool has_read = !known.pure;
      Outcome<P> first = Status::unchanged;
      if (known.pure) {
        const UntilItReads<S, P> watched{{}, strategy, has_read};
        first = Normaliser<P>(watched, true, context).run(root);
      }
      if (!has_read || first.stopped()) return first;
      Outcome<P> rest = norm_from_the_root(StrategyRef<P>(strategy), known, first.program_or(root), context);
      return rest.changed() || rest.stopped() ? std::move(rest) : std::move(first);
    }
  }
  [[nodiscard]] Properties properties() const { return known; }
  void describe(Description& out) const { out.call("norm", strategy); }
};

}  // namespace detail

/// `norm(s) = repeat(topdown(s))`: leftmost outermost, until `s` fails everywhere. Never fails.
/// A step costs only the ancestors that its rules can see from (`Rule::depth`, `Rule::on`), unless `s` reads
/// the context: from then on, each step searches from the root.
template <class S>
[[nodiscard]] detail::Norm<detail::Lifted<S>> norm(S strategy) {
  auto lifted = as_strategy(std::move(strategy));
  return {{}, lifted.properties().at_any_depth(), std::move(lifted)};
}

}  // namespace hoist
