#pragma once

#include <array>
#include <atomic>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "hoist/core/failure.hpp"
#include "hoist/core/name.hpp"

#if defined(__GLIBC__)
#include <pthread.h>
#endif

namespace hoist {

/// An amount of fuel that never runs out.
inline constexpr std::uint64_t unlimited = ~std::uint64_t{0};
/// The deepest program that a traversal follows, unless the run sets another depth.
inline constexpr std::size_t default_max_depth = 10'000'000;

namespace detail {

inline constexpr std::string_view program_is_too_deep = "the term is deeper than the run's max_depth";
inline constexpr std::string_view program_has_a_cycle = "the program has a cycle: a node lies below itself";

[[gnu::always_inline]] inline std::uintptr_t stack_position() {
  return reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0));
}

/// The lowest address that recursion may reach on the stack that holds `position`, or 0 if unknown.
inline std::uintptr_t thread_stack_floor([[maybe_unused]] std::uintptr_t position) {
#if defined(__GLIBC__)
  thread_local void* lowest = nullptr;
  thread_local std::size_t size = 0;
  pthread_attr_t attributes;
  if (size == 0 && pthread_getattr_np(pthread_self(), &attributes) == 0) {
    pthread_attr_getstack(&attributes, &lowest, &size);
    pthread_attr_destroy(&attributes);
  }
  const auto bottom = reinterpret_cast<std::uintptr_t>(lowest);
  if (position > bottom && position - bottom < size) {
    constexpr std::size_t most = std::size_t{1} << 28;  // an unlimited stack reports all free memory
    return size > most ? bottom + size - most : bottom + size / 8;
  }
#endif
  return 0;
}

/// How far the stack may grow. Stacks grow downwards on every supported platform.
struct StackBounds {
  static constexpr std::size_t recursion_bytes = std::size_t{48} << 10;
  static constexpr std::size_t assumed_bytes = std::size_t{256} << 10;

  std::uintptr_t recursion_floor = 0;  // below it, traversals go on with a stack on the heap
  std::uintptr_t floor = 0;
  bool provisional = false;  // the thread's real bounds are slow to ask for, and seldom needed

  static StackBounds here() {
    const std::uintptr_t shallow = stack_position() - recursion_bytes;
    return {shallow, shallow, true};
  }
  static StackBounds down_to(std::uintptr_t floor) {
    const std::uintptr_t shallow = stack_position() - recursion_bytes;
    return {shallow > floor ? shallow : floor, floor, false};
  }
};

/// A deadline and a cancellation flag, and those of the runs around this one.
struct Interrupts {
  std::optional<std::chrono::steady_clock::time_point> deadline{};
  const std::atomic<bool>* cancel = nullptr;
  const Interrupts* outer = nullptr;
};

class RunScope;

}  // namespace detail

/// What a driver may spend. The members are those of `RunOptions`.
struct Budget {
  /// How many rule applications and recursive strategy calls may be made.
  std::uint64_t fuel = unlimited;
  /// The driver stops soon after this time.
  std::optional<std::chrono::steady_clock::time_point> deadline{};
  /// The driver stops soon after another thread sets this.
  const std::atomic<bool>* cancel = nullptr;
  /// The deepest program that a traversal follows.
  std::size_t max_depth = default_max_depth;
};

/// Counts the fuel of a run, watches its deadline, and says why it stopped. It knows nothing of the program.
/// A `Context` is one, and a driver that runs outside any run can make its own:
///
/// \snippet reference/main.cpp Limits
///
/// `spend`, `fire`, `poll` and `check_stack` give false once the run has stopped; return `Status::stopped`
/// then.
class Limits {
 public:
  /// Limits that allow what `budget` says.
  explicit Limits(const Budget& budget)
      : fuel_(budget.fuel),
        max_depth_(budget.max_depth),
        own_interrupts_(new detail::Interrupts{budget.deadline, budget.cancel}),
        interrupts_(own_interrupts_.get()) {}
  ~Limits() = default;
  Limits(const Limits&) = delete;
  Limits& operator=(const Limits&) = delete;

  /// The fuel that has not been spent.
  [[nodiscard]] std::uint64_t fuel_left() const { return fuel_; }
  /// The deepest that a traversal may go.
  [[nodiscard]] std::size_t max_depth() const { return max_depth_; }
  /// The number of rule applications so far, undone ones included.
  [[nodiscard]] std::uint64_t steps() const { return steps_; }

  /// Spends fuel, and polls.
  [[nodiscard]] bool spend(std::uint64_t amount = 1) {
    if (fuel_ < amount) [[unlikely]] {
      return run_dry();
    }
    fuel_ -= amount;
    return poll();
  }
  /// Notes that a rule is firing, so that a stop can name it. Spends nothing.
  void note(Name rule) { recent_[steps_++ % recent_.size()] = rule; }
  /// Notes a rule and spends one fuel: all that a step costs.
  [[nodiscard]] bool fire(Name rule) {
    note(rule);
    return spend();
  }
  /// Looks at the deadline and the cancellation flag once in a few calls.
  [[nodiscard]] bool poll() { return --polls_left_ > 0 || poll_now(); }
  /// Looks at the deadline and the cancellation flag at once.
  [[nodiscard, gnu::noinline]] bool poll_now() {
    for (const detail::Interrupts* each = interrupts_; each != nullptr; each = each->outer) {
      if (each->cancel != nullptr && each->cancel->load(std::memory_order_relaxed)) {
        stop(StopReason::cancelled);
      } else if (each->deadline && std::chrono::steady_clock::now() >= *each->deadline) {
        stop(StopReason::deadline);
      }
    }
    polls_left_ = stopped() ? 0 : interrupts_ != nullptr ? 16 : 1 << 30;
    return !stopped();
  }

