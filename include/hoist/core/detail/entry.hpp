#pragma once

// Where plain C++ calls a strategy: from outside any run, or from a user's callable inside one.

#include <cstddef>
#include <optional>
#include <type_traits>
#include <utility>

#include "hoist/core/context.hpp"
#include "hoist/core/description.hpp"
#include "hoist/core/detail/children.hpp"
#include "hoist/core/detail/run_scope.hpp"

namespace hoist::detail {

template <class S, class Input>
using ProgramFor = std::conditional_t<std::is_void_v<typename S::Program>, Input, typename S::Program>;

/// The program type of a strategy whose parts disagree.
struct MixedPrograms {};

template <class P>
constexpr bool check_unmixed() {
  static_assert(!std::is_same_v<P, MixedPrograms>,
                "hoist: these strategies rewrite different types; give every rule<P> the same P");
  return !std::is_same_v<P, MixedPrograms>;
}

template <class P, class Input>
constexpr bool check_input() {
  static_assert(std::is_convertible_v<const Input&, P> || !check_unmixed<P>(),
                "hoist: this strategy rewrites another type; pass it the P of its rule<P>");
  return std::is_convertible_v<const Input&, P>;
}

/// The node that a user's callable is working on. By it, the strategies that the callable calls find
/// their place in the program.
struct Focus {
  const void* type;
};

template <class P>
using ApplyErased = Outcome<P> (*)(const void*, const P&, Context&);

template <class P>
struct FocusOn : Focus {
  /// A pointer, so that a program without plain callables does not compile it.
  Outcome<P> (*apply_near)(FocusOn&, const void*, ApplyErased<P>, const P&, Context&);
  const P& original;
  std::uint64_t mark;
  std::optional<P> rewritten{};  // what observers take the node to be by now

  [[nodiscard]] const P& current() const { return rewritten ? *rewritten : original; }
};

/// Whether two handles are the same program; `otherwise` if the traversal cannot tell.
template <class P>
bool same_program(Context& context, const P& a, const P& b, [[maybe_unused]] bool otherwise) {
  if (std::addressof(a) == std::addressof(b)) return true;
  [[maybe_unused]] Traversal<P>& traversal = traversal_of<P>(context);
  if constexpr (HasIdentity<P>) {
    return identity_of(traversal, a) == identity_of(traversal, b);
  } else if constexpr (HasEquality<P>) {
    return traversal.equal(a, b);
  } else if constexpr (requires { a.get() == b.get(); }) {
    return a.get() == b.get();
  } else if constexpr (std::is_scalar_v<P>) {
    return a == b;
  } else {
    return otherwise;
  }
}

template <class P>
Outcome<P> apply_aside(const void* strategy, ApplyErased<P> apply, const P& input, Context& context) {
  Hearing& hearing = state_of(context).audience.hearing;
  const Override<Hearing> aside(hearing, hearing == Hearing::nothing ? hearing : Hearing::asides);
  return apply(strategy, input, context);
}

template <class P>
Outcome<P> apply_near(FocusOn<P>& focus, const void* strategy, ApplyErased<P> apply, const P& input,
                      Context& context) {
  const bool at_current = same_program(context, input, focus.current(), true);
  if (at_current || same_program(context, input, focus.original, false)) {
    if (!at_current) context.undo(focus.mark);
    Outcome<P> outcome = apply(strategy, input, context);
    if (!at_current) focus.rewritten.reset();
    if (outcome.changed()) focus.rewritten = *outcome;
    return outcome;
  }
  if constexpr (Traversable<P>) {
    Traversal<P>& traversal = traversal_of<P>(context);
    const P parent = focus.current();
    constexpr std::size_t widest_search = 64;
    const std::size_t arity = traversal.arity(parent);
    for (std::size_t index = 0; index < arity && index < widest_search; ++index) {
      if (!same_program<P>(context, input, traversal.child(parent, index), false)) continue;
      const Descent<P> descent(context, parent, index);
      Outcome<P> outcome = apply(strategy, input, context);
      if (outcome.changed() && context.observed())
        focus.rewritten = with_child(traversal, parent, index, *outcome);
      return outcome;
    }
  }
  return apply_aside(strategy, apply, input, context);
}

/// Applies a strategy that user code called inside a run: at the callable's node, at a child of it,
/// or else aside from the program.
template <class P>
Outcome<P> apply_nested(const void* strategy, ApplyErased<P> apply, const P& input, Context& context) {
  RunState& state = state_of(context);
  Focus* const focus = state.focus;
  const Override<Focus*> no_focus(state.focus, nullptr);
  if (focus != nullptr && focus->type == &type_tag<P>) {
    return static_cast<FocusOn<P>*>(focus)->apply_near(*static_cast<FocusOn<P>*>(focus), strategy, apply,
                                                       input, context);
  }
  return apply_aside(strategy, apply, input, context);
}

/// A strategy, without its type, as the boundary needs it.
template <class P>
struct Callee {
  const void* strategy;
  ApplyErased<P> apply;
  void (*blame)(const void*, Blame&);

