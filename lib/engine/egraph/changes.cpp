#include "changes.hpp"

namespace hoist::egraph {

std::span<const Epoch> Changes::within(std::uint32_t levels, Of what) {
  // Each level takes a pass and an array, and few matches of so deep a pattern are old.
  constexpr std::uint32_t all_is_new = 10;
  levels = std::min(levels, all_is_new);
  std::vector<LargeVector<Epoch>>& known = levels_[static_cast<std::size_t>(what)];
  if (known.empty())
    known.push_back(what == Of::terms ? of_smallest_terms() : LargeVector<Epoch>(snapshot_.size()));
  while (known.size() <= levels) {
    LargeVector<Epoch> next = known.back();
    for (const Member& member : snapshot_.all()) {
      pulse_.beat();
      next[member.owner] = known.size() == all_is_new
                               ? snapshot_.epoch()
                               : std::max(next[member.owner], at(member, known.back()));
    }
    known.push_back(std::move(next));
  }
  return known[levels];
}

LargeVector<Epoch> Changes::of_smallest_terms() const {
  LargeVector<Epoch> changes(snapshot_.size());
  representatives_.for_each_class_upwards([&](Id owner) {
    pulse_.beat();
    changes[owner] = std::max(representatives_.changed(owner), at(representatives_.member(owner), changes));
  });
  return changes;
}

}  // namespace hoist::egraph
