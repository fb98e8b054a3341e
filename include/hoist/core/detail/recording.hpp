#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "hoist/core/context.hpp"
#include "hoist/core/traversal.hpp"

namespace hoist::detail {

/// Holds a strategy's events back, so that observers can hear them later, or on another thread.
template <class P>
class Recording final : public Observer<P> {
 public:
  /// Records what happens in `apply`, at and below the current node.
  template <class Apply>
  Outcome<P> record(Context& context, const Apply& apply) {
    ObserverBase* const self = this;
    RunState& state = state_of(context);
    const Override<Audience> audience(state.audience, state.new_audience({&self, 1}));
    return apply();
  }

  /// Tells the context's observers, as if it were happening at the current node.
  void replay(Context& context) const {
    RunState& state = state_of(context);
    const std::size_t root = state.levels.size();
    std::size_t next_index = 0;
    auto ancestor = ancestors_.begin();
    for (const Event& event : events_) {
      state.levels.resize(root + event.kept);
      for (; next_index < event.end_of_path; ++next_index)
        state.push_level(nullptr, nullptr, indices_[next_index]);
      for (std::size_t count = 0; count < event.new_ancestors; ++count, ++ancestor) {
        Level& level = state.levels[root + ancestor->first];
        level.parent = &ancestor->second;
        level.type = &type_tag<P>;
      }
      tell(context, event);
    }
    state.levels.resize(root);
    state.audience.fresh_names_before = state.fresh_names;
  }

  [[nodiscard]] bool wants_misses() const override { return true; }
  void on_step(const Step<P>& step) override {
    Event& event = add(Kind::step, step.rule, step.path, &step.before, &step.after);
    const RunState& state = state_of(*Context::current());
    event.fresh_names_before = state.audience.fresh_names_before;
    event.fresh_names = state.fresh_names;
    keep_ancestors(event, step.path);
  }
  void on_reuse(const Step<P>& step) override {
    keep_ancestors(add(Kind::reuse, {}, step.path, &step.before, &step.after), step.path);
  }
  void on_aside(Name rule, const P& before, const P& after) override {
    add(Kind::aside, rule, std::nullopt, &before, &after);
  }
  void on_miss(Name rule, Path path, const P& node) override { add(Kind::miss, rule, path, &node); }
  void on_enter(Name strategy, Path path) override { add(Kind::enter, strategy, path); }
  void on_leave(Name strategy, Status status) override { add(Kind::leave, strategy).status = status; }
  void on_undo(std::uint64_t count) override { add(Kind::undo, {}).count = count; }

 private:
  enum class Kind : std::uint8_t { step, reuse, aside, miss, enter, leave, undo };

  struct Event {
    Kind kind;
    Name name;
    std::size_t kept;         // of the path before
    std::size_t end_of_path;  // in indices_
    std::optional<P> before{};
    std::optional<P> after{};
    Status status = Status::failed;
    std::uint64_t count = 0;
    std::uint64_t fresh_names_before = 0;  // a trace needs both counts as they were at the step
    std::uint64_t fresh_names = 0;
    std::size_t new_ancestors = 0;
  };

  /// Where a step can change its parent's shape, a trace needs the real ancestors to follow later paths.
  void keep_ancestors([[maybe_unused]] Event& event, [[maybe_unused]] Path path) {
    if constexpr (requires(Traversal<P> & traversal, const P& node) {
                    traversal.may_reshape(node, std::size_t{});
                  }) {
      const auto levels = std::span(state_of(*Context::current()).levels).last(path.size());
      for (std::size_t level = path.kept_since(std::exchange(step_stamp_, path.stamp())); level < path.size();
           ++level) {
        if (levels[level].type != &type_tag<P>) continue;
        ancestors_.emplace_back(level, *static_cast<const P*>(levels[level].parent));
        ++event.new_ancestors;
      }
    }
  }

  Event& add(Kind kind, Name name, std::optional<Path> path = std::nullopt, const P* before = nullptr,
             const P* after = nullptr) {
    std::size_t kept = depth_;
    if (path) {
      kept = path->kept_since(std::exchange(stamp_, path->stamp()));
      depth_ = path->size();
      for (std::size_t level = kept; level < depth_; ++level) indices_.push_back((*path)[level]);
    }
    events_.push_back({kind, name, kept, indices_.size()});
    if (before != nullptr) events_.back().before.emplace(*before);
    if (after != nullptr) events_.back().after.emplace(*after);
    return events_.back();
  }

  static void tell(Context& context, const Event& event) {
    Audience& audience = state_of(context).audience;
    switch (event.kind) {
      case Kind::step: {
        const Override<std::uint64_t> as_then(state_of(context).fresh_names, event.fresh_names);
        audience.fresh_names_before = event.fresh_names_before;
        Reporter::step(context, event.name, *event.before, *event.after);
        break;
      }
      case Kind::aside: {
        const Override<Hearing> aside(audience.hearing, Hearing::asides);
        Reporter::step(context, event.name, *event.before, *event.after);
        break;
      }
      case Kind::reuse:
        context.reuse(*event.before, *event.after);
        break;
      case Kind::miss:
        // A rule that missed before the stop had no part in it.
        if (!context.stopped()) static_cast<void>(context.miss(event.name, *event.before));
        break;
      case Kind::enter:
        audience.observers.enter(event.name,
                                 Path(std::span(state_of(context).levels).subspan(audience.root_level)));
        break;
      case Kind::leave:
        audience.observers.leave(event.name, event.status);
        break;
      case Kind::undo:
        context.undo(context.mark() - event.count);
        break;
    }
  }

  std::vector<Event> events_;
  std::vector<std::size_t> indices_;
  std::vector<std::pair<std::size_t, P>> ancestors_;  // each with its level
  std::uint64_t stamp_ = 0;
  std::uint64_t step_stamp_ = 0;
  std::size_t depth_ = 0;
};

}  // namespace hoist::detail
