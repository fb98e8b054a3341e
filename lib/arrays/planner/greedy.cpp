#include <algorithm>
#include <array>
#include <map>
#include <numeric>
#include <set>
#include <utility>

#include "problem.hpp"

namespace hoist::loops::planner::detail {
namespace {

/// The unused parts of an arena, as an allocator keeps them.
class FreeGaps {
 public:
  FreeGaps() { add(0, 2 * max_total_bytes); }

  /// From the smallest gap that is sure to hold it.
  Bytes take(Bytes size, Bytes alignment) {
    const auto [length, start] = *by_length_.lower_bound({size + alignment - 1, 0});
    remove(start);
    const Bytes offset = round_up(start, alignment);
    add(start, offset);
    add(offset + size, start + length);
    return offset;
  }

  void give_back(Bytes start, Bytes end) {
    if (end_by_start_.contains(end)) end = remove(end);
    if (auto below = end_by_start_.lower_bound(start);
        below != end_by_start_.begin() && (--below)->second == start) {
      start = below->first;
      remove(start);
    }
    add(start, end);
  }

 private:
  void add(Bytes start, Bytes end) {
    if (start == end) return;
    end_by_start_.emplace(start, end);
    by_length_.emplace(end - start, start);
  }

  Bytes remove(Bytes start) {
    const Bytes end = end_by_start_.at(start);
    end_by_start_.erase(start);
    by_length_.erase({end - start, start});
    return end;
  }

  std::map<Bytes, Bytes> end_by_start_;
  std::set<std::pair<Bytes, Bytes>> by_length_;
};

/// Best fit in order of time. O(n log n), so it serves for inputs of any size.
Offsets place_in_time_order(const Problem& problem) {
  std::vector<std::vector<Index>> starting(problem.load.size() + 1);
  std::vector<std::vector<Index>> ending(starting.size());
  for (Index item = 0; item < problem.items.size(); ++item) {
    starting[problem.items[item].slices.front().first].push_back(item);
    ending[problem.items[item].slices.back().last].push_back(item);
  }
  Offsets offsets(problem.items.size());
  FreeGaps gaps;
  for (std::size_t slice = 0; slice < starting.size(); ++slice) {
    for (const Index item : ending[slice])
      gaps.give_back(offsets[item], offsets[item] + problem.items[item].size);
    for (const Index item : starting[slice]) {
      offsets[item] = gaps.take(problem.items[item].size, problem.items[item].alignment);
    }
  }
  return offsets;
}

using GreedyKey = double (*)(const Item&);

/// In order of falling key, each item at the lowest offset that is free for it.
Offsets place_first_fit(const Problem& problem, GreedyKey key) {
  std::vector<Index> order(problem.items.size());
  std::iota(order.begin(), order.end(), Index{0});
  std::ranges::sort(order, [&](Index a, Index b) {
    return std::pair(key(problem.items[b]), a) < std::pair(key(problem.items[a]), b);
  });
  Offsets offsets(order.size(), -1);
  std::vector<std::pair<Bytes, Bytes>> taken;
  for (const Index item : order) {
    taken.clear();
    for (const Index other : problem.neighbours[item]) {
      if (offsets[other] >= 0) taken.emplace_back(offsets[other], offsets[other] + problem.items[other].size);
    }
    std::ranges::sort(taken);
    Bytes offset = 0;
    for (const auto& [start, end] : taken) {
      if (offset + problem.items[item].size <= start) break;
      offset = std::max(offset, round_up(end, problem.items[item].alignment));
    }
    offsets[item] = offset;
  }
  return offsets;
}

}  // namespace

Offsets place_greedily(const Problem& problem) {
  constexpr std::array<GreedyKey, 4> keys = {
      [](const Item& item) { return static_cast<double>(item.size); },
      [](const Item& item) { return item.duration; },
      [](const Item& item) { return item.duration * static_cast<double>(item.size); },
      [](const Item& item) { return static_cast<double>(item.alignment); },
  };
  Offsets best = place_in_time_order(problem);
  if (!problem.tabulated) return best;
  for (const GreedyKey key : keys) {
    if (problem.height(best) == problem.peak) break;
    Offsets offsets = place_first_fit(problem, key);
    if (problem.height(offsets) < problem.height(best)) best = std::move(offsets);
  }
  return best;
}

}  // namespace hoist::loops::planner::detail
