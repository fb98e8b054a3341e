#include <algorithm>
#include <unordered_map>
#include <unordered_set>

#include "hoist/match/detail/compiled_rule.hpp"
#include "hoist/term/binders.hpp"

namespace hoist::pack::matching {
namespace {

void add_variables(const Term& pattern, std::unordered_set<term::Symbol>& names) {
  term::for_each_subterm(pattern, [&](const Term& part, std::uint32_t) {
    if (part.is(term::Kind::meta)) names.insert(part.symbol());
    return true;
  });
}

}  // namespace

Depth reach_of(const Rule& rule) {
  std::unordered_set<term::Symbol> leaves;
  std::unordered_set<term::Symbol> glanced_at;
  std::unordered_set<term::Symbol> looked_into;
  for (const Condition& condition : rule.conditions) {
    const Term& test = condition.value;
    if (!condition.pattern && demands_leaf(rule, test) && test[0].is(term::Kind::meta))
      leaves.insert(test[0].symbol());
    term::for_each_subterm(test, [&](const Term& part, std::uint32_t) {
      const Function* function = rule.function_of(part);
      // A strategy's argument is built, not evaluated: nothing in it is a test.
      if (part.is(term::Kind::meta) || (function != nullptr && function->innermost_of)) {
        add_variables(part, looked_into);
        return false;
      }
      const bool is_glance = demands_leaf(rule, part) && part[0].is(term::Kind::meta) && part[0].arity() == 0;
      if (is_glance) glanced_at.insert(part[0].symbol());
      return !is_glance;
    });
    if (condition.pattern) add_variables(condition.pattern, looked_into);
  }

  Depth reach = 1;
  std::unordered_set<term::Symbol> seen;
  std::vector<std::pair<const Term*, Depth>> pending{{&rule.left, 1}};
  while (!pending.empty()) {
    const auto [pattern, level] = pending.back();
    pending.pop_back();
    for (const Term& child : pattern->children()) pending.emplace_back(&child, level + 1);
    const term::Symbol name = pattern->symbol();
    const bool is_variable = pattern->is(term::Kind::meta);
    const bool is_read = is_variable && (!seen.insert(name).second || looked_into.contains(name));
    if (is_read && !leaves.contains(name)) return unbounded;
    if (!is_variable || is_read || glanced_at.contains(name)) reach = std::max(reach, level);
  }
  return reach;
}

}  // namespace hoist::pack::matching
