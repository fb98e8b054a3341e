#pragma once

#include <optional>
#include <string_view>
#include <type_traits>
#include <utility>

#include "hoist/core/callable.hpp"
#include "hoist/core/protocol.hpp"

namespace hoist {
namespace detail {

template <class Function, class P>
inline constexpr bool takes_context = !std::is_invocable_v<const Function&, const P&>;

template <class P, class Function>
auto invoke_rule(const Function& function, const P& node, [[maybe_unused]] Context& context) {
  if constexpr (takes_context<Function, P>) {
    return function(node, context);
  } else {
    return function(node);
  }
}

template <class Function, class P, class Result>
concept RuleReturning = std::is_invocable_r_v<Result, const Function&, const P&> ||
    std::is_invocable_r_v<Result, const Function&, const P&, Context&>;

struct AnyHead {
  template <class P>
  bool operator()(const P& /*node*/) const {
    return true;
  }
};

template <class Head>
struct HeadIs {
  Head head;

  template <class P>
  bool operator()(const P& node) const {
    return traversal_of<P>(*Context::current()).head(node) == head;
  }
};

template <class P>
struct NeverApplies {
  std::optional<P> operator()(const P& /*node*/) const { return std::nullopt; }
};

}  // namespace detail

/// A named rewrite of one node. Made by `hoist::rule`.
template <class P, class Function, class Accepts = detail::AnyHead>
class Rule : public StrategyBase<Rule<P, Function, Accepts>, P> {
 public:
  Rule(Name name, Function function, Properties properties, Accepts accepts = {})
      : name_(name), properties_(properties), function_(std::move(function)), accepts_(std::move(accepts)) {}

  /// The same rule, declared to have no effects and to depend only on its node (and its context, if it
  /// takes one). Traversals then rewrite a shared subterm once, and `norm` keeps its place.
  [[nodiscard]] Rule pure() const {
    Rule copy = *this;
    copy.properties_.pure = true;
    return copy;
  }
  /// The same rule, declared to look at this many levels to decide whether it applies: 2 for `x + 0`.
  [[nodiscard]] Rule depth(Depth levels) const {
    Rule copy = *this;
    copy.properties_.depth = levels > 0 ? levels : 1;
    return copy;
  }
  /// The same rule, tried only on nodes with this `Traversal::head`, or that pass this test of the head.
  template <class Head>
  [[nodiscard]] auto on(Head head) const {
    if constexpr (std::is_invocable_r_v<bool, const Head&, const P&>) {
      return Rule<P, Function, Head>(name_, function_, properties_, std::move(head));
    } else {
      static_assert(HasHead<P>, "hoist: rule.on(head) needs Traversal<P>::head; or pass a test of the node");
      return on(detail::HeadIs<Head>{std::move(head)});
    }
  }

  [[nodiscard]] Name name() const { return name_; }

  Outcome<P> apply(const P& node, Context& context) const {
    if (!accepts_(node)) return context.miss(name_, node);
    if constexpr (detail::RuleReturning<Function, P, std::optional<P>> &&
                  !std::is_same_v<decltype(detail::invoke_rule(function_, node, context)),
                                  RewriteResult<P>>) {
      std::optional<P> result = detail::invoke_rule(function_, node, context);
      if (result) return context.step(name_, node, std::move(*result));
    } else {
      RewriteResult<P> result = detail::invoke_rule(function_, node, context);
      if (result) return context.step(name_, node, std::move(*result));
      detail::absorb_failure(context, name_, result.failure());
    }
    return context.miss(name_, node);
  }
  [[nodiscard]] Properties properties() const { return properties_; }
  [[nodiscard]] Depth depth_at(const P& node) const { return accepts_(node) ? properties_.depth : 0; }
  void describe(Description& out) const { out << name_.text(); }

 private:
  Name name_;
  Properties properties_;
  [[no_unique_address]] Function function_;
  [[no_unique_address]] Accepts accepts_;
};

/// A rule from a function of `const P&`, or of `const P&` and `Context&`. The function returns
/// `std::optional<P>`; or `RewriteResult<P>`, to fail with a reason (see `because`). Every success is a step.
template <class P, class Function>
[[nodiscard]] auto rule(std::string_view name, Function function) {
  constexpr bool valid = detail::RuleReturning<Function, P, std::optional<P>> ||
                         detail::RuleReturning<Function, P, RewriteResult<P>>;
  static_assert(valid,
                "hoist: write a rule<P> as [](const P& node) -> std::optional<P> { ... }, not mutable; it "
                "may also take hoist::Context&");
  if constexpr (valid) {
    return Rule<P, Function>(Name(name), std::move(function),
                             {false, detail::takes_context<Function, P>, unbounded});
  } else {
    return Rule<P, detail::NeverApplies<P>>(Name(name), {}, {});
  }
}

/// Succeeds, unchanged, where a test holds. Made by `hoist::predicate`.
template <class P, class Test>
class Predicate : public StrategyBase<Predicate<P, Test>, P> {
 public:
  Predicate(Name name, Test test) : name_(name), test_(std::move(test)) {}

  /// As `Rule::pure`.
  [[nodiscard]] Predicate pure() const {
    Predicate copy = *this;
    copy.pure_ = true;
    return copy;
  }

  Outcome<P> apply(const P& node, Context& context) const {
    if (detail::invoke_rule(test_, node, context) && !context.stopped()) return Status::unchanged;
    return context.stopped() ? Status::stopped : Status::failed;
  }
  [[nodiscard]] Properties properties() const { return {pure_, detail::takes_context<Test, P>, unbounded}; }
  void describe(Description& out) const { out << name_.text(); }

 private:
  Name name_;
  bool pure_ = false;
  Test test_;
};

/// A strategy from a test of `const P&`, or of `const P&` and `Context&`. It makes no step.
template <class P, class Test>
[[nodiscard]] Predicate<P, Test> predicate(std::string_view name, Test test) {
  return {Name(name), std::move(test)};
}

}  // namespace hoist
