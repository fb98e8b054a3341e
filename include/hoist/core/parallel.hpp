#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <thread>
#include <type_traits>
#include <unordered_set>
#include <utility>
#include <vector>

#include "hoist/core/children.hpp"
#include "hoist/core/detail/recording.hpp"
#include "hoist/core/run.hpp"

namespace hoist {

/// The options of `parallel_all`.
struct ParallelOptions {
  /// The most threads at work in all parallel traversals at once, the caller's included. 0: one a core.
  unsigned threads = 0;
  /// A node stays on one thread unless its children after the first have this many nodes.
  std::size_t least_size = 10'000;
};

namespace detail {

inline std::atomic<unsigned> helper_threads{0};

/// Threads that rewrite a node's children from the last backwards, while the caller goes forwards.
///
/// A helper's success stands in for the caller's own work, and its events are told in their turn. Whatever
/// else befalls a helper (failure, a limit, an exception), the caller does that child again: the strategy is
/// pure, so it meets the same end, just as a serial run would.
template <class S, class P>
class Helpers {
 public:
  Helpers(const S& strategy, const P& node, Context& context, unsigned threads)
      : strategy_(strategy),
        interrupts_(RunScope::interrupts(context)),
        options_{.fuel = context.fuel_left(), .cancel = &dismissed_, .max_depth = context.max_depth()},
        observed_(context.observed()),
        jobs_(stateless_traversal<P>.arity(node)) {
    Traversal<P>& traversal = stateless_traversal<P>;
    if constexpr (requires { traversal.share(node); }) traversal.share(node);
    std::unordered_set<std::uint64_t> seen;
    for (std::size_t index = 0; index < jobs_.size(); ++index) {
      Job& job = jobs_[index];
      job.child.emplace(traversal.child(node, index));
      bool is_new = true;
      if constexpr (HasIdentity<P>) is_new = seen.insert(identity_of(traversal, *job.child)).second;
      if (index == 0 || !is_new) job.state = State::callers;
    }
    team_.dismissed = &dismissed_;
    team_.threads.reserve(threads);
    while (team_.threads.size() + 1 < jobs_.size() && hire(threads)) {
      team_.threads.emplace_back([this, place = Place()] { work(); });
    }
  }

  Outcome<P> take(std::size_t index, const P& child, Context& context) {
    Job& job = jobs_[index];
    State state = State::open;
    if (!job.state.compare_exchange_strong(state, State::callers)) job.state.wait(State::helpers);
    if (!job.result || job.fuel > context.fuel_left()) return strategy_.apply(child, context);
    for (const std::string& rule : job.rules) context.note(Name(rule));
    if (!context.spend(job.fuel)) return Status::stopped;
    job.events.replay(context);
    if (!job.result->changed()) return Status::unchanged;
    return Outcome<P>(*std::move(*job.result));
  }

 private:
  enum class State : int { open, callers, helpers, done };

  struct Job {
    std::atomic<State> state{State::open};
    std::optional<P> child;
    std::optional<RewriteResult<P>> result;  // only a success
    std::uint64_t fuel = 0;
    std::vector<std::string> rules;
    Recording<P> events;
  };

  /// One of `helper_threads`, given back when its thread ends or fails to start.
  struct Place {
    bool held = true;

    Place() = default;
    Place(Place&& other) noexcept : held(std::exchange(other.held, false)) {}
    ~Place() {
      if (held) --helper_threads;
    }
  };

  struct Team {
    std::atomic<bool>* dismissed = nullptr;
    std::vector<std::thread> threads;

    ~Team() {
      if (dismissed != nullptr) *dismissed = true;
      for (std::thread& thread : threads) thread.join();
    }
  };

  static bool hire(unsigned threads) {
    unsigned busy = helper_threads;
    while (busy + 1 < threads) {
      if (helper_threads.compare_exchange_weak(busy, busy + 1)) return true;
    }
    return false;
  }

  void work() {
    for (std::size_t taken = taken_++; taken < jobs_.size() && !dismissed_; taken = taken_++) {
      Job& job = jobs_[jobs_.size() - 1 - taken];
      State state = State::open;
      if (!job.state.compare_exchange_strong(state, State::helpers)) continue;
#if defined(__cpp_exceptions)
      try {
        attempt(job);
      } catch (...) {
        job.result.reset();
      }
#else
      attempt(job);
#endif
      job.state = State::done;
      job.state.notify_one();
    }
  }

