#include <hoist/trace/verify.hpp>

#include <algorithm>
#include <unordered_set>
#include <utility>

namespace hoist::trace {
namespace {

/// Which subterms the events so far have rewritten to which: a step's own, and its ancestors.
class Derivations {
 public:
  /// With `every_ancestor`, a step costs its depth. Without, an ancestor is seen only as the run leaves it,
  /// which misses a state between two steps that are both below it.
  Derivations(Trace& trace, bool every_ancestor, detail::Rebuilt rebuilt = {})
      : trace_(trace),
        cursor_(trace.nodes, trace.paths, trace.input.value_or(0)),
        every_ancestor_(every_ancestor),
        rebuilt_(std::move(rebuilt)) {
    cursor_.on_rebuild = [this](NodeId from, NodeId to) { add(from, to); };
  }
  Derivations(const Derivations&) = delete;
  Derivations& operator=(const Derivations&) = delete;
  ~Derivations() = default;

  /// Whether the events before this reuse, all of which fit, lead from its `before` to its `after`.
  bool explain(Moment reuse) {
    for (; seen_ + 1 < reuse; ++seen_) {
      const Event& event = trace_.events[seen_];
      if (event.kind == EventKind::nested) {
        add(event.before, event.after);
        continue;
      }
      reach(event);
      cursor_.replace(event.after);
      add(event.before, event.after);
      moment_ = seen_ + 1;
      if (every_ancestor_) cursor_.move_to(Chains::empty);
    }
    const Event& event = trace_.event_before(reuse);
    reach(event);
    return leads(key_of(event.before), key_of(event.after));
  }

 private:
  /// Takes back what was undone before `event`, and moves to its path.
  void reach(const Event& event) {
    if (moment_ != event.previous) {
      // The undone branch's result may be reused, and going backwards is no rewrite.
      ChainId branch = trace_.event_before(moment_).path;
      for (Moment at = moment_; at != event.previous; at = trace_.event_before(at).previous) {
        branch = trace_.paths.common(branch, trace_.event_before(at).path);
      }
      cursor_.move_to(branch);
      auto listener = std::exchange(cursor_.on_rebuild, {});
      for (; moment_ != event.previous; moment_ = trace_.event_before(moment_).previous) {
        cursor_.move_to(trace_.event_before(moment_).path);
        cursor_.replace(trace_.event_before(moment_).before);
      }
      cursor_.move_to(every_ancestor_ ? Chains::empty : branch);
      cursor_.on_rebuild = std::move(listener);
    }
    cursor_.move_to(event.path);
  }

  NodeId key_of(NodeId node) { return rebuilt_ ? rebuilt_(node) : node; }

  void add(NodeId before, NodeId after) {
    const NodeId from = key_of(before);
    const NodeId to = key_of(after);
    if (edges_.insert(std::uint64_t{from} << 32U | to).second) successors_.emplace(from, to);
  }

  bool leads(NodeId from, NodeId to) {
    if (edges_.contains(std::uint64_t{from} << 32U | to)) return true;
    std::unordered_set<NodeId> visited = {from};
    std::vector<NodeId> pending = {from};
    while (!pending.empty() && !visited.contains(to)) {
      const auto [first, last] = successors_.equal_range(pending.back());
      pending.pop_back();
      for (auto edge = first; edge != last; ++edge) {
        if (visited.insert(edge->second).second) pending.push_back(edge->second);
      }
    }
    return visited.contains(to);
  }

  Trace& trace_;
  detail::Cursor cursor_;
  bool every_ancestor_;
  detail::Rebuilt rebuilt_;
  Moment seen_ = 0;
  Moment moment_ = 0;
  std::unordered_set<std::uint64_t> edges_;
  std::unordered_multimap<NodeId, NodeId> successors_;
};

}  // namespace

Verdict detail::verify_events(Trace& trace, const EventCheck& check, const Rebuilt& rebuilt) {
  Verdict verdict;
  if (!trace.input) return verdict;
  Player player(trace);
  Derivations quick(trace, false);
  Derivations exact(trace, true, rebuilt);
  Moment moment = 0;
  for (const Event& event : trace.events) {
    ++moment;
    if (event.kind == EventKind::nested) continue;
    std::string problem;
    if (!player.fits(event)) {
      problem = "the program has another subterm there";
    } else if (event.kind != EventKind::reuse) {
      problem = check(event, player);
    } else if (!quick.explain(moment) && !exact.explain(moment)) {
      problem = "no earlier steps gave this result";
    }
    if (!problem.empty()) {
      verdict.problem = printable(trace.file) + ':' + std::to_string(event.line) + ": " +
                        trace.describe(event) + ": " + problem;
      return verdict;
    }
    ++verdict.checked;
  }
  player.go_to(trace.last);
  if (trace.result && player.program() != *trace.result) {
    verdict.problem = printable(trace.file) + ": the steps do not lead to the recorded result";
  }
  return verdict;
}

Verdict verify(Trace& trace) {
  return detail::verify_events(trace,
                               [](const Event& /*event*/, Player& /*player*/) { return std::string(); });
}

}  // namespace hoist::trace
