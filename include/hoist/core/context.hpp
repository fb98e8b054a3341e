#pragma once

#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "hoist/core/detail/inline.hpp"
#include "hoist/core/limits.hpp"
#include "hoist/core/observer.hpp"
#include "hoist/core/result.hpp"
#include "hoist/core/traversal.hpp"

namespace hoist {

class Context;

/// A reference to an object that a run's rules find by its type: the user's own state, a `Traversal`
/// that holds state, or the scope at the root.
class StateRef {
 public:
  /// Refers to `object`, which must outlive the run.
  template <class T>
  requires(!std::is_same_v<std::remove_const_t<T>, StateRef>) StateRef(T& object)
      : type_(&detail::type_tag<T>), object_(const_cast<std::remove_const_t<T>*>(&object)) {}

  /// The object if it is a `T`, or null.
  template <class T>
  [[nodiscard]] T* get() const {
    const bool fits = type_ == &detail::type_tag<T> || type_ == &detail::type_tag<std::remove_const_t<T>>;
    return fits ? static_cast<T*>(object_) : nullptr;
  }

 private:
  const void* type_;
  void* object_;
};

/// A node above the current one, as it was when the traversal went into its child `index`.
template <class P>
struct Ancestor {
  /// The node above.
  const P& node;
  /// Which of its children leads to the current node.
  std::size_t index;
};

namespace detail {

inline constexpr std::size_t large_step = 4096;

enum class Hearing : std::uint8_t { nothing, asides, everything };

/// Who listens to a run.
struct Audience {
  Observers observers{};
  Hearing hearing = Hearing::nothing;
  std::size_t root_level = 0;
  std::uint64_t fresh_names_before = 0;  // at the last step or miss: where the next rule starts counting
};

struct StateList {
  std::span<const StateRef> objects{};
  const StateList* outer = nullptr;
};

/// How often rules have looked at the context. A result that needed no look holds anywhere.
struct Reads {
  std::uint64_t scope = 0;
  std::uint64_t position = 0;
};

struct Focus;
struct Activation;
struct Reporter;

/// What the combinators keep in a context.
struct RunState {
  Audience audience;
  std::vector<Level> levels;
  std::uint64_t last_stamp = 1;
  const StateList* states = nullptr;
  Reads reads;
  std::uint64_t fresh_names = 0;
  Focus* focus = nullptr;
  Activation* activation = nullptr;
  /// A node on which `norm` repeats a strategy, and of which no ancestor's rule sees more than the head.
  const void* unwatched = nullptr;
  std::vector<std::pair<const void*, std::shared_ptr<void>>> locals;  // by type

  Explanation explanation;
  std::uint64_t explanations = 0;  // how many have been kept
  std::uint64_t blame_trail = 0;   // a bit for each failed sequence, outermost lowest: which side failed
  Failure callable_failure;
  bool stop_left_a_call = false;  // a strategy that user code called has returned the stop

  [[nodiscard]] std::uint64_t scope_key() const { return levels.empty() ? 1 : levels.back().scope; }
  /// Observers who hear all that happens from now on, at and below the current node.
  [[nodiscard]] Audience new_audience(std::span<ObserverBase* const> observers) const {
    return {Observers(observers), Hearing::everything, levels.size(), fresh_names};
  }
  void push_level(const void* parent, const void* type, std::size_t index, bool new_scope = false) {
    ++last_stamp;
    levels.push_back({parent, type, index, last_stamp, new_scope ? last_stamp : scope_key()});
  }
  /// Forgets a reason given since `explanations` was `mark`: the failure that it explained was overcome.
  void drop_explanation_since(std::uint64_t mark) {
    if (explanations == mark) return;
    explanation.reason.clear();
    explanations = mark;
  }
};

inline RunState& state_of(Context& context);

inline thread_local Context* ambient_context = nullptr;

template <class P>
inline Traversal<P> stateless_traversal{};

[[noreturn, gnu::cold]] inline void misuse(const char* message) {
  std::fputs(message, stderr);
  std::abort();
}

}  // namespace detail

/// What a rule or a strategy knows of the run that applies it to a tree: where it is, and the objects that
/// the caller has passed. A rule receives it by taking `Context&` as its second argument.
///
/// \snippet reference/main.cpp Context
///
/// It joins the run's `Limits` and `Observers`, so that one call, `step`, pays for a rewrite and reports it
/// at its path. `hoist::run` makes it, and it is the `current` context of that thread until the run ends.
class Context : public Limits {
 public:
  /// The run of this thread, or null outside any.
  [[nodiscard]] static Context* current() { return detail::ambient_context; }