  void attempt(Job& job) {
    RunScope::in_new_context([&](Context& context) {
      RunScope::inherit_interrupts(context, interrupts_);
      RunOptions options = options_;
      if (observed_) options.observers.push_back(&job.events);
      RewriteResult<P> result = run_erased(Callee<P>::of(strategy_), *job.child, options, {});
      job.fuel = unlimited - context.fuel_left();
      job.rules = context.recent_rules(64);
      if (result) job.result.emplace(std::move(result));
    });
  }

  const S& strategy_;
  const Interrupts* interrupts_;
  std::atomic<bool> dismissed_{false};
  std::atomic<std::size_t> taken_{0};
  RunOptions options_;
  bool observed_;
  std::vector<Job> jobs_;
  Team team_;  // last, so that the threads end first
};

template <class S>
struct ParallelAll : StrategyBase<ParallelAll<S>, typename S::Program> {
  ParallelOptions options;
  OnChildren<Quantifier::all, S> serial;

  template <class P>
  Outcome<P> apply(const P& node, Context& context) const {
    if constexpr (Traversable<P> && std::is_empty_v<Traversal<P>>) {
      if (may_fork(context) && is_large(node)) return fork(node, context);
    }
    return serial.apply(node, context);
  }
  [[nodiscard]] Properties properties() const { return serial.properties(); }
  void describe(Description& out) const { serial.describe(out); }

  [[nodiscard]] bool may_fork(Context& context) const {
    const RunState& state = state_of(context);
    // Within a recursion, which steps are told and which are reused depends on all that went before.
    const bool order_is_heard =
        state.audience.hearing == Hearing::asides || (context.observed() && state.activation != nullptr);
    return serial.known.pure && !serial.known.reads_context && !order_is_heard &&
           helper_threads.load(std::memory_order_relaxed) + 1 < options.threads;
  }

  template <class P>
  [[nodiscard]] bool is_large(const P& node) const {
    Traversal<P>& traversal = stateless_traversal<P>;
    std::size_t size = 0;
    std::vector<P> pending;
    const auto count = [&](const P& subterm) {
      if constexpr (HasSize<P>) {
        size += traversal.size(subterm);
      } else {
        ++size;
        if (traversal.arity(subterm) > 0) pending.push_back(subterm);
      }
    };
    for (std::size_t i = 1; i < traversal.arity(node); ++i) count(traversal.child(node, i));
    while (!pending.empty() && size < options.least_size) {
      const P next = std::move(pending.back());
      pending.pop_back();
      for (std::size_t i = 0; i < traversal.arity(next); ++i) count(traversal.child(next, i));
    }
    return size > 0 && size >= options.least_size;
  }

  /// What `all` applies to each child when there are helpers.
  template <class P>
  struct Take : StrategyBase<Take<P>, P> {
    Helpers<S, P>& helpers;

    Outcome<P> apply(const P& child, Context& context) const {
      return helpers.take(state_of(context).levels.back().index, child, context);
    }
  };

  template <class P>
  [[gnu::noinline]] Outcome<P> fork(const P& node, Context& context) const {
    Helpers<S, P> helpers(serial.strategy, node, context, options.threads);
    const Properties needs_the_index{true, true, unbounded};
    return OnChildren<Quantifier::all, Take<P>>{{}, needs_the_index, {{}, helpers}}.apply(node, context);
  }
};

}  // namespace detail

/// `all(s)` on several threads, with the same result, the same stop and the same events; it prints as `all`.
/// It forks only where the node is large, `s` is pure and does not read the context, and the `Traversal`
/// holds no state. A subterm that two different children share may be rewritten once for each.
template <class S>
[[nodiscard]] detail::ParallelAll<detail::Lifted<S>> parallel_all(S strategy, ParallelOptions options = {}) {
  if (options.threads == 0) options.threads = std::thread::hardware_concurrency();
  return {{}, options, hoist::all(std::move(strategy))};
}

}  // namespace hoist
