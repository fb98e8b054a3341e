#pragma once

#include <cstdint>
#include <utility>

#include "hoist/core/context.hpp"
#include "hoist/core/options.hpp"

namespace hoist::detail {

/// Puts a run's options in force. A run inside another shares its context and can only tighten its limits.
class RunScope {
 public:
  /// Calls `body` with a new context, ambient in this thread.
  template <class Body>
  [[gnu::noinline]] static auto in_new_context(const Body& body) {
    Context context;
    const Override<Context*> ambient(ambient_context, &context);
    return body(context);
  }
  static const Interrupts* interrupts(const Limits& limits) { return limits.interrupts_; }
  static void inherit_interrupts(Limits& limits, const Interrupts* outer) { limits.interrupts_ = outer; }

  /// What an attempt uses up, so that it can be made again as if for the first time.
  struct Spending {
    std::uint64_t fuel;
    std::uint64_t steps;
    std::uint64_t fresh_names;
  };
  static Spending spending(const Context& context) {
    return {context.fuel_, context.steps_, context.state_.fresh_names};
  }
  static void refund(Context& context, const Spending& before) {
    context.fuel_ = before.fuel;
    context.steps_ = before.steps;
    context.state_.audience.fresh_names_before = context.state_.fresh_names = before.fresh_names;
  }

  [[gnu::noinline]] RunScope(Context& context, const RunOptions& options)
      : context_(context),
        states_{options.state, context.state_.states},
        interrupts_{options.deadline, options.cancel, context.interrupts_},
        outer_audience_(context.state_.audience),
        outer_stack_(context.stack_),
        outer_max_depth_(context.max_depth_),
        fuel_held_back_(context.fuel_ > options.fuel ? context.fuel_ - options.fuel : 0),
        was_stopped_(context.stopped()),
        wanted_misses_((context.alerts() & Context::misses_alert) != 0),
        has_observers_(!options.observers.empty()) {
    context.state_.states = &states_;
    context.fuel_ -= fuel_held_back_;
    if (options.max_depth < context.max_depth_) context.max_depth_ = options.max_depth;
    if (options.deadline || options.cancel != nullptr) context.interrupts_ = &interrupts_;
    if (options.stack_bytes != 0 && options.stack_bytes < stack_position()) {
      const std::uintptr_t asked = stack_position() - options.stack_bytes;
      const std::uintptr_t outer =
          outer_stack_.provisional ? thread_stack_floor(stack_position()) : outer_stack_.floor;
      limits_stack_ = asked > outer;
      if (limits_stack_) context.stack_ = StackBounds::down_to(asked);
    }
    if (!has_observers_) return;
    context.state_.audience = context.state_.new_audience(options.observers);
    context.want_misses(context.observers().want_misses());
  }
  RunScope(const RunScope&) = delete;
  RunScope& operator=(const RunScope&) = delete;

  [[gnu::noinline]] ~RunScope() {
    if (has_observers_) {
      if (!finished_) context_.observers().abandon();
      context_.state_.audience = outer_audience_;
      context_.want_misses(wanted_misses_);
    }
    if (stopped_by_own_limit()) {
      context_.stop_.reset();
      context_.stopped_by_stack_ = false;
      context_.state_.stop_left_a_call = false;
      context_.alerts_ &= ~Context::stopped_alert;
    }
    context_.state_.states = states_.outer;
    context_.interrupts_ = interrupts_.outer;
    context_.stack_ = outer_stack_;
    context_.max_depth_ = outer_max_depth_;
    context_.fuel_ += fuel_held_back_;
    static_cast<void>(context_.poll_now());  // an outer deadline or cancellation stops the run again
  }

  template <class P>
  void finish(const RewriteResult<P>& result) {
    finished_ = true;
    if (has_observers_) context_.observers().finish(result);
  }

 private:
  [[nodiscard]] bool stopped_by_own_limit() const {
    if (was_stopped_ || !context_.stopped()) return false;
    switch (context_.stop_->reason) {
      case StopReason::fuel:
        return fuel_held_back_ > 0;
      case StopReason::deadline:
      case StopReason::cancelled:
        return context_.interrupts_ == &interrupts_;
      case StopReason::depth:
        return context_.stopped_by_stack_ ? limits_stack_ : context_.max_depth_ < outer_max_depth_;
      default:
        return false;
    }
  }

  Context& context_;
  StateList states_;
  Interrupts interrupts_;
  Audience outer_audience_;
  StackBounds outer_stack_;
  std::size_t outer_max_depth_;
  std::uint64_t fuel_held_back_;
  bool was_stopped_;
  bool wanted_misses_;
  bool has_observers_;
  bool limits_stack_ = false;
  bool finished_ = false;
};

}  // namespace hoist::detail
