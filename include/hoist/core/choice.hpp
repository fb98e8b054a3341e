#pragma once

/// \file
/// The combinators that stay at one node: sequence, choice and tests.

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <new>
#include <string_view>
#include <utility>

#include "hoist/core/callable.hpp"
#include "hoist/core/protocol.hpp"

namespace hoist {
namespace detail {

struct Identity : StrategyBase<Identity> {
  template <class P>
  Outcome<P> apply(const P& /*node*/, Context& /*context*/) const {
    return Status::unchanged;
  }
  [[nodiscard]] Properties properties() const { return {true, false, 1}; }
  void describe(Description& out) const { out << "id"; }
};

struct Fail : StrategyBase<Fail> {
  template <class P>
  Outcome<P> apply(const P& /*node*/, Context& /*context*/) const {
    return Status::failed;
  }
  [[nodiscard]] Properties properties() const { return {true, false, 0}; }
  void describe(Description& out) const { out << "fail"; }
};

template <class First, class Second>
struct Sequence : StrategyBase<Sequence<First, Second>, CommonProgram<First, Second>> {
  First first;
  Second second;

  template <class P>
  Outcome<P> apply(const P& node, Context& context) const {
    RunState& state = state_of(context);
    const std::uint64_t mark = context.mark();
    const std::uint64_t explanations = state.explanations;
    Outcome<P> middle = first.apply(node, context);
    if (!middle.succeeded()) {
      state.blame_trail <<= 1U;
      return middle;
    }
    state.drop_explanation_since(explanations);
    Outcome<P> last = second.apply(middle.program_or(node), context);
    if (last.status() == Status::unchanged) return middle;
    if (last.failed()) {
      state.blame_trail = state.blame_trail << 1U | 1U;
      context.undo(mark);
    }
    return last;
  }
  [[nodiscard]] Properties properties() const {
    return (first.properties() | second.properties()).at_any_depth();
  }
  template <class P>
  [[nodiscard]] Depth depth_at(const P& node) const {
    return hoist::depth_at(first, node) == 0 ? 0 : unbounded;
  }
  void describe(Description& out) const { out.infix(first, " ; ", second, Binding::sequence); }
  void blame(Blame& blame) const {
    if (blame.trail_length-- == 0) {
      describe(blame.culprit);
    } else if ((std::exchange(blame.trail, blame.trail >> 1U) & 1U) == 0) {
      blame.assign(first);
    } else {
      blame.assign(second);
    }
  }
};

/// An exception may leave an outcome half built in place: this puts back one that is safe to destroy.
template <class P>
struct ResetOnThrow {
  Outcome<P>* outcome;

  ~ResetOnThrow() {
    if (outcome != nullptr) new (outcome) Outcome<P>(Status::failed);
  }
};

template <std::size_t Index, class S>
struct Alternative {
  static constexpr Known known_statically = S::known_statically;
  S strategy;
};

/// Holds alternatives as bases, so that adding one costs the compiler little, and any is a cast away.
template <class Earlier, class Last>
struct Alternatives : Earlier, Last {
  static constexpr Known known_statically =
      Earlier::known_statically == Last::known_statically ? Last::known_statically : Known::nothing;
};

/// `a | b | c` is one flat choice: its functions are compiled once, not once for each `|`.
template <class Program, class Storage, class... Each>
struct Choice : StrategyBase<Choice<Program, Storage, Each...>, Program> {
  static constexpr Known known_statically = Storage::known_statically;

  Storage alternatives;

