#include "trial.hpp"

#include <algorithm>

#include "evaluator.hpp"

namespace hoist::pack::soundness {
namespace {

/// A condition may run a strategy that never ends.
std::optional<Term> apply_with_fuel(const Matcher& matcher, const Term& subject) {
  constexpr std::uint64_t fuel = 100'000;
  const auto attempt = [&](const Term& term) { return matcher.apply(term); };
  const auto result = run(hoist::rule<Term>("instance", attempt), subject, {.fuel = fuel});
  if (result.stopped()) out_of_range("a limit stopped the rule");
  if (result && !is_small_enough(*result)) out_of_range("the result is too large");
  return result ? std::optional(*result) : std::nullopt;
}

}  // namespace

Trial Judge::judge(const Schema& schema, std::span<const Term> values, bool reals) {
  Trial trial;
  try {
    rewrite(schema, values, trial);
  } catch (const NoValue& failure) {
    return {.result = Trial::Result::no_verdict, .detail = failure.detail};
  }
  if (!trial.after) return trial;
  std::vector<Term> arguments;
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (schema.unknowns[i].role == Unknown::Role::argument) arguments.push_back(values[i]);
  }
  trial.before = Term::apply(trial.before, arguments);
  trial.after = Term::apply(trial.after, arguments);
  Trial program = trial;
  program.difference = compare(schema, reals, matching::Dialect::conditions, trial);
  if (trial.refutes() || program.difference.empty()) return trial;
  // A change of type that the rule shows is its author's choice. One that only programs have is a trap.
  program.changes_type = trial.changes_type;
  if (compare(schema, reals, matching::Dialect::programs, program).empty()) return trial;
  return program.refutes() || trial.result != Trial::Result::same ? program : trial;
}

void Judge::rewrite(const Schema& schema, std::span<const Term> values, Trial& trial) {
  trial.before = fill_in(schema.before, schema, values);
  steps_ += trial.before.size();
  if (!is_small_enough(trial.before)) out_of_range("an instance is too large");
  if (schema.after) {
    trial.after = fill_in(schema.after, schema, values);
    return;
  }
  if (!matcher_ || !rule_.parameters.empty()) {
    matcher_.emplace(library_.instantiate(rule_, values.first(rule_.parameters.size())));
  }
  if (rewrite_with_names(*matcher_, schema, values, false, trial) || rule_.conditions.empty()) return;
  rewrite_with_names(*matcher_, schema, values, true, trial);
}

/// A condition may ask for a symbol, or for no literal. The rule then sees names, which get their values
/// after.
bool Judge::rewrite_with_names(const Matcher& matcher, const Schema& schema, std::span<const Term> values,
                               bool name_numbers, Trial& trial) const {
  std::vector<Term> shown(values.begin(), values.end());
  std::vector<term::Symbol> names;
  for (std::size_t i = 0; i < values.size(); ++i) {
    const Unknown& unknown = schema.unknowns[i];
    const bool wants_name =
        unknown.guard == "isSymbol" || (unknown.guard == "isAtom" && values[i].arity() != 0);
    const bool may_name = name_numbers && unknown.guard.empty() && values[i].arity() == 0 &&
                          schema.types[unknown.type].kind != Type::Kind::size;
    if (unknown.role != Unknown::Role::variable || !(wants_name || may_name)) continue;
    if (meanings_.find(unknown.name, 0) != nullptr) continue;
    names.push_back(unknown.name);
    shown[i] = Term::call(unknown.name);
  }
  if (name_numbers && names.empty()) return false;
  const auto result =
      apply_with_fuel(matcher, names.empty() ? trial.before : fill_in(schema.before, schema, shown));
  if (result)
    trial.after = names.empty() ? *result : fill_in(symbols_to_variables(*result, names), schema, values);
  return result.has_value();
}

std::string_view Judge::compare(const Schema& schema, bool reals, matching::Dialect dialect, Trial& trial) {
  constexpr std::uint64_t most_steps = 2'000'000;
  Evaluator evaluator(meanings_, reals, most_steps, dialect);
  std::optional<Value> before;
  try {
    before = evaluator.evaluate(trial.before);
    const Value after = evaluator.evaluate(trial.after);
    trial.result = same_value(*before, after, reals) ? Trial::Result::same : Trial::Result::different;
    const bool may_change_type = dialect == matching::Dialect::conditions || trial.changes_type;
    trial.changes_type = !trial.refutes() && !same_types(*before, after);
    if (trial.changes_type && !may_change_type) trial.result = Trial::Result::different;
    if (trial.refutes()) trial.value_after = after.to_term();
  } catch (const NoValue& failure) {
    // In a test the sizes were unknown, and a rule may then assume that they divide.
    const bool wrong =
        failure.why == NoValue::Why::undefined || (failure.why == NoValue::Why::indivisible && !schema.after);
    trial.result = failure.why == NoValue::Why::unknown ? Trial::Result::unknown
                   : before && wrong                    ? Trial::Result::lost
                                                        : Trial::Result::no_verdict;
    trial.detail = failure.detail;
  }
  steps_ += evaluator.steps();
  try {
    if (before && trial.refutes()) trial.value_before = before->to_term();
  } catch (const NoValue& failure) {
    trial = {.result = Trial::Result::no_verdict, .detail = failure.detail};
  }
  return evaluator.difference();
}

}  // namespace hoist::pack::soundness
