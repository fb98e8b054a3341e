#include "compiled_rule.hpp"

#include <algorithm>
#include <array>
#include <string_view>

#include "leaf_tests.hpp"

namespace hoist::pack::matching {

CompiledRule::CompiledRule(const Rule& source) : rule(source) {
  PatternCompiler patterns(rule, variables);
  left = patterns.compile(rule.left, rule.place);
  for (const Condition& condition : rule.conditions) {
    const support::Place& place = condition.place.source ? condition.place : rule.place;
    conditions.push_back({Builder(condition.value, variables, place, &rule), std::nullopt});
    if (condition.pattern) {
      conditions.back().pattern = patterns.compile(condition.pattern, place);
    } else {
      note_guard(conditions.size() - 1);
    }
  }
  right = Builder(rule.right, variables, rule.place);
  binder_count = patterns.binder_count();
  has_units = std::ranges::any_of(rule.laws, [](const Laws& laws) { return static_cast<bool>(laws.unit); });
}

void CompiledRule::note_guard(std::size_t condition) {
  const Term& test = rule.conditions[condition].value;
  const Function* function = rule.function_of(test);
  if (function == nullptr || !function->pure || test.arity() != 1) return;
  if (!test[0].is(term::Kind::meta) || test[0].arity() != 0) return;
  Variable& variable = variables[variables.find(test[0], rule.place)];
  variable.guards.push_back(condition);
  variable.only_leaves = variable.only_leaves || (function->is_standard && is_leaf_test(test.name()));
}

}  // namespace hoist::pack::matching
