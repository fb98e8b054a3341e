#include "sharing_plan.hpp"

#include <algorithm>
#include <bit>

#include "hoist/term/binders.hpp"
#include "parts.hpp"

namespace hoist::term::detail {

bool SharingPlan::is_worthwhile(const Term& root) {
  constexpr std::uint32_t short_enough = 1000;
  constexpr std::uint64_t tolerated_growth = 10;
  if (root.size() <= short_enough) return false;
  // Counting references, not nodes: naming a shared leaf would save nothing.
  std::uint64_t references = 1;
  for_each_subterm(root, [&](const Term& term, std::uint32_t) {
    references += term.arity();
    return root.size() > tolerated_growth * references;
  });
  return root.size() > tolerated_growth * references;
}

SharingPlan::SharingPlan(const Term& root) {
  find_loose_indices(root);
  struct Frame {
    std::size_t value;
    std::size_t home;
    std::size_t next_child;
  };
  std::vector<Frame> frames;
  std::vector<std::size_t> binders;
  const auto visit = [&](const Term& term) {
    if (term.arity() == 0 && !term.has_attributes()) return;
    const Home home = home_of(term, binders);
    const auto [entry, is_new] = index_.try_emplace(key_of(term, home), values_.size());
    if (is_new) {
      values_.push_back({&term, home.distance});
      frames.push_back({entry->second, home.binder, 0});
    }
    ++values_[entry->second].uses;
  };
  visit(root);
  while (!frames.empty()) {
    Frame& frame = frames.back();
    const Parts<Reach::attributes> parts(*values_[frame.value].term);
    if (frame.next_child < parts.size()) {
      if (parts.binds(frame.next_child)) binders.push_back(frame.value);
      visit(parts[frame.next_child++]);
      continue;
    }
    if (parts.binds(parts.size() - 1)) binders.pop_back();
    values_[frame.home].dependants.push_back(frame.value);
    frames.pop_back();
  }
}

void SharingPlan::find_loose_indices(const Term& root) {
  constexpr std::uint32_t top_bit = 63;
  std::vector<std::pair<const Term*, bool>> pending{{&root, false}};
  while (!pending.empty()) {
    const auto [term, children_done] = pending.back();
    pending.pop_back();
    const Parts<Reach::attributes> parts(*term);
    if (!children_done) {
      if (loose_indices_.contains(term->identity())) continue;
      pending.emplace_back(term, true);
      for (std::size_t i = 0; i < parts.size(); ++i) pending.emplace_back(&parts[i], false);
      continue;
    }
    std::uint64_t indices =
        term->is(Kind::variable) ? std::uint64_t{1} << std::min(term->index(), top_bit) : 0;
    for (std::size_t i = 0; i < parts.size(); ++i) {
      const std::uint64_t inner = loose_indices_.at(parts[i].identity());
      indices |= parts.binds(i) ? (inner >> 1U) | (inner & (std::uint64_t{1} << top_bit)) : inner;
    }
    loose_indices_.emplace(term->identity(), term->loose() == 0 ? 0 : indices);
  }
}

SharingPlan::Home SharingPlan::home_of(const Term& term, std::span<const std::size_t> binders) const {
  if (term.loose() == 0) return {outside, 0};
  const auto nearest = static_cast<std::uint32_t>(std::countr_zero(loose_indices_.at(term.identity())));
  if (nearest >= binders.size()) return {outside, static_cast<std::uint32_t>(binders.size())};
  return {binders[binders.size() - 1 - nearest], nearest};
}

SharingPlan::Key SharingPlan::key_of(const Term& term, Home home) {
  return {term.identity(), (std::uint64_t{home.distance} << 32U) | home.binder};
}

std::size_t SharingPlan::find(const Term& term, std::span<const std::size_t> binders) const {
  const auto found = index_.find(key_of(term, home_of(term, binders)));
  return found == index_.end() ? outside : found->second;
}

bool SharingPlan::is_named(std::size_t value) const {
  return values_[value].uses > 1 && values_[value].term->size() > 2;
}

}  // namespace hoist::term::detail