  /// Out of line, so that each rule has one call site, is inlined here, and shares its tests with the next.
  template <class P>
  [[gnu::noinline]] Outcome<P> apply(const P& node, Context& context) const {
    Outcome<P> outcome = Status::failed;
    // A failed outcome holds nothing, so the next is built in its place.
    ResetOnThrow<P> guard{&outcome};
    static_cast<void>(
        ((new (&outcome) Outcome<P>(static_cast<const Each&>(alternatives).strategy.apply(node, context)))
             ->failed() &&
         ...));
    guard.outcome = nullptr;
    return outcome;
  }
  [[nodiscard, gnu::cold]] Properties properties() const {
    Properties joint{true, false, 0};
    for (const Properties each : {static_cast<const Each&>(alternatives).strategy.properties()...}) {
      joint = joint | each;
    }
    return joint;
  }
  template <class P>
  [[nodiscard]] Depth depth_at(const P& node) const {
    Depth deepest = 0;
    for (const Depth each : {static_cast<const Each&>(alternatives).strategy.depth_at(node)...}) {
      deepest = each > deepest ? each : deepest;
    }
    return deepest;
  }
  [[gnu::cold]] void describe(Description& out) const {
    Description::Chain chain(out, " <+ ", Binding::choice);
    (static_cast<const Each&>(alternatives).strategy.describe(chain.next()), ...);
  }
};

template <class S>
inline constexpr bool is_choice = false;
template <class... Parts>
inline constexpr bool is_choice<Choice<Parts...>> = true;

/// The type of `a | b`: if `A` is a choice already, the same with one more alternative.
template <class A, class B>
struct Extended {
  using First = Alternative<0, A>;
  using Last = Alternative<1, B>;
  using Type = Choice<CommonProgram<A, B>, Alternatives<First, Last>, First, Last>;
};
template <class Program, class Storage, class... Each, class B>
struct Extended<Choice<Program, Storage, Each...>, B> {
  using Last = Alternative<sizeof...(Each), B>;
  using Type = Choice<typename CommonProgramOf<Program, typename B::Program>::Type,
                      Alternatives<Storage, Last>, Each..., Last>;
};

template <class S>
struct Try : StrategyBase<Try<S>, typename S::Program> {
  S strategy;

  template <class P>
  Outcome<P> apply(const P& node, Context& context) const {
    Outcome<P> outcome = strategy.apply(node, context);
    if (outcome.failed()) outcome = Status::unchanged;
    return outcome;
  }
  [[nodiscard]] Properties properties() const { return strategy.properties() | Identity().properties(); }
  void describe(Description& out) const { out.call("try", strategy); }
};

/// Whether a strategy succeeds, with its steps taken back.
template <class S, class P>
Status test(const S& strategy, const P& node, Context& context) {
  const std::uint64_t mark = context.mark();
  const Outcome<P> outcome = strategy.apply(node, context);
  if (!outcome.succeeded()) return outcome.status();
  context.undo(mark);
  return Status::unchanged;
}

template <class S, bool Negated>
struct Probe : StrategyBase<Probe<S, Negated>, typename S::Program> {
  S strategy;

  template <class P>
  Outcome<P> apply(const P& node, Context& context) const {
    const std::uint64_t explanations = state_of(context).explanations;
    const Status status = detail::test(strategy, node, context);
    if (!Negated || status == Status::stopped) return status;
    state_of(context).drop_explanation_since(explanations);
    return status == Status::failed ? Status::unchanged : Status::failed;
  }
  [[nodiscard]] Properties properties() const {
    return Negated ? strategy.properties().at_any_depth() : strategy.properties();
  }
  template <class P>
  [[nodiscard]] Depth depth_at(const P& node) const {
    return Negated ? unbounded : hoist::depth_at(strategy, node);
  }
  void describe(Description& out) const { out.call(Negated ? "not" : "probe", strategy); }
};

template <class Condition, class Then, class Else>
struct IfThenElse : StrategyBase<IfThenElse<Condition, Then, Else>, CommonProgram<Condition, Then, Else>> {
  Condition condition;
  Then then;
  Else otherwise;

  template <class P>
  Outcome<P> apply(const P& node, Context& context) const {
    const std::uint64_t explanations = state_of(context).explanations;
    const Status status = detail::test(condition, node, context);
    if (status == Status::stopped) return status;
    state_of(context).drop_explanation_since(explanations);
    return status == Status::failed ? otherwise.apply(node, context) : then.apply(node, context);
  }
  [[nodiscard]] Properties properties() const {
    return (condition.properties() | then.properties() | otherwise.properties()).at_any_depth();
  }
  void describe(Description& out) const { out.call("ifThenElse", condition, then, otherwise); }
};

template <class S>
struct Named : StrategyBase<Named<S>, typename S::Program> {
  Name name;
  S strategy;

