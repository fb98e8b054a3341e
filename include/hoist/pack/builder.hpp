#pragma once

/// \file
/// Makes strategies for any program type from plans, out of the core's combinators.

#include <atomic>
#include <cstddef>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <unordered_map>
#include <unordered_set>
#include <utility>

#include "hoist/core.hpp"
#include "hoist/match/stack.hpp"
#include "hoist/pack/detail/call_properties.hpp"
#include "hoist/pack/plan.hpp"
#include "hoist/support/diagnostic.hpp"

namespace hoist::pack {

/// Derive from it to say how rules apply to a `P`. Threads may share a builder.
template <class P>
class Builder {
 public:
  Builder() = default;
  Builder(const Builder&) = delete;
  Builder& operator=(const Builder&) = delete;
  virtual ~Builder() = default;

  /// Each plan is built once. The strategy needs this builder and the plan's library: see `keeping_alive`.
  /// Throws `support::InputError` for what has no meaning for a `P`.
  const Strategy<P>& build(const Plan& plan) {
    const std::lock_guard lock(mutex_);
    if (const auto done = built_.find(&plan); done != built_.end()) return done->second;
    // Only a native's factory can ask for what is still being built.
    if (!building_.insert(&plan).second)
      return early_.try_emplace(&plan, Recursion(*this, plan, {})).first->second;
    try {
      Strategy<P> made = faster(plan, make(plan));
      building_.erase(&plan);
      return built_.emplace(&plan, std::move(made)).first->second;
    } catch (...) {
      building_.erase(&plan);
      throw;
    }
  }

 protected:
  /// The first of `plan.entries` that applies at the root.
  virtual Strategy<P> rules(const Plan& plan) = 0;
  /// Asked first about every other plan. It alone can give `native`, `best`, `body`, `function` and
  /// `argument`.
  virtual std::optional<Strategy<P>> special(const Plan& /*plan*/) { return std::nullopt; }
  /// Has the last word on each plan: it may give a faster strategy that means the same as `made`.
  virtual Strategy<P> faster(const Plan& /*plan*/, Strategy<P> made) { return made; }

 private:
  /// A call that is built when it is first reached.
  class Recursion : public StrategyBase<Recursion, P> {
   public:
    Recursion(Builder& builder, const Plan& plan, Properties properties)
        : builder_(&builder), plan_(&plan), properties_(properties) {}

    Outcome<P> apply(const P& node, Context& context) const {
      const Strategy<P>* body = body_->load(std::memory_order_acquire);
      if (body == nullptr) {
        body = &builder_->build(plan_->operation == Operation::call ? plan_->target() : *plan_);
        body_->store(body, std::memory_order_release);
      }
      return with_stack_room([&] { return hoist::recurse(*body, node, context); });
    }
    [[nodiscard]] Properties properties() const { return properties_; }
    void describe(Description& out) const { out << plan_->text; }

   private:
    Builder* builder_;
    const Plan* plan_;
    Properties properties_;
    std::shared_ptr<std::atomic<const Strategy<P>*>> body_ =
        std::make_shared<std::atomic<const Strategy<P>*>>();
  };

  /// A native is not built for this if it takes a strategy or is being built: it may hold the call itself.
  Properties properties_of(const Plan& call) {
    return call_properties_.of(call, [this](const Plan& leaf) -> std::optional<Properties> {
      if (!leaf.operands.empty() || building_.contains(&leaf)) return std::nullopt;
      return build(leaf).properties();
    });
  }

  /// A balanced tree, so that a long chain needs little stack.
  Strategy<P> chain(Operation operation, std::span<const Plan* const> operands) {
    if (operands.size() == 1) return build(*operands.front());
    Strategy<P> first = chain(operation, operands.first(operands.size() / 2));
    Strategy<P> second = chain(operation, operands.subspan(operands.size() / 2));
    if (operation == Operation::sequence) return hoist::seq(std::move(first), std::move(second));
    return hoist::choice(std::move(first), std::move(second));
  }

