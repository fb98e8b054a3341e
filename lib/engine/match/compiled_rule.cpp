#include "hoist/match/detail/compiled_rule.hpp"

#include "hoist/match/detail/leaf_tests.hpp"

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
  has_units = rule.has_units();
}

void CompiledRule::note_guard(std::size_t condition) {
  const Term& test = rule.conditions[condition].value;
  const Function* function = rule.function_of(test);
  if (function == nullptr || !function->pure || test.arity() != 1) return;
  if (!test[0].is(term::Kind::meta) || test[0].arity() != 0) return;
  Variable& variable = variables[variables.find(test[0], rule.place)];
  variable.guards.push_back(condition);
  variable.only_leaves = variable.only_leaves || is_leaf_test(rule.standard_name(test));
}

}  // namespace hoist::pack::matching
