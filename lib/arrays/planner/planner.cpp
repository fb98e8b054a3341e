#include "hoist/planner/planner.hpp"

#include <algorithm>
#include <utility>

#include "problem.hpp"
#include "search.hpp"

namespace hoist::loops::planner {
namespace {

using detail::Bytes;
using detail::Index;
using detail::Problem;

/// Buffers that share no time with those of any other part, and their best layout so far.
struct PlanPart {
  std::vector<std::size_t> buffers;
  Problem problem;
  detail::Offsets offsets;

  [[nodiscard]] Bytes bytes() const { return problem.height(offsets) * problem.unit; }
};

/// Improves a layout by searching each independent part on its own, so that a restart in one part does
/// not lose the solution of another.
class LayoutTightener {
 public:
  LayoutTightener(std::span<const Buffer> buffers, const Problem& whole, detail::Budget& budget,
                  Layout& layout)
      : budget_(budget), layout_(layout), unit_(whole.unit), offsets_(buffers.size()) {
    std::vector<bool> taken = lay_base(whole);
    // Buffers with gaps in their lifetimes can meet in pairs without all being live at once.
    layout_.lower_bound = std::max(layout_.lower_bound, base_);
    for (Index seed = 0; seed < whole.items.size(); ++seed) {
      if (taken[seed]) continue;
      std::vector<std::size_t> indices;
      std::vector<Buffer> part;
      for (const Index item : take_connected(whole, seed, taken)) {
        indices.push_back(whole.items[item].buffer);
        part.push_back(buffers[indices.back()]);
      }
      Problem problem(part);
      layout_.lower_bound = std::max(layout_.lower_bound, base_ + problem.peak * problem.unit);
      detail::Offsets offsets = detail::place_greedily(problem);
      parts_.push_back({std::move(indices), std::move(problem), std::move(offsets)});
    }
    publish();
  }

  Outcome fit(Bytes capacity, std::uint64_t steps_per_part) {
    if (capacity < layout_.lower_bound) return Outcome::does_not_fit;
    Outcome outcome = Outcome::fits;
    for (PlanPart& part : parts_) {
      if (base_ + part.bytes() <= capacity) continue;
      outcome =
          search(part.problem, (capacity - base_) / part.problem.unit, steps_per_part, budget_, part.offsets);
      if (outcome != Outcome::fits) break;
    }
    if (outcome == Outcome::does_not_fit) layout_.lower_bound = detail::round_up(capacity + 1, unit_);
    publish();
    return outcome;
  }

  /// Tries the lower bound, which most problems reach, then bisects; each sweep gets twice the steps.
  void minimise() {
    for (std::uint64_t steps = 2000 + 4 * offsets_.size(); !settled(); steps *= 2) {
      Bytes open = layout_.lower_bound;
      for (Bytes target = open; open < layout_.bytes && !settled();) {
        if (fit(target, steps) != Outcome::fits) open = target + unit_;
        target = open + (layout_.bytes - open) / unit_ / 2 * unit_;
      }
    }
  }

 private:
  [[nodiscard]] bool settled() const { return layout_.lower_bound >= layout_.bytes || budget_.exhausted(); }

  /// A buffer that is live with every other can move to the bottom of any layout, unless that upsets an
  /// alignment. Without such buffers the rest often falls apart.
  std::vector<bool> lay_base(const Problem& whole) {
    std::vector<bool> in_base(whole.items.size());
    if (std::ranges::any_of(whole.items, [](const detail::Item& item) { return item.alignment > 1; })) {
      return in_base;
    }
    for (Index item = 0; item < whole.items.size(); ++item) {
      if (whole.neighbours[item].size() + 1 < whole.items.size()) continue;
      in_base[item] = true;
      offsets_[whole.items[item].buffer] = base_;
      base_ += whole.items[item].size * unit_;
    }
    return in_base;
  }

  static std::vector<Index> take_connected(const Problem& whole, Index seed, std::vector<bool>& taken) {
    std::vector<Index> items = {seed};
    taken[seed] = true;
    for (std::size_t at = 0; at < items.size(); ++at) {
      for (const Index other : whole.neighbours[items[at]]) {
        if (!taken[other]) items.push_back(other);
        taken[other] = true;
      }
    }
    std::ranges::sort(items);
    return items;
  }

  void publish() {
    Bytes bytes = base_;
    for (const PlanPart& part : parts_) {
      bytes = std::max(bytes, base_ + part.bytes());
      for (std::size_t item = 0; item < part.buffers.size(); ++item) {
        offsets_[part.buffers[item]] = base_ + part.offsets[item] * part.problem.unit;
      }
    }
    if (bytes >= layout_.bytes) return;
    layout_.bytes = bytes;
    layout_.offsets = offsets_;
  }

  detail::Budget& budget_;
  Layout& layout_;
  Bytes unit_;
  Bytes base_ = 0;
  std::vector<Bytes> offsets_;
  std::vector<PlanPart> parts_;
};

}  // namespace

Layout plan(std::span<const Buffer> buffers, const Options& options) {
  detail::Budget budget(options);
  const Problem whole(buffers);
  const detail::Offsets greedy = detail::place_greedily(whole);
  Layout layout;
  layout.offsets.resize(buffers.size());
  for (std::size_t item = 0; item < greedy.size(); ++item) {
    layout.offsets[whole.items[item].buffer] = greedy[item] * whole.unit;
  }
  layout.bytes = whole.height(greedy) * whole.unit;
  layout.lower_bound = whole.peak * whole.unit;

  const Bytes goal = options.capacity.value_or(layout.lower_bound);
  if (layout.lower_bound <= goal && goal < layout.bytes && whole.tabulated && !budget.exhausted()) {
    LayoutTightener tightener(buffers, whole, budget, layout);
    if (options.capacity) {
      tightener.fit(goal, no_step_limit);
    } else {
      tightener.minimise();
    }
  }
  if (options.capacity && layout.bytes > goal) {
    layout.outcome = layout.lower_bound > goal ? Outcome::does_not_fit : Outcome::not_found_in_time;
  }
  layout.steps = budget.steps();
  return layout;
}

}  // namespace hoist::loops::planner
