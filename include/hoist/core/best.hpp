#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

#include "hoist/core/detail/recording.hpp"
#include "hoist/core/strategy.hpp"

namespace hoist {
namespace detail {

/// Observers are told of each loser's steps and their undoing, and of the winner's steps last.
template <class Cost, class Candidates, class P>
Outcome<P> apply_best(const Cost& cost, const Candidates& candidates, const P& node, Context& context) {
  const std::uint64_t mark = context.mark();
  Outcome<P> winner = Status::failed;
  Recording<P> winning_events;
  std::optional<std::remove_cvref_t<decltype(cost(node))>> lowest;
  for (const auto& candidate : candidates) {
    Recording<P> events;
    const auto attempt = [&] { return candidate.apply(node, context); };
    Outcome<P> outcome = context.observed() ? events.record(context, attempt) : attempt();
    if (outcome.succeeded()) {
      auto price = cost(outcome.program_or(node));
      if (!lowest || price < *lowest) {
        lowest = std::move(price);
        winner = std::move(outcome);
        std::swap(events, winning_events);
      }
    }
    events.replay(context);
    if (context.stopped()) return Status::stopped;
    context.undo(mark);
  }
  winning_events.replay(context);
  return winner;
}

template <class Cost, class... Candidates>
struct Best : StrategyBase<Best<Cost, Candidates...>, CommonProgram<Candidates...>> {
  Cost cost;
  std::tuple<Candidates...> candidates;

  template <class P>
  Outcome<P> apply(const P& node, Context& context) const {
    const auto refer = [](const auto&... each) {
      return std::array<StrategyRef<P>, sizeof...(each)>{StrategyRef<P>(each)...};
    };
    return apply_best(cost, std::apply(refer, candidates), node, context);
  }
  [[nodiscard]] Properties properties() const {
    return std::apply([](const auto&... each) { return (each.properties() | ...); }, candidates)
        .at_any_depth();
  }
  void describe(Description& out) const {
    std::apply([&](const auto&... each) { out.call("best", "cost", each...); }, candidates);
  }
};

template <class Cost, class P>
struct BestOf : StrategyBase<BestOf<Cost, P>, P> {
  Cost cost;
  std::vector<Strategy<P>> candidates;

  Outcome<P> apply(const P& node, Context& context) const {
    return apply_best(cost, candidates, node, context);
  }
  [[nodiscard]] Properties properties() const {
    Properties all{true, false, unbounded};
    for (const Strategy<P>& candidate : candidates) all = all | candidate.properties();
    return all;
  }
  void describe(Description& out) const {
    out << "best(cost";
    for (const Strategy<P>& candidate : candidates) (out << ", ").operand(candidate);
    out << ")";
  }
};

}  // namespace detail

/// Runs every candidate on the term, and keeps the result of least `cost(result)`, the first among equals.
/// Fails if all fail. `cost` must depend on its argument alone.
template <class Cost, class First, class... Rest>
[[nodiscard]] auto best(Cost cost, First first, Rest... rest) {
  return detail::Best<Cost, detail::Lifted<First>, detail::Lifted<Rest>...>{
      {}, std::move(cost), {as_strategy(std::move(first)), as_strategy(std::move(rest))...}};
}

/// `best`, of a list made at run time.
template <class Cost, class P>
[[nodiscard]] detail::BestOf<Cost, P> best_of(Cost cost, std::vector<Strategy<P>> candidates) {
  return {{}, std::move(cost), std::move(candidates)};
}

}  // namespace hoist
