#include <algorithm>
#include <unordered_map>
#include <unordered_set>

#include "hoist/match/detail/compiled_rule.hpp"
#include "hoist/term/binders.hpp"

namespace hoist::pack::matching {
namespace {

void add_variables(const Term& pattern, std::unordered_set<term::Symbol>& names) {
  term::for_each_part(pattern, [&](const Term& part, std::uint32_t) {
    if (part.is(term::Kind::meta) || part.is(term::Kind::meta_run)) names.insert(part.symbol());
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
    term::for_each_part(test, [&](const Term& part, std::uint32_t) {
      const Function* function = rule.function_of(part);
      // A strategy's argument is built, not evaluated: nothing in it is a test.
      if (part.is(term::Kind::meta) || part.is(term::Kind::meta_run) || part.is(term::Kind::form) ||
          (function != nullptr && function->innermost_of)) {
        add_variables(part, looked_into);
        return false;
      }
      const bool is_glance = demands_leaf(rule, part) && part[0].is(term::Kind::meta) && part[0].arity() == 0;
      if (is_glance) glanced_at.insert(part[0].symbol());
      return !is_glance;
    });
    if (condition.pattern) add_variables(condition.pattern, looked_into);
  }

  term::for_each_part(rule.right, [&](const Term& part, std::uint32_t) {
    if (part.is(term::Form::computed)) add_variables(part, looked_into);
    return !part.is(term::Form::computed);
  });
  Depth reach = 1;
  std::unordered_set<term::Symbol> seen;
  std::vector<std::pair<const Term*, Depth>> pending{{&rule.left, 1}};
  while (!pending.empty()) {
    const auto [pattern, level] = pending.back();
    pending.pop_back();
    if (pattern->is(term::Form::test)) {
      const std::string_view test = (*pattern)[1].name();
      const term::Symbol tested = (*pattern)[0].symbol();
      if (kinds_named(test) == 0 || ((*pattern)[0].arity() != 0) ||
          (test == "list" && (!seen.insert(tested).second || looked_into.contains(tested))))
        return unbounded;
      // Where it stands again, it is compared with a leaf.
      if (test != "list" && seen.contains(tested) && !leaves.contains(tested)) return unbounded;
      if (test != "list") leaves.insert(tested);
      reach = std::max(reach, level);
      continue;
    }
    const Laws* laws =
        pattern->is(term::Kind::call) && pattern->arity() != 0 ? rule.laws_of(pattern->symbol()) : nullptr;
    const bool is_binder = pattern->is(term::Kind::lambda) || pattern->is(term::Kind::let);
    if (is_binder || (laws != nullptr && laws->associative) ||
        (level > 1 && !pattern->is(term::Kind::meta) && rule.has_units()) || (laws != nullptr && laws->unit))
      return unbounded;
    if (pattern->is(term::Form::either)) return unbounded;
    const bool is_form = pattern->is(term::Kind::form);
    for (const Term& child : pattern->children()) pending.emplace_back(&child, level + (is_form ? 0 : 1));
    const term::Symbol name = pattern->symbol();
    const bool is_variable = pattern->is(term::Kind::meta) || pattern->is(term::Kind::meta_run);
    const bool is_read = is_variable && !name.empty() &&
                         (!seen.insert(name).second || looked_into.contains(name) || leaves.contains(name));
    if (is_read && !leaves.contains(name)) return unbounded;
    if (!is_variable || is_read || glanced_at.contains(name) || pattern->has_attributes())
      reach = std::max(reach, level);
  }
  return reach;
}

}  // namespace hoist::pack::matching
