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
  static constexpr Quantifier how = ThePlan.children;

  HOIST_INLINE Outcome<P> visit(const P& node) {
    if (memo_.enabled() && (again_ || memo_.may_recur(node))) return visit_remembered(node);
    if constexpr (ThePlan.down != Down::then) {  // which may give a leaf children
      if (traversal_.arity(node) == 0) return visit_with<true>(node);
    }
    return visit_node(node);
  }

  [[gnu::noinline]] Outcome<P> visit_remembered(const P& node) {
    const bool shared = memo_.may_recur(node);
    if (const auto* entry = shared ? memo_.find(node) : nullptr) return memo_.reuse(*entry, node);
    const auto ticket = memo_.begin();
    Outcome<P> outcome = visit_node(node);
    if (outcome.changed() ? shared && how != Quantifier::one : true) {
      // A leaf that stays as it is costs less to try than to look up.
      if (outcome.changed() || traversal_.arity(node) > 0) memo_.finish(ticket, node, outcome, again_);
    }
    return outcome;
  }

  [[gnu::noinline]] Outcome<P> visit_node(const P& node) {
    if (!context_.stack_is_shallow()) [[unlikely]] {
      return hand_over(node);
    }
    return visit_with<false>(node);
  }

  /// Half of a tree is leaves: they are dealt with in their parent, without a call.
  template <bool Leaf>
  HOIST_INLINE Outcome<P> visit_with(const P& node) {
    if constexpr (ThePlan.down == Down::then) {
      Outcome<P> first = down_.apply(node, context_);
      if (!first.succeeded()) return first;
      Outcome<P> rest = visit_below(first.program_or(node));
      return std::move(rest.status() == Status::unchanged ? first : rest);
    } else {
      if constexpr (ThePlan.down == Down::or_else) {
        if (Outcome<P> outcome = down_.apply(node, context_); !outcome.failed()) return outcome;
      }
      if constexpr (Leaf) {
        return finish_intact(node, how == Quantifier::all);
      } else {
        return visit_below(node);
      }
    }
  }

  /// Unrolled for one and two children: most nodes have no more, and each call then predicts its own
  /// branches.
  HOIST_INLINE Outcome<P> visit_below(const P& node) {
    const std::size_t arity = traversal_.arity(node);
    if (arity - 1 > 1) return visit_any_number(node, arity);
    if (!context_.poll()) return Status::stopped;
    if (arity == 2) prefetch_second_child(node);
    Outcome<P> first = visit(traversal_.child(node, 0));
    if (first.changed()) return go_on_after_change(node, arity, first);
    if (ends_the_node(first)) return first.status();
    bool succeeded = first.succeeded();
    if (arity == 2 && !(how == Quantifier::one && succeeded)) {
      Outcome<P> second = visit(traversal_.child(node, 1));
      if (second.changed()) return finish_rebuilt(node, {P(traversal_.child(node, 0)), std::move(*second)});
      if (ends_the_node(second)) return second.status();
      succeeded = succeeded || second.succeeded();
    }
    return finish_intact(node, how == Quantifier::all || succeeded);
  }

  HOIST_INLINE Outcome<P> go_on_after_change(const P& node, std::size_t arity, Outcome<P>& first) {
    if (arity == 1) return finish_rebuilt(node, {std::move(*first)});
    if constexpr (how != Quantifier::one) {
      Outcome<P> second = visit(traversal_.child(node, 1));
      if (second.changed()) return finish_rebuilt(node, {std::move(*first), std::move(*second)});
      if (ends_the_node(second)) return second.status();
    }
    return finish_rebuilt(node, {std::move(*first), P(traversal_.child(node, 1))});
  }

  [[gnu::noinline]] Outcome<P> visit_any_number(const P& node, std::size_t arity) {
    if (!context_.poll()) return Status::stopped;
    Outcome<P> below = visit_children<how>(traversal_, node, arity,
                                           [this](const P& child, std::size_t) { return visit(child); });
    if (below.changed()) return finish_changed(*below);
    if (ends_the_node(below)) return below.status();
    return finish_intact(node, below.succeeded());
  }

  HOIST_INLINE void prefetch_second_child([[maybe_unused]] const P& node) {
    if constexpr (requires { static_cast<const void*>(traversal_.identity(node)); } &&
                  std::is_reference_v<decltype(traversal_.child(node, 1))>) {
      __builtin_prefetch(traversal_.identity(traversal_.child(node, 1)));
    }
  }

  static bool ends_the_node(const Outcome<P>& child) {
    return child.stopped() || (how == Quantifier::all && child.failed());
  }

  /// The way up from a node none of whose children changed.
  HOIST_INLINE Outcome<P> finish_intact(const P& node, bool children_succeeded) {
    if constexpr (ThePlan.up == Up::nothing) {
      return children_succeeded ? Status::unchanged : Status::failed;
    } else if constexpr (ThePlan.up == Up::or_else) {
      if (children_succeeded) return Status::unchanged;
      return up_.apply(node, context_);
    } else {
      return apply_up(node);
    }
  }

  template <std::size_t Arity>
  HOIST_INLINE Outcome<P> finish_rebuilt(const P& node, P (&&children)[Arity]) {  // NOLINT(*-avoid-c-arrays)
    P rebuilt = traversal_.rebuild(node, std::span<P>(children, Arity));
    return finish_changed(rebuilt);
  }

  Outcome<P> finish_changed(P& rebuilt) {
    if constexpr (ThePlan.up == Up::nothing || ThePlan.up == Up::or_else) {
      return Outcome<P>(std::move(rebuilt));
    } else {
      Outcome<P> last = apply_up(rebuilt);
      if (last.status() == Status::unchanged) new (&last) Outcome<P>(std::move(rebuilt));
      return last;
    }
  }

  HOIST_INLINE Outcome<P> apply_up(const P& node) {
    Outcome<P> last = up_.apply(node, context_);
    if (ThePlan.up != Up::then && last.failed()) {
      new (&last) Outcome<P>(Status::unchanged);
    } else if constexpr (ThePlan.up == Up::normalise) {
      if (last.changed()) normalise(node, last);
    }
    return last;
  }

  /// Walks the result of a step on `redex`, whose children are in normal form.
  [[gnu::noinline]] void normalise(const P& redex, Outcome<P>& result) {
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
