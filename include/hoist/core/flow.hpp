#pragma once

/// \file
/// One pass over a program in the order in which it runs, with a scope that learns from what has been
/// rewritten. `Traversal<P>` has a `Scope` that can be copied, and these members, where `done` holds the
/// node's first children as they have been rewritten:
///
///     // Called as the pass comes to a node, and again after each of its children.
///     void learn(const P& node, std::span<const P> done, Scope&);
///     // How often the next child runs. Without this and `join`, each runs once.
///     Runs runs(const P& node, std::span<const P> done);
///     // Keeps in `scope` what also holds in `other`. True if `scope` has changed.
///     bool join(Scope& scope, const Scope& other);

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <unordered_map>
#include <utility>
#include <vector>

#include "hoist/core/callable.hpp"
#include "hoist/core/detail/frame_stack.hpp"
#include "hoist/core/detail/lent_state.hpp"
#include "hoist/core/protocol.hpp"

namespace hoist {

/// How often a child runs when its parent does. A loop is a row of `once_or_more` children, then of
/// `zero_or_more` children: the condition and the body of a `while`.
enum class Runs : std::uint8_t {
  once,          ///< it runs once, after those before it
  never,         ///< it is left as it is
  maybe,         ///< once, or not at all
  either,        ///< of a row of such children, exactly one runs
  once_or_more,  ///< in each round of a loop, before the loop may end
  zero_or_more,  ///< in each round of a loop, unless the loop has ended
};

namespace detail {

template <class P>
class FlowPass {
  using Scope = typename Traversal<P>::Scope;

 public:
  FlowPass(StrategyRef<P> strategy, Context& context)
      : strategy_(strategy),
        context_(context),
        traversal_(traversal_of<P>(context)),
        scope_(context.state<Scope>()),
        lent_(context, scope_),
        stack_(context, true) {}

  Outcome<P> walk(const P& root) {
    if (!stack_.make_room()) return Status::stopped;
    open(root, nowhere);
    while (stack_.make_room()) {
      Frame& frame = stack_.top();
      const Runs next = next_run(frame);
      if constexpr (has_branches) {
        if (next != Runs::never && !move_on(frame, next)) continue;
      }
      if (next == Runs::never) {
        take(P(traversal_.child(frame.node, frame.index)), false);
      } else if (frame.index < frame.arity) {
        stack_.move_to(stack_.size());
        open(traversal_.child(frame.node, frame.index), place_of_child(frame));
      } else {
        P node = frame.changed ? stack_.rebuild() : frame.node;
        Outcome<P> outcome = strategy_.apply(node, context_);
        if (outcome.stopped()) break;
        const bool changed = frame.changed || outcome.changed();
        if (outcome.changed()) node = std::move(*outcome);
        stack_.pop();
        if (stack_.empty()) return changed ? Outcome<P>(std::move(node)) : Outcome<P>(Status::unchanged);
        stack_.move_to(stack_.size() - 1);
        take(std::move(node), changed);
      }
    }
    return Status::stopped;
  }

 private:
  static constexpr bool has_branches = requires(Traversal<P> & traversal, const P& node) {
    traversal.runs(node, std::span<const P>());
  };
  static constexpr std::size_t nowhere = ~std::size_t{0};

  /// What a round of a loop starts from, so that it can be made again.
  struct Round {
    std::size_t first_child = 0;
    std::size_t place = nowhere;
    std::uint64_t mark = 0;
    bool changed = false;
  };

  struct Frame : OpenNode<P> {
    explicit Frame(P opened) : OpenNode<P>{std::move(opened)} {}

    /// Inside a loop, the number of the node's position, which is the same in every round.
    std::size_t place = nowhere;
    bool changed = false;
    Runs last = Runs::once;
    std::optional<Scope> before;  // at the start of the branches
    std::optional<Scope> after;   // after the branches so far, or where the loop may end
    Round round;
  };

  static bool is_loop(Runs runs) { return runs == Runs::once_or_more || runs == Runs::zero_or_more; }

  Runs next_run([[maybe_unused]] const Frame& frame) {
    if constexpr (has_branches) {
      if (frame.index < frame.arity) return traversal_.runs(frame.node, stack_.new_children());
    }
    return Runs::once;
  }

  void open(const P& node, std::size_t place) {
    Frame& frame = stack_.push(node);
    frame.place = place;
    traversal_.learn(frame.node, std::span<const P>(), scope_);
  }

