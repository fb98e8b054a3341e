#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <new>
#include <utility>

#include "hoist/core/choice.hpp"

namespace hoist {
namespace detail {

inline constexpr std::int64_t no_static_head = std::numeric_limits<std::int64_t>::min();

template <class S>
constexpr std::int64_t static_head_of() {
  if constexpr (requires { decltype(S::accepts_)::value; }) {
    return static_cast<std::int64_t>(decltype(S::accepts_)::value);
  } else {
    return no_static_head;
  }
}

template <class Indices, class... Rules>
class StaticRuleSet;

template <std::size_t... Index, class... Rules>
class StaticRuleSet<std::index_sequence<Index...>, Rules...>
    : public StrategyBase<StaticRuleSet<std::index_sequence<Index...>, Rules...>, CommonProgram<Rules...>>,
      Alternative<Index, Rules>... {
 public:
  static constexpr Known known_statically =
      ((Rules::known_statically == Known::local) && ...) ? Known::local : Known::nothing;

  explicit StaticRuleSet(Rules... rules) : Alternative<Index, Rules>{std::move(rules)}... {}

  template <class P>
  Outcome<P> apply(const P& node, Context& context) const {
    static_assert(HasHead<P>, "hoist: rule_set needs Traversal<P>::head, an integer or an enum");
    return dispatch<0>(static_cast<std::int64_t>(traversal_of<P>(context).head(node)), node, context);
  }
  [[nodiscard]] Properties properties() const {
    return (Alternative<Index, Rules>::strategy.properties() | ...);
  }
  template <class P>
  [[nodiscard]] Depth depth_at(const P& node) const {
    Depth deepest = 0;
    for (const Depth each : {Alternative<Index, Rules>::strategy.depth_at(node)...}) {
      deepest = each > deepest ? each : deepest;
    }
    return deepest;
  }
  void describe(Description& out) const {
    Description::Chain chain(out, " <+ ", Binding::choice);
    (Alternative<Index, Rules>::strategy.describe(chain.next()), ...);
  }

 private:
  static constexpr std::array<std::int64_t, sizeof...(Rules)> heads{static_head_of<Rules>()...};

  static constexpr bool is_tried_on(std::size_t rule, std::int64_t head) {
    return heads[rule] == head || heads[rule] == no_static_head;
  }

  /// The first rule at or after `from` whose head no earlier rule has.
  static constexpr std::size_t next_head(std::size_t from) {
    for (; from < heads.size(); ++from) {
      std::size_t first = 0;
      while (heads[first] != heads[from]) ++first;
      if (first == from && heads[from] != no_static_head) break;
    }
    return from;
  }

  /// One comparison with a constant for each head: the compiler makes a switch of them.
  template <std::size_t From, class P>
  HOIST_INLINE Outcome<P> dispatch([[maybe_unused]] std::int64_t head, const P& node,
                                   Context& context) const {
    constexpr std::size_t next = next_head(From);
    if constexpr (next == heads.size()) {
      return apply_those_for<no_static_head>(node, context);
    } else {
      if (head == heads[next]) return apply_those_for<heads[next]>(node, context);
      return dispatch<next + 1>(head, node, context);
    }
  }

  template <std::int64_t Head, class P>
  Outcome<P> apply_those_for(const P& node, Context& context) const {
    Outcome<P> outcome = Status::failed;
    ResetOnThrow<P> guard{&outcome};
    static_cast<void>((
        fails<is_tried_on(Index, Head)>(Alternative<Index, Rules>::strategy, node, context, outcome) && ...));
    guard.outcome = nullptr;
    return outcome;
  }

  template <bool Fits, class S, class P>
  HOIST_INLINE static bool fails([[maybe_unused]] const S& rule, [[maybe_unused]] const P& node,
                                 [[maybe_unused]] Context& context, Outcome<P>& outcome) {
    if constexpr (Fits) new (&outcome) Outcome<P>(rule.apply(node, context));
    return outcome.failed();
  }
};

}  // namespace detail

/// `r1 <+ r2 <+ ...`, which looks at the node's head once and tries only the rules for it, in order.
/// Rules made by `patterns::rewrite` are sorted by head at compile time; any other is tried on every node.
template <NativeStrategy... Rules>
[[nodiscard]] auto rule_set(Rules... rules) {
  return detail::StaticRuleSet<std::index_sequence_for<Rules...>, Rules...>(std::move(rules)...);
}

}  // namespace hoist
