#pragma once

#include <cstddef>
#include <optional>
#include <utility>

#include "hoist/core/detail/children.hpp"
#include "hoist/core/detail/memo.hpp"
#include "hoist/core/detail/walk_machine.hpp"

namespace hoist::detail {

/// One application of a whole-tree traversal. It recurses, with the strategies inlined, while the stack is
/// shallow and nobody needs the position; the rest it hands to a `WalkMachine`.
template <class P, Plan ThePlan, class DownStrategy, class UpStrategy>
class Walker {
 public:
  Walker(const DownStrategy& down, const UpStrategy& up, Context& context, Properties properties)
      : down_(down),
        up_(up),
        context_(context),
        traversal_(traversal_of<P>(context)),
        pure_(properties.pure),
        positioned_(needs_position<P>(context, properties)),
        memo_(context, properties.pure) {}

  /// `again`: see `WalkMachine::walk`.
  Outcome<P> walk(const P& root, bool again = false) {
    again_ = again && memo_.enabled();
    // The recursion does not count levels, so it cannot keep to a depth limit that it might reach.
    if (positioned_ || context_.max_depth() < StackBounds::recursion_bytes) return hand_over(root);
    return again_ ? visit_remembered(root) : visit_node(root);
  }

 private:
  [[gnu::always_inline]] Outcome<P> visit(const P& node) {
    if (memo_.enabled() && (again_ || memo_.may_recur(node))) return visit_remembered(node);
    return visit_node(node);
  }

  [[gnu::noinline]] Outcome<P> visit_remembered(const P& node) {
    const bool shared = memo_.may_recur(node);
    if (const auto* entry = shared ? memo_.find(node) : nullptr) return memo_.reuse(*entry, node);
    const auto ticket = memo_.begin();
    Outcome<P> outcome = visit_node(node);
    if (outcome.changed() ? shared && ThePlan.children != Quantifier::one : true) {
      // A leaf that stays as it is costs less to try than to look up.
      if (outcome.changed() || traversal_.arity(node) > 0) memo_.finish(ticket, node, outcome, again_);
    }
    return outcome;
  }

  Outcome<P> visit_node(const P& node) {
    if (!context_.stack_is_shallow()) [[unlikely]] {
      return hand_over(node);
    }
    if constexpr (ThePlan.down == Down::or_else) {
      if (Outcome<P> outcome = down_.apply(node, context_); !outcome.failed()) return outcome;
      return visit_below(node);
    } else if constexpr (ThePlan.down == Down::then) {
      Outcome<P> first = down_.apply(node, context_);
      if (!first.succeeded()) return first;
      Outcome<P> rest = visit_below(first.program_or(node));
      return std::move(rest.status() == Status::unchanged ? first : rest);
    } else {
      return visit_below(node);
    }
  }

  [[gnu::always_inline]] Outcome<P> visit_each_child(const P& node) {
    const std::size_t arity = traversal_.arity(node);
    if (arity == 0) return ThePlan.children == Quantifier::all ? Status::unchanged : Status::failed;
    if (!context_.poll()) return Status::stopped;
    return visit_children<ThePlan.children>(traversal_, node, arity,
                                            [this](const P& child, std::size_t) { return visit(child); });
  }

  [[gnu::always_inline]] Outcome<P> visit_below(const P& node) {
    Outcome<P> outcome = visit_each_child(node);
    if constexpr (ThePlan.up == Up::or_else) {
      if (outcome.failed()) outcome = up_.apply(node, context_);
    } else if constexpr (ThePlan.up != Up::nothing) {
      if (outcome.succeeded()) {
        const P& current = outcome.program_or(node);
        Outcome<P> last = up_.apply(current, context_);
        if (last.changed() || last.stopped() || (ThePlan.up == Up::then && last.failed())) {
          if (ThePlan.up == Up::normalise && last.changed()) normalise(current, last);
          outcome = std::move(last);
        }
      }
    }
    return outcome;
  }

  /// Walks the result of a step on `redex`, whose children are in normal form.
  void normalise(const P& redex, Outcome<P>& result) {
    if constexpr (HasIdentity<P>) {
      const std::size_t arity = pure_ ? traversal_.arity(redex) : 0;
      for (std::size_t i = 0; i < arity; ++i) {
        if (identity_of<P>(traversal_, traversal_.child(redex, i)) == identity_of(traversal_, *result))
          return;
      }
    }
    // A cycle makes this recursion deep, and the machine then finds it.
    constexpr int nested_steps_before_looking_for_cycles = 12;
    const Override<bool> again(again_, memo_.enabled());
    const Override<int> nested(nested_steps_, nested_steps_ + 1);
    Outcome<P> normal =
        nested_steps_ > nested_steps_before_looking_for_cycles ? hand_over(*result) : visit(*result);
    if (normal.status() != Status::unchanged) result = std::move(normal);
  }

  [[gnu::noinline]] Outcome<P> hand_over(const P& node) {
    if (!machine_) {
      machine_.emplace(ThePlan, StrategyRef<P>(down_), StrategyRef<P>(up_), context_, memo_, pure_,
                       positioned_);
    }
    return machine_->walk(node, again_);
  }

  const DownStrategy& down_;
  const UpStrategy& up_;
  Context& context_;
  Traversal<P>& traversal_;
  bool pure_;
  bool positioned_;
  bool again_ = false;
  int nested_steps_ = 0;
  Memo<P> memo_;
  std::optional<WalkMachine<P>> machine_;
};

}  // namespace hoist::detail
