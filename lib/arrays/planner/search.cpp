#include "search.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <optional>
#include <random>

#include "stacking.hpp"

namespace hoist::loops::planner::detail {
namespace {

constexpr std::uint64_t dead_ends_per_run = 500;
constexpr std::uint64_t runs_per_memory = 8;

// Added to an item's rank, a logarithm, for a place that leaves the surface of the layout smooth.
constexpr double bonus_against_wall = 0.5;
constexpr double bonus_level_top = 1.5;
constexpr double bonus_level_top_and_bottom = 2.5;
constexpr double bonus_on_same_lifetime = 3;

/// 1 1 2 1 1 2 4 1 1 2 …: lengths of runs that are within a logarithmic factor of the best on any problem.
std::uint64_t luby_length(std::uint64_t run) {
  while (!std::has_single_bit(run + 1)) run -= std::bit_floor(run) - 1;
  return (run + 1) / 2;
}

/// Chooses the next item to place. No one way suits all problems, so each run draws its own.
class Chooser {
 public:
  Chooser(const Problem& problem, const Stacking& stacking, std::uint64_t seed)
      : problem_(problem),
        stacking_(stacking),
        random_(seed),
        starting_(problem.load.size() + 1),
        ending_(problem.load.size() + 1),
        ranks_(problem.items.size()) {
    for (Index item = 0; item < problem.items.size(); ++item) {
      starting_[first_slice(item)].push_back(item);
      ending_[last_slice(item)].push_back(item);
    }
  }

  void begin_run(std::uint64_t run) {
    constexpr std::array<double, 3> memory_bonuses = {1, 1, 10};
    focus_ = static_cast<Focus>(random_() % 3);
    memory_bonus_ = memory_bonuses.at(random_() % memory_bonuses.size());
    if (run % runs_per_memory == 1) remembered_.assign(ranks_.size(), -1);
    most_placed_ = 0;
    const double noise = run == 1 ? 0 : (random_() % 2 == 0 ? 0.35 : 1.4);
    for (Index item = 0; item < ranks_.size(); ++item) {
      ranks_[item] = rank(problem_.items[item], run) + noise * static_cast<double>(random_() % 1024) / 1024;
    }
  }

  /// Keeps the fullest layout of this run, for later runs to start from.
  void remember_progress() {
    if (stacking_.placed_count() <= most_placed_) return;
    most_placed_ = stacking_.placed_count();
    for (Index item = 0; item < ranks_.size(); ++item) {
      remembered_[item] = stacking_.placed(item) ? stacking_.lowest()[item] : -1;
    }
  }

  [[nodiscard]] std::optional<Index> choose() const {
    Choice best;
    if (focus_ != Focus::lowest) {
      for (const Index item : problem_.members[most_troubled_slice()]) consider(item, best);
    }
    if (!best.item) {
      for (Index item = 0; item < ranks_.size(); ++item) consider(item, best);
      return best.item;
    }
    // Walk downhill, so that the item covers no hollow that another could fill.
    for (std::optional<Index> from; from != best.item;) {
      from = best.item;
      for (const Index other : problem_.neighbours[*from]) {
        if (focus_ == Focus::around_trouble || stacking_.lowest()[other] < stacking_.lowest()[*from]) {
          consider(other, best);
        }
      }
    }
    return best.item;
  }

 private:
  enum class Focus : std::uint8_t { lowest, around_trouble, at_trouble };

  struct Choice {
    std::optional<Index> item;
    Bytes offset = 0;
    double score = 0;
  };

  [[nodiscard]] Index first_slice(Index item) const { return problem_.items[item].slices.front().first; }
  [[nodiscard]] Index last_slice(Index item) const { return problem_.items[item].slices.back().last; }

