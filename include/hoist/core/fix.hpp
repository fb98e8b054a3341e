#pragma once

#include <memory>
#include <type_traits>
#include <utility>

#include "hoist/core/callable.hpp"
#include "hoist/core/detail/memo.hpp"

namespace hoist {
namespace detail {

/// A recursive strategy that is running, and what it has made of shared subterms so far.
struct Activation {
  const void* body;
  const void* type;
  void* memo;
  Activation* outer;
};

template <class S, class P>
Outcome<P> apply_remembering(const S& body, const P& node, Context& context, Memo<P>& memo) {
  if (!memo.may_recur(node)) return body.apply(node, context);
  if (const auto* entry = memo.find(node)) return memo.reuse(*entry, node);
  const auto ticket = memo.begin();
  Outcome<P> outcome = body.apply(node, context);
  memo.finish(ticket, node, outcome, false);
  return outcome;
}

template <class S, class P>
[[gnu::noinline]] Outcome<P> activate(const S& body, const P& node, Context& context) {
  Memo<P> memo(context, true);
  Activation activation{&body, &type_tag<Memo<P>>, &memo, state_of(context).activation};
  const Override<Activation*> active(state_of(context).activation, &activation);
  return body.apply(node, context);
}

}  // namespace detail

/// A recursive call of `body`, for a combinator of your own: spends fuel, and stops the run before the stack
/// ends. If `pure`, the calls under the outermost one rewrite a shared subterm once; they know the
/// strategy by its address.
template <NativeStrategy S, class P>
Outcome<P> recurse(const S& body, const P& node, Context& context, bool pure) {
  if (!context.spend() || !context.check_stack()) return Status::stopped;
  if (!HasIdentity<P> || !pure) return body.apply(node, context);
  constexpr int longest_mutual_recursion = 16;
  const detail::Activation* activation = detail::state_of(context).activation;
  for (int i = 0; activation != nullptr && i < longest_mutual_recursion;
       ++i, activation = activation->outer) {
    if (activation->body == &body && activation->type == &detail::type_tag<detail::Memo<P>>) {
      return detail::apply_remembering(body, node, context, *static_cast<detail::Memo<P>*>(activation->memo));
    }
  }
  return detail::activate(body, node, context);
}

/// The same, with the purity that `body` declares.
template <NativeStrategy S, class P>
Outcome<P> recurse(const S& body, const P& node, Context& context) {
  return hoist::recurse(body, node, context, body.properties().pure);
}

namespace detail {

/// Where `self` finds the body, which is built after it.
struct Knot {
  std::shared_ptr<const void> body;
  Properties properties{true, false, unbounded};
};

/// What the function given to `fix` gets: the strategy that it is defining.
template <class Define, class Program>
struct Self : StrategyBase<Self<Define, Program>, Program> {
  const Knot* knot;

  template <class P>
  Outcome<P> apply(const P& node, Context& context) const {
    using Body = Lifted<std::invoke_result_t<const Define&, Self>>;
    return hoist::recurse(*static_cast<const Body*>(knot->body.get()), node, context, knot->properties.pure);
  }
  [[nodiscard]] Properties properties() const { return knot->properties; }
  void describe(Description& out) const { out << "self"; }
};

template <class Body, class Program>
struct Fix
    : StrategyBase<Fix<Body, Program>, typename CommonProgramOf<Program, typename Body::Program>::Type> {
  std::shared_ptr<const Knot> knot;

  [[nodiscard]] const Body& body() const { return *static_cast<const Body*>(knot->body.get()); }
  template <class P>
  Outcome<P> apply(const P& node, Context& context) const {
    return HasIdentity<P> && knot->properties.pure ? activate(body(), node, context)
                                                   : body().apply(node, context);
  }
  [[nodiscard]] Properties properties() const { return knot->properties; }
  void describe(Description& out) const { out.call("fix", body()); }
};

}  // namespace detail

/// The strategy `s` with `s = define(s)`:
///
///     auto everywhere = hoist::fix([=](auto self) { return try_(step) >> all(self); });
///
/// Each recursive call spends fuel, and one too deep for the stack stops the run. `define` may be called
/// twice, and must give the same strategy each time.
template <class P = void, class Define>
[[nodiscard]] auto fix(const Define& define) {
  using Self = detail::Self<Define, P>;
  using Body = detail::Lifted<std::invoke_result_t<const Define&, Self>>;
  auto knot = std::make_shared<detail::Knot>();
  auto body = std::make_shared<const Body>(define(Self{{}, knot.get()}));
  // Combinators note their operands' properties as they are built, and `self` was given the best.
  knot->properties = body->properties().at_any_depth();
  if (!knot->properties.pure || knot->properties.reads_context) {
    body = std::make_shared<const Body>(define(Self{{}, knot.get()}));
  }
  knot->body = std::move(body);
  return detail::Fix<Body, P>{{}, std::move(knot)};
}

}  // namespace hoist
