#pragma once

#include <cstdint>
#include <vector>

#include "problem.hpp"

namespace hoist::loops::planner::detail {

/// A partial layout, built from the floor up, that learns from its dead ends.
///
/// The one decision is `place(item)`: it lies under all its unplaced neighbours. Every item has a lowest
/// offset that is still possible. A dead end is explained by a set of such bounds that cannot hold
/// together. Undoing the trail rewrites the set in terms of earlier bounds, and passes over decisions
/// that had no part in it. At the first one that had, the conclusion is that the item must lie above one
/// of the neighbours that it pushed up: it *waits* for one of them. That is plain case analysis, so the
/// search is complete whichever item is placed next.
class Stacking {
 public:
  Stacking(const Problem& problem, Bytes capacity);

  /// False if this, with all that follows, proves that there is no layout. Requires `ready(item)`.
  [[nodiscard]] bool place(Index item);
  /// For when no item is ready. False if there is no layout.
  [[nodiscard]] bool break_deadlock();
  /// Takes back every decision, and keeps what was learnt.
  void restart();

  [[nodiscard]] bool placed(Index item) const { return states_[item] == is_placed; }
  [[nodiscard]] bool ready(Index item) const { return states_[item] == is_ready; }
  [[nodiscard]] std::size_t placed_count() const { return placed_count_; }
  [[nodiscard]] bool has_unplaced(Index slice) const { return remaining_[slice] > 0; }
  /// The offset of a placed item; the lowest possible one of any other.
  [[nodiscard]] const Offsets& lowest() const { return lowest_; }
  [[nodiscard]] Bytes top(Index item) const { return lowest_[item] + sizes_[item]; }
  [[nodiscard]] std::uint64_t dead_ends() const { return dead_ends_; }
  /// How often, and how lately, each slice has overflowed.
  [[nodiscard]] const std::vector<double>& trouble() const { return trouble_; }

 private:
  /// The item's offset is at least this.
  struct Bound {
    Index item;
    Bytes offset;
  };
  using Bounds = std::vector<Bound>;

  /// While `because` holds, `item` lies above one of `supports`.
  struct Wait {
    Index item;
    std::vector<Index> supports;
    Bounds because;
  };

  enum class Change : std::uint8_t { placed, pushed_up, lifted_by_wait, began_wait, ended_wait };
  struct TrailEntry {
    Change change;
    Index item;
    Index wait;
    Bytes old_lowest;
  };

  /// A learnt set of bounds is looked at again when one of them, false so far, comes true.
  struct Watch {
    Bytes offset;
    std::size_t lesson;
  };

  // An item's state is one of these two, or the index of its wait.
  static constexpr Index is_placed = ~Index{0};
  static constexpr Index is_ready = is_placed - 1;

  void order_identical_items();
  void touch_slices(Index item);
  void add_to_remaining(Index item, Bytes size);
  void raise(Index item, Bytes offset, Change change, Index wait);
  void undo(const TrailEntry& entry);

  bool consistent();
  void lift_waiting_items();
  bool items_fit();
  bool slices_fit();
  bool lessons_hold();

  void blame(Index item, Bytes offset);
  void blame_slice(Index slice);
  Bytes take_blame(Index item);
  bool backtrack();
  void learn(Index item, Bounds pushed);
  bool settle();

  const Problem& problem_;
  Bytes capacity_;
  std::vector<Bytes> sizes_;
  Offsets lowest_;
  std::vector<Index> states_;
  std::size_t placed_count_ = 0;
  std::vector<Bytes> remaining_;  ///< The size of each slice's unplaced items.
  std::vector<Index> witnesses_;  ///< For each slice, an item that was last seen low enough.
  std::vector<Wait> waits_;
  std::vector<TrailEntry> trail_;

  std::vector<Index> raised_;  ///< Since the last check, as is `touched_`.
  SliceRange touched_;

  Offsets blamed_;  ///< The explanation of the present dead end; 0 for an item that has no part in it.
  std::vector<Bounds> lessons_;
  std::vector<std::vector<Watch>> watches_;
  std::size_t learnt_bounds_ = 0;

  std::uint64_t dead_ends_ = 0;
  std::vector<double> trouble_;
  double trouble_step_ = 1;
};

}  // namespace hoist::loops::planner::detail
