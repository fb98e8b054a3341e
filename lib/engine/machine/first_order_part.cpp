// The rules of a choice that can run on the first-order machine, though others cannot.

#include <algorithm>
#include <unordered_map>

#include "compiled_rules.hpp"
#include "hoist/term/binders.hpp"

namespace hoist::pack::engine {
namespace {

/// For each head, the roots of the rules that build it.
using Builders = std::unordered_multimap<std::uint32_t, std::uint32_t>;

void note_built(const Term& side, std::uint32_t root, Builders& builders) {
  term::for_each_subterm(side, [&](const Term& part, std::uint32_t) {
    builders.emplace(part.head(), root);
    return true;
  });
}

}  // namespace

bool FirstOrderPart::covers(const Term& term) const {
  if (!rules) return false;
  bool is_covered = true;
  term::for_each_subterm(term, [&](const Term& part, std::uint32_t) {
    return is_covered = is_covered && !other_heads.contains(part.head());
  });
  return is_covered;
}

std::vector<RuleSet::Entry> find_first_order_part(const RuleSet::Compiled& rules,
                                                  std::unordered_set<std::uint32_t>& other_heads) {
  if (std::ranges::any_of(rules.skeletons, [](const Skeleton& skeleton) { return skeleton.tests.empty(); }))
    return {};
  const auto root_of = [&](std::size_t rule) { return rules.skeletons[rule].tests.front().shape.head; };
  Builders builders;
  std::vector<std::uint32_t> pending;
  for (std::size_t index = 0; index < rules.entries.size(); ++index) {
    const Rule& rule = *rules.entries[index].rule;
    if (!suits_machine(rules, index)) pending.push_back(root_of(index));
    note_built(rule.right, root_of(index), builders);
    for (const Condition& condition : rule.conditions) note_built(condition.value, root_of(index), builders);
  }
  while (!pending.empty()) {
    const std::uint32_t head = pending.back();
    pending.pop_back();
    if (!other_heads.insert(head).second) continue;
    for (auto [entry, end] = builders.equal_range(head); entry != end; ++entry)
      pending.push_back(entry->second);
  }
  std::vector<RuleSet::Entry> part;
  for (std::size_t index = 0; index < rules.entries.size(); ++index) {
    if (!other_heads.contains(root_of(index))) part.push_back(rules.entries[index]);
  }
  return part;
}

}  // namespace hoist::pack::engine
