#pragma once

#include <functional>
#include <numeric>
#include <queue>
#include <utility>
#include <vector>

#include "graph.hpp"

namespace hoist::egraph {

/// Calls `improve` on each node of a rebuilt graph, and again whenever it has returned true for a node of one
/// of its children's classes.
template <class Improve>
void propagate(const Graph& graph, Pulse& pulse, const Improve& improve) {
  // Children come before their users, so a few sweeps nearly always do, and they need no lists of users.
  constexpr int most_sweeps = 12;
  Bits changed;
  for (int sweep = 0; sweep < most_sweeps; ++sweep) {
    Bits due = std::exchange(changed, Bits(graph.size()));
    due.make_room(graph.size());
    bool any = false;
    for (Id node = 0; node < graph.size(); ++node) {
      if (node % 4096 == 0) pulse.check();
      bool is_due = sweep == 0 && graph.is_live(node);
      for (const Id child : graph.children(node)) is_due = is_due || due[child];
      if (!is_due || !improve(node)) continue;
      const Id owner = graph.class_of(node);
      due.set(owner);
      // The users of a class all come after the node that it is named for.
      if (owner == node) continue;
      changed.set(owner);
      any = true;
    }
    if (!any) return;
  }

  std::vector<std::size_t> starts(std::size_t{graph.size()} + 2);
  for (Id node = 0; node < graph.size(); ++node) {
    for (const Id child : graph.children(node)) ++starts[child + 2];
  }
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  std::vector<Id> users(starts.back());
  std::vector<bool> is_queued(graph.size());
  std::priority_queue<Id, std::vector<Id>, std::greater<>> queue;
  const auto enqueue = [&](Id owner) {
    if (!is_queued[owner]) queue.push(owner);
    is_queued[owner] = true;
  };
  for (Id node = 0; node < graph.size(); ++node) {
    for (const Id child : graph.children(node)) users[starts[child + 1]++] = node;
    if (changed[node]) enqueue(node);
  }
  while (!queue.empty()) {
    const Id owner = queue.top();
    queue.pop();
    is_queued[owner] = false;
    for (std::size_t at = starts[owner]; at < starts[owner + 1]; ++at) {
      pulse.beat();
      if (improve(users[at])) enqueue(graph.class_of(users[at]));
    }
  }
}

}  // namespace hoist::egraph
