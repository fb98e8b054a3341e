#pragma once

#include <cstdint>
#include <optional>
#include <utility>

#include "hoist/core/detail/cycle_finder.hpp"
#include "hoist/core/detail/frame_stack.hpp"
#include "hoist/core/detail/memo.hpp"
#include "hoist/core/protocol.hpp"

namespace hoist::detail {

/// What a whole-tree traversal `t` does at a node before its children, with `s`.
enum class Down : std::uint8_t {
  nothing,
  or_else,  // s <+ children(t)
  then,     // s ; children(t)
};

/// What it does after them.
enum class Up : std::uint8_t {
  nothing,
  or_else,    // children(t) <+ s
  then,       // children(t) ; s
  try_then,   // children(t) ; try(s)
  normalise,  // children(t) ; try(s ; t)
};

struct Plan {
  Down down;
  Quantifier children;
  Up up;
};

/// Carries out a plan with a stack on the heap, at any depth, keeping the path and the scope if asked to.
/// It is compiled once for a `P`; `Walker` is the quick form for shallow terms that nobody watches.
template <class P>
class WalkMachine {
 public:
  WalkMachine(Plan plan, StrategyRef<P> down, StrategyRef<P> up, Context& context, Memo<P>& memo, bool pure,
              bool positioned)
      : plan_(plan),
        down_(down),
        up_(up),
        context_(context),
        traversal_(traversal_of<P>(context)),
        memo_(memo),
        stack_(context, positioned),
        cycles_(pure) {}

  /// `again`: the term is, or is made from, one that has been walked before, and may be once more.
  [[gnu::noinline]] Outcome<P> walk(const P& root, bool again) {
    Outcome<P> outcome = Status::stopped;
    bool finished = !stack_.make_room() || open(root, again, outcome);
    while (!finished || (!outcome.stopped() && !stack_.empty())) {
      if (finished) take(outcome);
      if (stack_.top().index >= stack_.top().arity) {
        finished = close(outcome);
      } else if (stack_.make_room()) {
        stack_.move_to(stack_.size());
        const Frame& parent = stack_.top();
        finished = open(traversal_.child(parent.node, parent.index), parent.again, outcome);
      } else {
        outcome = Status::stopped;
        break;
      }
    }
    stack_.clear();
    return outcome;
  }

 private:
  struct Frame : OpenNode<P> {
    explicit Frame(P opened) : OpenNode<P>{std::move(opened)} {}

    std::optional<P> key;  // the node as it came, if its outcome is to be remembered
    typename Memo<P>::Ticket ticket;
    std::uint64_t mark = 0;
    bool shared = false;
    bool again = false;
    bool changed = false;
    bool children_succeeded = false;
  };

  /// True, with the outcome, if the node needs no frame.
  bool open(const P& node, bool again, Outcome<P>& outcome) {
    const bool shared = memo_.may_recur(node);
    if (const auto* entry = shared ? memo_.find(node) : nullptr) {
      outcome = memo_.reuse(*entry, node);
      return true;
    }
    const auto ticket = memo_.begin();
    const std::uint64_t mark = context_.mark();
    outcome = plan_.down == Down::nothing ? Outcome<P>(Status::unchanged) : down_.apply(node, context_);
    if (plan_.down == Down::or_else ? !outcome.failed() : !outcome.succeeded()) {
      if (shared) remember(ticket, node, outcome, again);
      return true;
    }
    Frame& frame = stack_.push(outcome.changed() ? std::move(*outcome) : P(node));
    if (shared || (again && memo_.enabled())) frame.key.emplace(node);
    frame.ticket = ticket;
    frame.mark = mark;
    frame.shared = shared;
    frame.again = again;
    frame.changed = outcome.changed();
    frame.children_succeeded = plan_.children == Quantifier::all;
    return false;
  }

  /// Gives the top frame the outcome of its current child.
  void take(Outcome<P>& outcome) {
    stack_.move_to(stack_.size() - 1);
    if (outcome.changed()) stack_.set_child(std::move(*outcome));
    Frame& frame = stack_.top();
    ++frame.index;
    if (plan_.children == Quantifier::all ? outcome.failed() : outcome.succeeded()) {
      frame.children_succeeded = outcome.succeeded();
      if (plan_.children != Quantifier::some) frame.index = frame.arity;
    }
  }

  /// True, with the outcome, unless the top frame starts again.
  bool close(Outcome<P>& outcome) {
    Frame& frame = stack_.top();
    if (frame.children_succeeded && stack_.has_new_children()) {
      frame.node = stack_.rebuild();
      frame.changed = true;
    }
    outcome = frame.children_succeeded ? Status::unchanged : Status::failed;
    if (plan_.up != Up::nothing && frame.children_succeeded != (plan_.up == Up::or_else)) {
      outcome = up_.apply(frame.node, context_);
      if (outcome.failed() && plan_.up >= Up::try_then) outcome = Status::unchanged;
      if (outcome.changed() && plan_.up == Up::normalise && !settle(outcome)) return false;
    }
    if (outcome.failed()) context_.undo(frame.mark);
    if (outcome.status() == Status::unchanged && frame.changed) outcome = Outcome<P>(std::move(frame.node));
    if (frame.key && (frame.shared || !outcome.changed())) {
      remember(frame.ticket, *frame.key, outcome, frame.again);
    }
    stack_.pop();
    cycles_.leave(stack_.size());
    return true;
  }

  /// A step's result must be normalised in its turn: false if the top frame starts again on it.
  bool settle(Outcome<P>& outcome) {
    if (!cycles_.advance(context_, *outcome, stack_.size() - 1)) {
      outcome = Status::stopped;
      return true;
    }
    if (const auto* entry = memo_.enabled() ? memo_.find(*outcome) : nullptr) {
      if (entry->result) outcome = memo_.reuse(*entry, *outcome);
      return true;
    }
    stack_.restart(std::move(*outcome));
    stack_.top().changed = true;
    stack_.top().again = true;
    return false;
  }

  void remember(const typename Memo<P>::Ticket& ticket, const P& node, const Outcome<P>& outcome,
                bool again) {
    // `one` ends at its first success, and `norm` must pay for each of its steps.
    if (plan_.children != Quantifier::one || outcome.failed()) memo_.finish(ticket, node, outcome, again);
  }

  Plan plan_;
  StrategyRef<P> down_;
  StrategyRef<P> up_;
  Context& context_;
  Traversal<P>& traversal_;
  Memo<P>& memo_;
  FrameStack<P, Frame> stack_;
  CycleFinder<P> cycles_;
};

}  // namespace hoist::detail
