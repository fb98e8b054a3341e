#pragma once

#include <string>
#include <utility>

#include "hoist/core/callable.hpp"
#include "hoist/core/options.hpp"
#include "hoist/core/protocol.hpp"

namespace hoist {
namespace detail {

template <class P>
RewriteResult<P> run_erased(const Callee<P>& callee, const P& input, const RunOptions& options,
                            const std::string& description) {
  const auto run_in = [&](Context& context, bool nested) {
    RunScope scope(context, options);
    const bool observed = !options.observers.empty();
    const Override<Focus*> focus(state_of(context).focus, observed ? nullptr : state_of(context).focus);
    if (observed) context.observers().start(input, description);
    static_cast<void>(context.poll_now());
    RewriteResult<P> result = enter(callee, input, context, nested && !observed);
    scope.finish(result);
    return result;
  };
  if (Context* context = Context::current()) return run_in(*context, true);
  return RunScope::in_new_context([&](Context& context) { return run_in(context, false); });
}

}  // namespace detail

/// Applies a strategy under limits, with observers and state:
///
///     auto result = hoist::run(simplify, program, {.fuel = 1000, .observers = {&trace}});
///
/// A strategy that your own code calls in the same thread meanwhile is part of the run. A run inside another
/// spends the outer's fuel too. Its own limits stop it alone, and its own observers, if it has any, are told
/// of its steps in place of the outer's.
template <class S, class Input>
auto run(const S& strategy, const Input& input, const RunOptions& options = {}) {
  if constexpr (NativeStrategy<S>) {
    using P = detail::ProgramFor<S, Input>;
    if constexpr (detail::check_input<P, Input>()) {
      return detail::run_erased<P>(detail::Callee<P>::of(strategy), input, options,
                                   options.observers.empty() ? std::string() : hoist::to_string(strategy));
    } else {
      return RewriteResult<Input>(Failure());
    }
  } else {
    return hoist::run(as_strategy(strategy), input, options);
  }
}

}  // namespace hoist
