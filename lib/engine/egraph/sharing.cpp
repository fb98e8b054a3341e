// Extraction by a cost that counts a shared subterm once.

#include <algorithm>
#include <unordered_set>

#include "extraction.hpp"
#include "propagate.hpp"
#include "snapshot.hpp"

namespace hoist::egraph {
namespace {

/// A node for each class, with no cycle, and how often the term of the root uses each class.
class SharedChoice {
 public:
  SharedChoice(const Graph& graph, std::vector<double> weights, Pulse& pulse)
      : graph_(graph),
        pulse_(pulse),
        weights_(std::move(weights)),
        chosen_(graph.size(), no_id),
        uses_(graph.size()) {
    std::vector<double> costs(graph.size());
    propagate(graph, pulse, [&](Id node) {
      double cost = weights_[node];
      for (const Id child : graph.children(node)) {
        if (chosen_[child] == no_id) return false;
        cost += costs[child];
      }
      const Id owner = graph.class_of(node);
      if (chosen_[owner] != no_id && cost >= costs[owner]) return false;
      chosen_[owner] = node;
      costs[owner] = cost;
      return true;
    });
  }

  Term improved(Id root, const Snapshot& snapshot) {
    uses_[root] = 1;
    count(chosen_[root], 1);
    for (bool changed = true; std::exchange(changed, false);) {
      for (const Member& member : snapshot.all()) {
        if (uses_[member.owner] != 0 && chosen_[member.owner] != member.node)
          changed |= try_node(member.owner, member.node);
      }
    }
    return TermMaker(graph_, [this](Id owner) { return chosen_[owner]; })(root);
  }

 private:
  /// Adds or takes away the uses that `node` makes. Returns its weight, and that of all that comes or goes
  /// with it.
  double count(Id node, int change) {
    double weight = 0;
    for (pending_.assign(1, node); !pending_.empty();) {
      pulse_.beat();
      const Id next = pending_.back();
      pending_.pop_back();
      weight += weights_[next];
      for (const Id child : graph_.children(next)) {
        if ((uses_[child] += change) == (change > 0 ? 1 : 0)) pending_.push_back(chosen_[child]);
      }
    }
    return weight;
  }

  bool try_node(Id owner, Id node) {
    // The margin keeps rounding from swapping two equals for ever.
    const double saved = count(chosen_[owner], -1) * (1 - 1e-9);
    if (count(node, 1) < saved && !leads_to(node, owner)) {
      chosen_[owner] = node;
      return true;
    }
    count(node, -1);
    count(chosen_[owner], 1);
    return false;
  }

  bool leads_to(Id node, Id owner) {
    std::unordered_set<Id> seen;
    for (pending_.assign(1, node); !pending_.empty() && !seen.contains(owner);) {
      pulse_.beat();
      const Id next = pending_.back();
      pending_.pop_back();
      for (const Id child : graph_.children(next)) {
        if (seen.insert(child).second) pending_.push_back(chosen_[child]);
      }
    }
    return seen.contains(owner);
  }

  const Graph& graph_;
  Pulse& pulse_;
  std::vector<double> weights_;
  std::vector<Id> chosen_;
  std::vector<int> uses_;
  std::vector<Id> pending_;
};

}  // namespace

Term cheapest_with_sharing(Graph& graph, Id root, const Cost& cost, Pulse& pulse) {
  std::vector<double> weights(graph.size(), 1);
  if (cost) {
    const Offers best = cheapest_terms(graph, cost, pulse);
    Pricer pricer(cost, pulse);
    std::vector<Term> children;
    for (Id node = 0; node < graph.size(); ++node) {
      if (!graph.is_live(node)) continue;
      children.clear();
      for (const Id child : graph.children(node)) children.push_back(best[child].term);
      weights[node] = pricer.own_cost(graph.operators().make(graph.op(node), children, {}));
    }
  }
  Snapshot snapshot;
  snapshot.take(graph, pulse);
  return SharedChoice(graph, std::move(weights), pulse).improved(root, snapshot);
}

}  // namespace hoist::egraph