  // Where the rule is. Known to a rule that takes the context, and to a strategy that says it reads it.

  /// The child indices that lead from the root to the current node.
  [[nodiscard]] Path path() {
    ++state_.reads.position;
    return Path(state_.levels);
  }
  /// The number of ancestors.
  [[nodiscard]] std::size_t depth() { return path().size(); }
  /// A node above the current one. The root is ancestor 0, and the parent is ancestor `depth() - 1`.
  template <class P>
  [[nodiscard]] Ancestor<P> ancestor(std::size_t level) {
    if (level >= depth() || state_.levels[level].type != &detail::type_tag<P>) {
      detail::misuse("hoist: Context::ancestor: no ancestor of that type at that level\n");
    }
    return {*static_cast<const P*>(state_.levels[level].parent), state_.levels[level].index};
  }
  /// The parent of the current node, or null at the root.
  template <class P>
  [[nodiscard]] const P* parent() {
    if (depth() == 0 || state_.levels.back().type != &detail::type_tag<P>) return nullptr;
    return static_cast<const P*>(state_.levels.back().parent);
  }
  /// The scope that `Traversal<P>::enter` and `leave` keep. Name either `P` or its `Scope` type.
  template <class T>
  [[nodiscard]] const auto& scope() {
    ++state_.reads.scope;
    if constexpr (HasScope<T>) {
      return state<const typename Traversal<T>::Scope>();
    } else {
      return state<const T>();
    }
  }
  /// The run's traversal of `P`: the one in `RunOptions::state`, if it holds state.
  template <class P>
  [[nodiscard]] Traversal<P>& traversal();

  /// The object of type `T` in `RunOptions::state`, or null.
  template <class T>
  [[nodiscard]] T* find_state() const {
    for (const detail::StateList* list = state_.states; list != nullptr; list = list->outer) {
      for (const StateRef& object : list->objects) {
        if (T* found = object.get<T>()) return found;
      }
    }
    return nullptr;
  }
  /// The same, for an object that must be there.
  template <class T>
  [[nodiscard]] T& state() const {
    T* found = find_state<T>();
    if (found == nullptr) detail::misuse("hoist: Context::state: pass the object in RunOptions::state\n");
    return *found;
  }

  /// The run's own `T`, which is made at the first call, and destroyed when the outermost run ends.
  template <class T>
  [[nodiscard]] T& local() {
    for (const auto& [type, object] : state_.locals) {
      if (type == &detail::type_tag<T>) return *static_cast<T*>(object.get());
    }
    return *static_cast<T*>(
        state_.locals.emplace_back(&detail::type_tag<T>, std::make_shared<T>()).second.get());
  }

  /// `stem_1`, `stem_2`, ...: a name that this run has not given before.
  [[nodiscard]] std::string fresh(std::string_view stem) {
    return std::string(stem).append("_").append(std::to_string(++state_.fresh_names));
  }
  /// The next such name for which `is_taken` is false.
  template <class IsTaken>
  [[nodiscard]] std::string fresh(std::string_view stem, const IsTaken& is_taken) {
    std::string name = fresh(stem);
    while (is_taken(name)) name = fresh(stem);
    return name;
  }

  // What a strategy reports.