  template <class P>
  Outcome<P> apply(const P& node, Context& context) const {
    if (context.observed()) [[unlikely]] {
      return apply_observed(node, context);
    }
    return strategy.apply(node, context);
  }
  template <class P>
  [[gnu::noinline]] Outcome<P> apply_observed(const P& node, Context& context) const {
    NamedSection section(context, name);
    Outcome<P> outcome = strategy.apply(node, context);
    section.leave(outcome.status());
    return outcome;
  }
  [[nodiscard]] Properties properties() const { return strategy.properties(); }
  template <class P>
  [[nodiscard]] Depth depth_at(const P& node) const {
    return hoist::depth_at(strategy, node);
  }
  void describe(Description& out) const { out << name.text(); }
  void blame(Blame& blame) const {
    blame.within = name;
    blame.assign(strategy);
  }
};

}  // namespace detail

/// Succeeds, and changes nothing.
inline constexpr detail::Identity id{};
/// Fails.
inline constexpr detail::Fail fail{};

/// `a ; b`: `b` on the result of `a`. Fails if either does; the steps of `a` are then undone.
template <class A, class B, class... Rest>
[[nodiscard]] auto seq(A a, B b, Rest... rest) {
  using Both = detail::Sequence<detail::Lifted<A>, detail::Lifted<B>>;
  if constexpr (sizeof...(Rest) == 0) {
    return Both{{}, detail::Lifted<A>(std::move(a)), detail::Lifted<B>(std::move(b))};
  } else {
    return hoist::seq(hoist::seq(std::move(a), std::move(b)), std::move(rest)...);
  }
}

/// `seq(a, b)`. One side may be a plain callable.
template <class A, class B>
requires(NativeStrategy<A> || NativeStrategy<B>)
    [[nodiscard]] detail::Sequence<detail::Lifted<A>, detail::Lifted<B>>
    operator>>(A a, B b) {
  return {{}, detail::Lifted<A>(std::move(a)), detail::Lifted<B>(std::move(b))};
}

/// `choice(a, b)`. One side may be a plain callable.
template <class A, class B>
requires(NativeStrategy<A> || NativeStrategy<B>) [[nodiscard, gnu::noinline]] auto operator|(const A& a,
                                                                                             const B& b) {
  using Both = typename detail::Extended<detail::Lifted<A>, detail::Lifted<B>>::Type;
  if constexpr (detail::is_choice<A>) {
    return Both{{}, {a.alternatives, {detail::Lifted<B>(b)}}};
  } else {
    return Both{{}, {{detail::Lifted<A>(a)}, {detail::Lifted<B>(b)}}};
  }
}

/// `a <+ b`: the result of `a`, or, if `a` fails, of `b` on the original. After a stop, `b` does not run.
template <class A, class B, class... Rest>
[[nodiscard]] auto choice(A a, B b, Rest... rest) {
  return ((as_strategy(std::move(a)) | b) | ... | rest);
}

/// `try(s) = s <+ id`. Never fails.
template <class S>
[[nodiscard]] detail::Try<detail::Lifted<S>> try_(S strategy) {  // NOLINT(readability-identifier-naming)
  return {{}, as_strategy(std::move(strategy))};
}

/// The term unchanged if `s` fails; otherwise fails.
template <class S>
[[nodiscard]] detail::Probe<detail::Lifted<S>, true> not_(
    S strategy) {  // NOLINT(readability-identifier-naming)
  return {{}, as_strategy(std::move(strategy))};
}

/// The term unchanged if `s` succeeds; otherwise fails.
template <class S>
[[nodiscard]] detail::Probe<detail::Lifted<S>, false> probe(S strategy) {
  return {{}, as_strategy(std::move(strategy))};
}

/// `probe(c) ; a <+ not(c) ; b`, with `c` run once.
template <class Condition, class Then, class Else>
[[nodiscard]] auto if_then_else(Condition condition, Then then, Else otherwise) {
  return detail::IfThenElse<detail::Lifted<Condition>, detail::Lifted<Then>, detail::Lifted<Else>>{
      {}, as_strategy(std::move(condition)), as_strategy(std::move(then)), as_strategy(std::move(otherwise))};
}

/// `s` under a name. It prints as the name, and observers are told when it starts and ends.
template <class S>
[[nodiscard]] detail::Named<detail::Lifted<S>> named(std::string_view name, S strategy) {
  return {{}, Name(name), as_strategy(std::move(strategy))};
}

}  // namespace hoist
