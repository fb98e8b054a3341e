#pragma once

#include <cstdint>
#include <iosfwd>
#include <string>
#include <type_traits>

#include "hoist/core/context.hpp"
#include "hoist/core/description.hpp"
#include "hoist/core/detail/entry.hpp"
#include "hoist/core/result.hpp"

namespace hoist {

/// How many levels of a term decide whether a strategy fails on it, the root included: 1 for `f(?x)`,
/// 2 for `add(?x, 0)`. 0 says that it fails on every node with this head.
using Depth = std::uint32_t;
/// The depth of a strategy that may look at any number of levels.
inline constexpr Depth unbounded = ~Depth{0};

/// What a strategy promises. The defaults promise nothing, and are always correct.
struct Properties {
  /// It has no effects, and gives the same result for the same node (and context, if it reads that).
  bool pure = false;
  /// It looks at the path, the ancestors or the scope, so traversals must keep them.
  bool reads_context = true;
  /// The greatest depth over all heads.
  Depth depth = unbounded;

  /// Those of a strategy that may run either.
  friend constexpr Properties operator|(Properties a, Properties b) {
    return {a.pure && b.pure, a.reads_context || b.reads_context, a.depth > b.depth ? a.depth : b.depth};
  }
  /// The same promises, without the bound on depth.
  [[nodiscard]] constexpr Properties at_any_depth() const { return {pure, reads_context, unbounded}; }
};

namespace detail {
struct StrategyTag {};

/// What a strategy's type alone tells of its properties. It spares the compiler a form of `norm`.
enum class Known : std::uint8_t { nothing, local, reads_context };
}  // namespace detail

/// The base of a strategy that works inside the run, such as a set of rules or a new combinator.
///
/// \snippet reference/main.cpp StrategyBase
///
/// `P` is the type that it rewrites, or void for any. `Derived` has these const members:
///
///     Outcome<P> apply(const P&, Context&);  // reports by Context::step, miss and explain
///     void describe(Description&);
///     Properties properties();
///     Depth depth_at(const P&);              // optional: the depth for this node's head
///
/// It runs other strategies by their `apply`, and gets the call operator from here. If its properties
/// set no bound on depth, `depth_at` may look past the head, at as many levels as it answers.
template <class Derived, class P = void>
struct StrategyBase {
  /// The type that the strategy rewrites, or void for any.
  using Program = P;
  /// Marks the type as a `NativeStrategy`.
  using IsStrategy = detail::StrategyTag;
  /// What combinators may assume of the strategy at compile time. By default, that is nothing.
  static constexpr detail::Known known_statically = detail::Known::nothing;

  /// How many levels decide whether the strategy fails on a node. By default, the depth of its properties.
  template <class Node>
  [[nodiscard]] Depth depth_at(const Node& /*node*/) const {
    return static_cast<const Derived&>(*this).properties().depth;
  }

  /// Runs in this thread's run, or else in a new one with no limits.
  template <class Input>
  auto operator()(const Input& input) const {
    using Target = detail::ProgramFor<Derived, Input>;
    if constexpr (detail::check_input<Target, Input>()) {
      return detail::call<Target>(static_cast<const Derived&>(*this), input);
    } else {
      return RewriteResult<Input>(Failure());
    }
  }
};

/// A strategy of this library, or one derived from `StrategyBase`, as opposed to a plain callable.
template <class S>
concept NativeStrategy = requires {
  typename S::IsStrategy;
};

/// Anything that rewrites a `P`.
template <class S, class P>
concept StrategyFor = std::is_invocable_r_v < RewriteResult<P>,
const S&, const P& > ;

/// How many levels of `node` decide whether `strategy` fails on it.
template <NativeStrategy S, class P>
[[nodiscard]] Depth depth_at(const S& strategy, const P& node) {
  return strategy.depth_at(node);
}

/// The strategy as it was written, in the syntax of packs.
template <NativeStrategy S>
[[nodiscard]] std::string to_string(const S& strategy) {
  std::string text;
  Description description(text);
  strategy.describe(description);
  return text;
}

/// Prints `to_string(strategy)`.
template <class Traits, NativeStrategy S>
std::basic_ostream<char, Traits>& operator<<(std::basic_ostream<char, Traits>& out, const S& strategy) {
  return out << hoist::to_string(strategy);
}

namespace detail {

template <class... Programs>
struct CommonProgramOf {
  using Type = void;
};
template <class First, class... Rest>
struct CommonProgramOf<First, Rest...> {
  using Other = typename CommonProgramOf<Rest...>::Type;
  static constexpr bool agree =
      std::is_void_v<First> || std::is_void_v<Other> || std::is_same_v<First, Other>;
  using Type =
      std::conditional_t<!agree, MixedPrograms, std::conditional_t<std::is_void_v<First>, Other, First>>;
};

/// The type that all these strategies rewrite, or void if none says.
template <class... Strategies>
using CommonProgram = typename CommonProgramOf<typename Strategies::Program...>::Type;

/// Whether a traversal must keep the path and the scope for a strategy.
template <class P>
bool needs_position(const Context& context, Properties properties) {
  return context.observed() || properties.reads_context || (KeepsOwnScope<P> && !properties.pure);
}

/// A strategy that somebody else owns, without its type: lets large algorithms be compiled once for a `P`.
template <class P>
class StrategyRef {
 public:
  template <NativeStrategy S>
  explicit StrategyRef(const S& strategy)
      : strategy_(&strategy), apply_([](const void* self, const P& node, Context& context) -> Outcome<P> {
          return static_cast<const S*>(self)->apply(node, context);
        }) {}

  Outcome<P> apply(const P& node, Context& context) const { return apply_(strategy_, node, context); }

 private:
  const void* strategy_;
  Outcome<P> (*apply_)(const void*, const P&, Context&);
};

}  // namespace detail
}  // namespace hoist