  Strategy<P> make(const Plan& plan) {
    if (plan.operation == Operation::rules) return rules(plan);
    if (std::optional<Strategy<P>> made = special(plan)) return std::move(*made);
    const auto operand = [&](std::size_t index = 0) -> Strategy<P> { return build(*plan.operands[index]); };
    const auto count = [&] { return static_cast<std::size_t>(plan.terms.front().as_integer()); };
    // clang-format off
    switch (plan.operation) {
      case Operation::named: return hoist::named(plan.text, operand());
      case Operation::call: return Recursion(*this, plan, properties_of(plan));
      case Operation::id: return hoist::id;
      case Operation::fail: return hoist::fail;
      case Operation::sequence:
      case Operation::choice: return chain(plan.operation, plan.operands);
      case Operation::try_: return hoist::try_(operand());
      case Operation::repeat: return hoist::repeat(operand());
      case Operation::one: return hoist::one(operand());
      case Operation::all: return hoist::all(operand());
      case Operation::some: return hoist::some(operand());
      case Operation::topdown: return hoist::topdown(operand());
      case Operation::bottomup: return hoist::bottomup(operand());
      case Operation::alltd: return hoist::alltd(operand());
      case Operation::allbu: return hoist::allbu(operand());
      case Operation::stoptd: return hoist::stoptd(operand());
      case Operation::sometd: return hoist::sometd(operand());
      case Operation::somebu: return hoist::somebu(operand());
      case Operation::try_all: return hoist::try_all(operand());
      case Operation::norm: return hoist::norm(operand());
      case Operation::innermost: return hoist::innermost(operand());
      case Operation::not_: return hoist::not_(operand());
      case Operation::probe: return hoist::probe(operand());
      case Operation::child: return hoist::child(count(), operand());
      case Operation::if_then_else: return hoist::if_then_else(operand(0), operand(1), operand(2));
      case Operation::repeat_n: return hoist::repeat_n(count(), operand());
      case Operation::downup: return hoist::downup(operand());
      case Operation::contains: return hoist::contains(operand());
      case Operation::size: throw support::InputError(plan.place, "'size' is a cost: it stands first in best(...)");
      default: throw support::InputError(plan.place, "'" + plan.text + "' cannot be applied to this kind of tree");
    }
    // clang-format on
  }

  std::recursive_mutex mutex_;
  std::unordered_map<const Plan*, Strategy<P>> built_;
  std::unordered_map<const Plan*, Strategy<P>> early_;
  std::unordered_set<const Plan*> building_;
  detail::CallProperties call_properties_;
};

namespace detail {

template <class P>
class KeepingAlive : public StrategyBase<KeepingAlive<P>, P> {
 public:
  KeepingAlive(Strategy<P> strategy, const Plan& plan, std::shared_ptr<const void> owner)
      : owner_(std::move(owner)), plan_(&plan), strategy_(std::move(strategy)) {}

  Outcome<P> apply(const P& node, Context& context) const { return strategy_.apply(node, context); }
  [[nodiscard]] Properties properties() const { return strategy_.properties(); }
  [[nodiscard]] Depth depth_at(const P& node) const { return strategy_.depth_at(node); }
  void describe(Description& out) const {
    if (plan_->binding == Binding::none) {
      out << plan_->text;
    } else {
      out.infix(plan_->text, "", "", plan_->binding);
    }
  }
  void blame(hoist::detail::Blame& blame) const {
    if (plan_->operation == Operation::sequence || plan_->operation == Operation::named) {
      strategy_.blame(blame);
    } else {
      describe(blame.culprit);
    }
  }

 private:
  std::shared_ptr<const void> owner_;
  const Plan* plan_;
  Strategy<P> strategy_;
};

}  // namespace detail

/// What a builder made of `plan`, as a value that holds on to `owner` and prints as the plan was written.
template <class P>
[[nodiscard]] Strategy<P> keeping_alive(Strategy<P> strategy, const Plan& plan,
                                        std::shared_ptr<const void> owner) {
  return detail::KeepingAlive<P>(std::move(strategy), plan, std::move(owner));
}

}  // namespace hoist::pack