  /// Whether the run has stopped.
  [[nodiscard]] bool stopped() const { return (alerts_ & stopped_alert) != 0; }
  /// Why the run stopped; null while it has not.
  [[nodiscard]] const std::shared_ptr<const Stop>& why_stopped() const { return stop_; }
  /// Stops the run, naming the rules of the last `steps` steps. Only the first stop counts.
  [[gnu::cold, gnu::noinline]] void stop(StopReason reason, std::string_view detail = {},
                                         std::uint64_t steps = 64) {
    if (!stopped()) stop(Stop{reason, recent_rules(steps), std::string(detail)});
  }
  /// The same, for a stop that the caller has filled in.
  [[gnu::cold, gnu::noinline]] void stop(Stop why) {
    if (stopped()) return;
    stop_ = std::make_shared<const Stop>(std::move(why));
    alerts_ |= stopped_alert;
    polls_left_ = 0;
  }
  /// The rules of the last `count` steps (at most 128), each once, sorted.
  [[nodiscard, gnu::cold]] std::vector<std::string> recent_rules(std::uint64_t count) const {
    std::vector<std::string> rules;
    for (std::string_view last;;) {
      std::string_view next;
      for (std::uint64_t back = 1; back <= count && back <= steps_ && back <= recent_.size(); ++back) {
        const std::string_view rule = recent_[(steps_ - back) % recent_.size()].text();
        if (rule > last && (next.empty() || rule < next)) next = rule;
      }
      if (next.empty()) return rules;
      rules.emplace_back(last = next);
    }
  }

  /// Whether recursion must end here, or move to another stack (see `StackLimit`).
  [[nodiscard]] bool stack_is_low() { return detail::stack_position() < stack_.floor && below_real_floor(); }
  /// Stops the run if the stack is low.
  [[nodiscard]] bool check_stack() { return !stack_is_low() || run_out_of_stack(); }
  /// Whether a traversal may still use plain recursion.
  [[nodiscard]] bool stack_is_shallow() const { return detail::stack_position() > stack_.recursion_floor; }

 protected:
  /// The bit of `alerts` that says that the run has stopped.
  static constexpr unsigned stopped_alert = 1;
  /// The bit of `alerts` that says that an observer wants misses.
  static constexpr unsigned misses_alert = 2;

  Limits() = default;

  /// Whatever a failing rule must attend to, in one word so that it costs one test.
  [[nodiscard]] unsigned alerts() const { return alerts_; }
  /// Sets or clears `misses_alert`.
  void want_misses(bool wanted) { alerts_ = (alerts_ & ~misses_alert) | (wanted ? misses_alert : 0); }
  /// Adds a rule to those that the stop names. Those of a cycle are exact already.
  [[gnu::cold, gnu::noinline]] void add_to_stop(Name rule) {
    if (rule.empty() || stop_->reason == StopReason::cycle) return;
    std::size_t place = 0;
    for (const std::string& named : stop_->rules) {
      if (named == rule.text()) return;
      if (named < rule.text()) ++place;
    }
    Stop fuller = *stop_;
    fuller.rules.emplace(fuller.rules.begin() + static_cast<std::ptrdiff_t>(place), rule.text());
    stop_ = std::make_shared<const Stop>(std::move(fuller));
  }

 private:
  friend class StackLimit;
  friend class detail::RunScope;

  [[gnu::cold, gnu::noinline]] bool run_dry() {
    if (!stopped()) fuel_ = 0;
    stop(StopReason::fuel);
    return false;
  }
  [[gnu::cold, gnu::noinline]] bool run_out_of_stack() {
    if (!stopped()) stopped_by_stack_ = true;
    stop(StopReason::depth, "a strategy recurses too deeply for the stack");
    return false;
  }
  [[gnu::noinline]] bool below_real_floor() {
    if (std::exchange(stack_.provisional, false)) {
      const std::uintptr_t real = detail::thread_stack_floor(detail::stack_position());
      stack_.floor = real != 0 ? real : stack_.floor - detail::StackBounds::assumed_bytes;
    }
    return detail::stack_position() < stack_.floor;
  }

  std::uint64_t fuel_ = unlimited;
  std::uint64_t steps_ = 0;
  std::int64_t polls_left_ = 0;
  unsigned alerts_ = 0;
  bool stopped_by_stack_ = false;  // as opposed to `max_depth_`: both give `StopReason::depth`
  detail::StackBounds stack_ = detail::StackBounds::here();
  std::size_t max_depth_ = default_max_depth;
  std::unique_ptr<const detail::Interrupts> own_interrupts_;
  const detail::Interrupts* interrupts_ = nullptr;
  std::shared_ptr<const Stop> stop_;
  std::array<Name, 128> recent_{};
};

/// While it lives, recursion may use the stack down to `floor`. Make one first thing on a stack of your
/// own, with some room (64 KiB or more) left below the floor.
class StackLimit {
 public:
  /// Sets the floor of `limits`, until the destructor restores it.
  StackLimit(Limits& limits, const void* floor)
      : limits_(limits),
        outer_(std::exchange(limits.stack_,
                             detail::StackBounds::down_to(reinterpret_cast<std::uintptr_t>(floor)))) {}
  StackLimit(const StackLimit&) = delete;
  StackLimit& operator=(const StackLimit&) = delete;
  ~StackLimit() { limits_.stack_ = outer_; }

 private:
  Limits& limits_;
  detail::StackBounds outer_;
};

}  // namespace hoist
