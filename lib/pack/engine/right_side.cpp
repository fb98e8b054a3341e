#include "engine/right_side.hpp"

#include <algorithm>
#include <array>
#include <unordered_map>

#include "hoist/term/binders.hpp"

namespace hoist::pack::engine {
namespace {

/// A new node, not a share of the rule's own: that one is counted atomically.
Term copy_of_leaf(const Term& leaf) {
  if (leaf.is(term::Kind::integer)) return Term::integer(leaf.as_integer());
  return leaf.is(term::Kind::real) ? Term::real(leaf.as_real()) : leaf;
}

}  // namespace

RightSide::RightSide(const Term& right, const Skeleton& skeleton, const Positions& positions) {
  std::unordered_map<Term, std::uint32_t> matched;
  for (const auto& [name, position] : skeleton.variables) matched.emplace(Term::meta(name), position);
  // A proper part of the left side that comes back on the right is taken as it is.
  for (const Skeleton::Test& test : skeleton.tests) {
    if (test.position != Positions::root) matched.emplace(*test.pattern, test.position);
  }
  std::unordered_map<Term, std::uint32_t> occurrences;
  term::for_each_subterm(right, [&](const Term& part, std::uint32_t) {
    return !matched.contains(part) && occurrences.try_emplace(part, 0).second;
  });
  for (auto& [part, count] : occurrences) {
    for (const Term& child : part.children()) {
      if (const auto found = occurrences.find(child); found != occurrences.end()) ++found->second;
    }
  }

  std::unordered_map<Term, std::uint32_t> saved;
  std::vector<std::pair<const Term*, bool>> pending{{&right, false}};
  std::uint32_t height = 0;
  while (!pending.empty()) {
    const auto [part, children_built] = pending.back();
    pending.pop_back();
    const auto arity = static_cast<std::uint32_t>(part->arity());
    if (children_built) {
      const bool is_literal = !part->is(term::Kind::call) && !part->is(term::Kind::list);
      steps_.push_back({is_literal ? Action::make_leaf : Action::make, arity, {}, part});
      height -= arity;
      if (arity != 0 && occurrences.at(*part) > 1) {
        steps_.push_back({Action::save, saved_count_});
        saved.emplace(*part, saved_count_++);
      }
    } else if (const auto match = matched.find(*part); match != matched.end()) {
      steps_.push_back({Action::copy_match, 0, positions[match->second]});
    } else if (const auto earlier = saved.find(*part); earlier != saved.end()) {
      steps_.push_back({Action::copy_saved, earlier->second});
    } else {
      pending.emplace_back(part, true);
      for (std::size_t i = arity; i-- > 0;) pending.emplace_back(&(*part)[i], false);
      continue;
    }
    slot_count_ = std::max(slot_count_, ++height);
  }
  slot_count_ += saved_count_;
}

Term RightSide::build(const Term* const* children) const {
  if (const Step& only = steps_.back(); only.action == Action::copy_match) {
    return children[only.place.parent][only.place.index];
  }
  if (std::array<Term, 6> few; slot_count_ <= few.size()) return build_in(few.data(), children);
  return build_in(std::vector<Term>(slot_count_).data(), children);
}

Term RightSide::build_in(Term* slots, const Term* const* children) const {
  Term* top = slots + saved_count_;
  for (const Step& step : steps_) {
    switch (step.action) {
      case Action::copy_match:
        *top++ = children[step.place.parent][step.place.index];
        break;
      case Action::make:
        top -= step.number;
        *top = step.pattern->rebuild({top, step.number});
        ++top;
        break;
      case Action::make_leaf:
        *top++ = copy_of_leaf(*step.pattern);
        break;
      case Action::save:
        slots[step.number] = top[-1];
        break;
      case Action::copy_saved:
        *top++ = slots[step.number];
        break;
    }
  }
  return std::move(top[-1]);
}

}  // namespace hoist::pack::engine
