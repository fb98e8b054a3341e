#pragma once

#include <optional>
#include <type_traits>
#include <utility>

#include "hoist/core/protocol.hpp"

namespace hoist {
namespace detail {

/// Passes a failure or a stop that user code returned on to the run.
inline Status absorb_failure(Context& context, Name rule, const Failure& failure) {
  if (const auto& stop = FailureAccess::stop(failure)) context.stop(*stop);
  if (context.stopped()) return Status::stopped;
  const Explanation& given = FailureAccess::explanation(failure);
  context.explain(given.rule.empty() ? rule : given.rule, given.reason, given.rank);
  return Status::failed;
}

inline Name callable_name() {
  static const Name name("<callable>");
  return name;
}

/// Any callable `P -> RewriteResult<P>` as a strategy. Nothing is known of it, so it promises nothing.
template <class Function>
class Callable : public StrategyBase<Callable<Function>> {
 public:
  explicit Callable(Function function) : function_(std::move(function)) {}

  template <class P>
  Outcome<P> apply(const P& node, Context& context) const {
    static_assert(StrategyFor<Function, P>,
                  "hoist: a strategy is a const callable from const P& to hoist::RewriteResult<P>; wrap a "
                  "function that returns std::optional<P> in hoist::rule<P>(name, function)");
    if constexpr (StrategyFor<Function, P>) {
      if (!context.check_stack() || !context.poll()) return Status::stopped;
      FocusOn<P> focus{{&type_tag<P>}, &apply_near<P>, node, context.mark()};
      const Override<Focus*> focused(state_of(context).focus, &focus);
      const std::uint64_t steps = context.steps();
      return settle<P>(function_(node), focus, context, steps);
    } else {
      return Status::failed;
    }
  }
  [[nodiscard]] Properties properties() const { return {}; }
  void describe(Description& out) const { out << callable_name().text(); }
  void blame(Blame& blame) const {
    const Failure& failure = blame.callable_failure;
    blame.culprit << (failure.strategy().empty() ? callable_name().text() : failure.strategy());
    if (!failure.within().empty()) blame.within = failure.within();
  }

 private:
  /// Makes what observers have heard agree with what the callable returned.
  template <class P>
  static Outcome<P> settle(RewriteResult<P> result, const FocusOn<P>& focus, Context& context,
                           std::uint64_t steps) {
    if (context.stopped()) return Status::stopped;
    if (!result) {
      if (result.failed()) context.undo(focus.mark);
      state_of(context).callable_failure = result.failure();
      return absorb_failure(context, Name(), result.failure());
    }
    // In `b(*a(p))`, `b` may say "unchanged" of what `a` has changed.
    if (!result.changed() &&
        (context.steps() == steps || same_program(context, *result, focus.original, !focus.rewritten))) {
      context.undo(focus.mark);
      return Status::unchanged;
    }
    if (context.steps() == steps) return context.step(callable_name(), focus.original, std::move(*result));
    if (context.observed() && !accounted_for(focus, *result, context)) {
      Reporter::step(context, callable_name(), focus.current(), *result);
    }
    return Outcome<P>(std::move(*result));
  }

  template <class P>
  static bool accounted_for(const FocusOn<P>& focus, const P& result, Context& context) {
    if (!focus.rewritten) return false;
    if (same_program(context, *focus.rewritten, result, false)) return true;
    if constexpr (HasEquality<P>) return traversal_of<P>(context).equal(*focus.rewritten, result);
    return false;
  }

  Function function_;
};

template <class S>
struct Lift {
  using Type = Callable<std::decay_t<S>>;
};
template <NativeStrategy S>
struct Lift<S> {
  using Type = S;
};

template <class S>
using Lifted = typename Lift<S>::Type;

}  // namespace detail

/// The strategy itself, or a plain callable wrapped so that it has `apply`, `describe` and `properties`.
template <class S>
[[nodiscard]] detail::Lifted<S> as_strategy(S strategy) {
  return detail::Lifted<S>(std::move(strategy));
}

}  // namespace hoist