  [[nodiscard]] double rank(const Item& item, std::uint64_t run) const {
    double slices = 0;
    double trouble = 0;
    Bytes load = 0;
    for (const SliceRange range : item.slices) {
      for (Index slice = range.first; slice < range.last; ++slice) {
        slices += 1;
        trouble += stacking_.trouble()[slice];
        load = std::max(load, problem_.load[slice]);
      }
    }
    const double size = std::log(static_cast<double>(item.size));
    const double duration = std::log(std::max(item.duration, 1.0));
    switch (run % 5) {
      case 1:
        return duration + size / 100;
      case 2:
        return duration + size;
      case 3:
        return duration + size + 100 * static_cast<double>(load) / static_cast<double>(problem_.peak);
      case 4:
        return std::log(slices) + size / 100;
      default:
        return std::log(trouble + 1e-9 * slices);
    }
  }

  [[nodiscard]] Index most_troubled_slice() const {
    Index worst = 0;
    std::pair<double, Bytes> most = {-1, 0};
    for (Index slice = 0; slice < problem_.load.size(); ++slice) {
      const std::pair<double, Bytes> trouble = {stacking_.trouble()[slice], problem_.load[slice]};
      if (!stacking_.has_unplaced(slice) || trouble <= most) continue;
      worst = slice;
      most = trouble;
    }
    return worst;
  }

  void consider(Index item, Choice& best) const {
    const Bytes offset = stacking_.lowest()[item];
    if (!stacking_.ready(item) || (best.item && offset > best.offset)) return;
    const double item_score = score(item);
    if (!best.item || offset < best.offset || item_score > best.score) best = {item, offset, item_score};
  }

  [[nodiscard]] double score(Index item) const {
    const Bytes offset = stacking_.lowest()[item];
    const auto is_same_lifetime_below = [&](Index other) {
      return stacking_.placed(other) && stacking_.top(other) == offset &&
             last_slice(other) == last_slice(item);
    };
    return ranks_[item] + side_bonus(item, ending_[first_slice(item)]) +
           side_bonus(item, starting_[last_slice(item)]) +
           (std::ranges::any_of(starting_[first_slice(item)], is_same_lifetime_below) ? bonus_on_same_lifetime
                                                                                      : 0) +
           (remembered_[item] == offset ? memory_bonus_ : 0);
  }

  [[nodiscard]] double side_bonus(Index item, const std::vector<Index>& beside) const {
    const Bytes offset = stacking_.lowest()[item];
    double bonus = 0;
    for (const Index other : beside) {
      if (!stacking_.placed(other)) continue;
      if (stacking_.top(other) == stacking_.top(item)) {
        return stacking_.lowest()[other] == offset ? bonus_level_top_and_bottom : bonus_level_top;
      }
      if (stacking_.lowest()[other] <= offset && offset < stacking_.top(other)) bonus = bonus_against_wall;
    }
    return bonus;
  }

  const Problem& problem_;
  const Stacking& stacking_;
  std::mt19937_64 random_;
  std::vector<std::vector<Index>> starting_;
  std::vector<std::vector<Index>> ending_;
  std::vector<double> ranks_;
  Focus focus_ = Focus::lowest;
  Offsets remembered_;
  std::size_t most_placed_ = 0;
  double memory_bonus_ = 0;
};

}  // namespace

Outcome search(const Problem& problem, Bytes capacity, std::uint64_t steps, Budget& budget,
               Offsets& offsets) {
  Stacking stacking(problem, capacity);
  Chooser chooser(problem, stacking, budget.steps());
  for (std::uint64_t run = 1;; ++run) {
    stacking.restart();
    chooser.begin_run(run);
    const std::uint64_t run_end = stacking.dead_ends() + dead_ends_per_run * luby_length(run);
    while (stacking.dead_ends() < run_end) {
      if (stacking.placed_count() == problem.items.size()) {
        offsets = stacking.lowest();
        return Outcome::fits;
      }
      if (steps-- == 0 || budget.exhausted()) return Outcome::not_found_in_time;
      budget.spend_step();
      if (run > 1 || stacking.dead_ends() > 0) chooser.remember_progress();
      const std::optional<Index> item = chooser.choose();
      if (!(item ? stacking.place(*item) : stacking.break_deadlock())) return Outcome::does_not_fit;
    }
  }
}

}  // namespace hoist::loops::planner::detail
