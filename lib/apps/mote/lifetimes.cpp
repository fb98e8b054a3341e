#include <algorithm>
#include <utility>

#include "flow_graph.hpp"

namespace hoist::mote::detail {
namespace {

using Times = std::vector<std::int64_t>;

constexpr std::size_t max_states = 2'000'000;

/// `next` neither calls nor returns, so where a stage goes on to depends on the path through it. A state is
/// a point together with the stage selected so far, and each state is a time of its own.
class StateGraph {
 public:
  explicit StateGraph(const FlowGraph& graph) : graph_(graph), at_point_(graph.points.size()) {
    state_of(0, 0);
    for (std::size_t from = 0; from < states_.size(); ++from) {
      const Point& point = graph.points[states_[from].point];
      const std::size_t selected = point.selects.value_or(states_[from].selected);
      const auto reach = [&](PointId to, std::size_t selection) {
        const std::size_t state = state_of(to, selection);
        states_[state].predecessors.push_back(from);
      };
      if (point.ends_stage) reach(graph.entries[selected], 0);
      for (const PointId successor : point.successors) reach(successor, selected);
    }
    // The arrays of code that never runs still need an address.
    for (PointId point = 0; point < at_point_.size(); ++point) {
      if (at_point_[point].empty()) state_of(point, 0);
    }
  }

  /// Orders the states of each phase by their selection first, which keeps lifetimes in few pieces.
  Timeline assign_times() {
    Timeline timeline;
    for (const Phase& phase : graph_.phases) {
      std::vector<std::pair<std::size_t, PointId>> order;
      for (auto point = static_cast<PointId>(phase.time.lower); point < phase.time.upper; ++point) {
        for (const auto& state : at_point_[point]) order.emplace_back(state.first, point);
      }
      std::ranges::sort(order);
      const std::int64_t start = std::ssize(timeline.points);
      for (const auto& [selected, point] : order) {
        states_[state_of(point, selected)].time = std::ssize(timeline.points);
        timeline.points.push_back(point);
      }
      timeline.phases.push_back({phase.name, {start, std::ssize(timeline.points)}});
    }
    return timeline;
  }

  void add_times(const std::vector<PointId>& points, Times& times) const {
    for (const PointId point : points) {
      for (const auto& state : at_point_[point]) times.push_back(states_[state.second].time);
    }
  }

  /// The times from which one of `readers` can be reached with the array not renewed on the way.
  Times needing(const Symbol* array, const std::vector<PointId>& readers) {
    Times times;
    std::vector<std::size_t> pending;
    for (const PointId reader : readers) {
      for (const auto& state : at_point_[reader]) pending.push_back(state.second);
    }
    while (!pending.empty()) {
      State& state = states_[pending.back()];
      pending.pop_back();
      if (std::exchange(state.last_visitor, array) == array || graph_.points[state.point].renews == array)
        continue;
      times.push_back(state.time);
      pending.insert(pending.end(), state.predecessors.begin(), state.predecessors.end());
    }
    return times;
  }

 private:
  struct State {
    PointId point;
    std::size_t selected;
    std::vector<std::size_t> predecessors = {};
    std::int64_t time = 0;
    const Symbol* last_visitor = nullptr;
  };

  std::size_t state_of(PointId point, std::size_t selected) {
    if (states_.size() > max_states)
      throw InputError(graph_.points[point].place, "there are too many ways through this stage to follow");
    const auto [found, is_new] = at_point_[point].emplace(selected, states_.size());
    if (is_new) states_.push_back({point, selected});
    return found->second;
  }

  const FlowGraph& graph_;
  std::vector<State> states_;
  std::vector<std::map<std::size_t, std::size_t>> at_point_;
};

std::vector<loops::planner::Interval> intervals_of(Times times) {
  std::ranges::sort(times);
  std::vector<loops::planner::Interval> intervals;
  for (const std::int64_t time : times) {
    if (intervals.empty() || intervals.back().upper < time) intervals.push_back({time, time});
    intervals.back().upper = time + 1;
  }
  return intervals;
}

}  // namespace

Timeline find_lifetimes(const FlowGraph& graph) {
  std::map<const Symbol*, std::vector<PointId>> readers;
  std::map<const Symbol*, std::vector<PointId>> touchers;
  for (PointId point = 0; point < graph.points.size(); ++point) {
    for (const Symbol* array : graph.points[point].reads) readers[array].push_back(point);
    for (const Symbol* array : graph.points[point].touches) touchers[array].push_back(point);
  }
  StateGraph states(graph);
  Timeline timeline = states.assign_times();
  const std::int64_t start_of_pass = timeline.phases[1].time.lower;
  for (const auto& entry : graph.arrays) {
    const FlowGraph::ArrayFacts& facts = entry.second;
    const Symbol* symbol = facts.symbol;
    Array array{facts.name,           symbol->type.to_string(),           symbol->place, 0,
                symbol->type.bytes(), {{0, std::ssize(timeline.points)}}, true};
    if (!facts.is_known_to_c) {
      Times times = states.needing(symbol, readers[symbol]);
      array.kept = std::ranges::count(times, start_of_pass) > 0;
      states.add_times(touchers[symbol], times);
      array.live = intervals_of(std::move(times));
    }
    timeline.arrays.push_back(std::move(array));
  }
  return timeline;
}

}  // namespace hoist::mote::detail
