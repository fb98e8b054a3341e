#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>

#include "hoist/core/choice.hpp"
#include "hoist/core/detail/cycle_finder.hpp"

namespace hoist {
namespace detail {

/// Goes on from a changed program, until `step` fails or changes nothing.
template <class P, class Step>
Outcome<P> repeat_from(Outcome<P> current, Context& context, bool pure, const Step& step) {
  CycleFinder<P> cycles(pure);
  while (true) {
    Outcome<P> next = step(*current);
    if (next.stopped()) return next;
    if (!next.changed()) return current;
    current = std::move(next);
    if (!context.poll() || !cycles.advance(context, *current)) return Status::stopped;
  }
}

template <class S>
struct Repeat : StrategyBase<Repeat<S>, typename S::Program> {
  Properties known;
  S strategy;

  template <class P>
  Outcome<P> apply(const P& node, Context& context) const {
    Outcome<P> first = strategy.apply(node, context);
    if (!first.changed()) return first.stopped() ? Status::stopped : Status::unchanged;
    return repeat_from(std::move(first), context, known.pure,
                       [&](const P& current) { return strategy.apply(current, context); });
  }
  [[nodiscard]] Properties properties() const { return known; }
  void describe(Description& out) const { out.call("repeat", strategy); }
};

template <class S>
struct RepeatN : StrategyBase<RepeatN<S>, typename S::Program> {
  std::size_t count;
  S strategy;

  template <class P>
  Outcome<P> apply(const P& node, Context& context) const {
    const std::uint64_t mark = context.mark();
    Outcome<P> current = Status::unchanged;
    for (std::size_t done = 0; done < count; ++done) {
      if (!context.poll()) return Status::stopped;
      Outcome<P> next = strategy.apply(current.program_or(node), context);
      if (next.failed()) context.undo(mark);
      if (!next.succeeded()) return next;
      if (next.changed()) {
        current = std::move(next);
      } else if (strategy.properties().pure) {
        break;
      }
    }
    return current;
  }
  [[nodiscard]] Properties properties() const { return strategy.properties().at_any_depth(); }
  void describe(Description& out) const { out.call("repeatN", count, strategy); }
};

}  // namespace detail

/// `repeat(s) = try(s ; repeat(s))`; also ends when `s` succeeds unchanged. Never fails.
/// With `Traversal::equal`, a term that comes round again stops the run as a cycle.
template <class S>
[[nodiscard]] detail::Repeat<detail::Lifted<S>> repeat(S strategy) {
  auto lifted = as_strategy(std::move(strategy));
  return {{}, lifted.properties().at_any_depth(), std::move(lifted)};
}

/// `s ; s ; ... ; s`, `count` times. Fails if one of them does.
template <class S>
[[nodiscard]] detail::RepeatN<detail::Lifted<S>> repeat_n(std::size_t count, S strategy) {
  return {{}, count, as_strategy(std::move(strategy))};
}

}  // namespace hoist
