#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "hoist/core/name.hpp"
#include "hoist/core/result.hpp"
#include "hoist/core/traversal.hpp"

namespace hoist {
namespace detail {

/// One edge on the way from the root to the current node.
struct Level {
  const void* parent;
  const void* type;
  std::size_t index;
  std::uint64_t stamp;  // grows with every descent of the run
  std::uint64_t scope;  // the stamp of the last descent that changed the scope
};

}  // namespace detail

/// The child indices from the root to the current node. A view: valid during the call that it is given to.
class Path {
 public:
  Path() = default;
  /// A view of the run's own record of where it is. Get one from `Context::path`.
  explicit Path(std::span<const detail::Level> levels) : levels_(levels) {}

  /// The number of indices, which is the depth of the node.
  [[nodiscard]] std::size_t size() const { return levels_.size(); }
  /// Whether the node is the root.
  [[nodiscard]] bool empty() const { return levels_.empty(); }
  /// Which child was taken at `level`, where 0 is the root.
  std::size_t operator[](std::size_t level) const { return levels_[level].index; }
  /// A copy of the indices, which may be kept.
  [[nodiscard]] std::vector<std::size_t> indices() const {
    std::vector<std::size_t> all;
    all.reserve(size());
    for (const detail::Level& level : levels_) all.push_back(level.index);
    return all;
  }

  /// Keep this to compare a later path of the same run with this one.
  [[nodiscard]] std::uint64_t stamp() const { return empty() ? 0 : levels_.back().stamp; }
  /// How many leading indices the run has not left since the path with that stamp. The common prefix is
  /// at least that long. Costs the number of the other indices, so a deep chain costs O(1) a step.
  [[nodiscard]] std::size_t kept_since(std::uint64_t stamp) const {
    std::size_t kept = size();
    while (kept > 0 && levels_[kept - 1].stamp > stamp) --kept;
    return kept;
  }

 private:
  std::span<const detail::Level> levels_;
};

/// The subterm at `path` was `before`, and is now `after`.
template <class P>
struct Step {
  /// The rule that fired. It is empty for a reuse.
  Name rule;
  /// Where the subterm is.
  Path path;
  /// The subterm before the step.
  const P& before;
  /// The subterm after the step.
  const P& after;
};

/// The events that do not depend on the program's type. Derive from `Observer<P>`.
class ObserverBase {
 public:
  virtual ~ObserverBase() = default;

  /// A named strategy starts. Calls of this and of `on_leave` nest.
  virtual void on_enter(Name /*strategy*/, Path /*path*/) {}
  /// A named strategy ends. If an exception leaves it, the status is `stopped`.
  virtual void on_leave(Name /*strategy*/, Status /*status*/) {}
  /// The last `count` steps and reuses that had not been undone yet are taken back.
  virtual void on_undo(std::uint64_t /*count*/) {}
  /// An exception is leaving the run, in place of `on_finish`. Must not throw.
  virtual void on_abandon() {}
  /// Asked once, as the run starts: whether to call `on_miss`, which slows the run.
  [[nodiscard]] virtual bool wants_misses() const { return false; }

  /// Identifies the type of the programs that it observes.
  [[nodiscard]] const void* program_type() const { return program_type_; }

 private:
  template <class P>
  friend class Observer;
  explicit ObserverBase(const void* program_type) : program_type_(program_type) {}

  const void* program_type_;
};

/// Is told what a run does to a program of type `P`. Derive from it, override the events that you need, and
/// list it in `RunOptions::observers`.
///
/// \snippet reference/main.cpp Observer
///
/// Applying the steps and reuses to the input, less those that are undone, gives the result. To end the run
/// from here, call `Context::current()->stop(...)`.
template <class P>
class Observer : public ObserverBase {
 public:
  /// An observer that ignores every event.
  Observer() : ObserverBase(&detail::type_tag<P>) {}

