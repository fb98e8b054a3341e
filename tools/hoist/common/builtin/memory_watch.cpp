#include "common/memory_watch.hpp"

#include <sys/time.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <new>
#include <string>
#include <utility>

#include <hoist/support/system.hpp>

#include "common/command.hpp"

namespace hoist::cli {
namespace {

constexpr std::size_t default_mebibytes = 4096;
constexpr suseconds_t watch_interval_microseconds = 20'000;

std::atomic<std::size_t> watched_byte_limit = 0;
std::atomic<std::atomic<bool>*> watched_flag = nullptr;
std::atomic<bool> watch_tripped = false;

void look_at_memory(int /*signal*/) {
  const int earlier_error = errno;
  if (support::resident_memory() > watched_byte_limit) {
    watch_tripped = true;
    *watched_flag.load() = true;
  }
  errno = earlier_error;
}

void set_watch_interval(suseconds_t microseconds) {
  const itimerval timer{{0, microseconds}, {0, microseconds}};
  setitimer(ITIMER_VIRTUAL, &timer, nullptr);
}

/// The stop as the user should see it: a size limit, if the watch cancelled the run.
Stop explained(Stop stop, std::size_t mebibytes) {
  if (stop.reason == StopReason::cancelled && watch_tripped) {
    stop.reason = StopReason::size;
    stop.detail = "the run needs more than " + std::to_string(mebibytes) + " MiB of memory";
  }
  return stop;
}

/// Passes a run on to its recorder, with the watch's account of a stop.
class ExplainingRelay final : public Observer<Term> {
 public:
  ExplainingRelay(std::size_t mebibytes, Observer<Term>& next) : mebibytes_(mebibytes), next_(next) {}

  void on_start(const Term& input, std::string_view strategy) override { next_.on_start(input, strategy); }
  void on_step(const Step<Term>& step) override { next_.on_step(step); }
  void on_reuse(const Step<Term>& step) override { next_.on_reuse(step); }
  void on_aside(Name rule, const Term& before, const Term& after) override {
    next_.on_aside(rule, before, after);
  }
  void on_miss(Name rule, Path path, const Term& node) override { next_.on_miss(rule, path, node); }
  void on_misses(std::span<const Name> rules, Path path, const Term& node) override {
    next_.on_misses(rules, path, node);
  }
  void on_enter(Name strategy, Path path) override { next_.on_enter(strategy, path); }
  void on_leave(Name strategy, Status status) override { next_.on_leave(strategy, status); }
  void on_undo(std::uint64_t count) override { next_.on_undo(count); }
  void on_abandon() override { next_.on_abandon(); }
  [[nodiscard]] bool wants_misses() const override { return next_.wants_misses(); }
  void on_finish(const RewriteResult<Term>& result) override {
    if (!result.stopped()) return next_.on_finish(result);
    next_.on_finish(explained(result.stop(), mebibytes_));
  }

 private:
  std::size_t mebibytes_;
  Observer<Term>& next_;
};

/// Under `ulimit -v`, one large step can fail to allocate before the watch sees it.
class StopsOutOfMemory : public StrategyBase<StopsOutOfMemory, Term> {
 public:
  explicit StopsOutOfMemory(Strategy<Term> inner) : inner_(std::move(inner)) {}

  Outcome<Term> apply(const Term& term, Context& context) const {
    try {
      return inner_.apply(term, context);
    } catch (const std::bad_alloc&) {
      context.stop(StopReason::size, "the run is out of memory");
      return Status::stopped;
    }
  }
  [[nodiscard]] Properties properties() const { return inner_.properties(); }
  void describe(Description& out) const { inner_.describe(out); }
  void blame(hoist::detail::Blame& blame) const { inner_.blame(blame); }

 private:
  Strategy<Term> inner_;
};

}  // namespace

MemoryWatch::MemoryWatch(std::optional<std::size_t> mebibytes)
    : mebibytes_(
          std::min(mebibytes ? *mebibytes : std::min(default_mebibytes, support::available_memory() >> 21),
                   std::size_t{1} << 40)) {
  watched_byte_limit = mebibytes_ << 20;
  watched_flag = &cancel_flag();
  watch_tripped = false;
  struct sigaction action {};
  action.sa_handler = look_at_memory;
  action.sa_flags = SA_RESTART;
  sigaction(SIGVTALRM, &action, nullptr);
  set_watch_interval(watch_interval_microseconds);
}

MemoryWatch::~MemoryWatch() { set_watch_interval(0); }

// NOLINTNEXTLINE(readability-convert-member-functions-to-static): its state is where a signal handler can
// read it
void MemoryWatch::start_again() {
  if (!watch_tripped) return;
  constexpr std::size_t room = std::size_t{16} << 20;
  watched_byte_limit = std::max(watched_byte_limit.load(), support::resident_memory() + room);
  watch_tripped = false;
  *watched_flag.load() = false;
}

RewriteResult<Term> MemoryWatch::run(const Strategy<Term>& strategy, const Term& input,
                                     RunOptions options) const {
  std::optional<ExplainingRelay> relay;
  if (!options.observers.empty()) {
    options.observers.front() =
        &relay.emplace(mebibytes_, static_cast<Observer<Term>&>(*options.observers.front()));
  }
  RewriteResult<Term> result = hoist::run(Strategy<Term>(StopsOutOfMemory(strategy)), input, options);
  if (result.stopped()) return explained(result.stop(), mebibytes_);
  return result;
}

}  // namespace hoist::cli
