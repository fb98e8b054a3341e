#include "stacking.hpp"

#include <algorithm>
#include <map>
#include <tuple>
#include <utility>

namespace hoist::loops::planner::detail {
namespace {

constexpr std::size_t max_learnt_bounds = 400'000;
constexpr double trouble_decay = 0.98;
constexpr double trouble_ceiling = 1e100;
// Items that wait for each other lift each other in small steps. Stopping early only prunes less.
constexpr int max_lifting_rounds = 4;
constexpr SliceRange no_slices = {~Index{0}, 0};

}  // namespace

Stacking::Stacking(const Problem& problem, Bytes capacity)
    : problem_(problem),
      capacity_(capacity),
      lowest_(problem.items.size()),
      states_(problem.items.size(), is_ready),
      remaining_(problem.load),
      touched_(no_slices),
      blamed_(problem.items.size()),
      watches_(problem.items.size()),
      trouble_(problem.load.size()) {
  for (const Item& item : problem.items) sizes_.push_back(item.size);
  for (const std::vector<Index>& members : problem.members) witnesses_.push_back(members.front());
  order_identical_items();
}

void Stacking::order_identical_items() {
  std::map<std::tuple<Bytes, Bytes, std::vector<SliceRange>>, Index> last_of_kind;
  for (Index index = 0; index < sizes_.size(); ++index) {
    const Item& item = problem_.items[index];
    const auto [last, is_first] = last_of_kind.try_emplace({item.size, item.alignment, item.slices}, index);
    if (is_first) continue;
    states_[index] = static_cast<Index>(waits_.size());
    waits_.push_back({index, {std::exchange(last->second, index)}, {}});
  }
}

bool Stacking::place(Index item) {
  trail_.push_back({Change::placed, item, 0, 0});
  states_[item] = is_placed;
  ++placed_count_;
  add_to_remaining(item, -sizes_[item]);
  touch_slices(item);
  for (const Index other : problem_.neighbours[item]) {
    const Index state = states_[other];
    if (state == is_placed) continue;
    if (lowest_[other] < top(item)) raise(other, top(item), Change::pushed_up, 0);
    if (state != is_ready && std::ranges::count(waits_[state].supports, item) > 0) {
      trail_.push_back({Change::ended_wait, other, state, 0});
      states_[other] = is_ready;
    }
  }
  return settle();
}

bool Stacking::break_deadlock() {
  // Each unplaced item lies above another of them, yet one has to be the lowest.
  for (const Index state : states_) {
    if (state == is_placed) continue;
    for (const Bound& bound : waits_[state].because) blame(bound.item, bound.offset);
  }
  return backtrack() && settle();
}

void Stacking::restart() {
  for (; !trail_.empty(); trail_.pop_back()) undo(trail_.back());
  if (learnt_bounds_ <= max_learnt_bounds) return;
  lessons_.clear();
  for (std::vector<Watch>& watches : watches_) watches.clear();
  learnt_bounds_ = 0;
}

void Stacking::touch_slices(Index item) {
  const std::vector<SliceRange>& slices = problem_.items[item].slices;
  touched_ = {std::min(touched_.first, slices.front().first), std::max(touched_.last, slices.back().last)};
}

void Stacking::add_to_remaining(Index item, Bytes size) {
  for (const SliceRange range : problem_.items[item].slices) {
    for (Index slice = range.first; slice < range.last; ++slice) remaining_[slice] += size;
  }
}

void Stacking::raise(Index item, Bytes offset, Change change, Index wait) {
  trail_.push_back({change, item, wait, lowest_[item]});
  lowest_[item] = round_up(offset, problem_.items[item].alignment);
  raised_.push_back(item);
  touch_slices(item);
}

void Stacking::undo(const TrailEntry& entry) {
  switch (entry.change) {
    case Change::placed:
      states_[entry.item] = is_ready;
      --placed_count_;
      add_to_remaining(entry.item, sizes_[entry.item]);
      break;
    case Change::pushed_up:
    case Change::lifted_by_wait:
      lowest_[entry.item] = entry.old_lowest;
      break;
    case Change::began_wait:
      states_[entry.item] = is_ready;
      waits_.pop_back();
      break;
    case Change::ended_wait:
      states_[entry.item] = entry.wait;
      break;
  }
}

bool Stacking::settle() {
  while (!consistent()) {
    if (!backtrack()) return false;
  }
  return true;
}

bool Stacking::consistent() {
  lift_waiting_items();
  const bool result = items_fit() && slices_fit() && lessons_hold();
  raised_.clear();
  touched_ = no_slices;
  return result;
}

void Stacking::lift_waiting_items() {
  for (int round = 0; round < max_lifting_rounds; ++round) {
    const std::size_t raised_before = raised_.size();
    for (Index index = 0; index < waits_.size(); ++index) {
      const Wait& wait = waits_[index];
      if (states_[wait.item] != index) continue;
      Bytes support = capacity_;
      for (const Index other : wait.supports) {
        support = std::min(support, top(other));
        if (support <= lowest_[wait.item]) break;
      }
      if (support > lowest_[wait.item]) raise(wait.item, support, Change::lifted_by_wait, index);
    }
    if (raised_.size() == raised_before) return;
  }
}

bool Stacking::items_fit() {
  const auto too_high = std::ranges::find_if(raised_, [&](Index item) { return top(item) > capacity_; });
  if (too_high == raised_.end()) return true;
  blame(*too_high, capacity_ - sizes_[*too_high] + 1);
  trouble_[problem_.items[*too_high].slices.front().first] += trouble_step_;
  return false;
}

bool Stacking::slices_fit() {
  for (Index slice = touched_.first; slice < touched_.last; ++slice) {
    if (remaining_[slice] == 0) continue;
    const Bytes highest_start = capacity_ - remaining_[slice];
    Index& witness = witnesses_[slice];
    if (!placed(witness) && lowest_[witness] <= highest_start) continue;
    for (const Index item : problem_.members[slice]) {
      if (!placed(item) && (placed(witness) || lowest_[item] < lowest_[witness])) witness = item;
    }
    if (lowest_[witness] <= highest_start) continue;
    blame_slice(slice);
    return false;
  }
  return true;
}

bool Stacking::lessons_hold() {
  const auto is_false = [&](const Bound& bound) { return lowest_[bound.item] < bound.offset; };
  for (const Index item : raised_) {
    std::vector<Watch>& watches = watches_[item];
    for (std::size_t at = 0; at < watches.size();) {
      if (watches[at].offset > lowest_[item]) {
        ++at;
        continue;
      }
      const Bounds& lesson = lessons_[watches[at].lesson];
      const auto open = std::ranges::find_if(lesson, is_false);
      if (open == lesson.end()) {
        for (const Bound& bound : lesson) blame(bound.item, bound.offset);
        return false;
      }
      watches_[open->item].push_back({open->offset, watches[at].lesson});
      watches[at] = watches.back();
      watches.pop_back();
    }
  }
  return true;
}

void Stacking::blame(Index item, Bytes offset) { blamed_[item] = std::max(blamed_[item], offset); }

void Stacking::blame_slice(Index slice) {
  for (const Index item : problem_.members[slice]) {
    if (!placed(item)) blame(item, capacity_ - remaining_[slice] + 1);
  }
  trouble_[slice] += trouble_step_;
}

/// Clears the item's bound, and returns the least offset that rounds up to it.
Bytes Stacking::take_blame(Index item) {
  const Bytes alignment = problem_.items[item].alignment;
  return round_up(std::exchange(blamed_[item], 0), alignment) - alignment + 1;
}

bool Stacking::backtrack() {
  ++dead_ends_;
  trouble_step_ /= trouble_decay;
  if (trouble_step_ > trouble_ceiling) {
    for (double& trouble : trouble_) trouble /= trouble_step_;
    trouble_step_ = 1;
  }
  Bounds pushed;
  while (!trail_.empty()) {
    const TrailEntry entry = trail_.back();
    trail_.pop_back();
    undo(entry);
    const bool is_blamed = blamed_[entry.item] > entry.old_lowest;
    if (entry.change == Change::pushed_up && is_blamed) {
      pushed.push_back({entry.item, take_blame(entry.item)});
    } else if (entry.change == Change::lifted_by_wait && is_blamed) {
      const Bytes offset = take_blame(entry.item);
      const Wait& wait = waits_[entry.wait];
      for (const Index support : wait.supports) blame(support, offset - sizes_[support]);
      // At every lift: a bound that was blamed for a later one may have been cleared since, under a higher.
      for (const Bound& bound : wait.because) blame(bound.item, bound.offset);
    } else if (entry.change == Change::placed && !pushed.empty()) {
      learn(entry.item, std::move(pushed));
      return true;
    }
  }
  return false;
}

/// Placing `item` made the bounds `pushed` true, and these cannot hold with the blamed ones.
void Stacking::learn(Index item, Bounds pushed) {
  // The highest bound is the last to come true again, so it is the one to watch.
  std::ranges::sort(pushed, [](const Bound& a, const Bound& b) {
    return std::tie(b.offset, a.item) < std::tie(a.offset, b.item);
  });
  Wait wait{item, {}, {}};
  Bytes own_offset = blamed_[item];
  for (const Bound& bound : pushed) {
    wait.supports.push_back(bound.item);
    own_offset = std::max(own_offset, bound.offset - sizes_[item]);
  }
  Bounds& lesson = pushed;
  for (Index other = 0; other < blamed_.size(); ++other) {
    if (blamed_[other] > 0) wait.because.push_back({other, std::exchange(blamed_[other], 0)});
  }
  lesson.insert(lesson.end(), wait.because.begin(), wait.because.end());
  if (own_offset > 0) wait.because.push_back({item, own_offset});

  if (learnt_bounds_ <= 8 * max_learnt_bounds) {
    learnt_bounds_ += lesson.size();
    watches_[lesson.front().item].push_back({lesson.front().offset, lessons_.size()});
    lessons_.push_back(std::move(lesson));
  }
  states_[item] = static_cast<Index>(waits_.size());
  waits_.push_back(std::move(wait));
  trail_.push_back({Change::began_wait, item, 0, 0});
}

}  // namespace hoist::loops::planner::detail