  /// A rule has rewritten the current node: spends fuel and tells the observers. Return what it returns.
  template <class P>
  Outcome<P> step(Name rule, const P& before, std::type_identity_t<P> after);
  /// The part of `step` that the limits see, for a run that nobody observes. False if the run has stopped.
  template <class P>
  [[nodiscard]] HOIST_INLINE bool pay_for(Name rule, [[maybe_unused]] const P& before,
                                          [[maybe_unused]] const P& after) {
    if (!fire(rule)) {
      pass_stop_through(rule);
      return false;
    }
    if constexpr (HasSize<P> && std::is_empty_v<Traversal<P>>) {
      // A few more steps that each double a large term would fill the memory.
      Traversal<P>& traversal = detail::stateless_traversal<P>;
      const std::size_t size = traversal.size(after);
      if (size > detail::large_step && size >= traversal.size(before)) return poll_now();
    }
    return true;
  }
  /// A rule has failed on the current node. Return what it returns: `failed`, or `stopped` if the run has.
  /// A stop that came from a strategy that the rule called then names the rule.
  template <class P>
  [[nodiscard]] HOIST_INLINE Status miss(Name rule, const P& node) {
    if (alerts() == 0) [[likely]] {
      return Status::failed;
    }
    return report_miss(rule, node);
  }
  /// Whether `miss` would only return `failed`.
  [[nodiscard]] bool misses_are_silent() const { return alerts() == 0; }
  /// Offers the reason for a miss. The highest rank is kept, and the first among equals.
  void explain(Name rule, const Reason& reason, int rank = 0) {
    if (!reason || (state_.explanation.reason && state_.explanation.rank >= rank)) return;
    state_.explanation = {rule, reason, rank};
    ++state_.explanations;
  }

  /// Whether observers are told of steps here, so that each must be reported at its path.
  [[nodiscard]] bool observed() const { return state_.audience.hearing == detail::Hearing::everything; }
  /// The run's observers, for a driver that reports its own events while the run is `observed`.
  [[nodiscard]] Observers& observers() { return state_.audience.observers; }
  /// Whether an observer wants `miss` called for each rule that is tried.
  [[nodiscard]] bool wants_misses() const { return (alerts() & misses_alert) != 0 && observed(); }
  /// A point to `undo` to. A strategy that fails must undo all the steps that it has made.
  [[nodiscard]] std::uint64_t mark() const { return state_.audience.observers.mark(); }
  /// Tells the observers that the steps since `mark` are taken back.
  void undo(std::uint64_t mark) {
    if (state_.audience.observers.mark() != mark) observers().undo(mark);
  }
  /// The current node takes the result that it had earlier. Spends nothing.
  template <class P>
  void reuse(const P& before, const P& after) {
    if (observed()) observers().reuse(before, after, heard_path());
  }

 private:
  friend detail::RunState& detail::state_of(Context& context);
  friend class detail::RunScope;
  friend class NamedSection;
  friend struct detail::Reporter;

  [[gnu::noinline]] Context() {}   // NOLINT(modernize-use-equals-default)
  [[gnu::noinline]] ~Context() {}  // NOLINT(modernize-use-equals-default)

  [[nodiscard]] Path heard_path() const {
    return Path(std::span(state_.levels).subspan(state_.audience.root_level));
  }
  template <class P>
  [[gnu::noinline]] void report_step(Name rule, const P& before, const P& after) {
    if (observed()) {
      observers().step(rule, before, after, heard_path());
      state_.audience.fresh_names_before = state_.fresh_names;
    } else {
      observers().aside(rule, before, after);
    }
  }
  template <class P>
  [[gnu::noinline, gnu::cold]] Status report_miss(Name rule, const P& node) {
    if (stopped()) return pass_stop_through(rule);
    if (wants_misses()) {
      observers().miss(rule, node, heard_path());
      state_.audience.fresh_names_before = state_.fresh_names;
    }
    return Status::failed;
  }
  /// A rule that was waiting for a strategy when the run stopped has made no step, but was firing.
  [[gnu::noinline, gnu::cold]] Status pass_stop_through(Name rule) {
    if (state_.stop_left_a_call) add_to_stop(rule);
    return Status::stopped;
  }

  detail::RunState state_;
};

namespace detail {

inline RunState& state_of(Context& context) { return context.state_; }

template <class P>
Traversal<P>& traversal_of(Context& context) {
  if constexpr (std::is_empty_v<Traversal<P>>) {
    return stateless_traversal<P>;
  } else {
    return context.state<Traversal<P>>();
  }
}

/// Tells observers of what has been paid for already, or costs nothing.
struct Reporter {
  template <class P>
  static void step(Context& context, Name rule, const P& before, const P& after) {
    context.report_step(rule, before, after);
  }
  /// `Context::miss` for each of the rules, in a run that has not stopped.
  template <class P>
  static void misses(Context& context, std::span<const Name> rules, const P& node) {
    if (rules.empty() || !context.wants_misses()) return;
    context.observers().misses(rules, node, context.heard_path());
    context.state_.audience.fresh_names_before = context.state_.fresh_names;
  }
};

/// Gives a variable another value for a while.
template <class T>
class Override {
 public:
  Override(T& variable, std::type_identity_t<T> value)
      : variable_(variable), outer_(std::exchange(variable, value)) {}
  Override(const Override&) = delete;
  Override& operator=(const Override&) = delete;
  ~Override() { variable_ = outer_; }

