#pragma once

#include <deque>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "hoist/core/strategy.hpp"
#include "hoist/egraph/saturation.hpp"

namespace hoist::egraph {

/// A saturation as a strategy. It fails only if no term fits its sketch. Observers are told of the ordinary
/// steps that lead from its input to its result; finding those costs nothing in a run that has no observer.
[[nodiscard]] Strategy<Term> saturate(Saturation saturation);

/// Tells observers of the steps of an explanation, which start at `root`. `program_of` makes a `P` of a term,
/// or stops the run. The steps spend no fuel, since the search for them has.
template <class P, class ProgramOf>
void report(std::span<const Move> moves, const P& root, Context& context, const ProgramOf& program_of) {
  struct Level {
    Level(Context& run, P node, std::size_t child)
        : parent(std::move(node)), index(child), descent(run, parent, index) {}
    P parent;
    std::size_t index;
    Descent<P> descent;
  };
  struct Levels : std::deque<Level> {
    ~Levels() {
      while (!this->empty()) this->pop_back();
    }
  } above;
  Traversal<P>& traversal = hoist::detail::traversal_of<P>(context);
  P here = root;
  for (const Move& move : moves) {
    if (move.kind == Move::Kind::down) {
      here = traversal.child(above.emplace_back(context, here, move.index).parent, move.index);
    } else if (move.kind == Move::Kind::up) {
      const Level& level = above.back();
      std::vector<P> children;
      for (std::size_t index = 0; index < traversal.arity(level.parent); ++index)
        children.push_back(index == level.index ? here : P(traversal.child(level.parent, index)));
      here = traversal.rebuild(level.parent, std::span<P>(children));
      above.pop_back();
    } else {
      for (const Lemma& lemma : move.lemmas) {
        const std::optional<P> from = program_of(lemma.before);
        const std::optional<P> to = program_of(lemma.after);
        if (from && to) context.observers().aside(lemma.rule, *from, *to);
      }
      std::optional<P> after = program_of(move.after);
      if (!after) return;
      hoist::detail::Reporter::step(context, move.rule, here, *after);
      here = std::move(*after);
    }
  }
}

}  // namespace hoist::egraph
