#include "problem.hpp"

#include <algorithm>
#include <numeric>
#include <stdexcept>
#include <string>
#include <tuple>

namespace hoist::loops::planner {
namespace {

constexpr std::uint64_t max_table_entries = 30'000'000;

struct LivenessChange {
  std::int64_t time;
  bool starts;
  std::size_t buffer;
};

void check_buffers(std::span<const Buffer> buffers) {
  std::int64_t room = max_total_bytes;
  for (std::size_t index = 0; index < buffers.size(); ++index) {
    const Buffer& buffer = buffers[index];
    const auto refuse = [&](const char* why) {
      throw std::invalid_argument("buffer " + std::to_string(index) + ": " + why);
    };
    if (buffer.size < 0) refuse("the size is negative");
    if (buffer.alignment < 1) refuse("the alignment is below 1");
    for (const Interval& interval : buffer.live) {
      if (interval.upper < interval.lower) refuse("an interval ends before it starts");
    }
    if (buffer.size > room || buffer.alignment - 1 > room - buffer.size) refuse("too many bytes in all");
    room -= buffer.size + buffer.alignment - 1;
  }
}

std::vector<Interval> merged_intervals(std::vector<Interval> intervals) {
  std::ranges::sort(intervals, {}, &Interval::lower);
  std::vector<Interval> merged;
  for (const Interval& interval : intervals) {
    if (interval.lower == interval.upper) continue;
    if (!merged.empty() && interval.lower <= merged.back().upper) {
      merged.back().upper = std::max(merged.back().upper, interval.upper);
    } else {
      merged.push_back(interval);
    }
  }
  return merged;
}

/// In order of time; at one time, ends come before starts.
std::vector<LivenessChange> liveness_changes(std::span<const Buffer> buffers) {
  check_buffers(buffers);
  std::vector<LivenessChange> changes;
  for (std::size_t index = 0; index < buffers.size(); ++index) {
    if (buffers[index].size == 0) continue;
    for (const Interval& interval : merged_intervals(buffers[index].live)) {
      changes.push_back({interval.lower, true, index});
      changes.push_back({interval.upper, false, index});
    }
  }
  std::ranges::sort(changes, [](const LivenessChange& a, const LivenessChange& b) {
    return std::tie(a.time, a.starts, a.buffer) < std::tie(b.time, b.starts, b.buffer);
  });
  return changes;
}

}  // namespace

Peak peak(std::span<const Buffer> buffers) {
  Peak highest;
  std::int64_t live = 0;
  for (const LivenessChange& change : liveness_changes(buffers)) {
    live += change.starts ? buffers[change.buffer].size : -buffers[change.buffer].size;
    if (live <= highest.bytes) continue;
    highest.bytes = live;
    highest.time = change.time;
  }
  const auto holds_peak = [&](const Interval& interval) {
    return interval.lower <= highest.time && highest.time < interval.upper;
  };
  for (std::size_t index = 0; index < buffers.size(); ++index) {
    if (buffers[index].size > 0 && std::ranges::any_of(buffers[index].live, holds_peak)) {
      highest.buffers.push_back(index);
    }
  }
  return highest;
}

namespace detail {

Problem::Problem(std::span<const Buffer> buffers) {
  cut_into_slices(buffers);
  divide_sizes();
  tabulate();
}

Bytes Problem::height(const Offsets& offsets) const {
  Bytes top = 0;
  for (std::size_t item = 0; item < items.size(); ++item)
    top = std::max(top, offsets[item] + items[item].size);
  return top;
}

void Problem::cut_into_slices(std::span<const Buffer> buffers) {
  for (std::size_t index = 0; index < buffers.size(); ++index) {
    items.push_back({index, buffers[index].size, buffers[index].alignment, 0, {}});
  }
  Bytes live = 0;
  bool growing = false;
  for (const LivenessChange& change : liveness_changes(buffers)) {
    if (growing && !change.starts) load.push_back(live);
    growing = change.starts;
    Item& item = items[change.buffer];
    const auto slice = static_cast<Index>(load.size());
    if (change.starts) {
      item.slices.push_back({slice, slice});
    } else {
      item.slices.back().last = slice;
    }
    live += change.starts ? item.size : -item.size;
    item.duration += change.starts ? -static_cast<double>(change.time) : static_cast<double>(change.time);
  }
  std::erase_if(items, [](const Item& item) { return item.slices.empty(); });
}

void Problem::divide_sizes() {
  Bytes divisor = 0;
  for (const Item& item : items) divisor = std::gcd(divisor, item.size);
  // Every offset is a sum of sizes, so an alignment that divides all sizes holds by itself.
  unit = std::max<Bytes>(divisor, 1);
  for (bool settled = false; !settled;) {
    settled = true;
    for (const Item& item : items) {
      if (unit % item.alignment == 0 || item.alignment % unit == 0) continue;
      unit = std::gcd(unit, item.alignment);
      settled = false;
    }
  }
  for (Item& item : items) {
    item.size /= unit;
    item.alignment = std::max<Bytes>(item.alignment / unit, 1);
  }
  for (Bytes& units : load) {
    units /= unit;
    peak = std::max(peak, units);
  }
}

void Problem::tabulate() {
  std::uint64_t entries = 0;
  for (const Item& item : items) {
    for (const SliceRange& range : item.slices) entries += range.last - range.first;
  }
  if (entries > max_table_entries) return;
  std::vector<std::vector<Index>> in_slice(load.size());
  for (Index item = 0; item < items.size(); ++item) {
    for (const SliceRange& range : items[item].slices) {
      for (Index slice = range.first; slice < range.last; ++slice) in_slice[slice].push_back(item);
    }
  }
  // Two ranges meet exactly if one holds the first slice of the other.
  for (const Item& item : items) {
    for (const SliceRange& range : item.slices) entries += 2 * in_slice[range.first].size();
  }
  if (entries > max_table_entries) return;
  neighbours.resize(items.size());
  for (Index item = 0; item < items.size(); ++item) {
    for (const SliceRange& range : items[item].slices) {
      for (const Index other : in_slice[range.first]) {
        if (other == item) continue;
        neighbours[item].push_back(other);
        neighbours[other].push_back(item);
      }
    }
  }
  for (std::vector<Index>& list : neighbours) {
    std::ranges::sort(list);
    list.erase(std::unique(list.begin(), list.end()), list.end());
  }
  members = std::move(in_slice);
  tabulated = true;
}

}  // namespace detail
}  // namespace hoist::loops::planner