 private:
  T& variable_;
  T outer_;
};

}  // namespace detail

template <class P>
Traversal<P>& Context::traversal() {
  if constexpr (detail::KeepsOwnScope<P>) ++state_.reads.scope;
  return detail::traversal_of<P>(*this);
}

template <class P>
Outcome<P> Context::step(Name rule, const P& before, std::type_identity_t<P> after) {
  if (!pay_for(rule, before, after)) return Status::stopped;
  if constexpr (requires(Traversal<P> & traversal) { traversal.carry(before, std::move(after)); }) {
    after = detail::traversal_of<P>(*this).carry(before, std::move(after));
  }
  if (state_.audience.hearing != detail::Hearing::nothing) [[unlikely]] {
    report_step(rule, before, after);
  }
  return Outcome<P>(std::move(after));
}

/// While it lives, observers are told nothing; fuel is still spent. It is for strategies in a rule's
/// conditions.
class Mute {
 public:
  /// Mutes the run of `context`.
  explicit Mute(Context& context)
      : hearing_(detail::state_of(context).audience.hearing, detail::Hearing::nothing) {}

 private:
  detail::Override<detail::Hearing> hearing_;
};

/// Tells observers that a named strategy runs, from here to `leave`.
class NamedSection {
 public:
  /// Tells the observers that the strategy `name` starts.
  NamedSection(Context& context, Name name) : name_(name) {
    if (!context.observed()) return;
    observers_ = context.observers();
    observers_.enter(name, context.heard_path());
  }
  NamedSection(const NamedSection&) = delete;
  NamedSection& operator=(const NamedSection&) = delete;
  ~NamedSection() { leave(Status::stopped); }

  /// Tells the observers how the strategy ended. If it is not called, the destructor reports a stop.
  void leave(Status status) {
    if (!observers_.empty()) std::exchange(observers_, {}).leave(name_, status);
  }

 private:
  Name name_;
  Observers observers_;
};

namespace detail {

template <class Enter>
bool changes_scope(const Enter& enter) {
  if constexpr (std::is_void_v<decltype(enter())>) {
    enter();
    return true;
  } else {
    return enter();
  }
}

template <class P>
void descend(Context& context, const P& parent, std::size_t index) {
  bool new_scope = false;
  if constexpr (EntersScope<P>) {
    auto& scope = context.state<typename Traversal<P>::Scope>();
    new_scope = changes_scope([&] { return traversal_of<P>(context).enter(parent, index, scope); });
  } else if constexpr (KeepsOwnScope<P>) {
    new_scope = changes_scope([&] { return traversal_of<P>(context).enter(parent, index); });
  } else if constexpr (requires { Traversal<P>::opens_scope(parent, index); }) {
    new_scope = Traversal<P>::opens_scope(parent, index);
  }
  state_of(context).push_level(std::addressof(parent), &type_tag<P>, index, new_scope);
}

template <class P>
void ascend(Context& context) {
  std::vector<Level>& levels = state_of(context).levels;
  [[maybe_unused]] const P& parent = *static_cast<const P*>(levels.back().parent);
  [[maybe_unused]] const std::size_t index = levels.back().index;
  levels.pop_back();
  if constexpr (EntersScope<P>) {
    traversal_of<P>(context).leave(parent, index, context.state<typename Traversal<P>::Scope>());
  } else if constexpr (KeepsOwnScope<P>) {
    traversal_of<P>(context).leave(parent, index);
  }
}

}  // namespace detail

/// While it lives, the context is at child `index` of `parent`: for a traversal of your own.
template <class P>
class Descent {
 public:
  /// Moves the context down to that child, and lets the traversal enter its scope.
  Descent(Context& context, const P& parent, std::size_t index) : context_(context) {
    detail::descend(context, parent, index);
  }
  Descent(const Descent&) = delete;
  Descent& operator=(const Descent&) = delete;
  ~Descent() { detail::ascend<P>(context_); }

 private:
  Context& context_;
};

}  // namespace hoist