  template <class S>
  static Callee of(const S& strategy) {
    return {&strategy,
            [](const void* self, const P& node, Context& context) -> Outcome<P> {
              return static_cast<const S*>(self)->apply(node, context);
            },
            [](const void* self, Blame& blame) { blame.assign(*static_cast<const S*>(self)); }};
  }
};

[[gnu::noinline]] inline Failure explain_failure(const void* strategy, void (*assign)(const void*, Blame&),
                                                 RunState& state, std::uint64_t explanations_before) {
  Blame blame{state.callable_failure, state.blame_trail};
  assign(strategy, blame);
  Failure failure;
  FailureAccess::rename(failure, blame.culprit.start(), blame.within);
  if (state.explanations != explanations_before) FailureAccess::explanation(failure) = state.explanation;
  state.drop_explanation_since(explanations_before);
  return failure;
}

template <class P>
[[gnu::cold, gnu::noinline]] RewriteResult<P> stopped_result(Context& context) {
  if (!context.stopped()) context.stop(StopReason::error, "a strategy stopped without saying why");
  state_of(context).stop_left_a_call = true;
  return Failure(context.why_stopped());
}

/// Applies a strategy and turns its outcome into a result that stands on its own.
template <class P>
RewriteResult<P> conclude(const Callee<P>& callee, const P& input, Context& context, bool nested) {
  RunState& state = state_of(context);
  if (context.stopped() || !context.check_stack()) return stopped_result<P>(context);
  const std::uint64_t explanations = state.explanations;
  Outcome<P> outcome = nested ? apply_nested(callee.strategy, callee.apply, input, context)
                              : callee.apply(callee.strategy, input, context);
  if (outcome.stopped() || context.stopped()) return stopped_result<P>(context);
  if (outcome.succeeded()) {
    state.drop_explanation_since(explanations);
    if (outcome.changed()) return {std::move(*outcome), true};
    return {input, false};
  }
  return explain_failure(callee.strategy, callee.blame, state, explanations);
}

/// Calls `body` with a default `T` among the run's state, unless one is there.
template <class T, class Body>
auto with_default_state(Context& context, const Body& body) {
  if (context.find_state<T>() != nullptr) return body();
  if constexpr (std::is_default_constructible_v<T>) {
    T object{};
    const StateRef reference(object);
    const StateList list{{&reference, 1}, state_of(context).states};
    const Override<const StateList*> listed(state_of(context).states, &list);
    return body();
  } else {
    context.stop(StopReason::error, "pass the Traversal and its Scope to hoist::run in RunOptions::state");
    return decltype(body())(Failure(context.why_stopped()));
  }
}

template <class P>
RewriteResult<P> enter(const Callee<P>& callee, const P& input, Context& context, bool nested) {
  const auto with_scope = [&] {
    if constexpr (HasScope<P>) {
      return with_default_state<typename Traversal<P>::Scope>(
          context, [&] { return conclude(callee, input, context, nested); });
    } else {
      return conclude(callee, input, context, nested);
    }
  };
  if constexpr (std::is_empty_v<Traversal<P>>) {
    return with_scope();
  } else {
    return with_default_state<Traversal<P>>(context, with_scope);
  }
}

template <class P>
RewriteResult<P> call_erased(const Callee<P>& callee, const P& input) {
  if (Context* context = Context::current()) return enter(callee, input, *context, true);
  return RunScope::in_new_context([&](Context& context) { return enter(callee, input, context, false); });
}

template <class P, class S>
RewriteResult<P> call(const S& strategy, const P& input) {
  return call_erased(Callee<P>::of(strategy), input);
}

}  // namespace hoist::detail
