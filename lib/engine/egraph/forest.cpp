#include "forest.hpp"

#include <numeric>
#include <utility>

namespace hoist::egraph {

Forest::Forest(Id size, std::vector<Explainer::Equation> edges) : edges_(std::move(edges)), places_(size) {
  std::vector<std::uint32_t> starts(std::size_t{size} + 2);
  for (const Explainer::Equation& edge : edges_) {
    ++starts[edge.from + 2];
    ++starts[edge.to + 2];
  }
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  std::vector<std::uint32_t> touching(starts.back());
  for (std::uint32_t index = 0; index < edges_.size(); ++index) {
    touching[starts[edges_[index].from + 1]++] = index;
    touching[starts[edges_[index].to + 1]++] = index;
  }
  std::vector<Id> pending;
  for (Id root = 0; root < size; ++root) {
    if (places_[root].depth == 0) pending.push_back(root);
    while (!pending.empty()) {
      const Id term = pending.back();
      pending.pop_back();
      for (std::uint32_t at = starts[term]; at < starts[term + 1]; ++at) {
        if (touching[at] == places_[term].edge) continue;
        pending.push_back(other_end(touching[at], term));
        places_[pending.back()] = {touching[at], places_[term].depth + 1};
      }
    }
  }
}

std::vector<Hop> Forest::path(Id from, Id to) const {
  std::vector<Hop> up;
  std::vector<Hop> down;
  while (from != to) {
    const bool climbs = places_[from].depth >= places_[to].depth;
    Id& end = climbs ? from : to;
    const std::uint32_t edge = places_[end].edge;
    const Id lower = std::exchange(end, other_end(edge, end));
    const Id start = climbs ? lower : end;
    (climbs ? up : down).push_back({&edges_[edge], start, climbs ? end : lower, edges_[edge].from != start});
  }
  up.insert(up.end(), down.rbegin(), down.rend());
  return up;
}

}  // namespace hoist::egraph