  /// The run begins, on this input and with the strategy of this text.
  virtual void on_start(const P& /*input*/, std::string_view /*strategy*/) {}
  /// The run ends, with a success, a failure or a stop.
  virtual void on_finish(const RewriteResult<P>& /*result*/) {}
  /// A rule fired. A change that a plain callable made without a rule is a step of the rule "<callable>".
  virtual void on_step(const Step<P>& /*step*/) {}
  /// A shared subterm took the result that it had earlier. `rule` is empty.
  virtual void on_reuse(const Step<P>& /*step*/) {}
  /// A rule fired on a term that is not part of the program, in a strategy that user code called there.
  /// It takes no part in replay or undo.
  virtual void on_aside(Name /*rule*/, const P& /*before*/, const P& /*after*/) {}
  /// A rule, or a whole rule set, was tried on `node` and failed.
  virtual void on_miss(Name /*rule*/, Path /*path*/, const P& /*node*/) {}
  /// All these rules of one choice have failed on `node`. Unless it is overridden, it calls `on_miss` for
  /// each.
  virtual void on_misses(std::span<const Name> rules, Path path, const P& node) {
    for (const Name rule : rules) on_miss(rule, path, node);
  }
};

/// Tells a list of observers what a driver does. An event about a `P` goes to those that observe a `P`.
/// A driver for a program that is no tree leaves the paths out.
class Observers {
 public:
  Observers() = default;
  /// The list must outlive this.
  explicit Observers(std::span<ObserverBase* const> list) : list_(list) {}

  /// Whether there is no observer.
  [[nodiscard]] bool empty() const { return list_.empty(); }
  /// Whether any observer wants `on_miss` called.
  [[nodiscard]] bool want_misses() const {
    for (const ObserverBase* observer : list_) {
      if (observer->wants_misses()) return true;
    }
    return false;
  }

  /// Calls `Observer::on_start`.
  template <class P>
  void start(const P& input, std::string_view strategy) const {
    tell<P>([&](Observer<P>& observer) { observer.on_start(input, strategy); });
  }
  /// Calls `Observer::on_finish`.
  template <class P>
  void finish(const RewriteResult<P>& result) const {
    tell<P>([&](Observer<P>& observer) { observer.on_finish(result); });
  }
  /// Calls `ObserverBase::on_abandon`.
  void abandon() const {
    for (ObserverBase* observer : list_) observer->on_abandon();
  }
  /// Calls `ObserverBase::on_enter`.
  void enter(Name strategy, Path path = {}) const {
    for (ObserverBase* observer : list_) observer->on_enter(strategy, path);
  }
  /// Calls `ObserverBase::on_leave`.
  void leave(Name strategy, Status status) const {
    for (ObserverBase* observer : list_) observer->on_leave(strategy, status);
  }

  /// Counts a step, and calls `Observer::on_step`.
  template <class P>
  void step(Name rule, const P& before, const P& after, Path path = {}) {
    ++standing_;
    tell<P>([&](Observer<P>& observer) { observer.on_step({rule, path, before, after}); });
  }
  /// Counts a reuse, and calls `Observer::on_reuse`.
  template <class P>
  void reuse(const P& before, const P& after, Path path = {}) {
    ++standing_;
    tell<P>([&](Observer<P>& observer) { observer.on_reuse({Name(), path, before, after}); });
  }
  /// Calls `Observer::on_aside`.
  template <class P>
  void aside(Name rule, const P& before, const P& after) const {
    tell<P>([&](Observer<P>& observer) { observer.on_aside(rule, before, after); });
  }
  /// Calls `Observer::on_miss`, of those observers that want it.
  template <class P>
  void miss(Name rule, const P& node, Path path = {}) const {
    tell<P>([&](Observer<P>& observer) {
      if (observer.wants_misses()) observer.on_miss(rule, path, node);
    });
  }
  /// Calls `Observer::on_misses`, of those observers that want misses.
  template <class P>
  void misses(std::span<const Name> rules, const P& node, Path path = {}) const {
    tell<P>([&](Observer<P>& observer) {
      if (!rules.empty() && observer.wants_misses()) observer.on_misses(rules, path, node);
    });
  }

  /// The number of steps and reuses that have not been undone: a point to `undo` to.
  [[nodiscard]] std::uint64_t mark() const { return standing_; }
  /// Takes back the steps and reuses since `mark`, and calls `ObserverBase::on_undo` if there are any.
  [[gnu::noinline]] void undo(std::uint64_t mark) {
    const std::uint64_t count = std::exchange(standing_, mark) - mark;
    if (count == 0) return;
    for (ObserverBase* observer : list_) observer->on_undo(count);
  }

 private:
  template <class P, class Tell>
  void tell(const Tell& tell_one) const {
    for (ObserverBase* observer : list_) {
      if (observer->program_type() == &detail::type_tag<P>) tell_one(static_cast<Observer<P>&>(*observer));
    }
  }

  std::span<ObserverBase* const> list_;
  std::uint64_t standing_ = 0;
};

}  // namespace hoist
