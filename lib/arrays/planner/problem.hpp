#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "hoist/planner/planner.hpp"

namespace hoist::loops::planner::detail {

using Bytes = std::int64_t;
using Index = std::uint32_t;
using Offsets = std::vector<Bytes>;

/// The slices `first <= s < last`.
struct SliceRange {
  Index first;
  Index last;
  friend bool operator<(SliceRange a, SliceRange b) {
    return std::pair(a.first, a.last) < std::pair(b.first, b.last);
  }
};

/// A buffer that takes room.
struct Item {
  std::size_t buffer;  ///< Its index in the input.
  Bytes size;
  Bytes alignment;
  double duration;                 ///< The time for which it is live.
  std::vector<SliceRange> slices;  ///< Rising and disjoint.
};

/// The input with time cut into slices, one for each largest set of buffers that are live together, and
/// with sizes in units of their greatest common divisor.
struct Problem {
  explicit Problem(std::span<const Buffer> buffers);

  [[nodiscard]] Bytes height(const Offsets& offsets) const;

  Bytes unit = 1;
  Bytes peak = 0;
  std::vector<Item> items;
  std::vector<Bytes> load;  ///< The units that are live in each slice.

  /// The tables below can be quadratic in the input, and stay empty where they would be too large.
  bool tabulated = false;
  std::vector<std::vector<Index>> neighbours;  ///< For each item, those that share a slice with it.
  std::vector<std::vector<Index>> members;     ///< For each slice, the items that are live in it.

 private:
  void cut_into_slices(std::span<const Buffer> buffers);
  void divide_sizes();
  void tabulate();
};

[[nodiscard]] inline Bytes round_up(Bytes offset, Bytes alignment) {
  return alignment == 1 ? offset : (offset + alignment - 1) / alignment * alignment;
}

/// The lowest of several greedy layouts.
[[nodiscard]] Offsets place_greedily(const Problem& problem);

}  // namespace hoist::loops::planner::detail
