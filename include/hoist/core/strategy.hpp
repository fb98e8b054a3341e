#pragma once

#include <memory>
#include <type_traits>
#include <utility>

#include "hoist/core/callable.hpp"
#include "hoist/core/protocol.hpp"

namespace hoist {

/// Any strategy for `P`, without its static type. Use it to store a strategy, or to pass one between files.
/// It is immutable, cheap to copy, and safe to share between threads. It keeps the strategy's properties and
/// its text, and costs one indirect call.
///
/// \snippet reference/main.cpp Strategy
template <class P>
class Strategy : public StrategyBase<Strategy<P>, P> {
 public:
  /// The strategy `fail`.
  Strategy() : Strategy(Unset{}) {}

  /// Holds a rule, a combinator, or any callable from `const P&` to `RewriteResult<P>`.
  template <class S>
  requires(!std::is_same_v<S, Strategy> && (NativeStrategy<S> || std::is_invocable_v<S&, const P&>))
      Strategy(S strategy) {
    using Held = detail::Lifted<S>;
    constexpr bool fits = std::is_void_v<typename Held::Program> || std::is_same_v<typename Held::Program, P>;
    static_assert(fits || !detail::check_unmixed<typename Held::Program>(),
                  "hoist: this strategy rewrites another type; Strategy<P> needs rules made by rule<P>");
    if constexpr (fits) {
      const Erased* held = new Holder<Held>(Held(std::move(strategy)));
      held_ = std::shared_ptr<const Erased>(held);
    }
  }

  /// Runs the strategy on `node`, inside a run. To apply it yourself, use the call operator.
  Outcome<P> apply(const P& node, Context& context) const { return held_->apply(node, context); }
  /// What the strategy inside promises.
  [[nodiscard]] Properties properties() const { return held_->properties; }
  /// How many levels of `node` decide whether the strategy fails on it.
  [[nodiscard]] Depth depth_at(const P& node) const { return held_->depth_at(node); }
  /// Prints the strategy inside.
  void describe(Description& out) const { held_->describe(out); }
  /// For `Failure`: names the part of the strategy that has failed.
  void blame(detail::Blame& blame) const { held_->blame(blame); }

  /// The strategy inside if it is an `S`, or null.
  template <class S>
  [[nodiscard]] const S* target() const {
    return held_->type == &detail::type_tag<S> ? &static_cast<const Holder<S>&>(*held_).strategy : nullptr;
  }
  /// The same for copies of one strategy, and different for others that are alive.
  [[nodiscard]] const void* identity() const { return held_.get(); }

 private:
  struct Unset : StrategyBase<Unset, P> {
    Outcome<P> apply(const P& /*node*/, Context& /*context*/) const { return Status::failed; }
    [[nodiscard]] Properties properties() const { return {true, false, 0}; }
    void describe(Description& out) const { out << "fail"; }
  };

  struct Erased {
    Erased(const void* held_type, Properties held_properties)
        : type(held_type), properties(held_properties) {}
    virtual ~Erased() = default;
    virtual Outcome<P> apply(const P& node, Context& context) const = 0;
    [[nodiscard]] virtual Depth depth_at(const P& node) const = 0;
    virtual void describe(Description& out) const = 0;
    virtual void blame(detail::Blame& blame) const = 0;

    const void* type;
    Properties properties;
  };

  template <class S>
  struct Holder final : Erased {
    explicit Holder(S&& held) : Erased(&detail::type_tag<S>, held.properties()), strategy(std::move(held)) {}
    Outcome<P> apply(const P& node, Context& context) const override { return strategy.apply(node, context); }
    [[nodiscard]] Depth depth_at(const P& node) const override { return hoist::depth_at(strategy, node); }
    void describe(Description& out) const override { strategy.describe(out); }
    void blame(detail::Blame& blame) const override { blame.assign(strategy); }

    S strategy;
  };

  std::shared_ptr<const Erased> held_;
};

}  // namespace hoist
