#pragma once

#include <new>
#include <optional>
#include <string_view>
#include <type_traits>
#include <utility>

#include "hoist/core/callable.hpp"
#include "hoist/core/protocol.hpp"

namespace hoist {
namespace detail {

template <class Function, class P>
concept TakesNode = requires(const Function& function, const P& node) {
  function(node);
};
template <class Function, class P>
concept TakesContext =
    !TakesNode<Function, P> && requires(const Function& function, const P& node, Context& context) {
  function(node, context);
};

/// What a rule's function returns; void if it cannot be called.
template <class Function, class P>
struct Returned {
  using Type = void;
};
template <class Function, class P>
requires TakesNode<Function, P>
struct Returned<Function, P> {
  using Type = decltype(std::declval<const Function&>()(std::declval<const P&>()));
};
template <class Function, class P>
requires TakesContext<Function, P>
struct Returned<Function, P> {
  using Type = decltype(std::declval<const Function&>()(std::declval<const P&>(), std::declval<Context&>()));
};

/// Where a rule's function puts its result. `conclude` ends its life, so that no rule has that code inline.
template <class P, class Result>
union Attempt {
  Attempt() {}   // NOLINT(modernize-use-equals-default): a default one would be deleted
  ~Attempt() {}  // NOLINT(modernize-use-equals-default)
  Result result;

  /// A plain miss, with nobody to tell.
  [[nodiscard]] HOIST_INLINE bool needs_nothing(const Context& context) const {
    return std::is_same_v<Result, std::optional<P>> && !result && context.misses_are_silent();
  }
  [[gnu::noinline]] Outcome<P> conclude(const Name& rule, const P& node, Context& context) {
    Result taken = std::move(result);
    result.~Result();
    if (taken) return context.step(rule, node, std::move(*taken));
    if constexpr (std::is_same_v<Result, RewriteResult<P>>) absorb_failure(context, rule, taken.failure());
    return context.miss(rule, node);
  }
};

/// The part of a rule that does not depend on its function, and so is compiled once.
class RuleFacts {
 public:
  [[nodiscard]] Name name() const { return name_; }
  [[nodiscard]] Properties properties() const { return properties_; }
  [[gnu::noinline]] void describe(Description& out) const { out << name_.text(); }

  Name name_;
  Properties properties_;
};

[[gnu::noinline]] inline RuleFacts facts_of_new_rule(std::string_view name, bool reads_context) {
  return {Name(name), {false, reads_context, unbounded}};
}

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

/// A named rewrite of one node, written in C++. Make one with `hoist::rule`. It promises nothing until you
/// call `pure`, `on` or `depth`, each of which lets traversals do less work.
///
/// \snippet reference/main.cpp Rule
template <class P, class Function, class Accepts = detail::AnyHead>
struct Rule : StrategyBase<Rule<P, Function, Accepts>, P>, detail::RuleFacts {
  /// Tells combinators at compile time whether the function takes the context.
  static constexpr detail::Known known_statically =
      detail::TakesNode<Function, P> ? detail::Known::local : detail::Known::reads_context;

  /// The function that rewrites a node.
  Function function_;
  /// The test that a node must pass before the function is called.
  Accepts accepts_;

  /// The same rule, declared to have no effects and to depend only on its node (and its context, if it
  /// takes one). Traversals then rewrite a shared subterm once, and search no normal form twice.
  [[nodiscard]] Rule pure() const {
    return {{}, {name_, {true, properties_.reads_context, properties_.depth}}, function_, accepts_};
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
      return Rule<P, Function, Head>{{}, *this, function_, std::move(head)};
    } else {
      static_assert(HasHead<P>, "hoist: rule.on(head) needs Traversal<P>::head; or pass a test of the node");
      return on(detail::HeadIs<Head>{std::move(head)});
    }
  }

  /// Tries the rule on `node`, inside a run. To apply it yourself, use the call operator.
  HOIST_INLINE Outcome<P> apply(const P& node, Context& context) const {
    if constexpr (!std::is_same_v<Accepts, detail::AnyHead>) {
      if (!accepts_(node)) return context.miss(name_, node);
    }
    using Result =
        std::conditional_t<std::is_same_v<typename detail::Returned<Function, P>::Type, RewriteResult<P>>,
                           RewriteResult<P>, std::optional<P>>;
    detail::Attempt<P, Result> attempt;
    if constexpr (detail::TakesNode<Function, P>) {
      new (&attempt.result) Result(function_(node));
    } else {
      new (&attempt.result) Result(function_(node, context));
    }
    if (attempt.needs_nothing(context)) return Status::failed;
    return attempt.conclude(name_, node, context);
  }
  /// The declared depth, or 0 if the rule is not for this node's head.
  [[nodiscard]] Depth depth_at(const P& node) const { return accepts_(node) ? properties_.depth : 0; }
};

/// A rule from a function of `const P&`, or of `const P&` and `Context&`. The function returns
/// `std::optional<P>`; or `RewriteResult<P>`, to fail with a reason (see `because`). Every success is a step.
template <class P, class Function>
[[nodiscard]] auto rule(std::string_view name, Function function) {
  using Result = typename detail::Returned<Function, P>::Type;
  constexpr bool valid =
      std::is_convertible_v<Result, std::optional<P>> || std::is_same_v<Result, RewriteResult<P>>;
  static_assert(valid,
                "hoist: write a rule<P> as [](const P& node) -> std::optional<P> { ... }, not mutable; it "
                "may also take hoist::Context&");
  if constexpr (valid) {
    return Rule<P, Function>{{},
                             detail::facts_of_new_rule(name, !detail::TakesNode<Function, P>),
                             static_cast<Function&&>(function),
                             {}};
  } else {
    return Rule<P, detail::NeverApplies<P>>{};
  }
}

/// Succeeds, unchanged, where a test holds. Made by `hoist::predicate`.
template <class P, class Test>
class Predicate : public StrategyBase<Predicate<P, Test>, P> {
 public:
  /// A predicate that prints as `name`.
  Predicate(Name name, Test test) : name_(name), test_(std::move(test)) {}

  /// As `Rule::pure`.
  [[nodiscard]] Predicate pure() const {
    Predicate copy = *this;
    copy.pure_ = true;
    return copy;
  }

  /// Runs the test on `node`, inside a run.
  Outcome<P> apply(const P& node, Context& context) const {
    bool holds = false;
    if constexpr (detail::TakesNode<Test, P>) {
      holds = test_(node);
    } else {
      holds = test_(node, context);
    }
    if (context.stopped()) return Status::stopped;
    return holds ? Status::unchanged : Status::failed;
  }
  /// Whether it is pure, and whether it reads the context.
  [[nodiscard]] Properties properties() const { return {pure_, !detail::TakesNode<Test, P>, unbounded}; }
  /// Prints its name.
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