  void take(P child, bool changed) {
    stack_.set_child(std::move(child));
    Frame& frame = stack_.top();
    ++frame.index;
    frame.changed = frame.changed || changed;
    traversal_.learn(frame.node, stack_.new_children(), scope_);
  }

  /// Makes the scope that of the next child, or of the node's end. False if a loop must go round again first.
  bool move_on(Frame& frame, Runs next) {
    const Runs last = std::exchange(frame.last, next);
    if (last == Runs::either && next == Runs::either) {
      if (frame.after) traversal_.join(scope_, *frame.after);
      frame.after = std::exchange(scope_, frame.before.value());
      return true;
    }
    const bool same_loop = is_loop(next) && (last == Runs::once_or_more || last == next);
    if (last == Runs::maybe) traversal_.join(scope_, frame.before.value());
    if (last == Runs::either && frame.after) traversal_.join(scope_, *frame.after);
    if (is_loop(last) && !same_loop && !end_round(frame)) return false;

    if (!same_loop) frame.after.reset();
    if (next == Runs::maybe || next == Runs::either) frame.before = scope_;
    if (is_loop(next) && !same_loop) start_round(frame);
    if (next == Runs::zero_or_more && last != next) frame.after = scope_;
    return true;
  }

  /// An inner loop starts from what it had settled on, or loops nested `d` deep would take 2^d rounds.
  void start_round(Frame& frame) {
    if (frame.place == nowhere) {
      frame.place = 0;
      first_children_.assign(1, nowhere);
    }
    frame.round = {frame.index, place_of_child(frame), context_.mark(), frame.changed};
    if (const auto [start, is_new] = loop_starts_.try_emplace(frame.round.place, scope_); !is_new) {
      traversal_.join(start->second, scope_);
      scope_ = start->second;
    }
  }

  /// False if the round has refuted what it assumed, and so is taken back.
  bool end_round(Frame& frame) {
    Scope& start = loop_starts_.at(frame.round.place);
    if (traversal_.join(start, scope_)) {
      static_cast<void>(context_.spend());
      context_.undo(frame.round.mark);
      stack_.go_back_to(frame.round.first_child);
      frame.changed = frame.round.changed;
      frame.last = Runs::once;
      scope_ = start;
      return false;
    }
    if (frame.after) scope_ = std::move(*frame.after);
    if (frame.place == 0) {
      frame.place = nowhere;
      loop_starts_ = {};
    }
    return true;
  }

  std::size_t place_of_child(const Frame& frame) {
    if (frame.place == nowhere) return nowhere;
    if (first_children_[frame.place] == nowhere) {
      first_children_[frame.place] = first_children_.size();
      first_children_.resize(first_children_.size() + frame.arity, nowhere);
    }
    return first_children_[frame.place] + frame.index;
  }

  StrategyRef<P> strategy_;
  Context& context_;
  Traversal<P>& traversal_;
  Scope scope_;  // a copy: what the pass learns does not hold outside it
  LentState lent_;
  FrameStack<P, Frame> stack_;
  /// By place, within the outermost loop, whose own place is 0.
  std::vector<std::size_t> first_children_;
  std::unordered_map<std::size_t, Scope> loop_starts_;
};

template <class S>
struct Flow : StrategyBase<Flow<S>, typename S::Program> {
  S strategy;

  template <class P>
  Outcome<P> apply(const P& root, Context& context) const {
    static_assert(
        LearnsScope<P>,
        "hoist: flow needs Traversal<P>::Scope, and learn(const P&, std::span<const P> done, Scope&)");
    if constexpr (LearnsScope<P>) {
      return FlowPass<P>(StrategyRef<P>(strategy), context).walk(root);
    } else {
      return Status::failed;
    }
  }
  [[nodiscard]] Properties properties() const { return {strategy.properties().pure, true, unbounded}; }
  void describe(Description& out) const { out.call("flow", strategy); }
};

}  // namespace detail

/// `flow(s) = all(flow(s)) ; try(s)`, where the scope learns from each child as soon as it is rewritten. `s`
/// sees the scope as it is after the node's children. Never fails, and uses no stack in proportion to depth.
///
/// Outside loops, it tries `s` once for each node, and copies and joins the scope once for each branch. A
/// loop is rewritten on the assumption that what holds before it holds in every round. If the `join` with the
/// scope at its end says otherwise, its steps are undone and made again, so `s` should have no effects.
template <class S>
[[nodiscard]] detail::Flow<detail::Lifted<S>> flow(S strategy) {
  return {{}, as_strategy(std::move(strategy))};
}

}  // namespace hoist
