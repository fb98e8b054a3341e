#include "extraction.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <unordered_set>

#include "propagate.hpp"

namespace hoist::egraph {
namespace {

double apply_cost(const Cost& cost, const Term& term, std::span<const double> children, Pulse& pulse) {
  pulse.check();
  const double value = cost(term, children);
  return std::isnan(value) ? std::numeric_limits<double>::infinity() : value;
}

}  // namespace

LargeVector<Smallest> smallest_nodes(const Graph& graph, Pulse& pulse) {
  LargeVector<Smallest> best(graph.size());
  for (const Id node : graph.constants()) {
    if (Smallest& known = best[graph.class_of(node)]; known.node == no_id) known = {1, node};
  }
  propagate(graph, pulse, [&](Id node) {
    std::uint64_t size = 1;
    for (const Id child : graph.children(node)) {
      if (best[child].node == no_id) return false;
      size += best[child].size;
    }
    size = std::min<std::uint64_t>(size, Smallest().size - 1);
    Smallest& known = best[graph.class_of(node)];
    if (size >= known.size) return false;
    known = {static_cast<std::uint32_t>(size), node};
    return true;
  });
  return best;
}

Priced Pricer::operator()(const Term& term) {
  if (!cost_) return {term, static_cast<double>(term.size())};
  std::vector<double> children;
  for (std::vector<std::pair<const Term*, std::uint32_t>> path{{&term, 0}}; !known_.contains(term);) {
    const Term& part = *path.back().first;
    const std::span<const Term> below = open_children(part);
    if (const std::uint32_t next = path.back().second++; next < below.size()) {
      if (!known_.contains(below[next])) path.emplace_back(&below[next], 0);
      continue;
    }
    children.clear();
    for (const Term& child : below) children.push_back(known_.at(child));
    known_.emplace(part, apply_cost(cost_, part, children, pulse_));
    path.pop_back();
  }
  return {term, known_.at(term)};
}

double Pricer::own_cost(const Term& term) {
  if (!cost_) return 1;
  double own = (*this)(term).cost;
  if (std::isinf(own)) return own;
  for (const Term& child : open_children(term)) own -= (*this)(child).cost;
  return std::max(own, 0.0);
}

Priced Pricer::shared(const Term& term) {
  Priced total{term};
  std::unordered_set<Term> seen;
  for (std::vector<const Term*> pending{&term}; !pending.empty();) {
    const Term& part = *pending.back();
    pending.pop_back();
    total.cost += own_cost(part);
    for (const Term& child : open_children(part)) {
      if (seen.insert(child).second) pending.push_back(&child);
    }
  }
  return total;
}

Offers cheapest_terms(const Graph& graph, const Cost& cost, Pulse& pulse) {
  Offers best(graph.size());
  std::vector<Term> children;
  std::vector<double> costs;
  propagate(graph, pulse, [&](Id node) {
    children.clear();
    costs.clear();
    for (const Id child : graph.children(node)) {
      if (!best[child].term) return false;
      children.push_back(best[child].term);
      costs.push_back(best[child].cost);
    }
    const Term term = graph.operators().make(graph.op(node), children, graph.binder_name(node));
    // An application of a bare symbol has become that symbol's node, which has one child less.
    return best.offer(
        graph.class_of(node),
        {term, apply_cost(cost, term, std::span(costs).last(open_children(term).size()), pulse)});
  });
  return best;
}

}  // namespace hoist::egraph
