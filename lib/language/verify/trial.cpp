#include "trial.hpp"

#include <algorithm>

#include "claims.hpp"
#include "evaluator.hpp"
#include "expansion.hpp"
#include "hoist/match/clauses.hpp"
#include "hoist/term/binders.hpp"

namespace hoist::pack::soundness {
namespace {

/// The values, with its own name for each variable that `wants_name`.
template <class Test>
std::vector<Term> with_names(const Schema& schema, std::span<const Term> values, const Meanings& meanings,
                             const Test& wants_name) {
  std::vector<Term> shown(values.begin(), values.end());
  for (std::size_t i = 0; i < values.size(); ++i) {
    const Unknown& unknown = schema.unknowns[i];
    if (unknown.role == Unknown::Role::variable && wants_name(unknown, values[i]) &&
        meanings.find(unknown.name, 0) == nullptr)
      shown[i] = Term::call(unknown.name);
  }
  return shown;
}

bool needs_name(const Unknown& unknown, const Term& value) {
  return unknown.guard == "isSymbol" || (unknown.guard == "isAtom" && value.arity() != 0) ||
         (unknown.guard == named_guard && value.arity() == 0);
}

/// `let name = value in term`, for each name that it has.
Term with_lets(Term term, std::span<const Term> shown, std::span<const Term> values) {
  for (std::size_t i = values.size(); i-- > 0;) {
    if (shown[i] == values[i]) continue;
    Term body = term::replace_parts(term, [&](const Term& part, std::uint32_t depth) {
      return part.is(shown[i].symbol(), 0) ? Term::variable(depth) : Term();
    });
    if (body != term) term = Term::let(shown[i].symbol(), values[i], std::move(body));
  }
  return term;
}

Trial without_verdict(const NoValue& failure) {
  return {.result = failure.why == NoValue::Why::unknown ? Trial::Result::unknown : Trial::Result::no_verdict,
          .detail = failure.detail,
          .is_beyond_check = failure.why == NoValue::Why::out_of_range};
}

}  // namespace

Trial Judge::judge_clause(const Schema& schema, std::span<const Term> values, bool reals) {
  const std::vector<Term> shown = with_names(schema, values, meanings_, needs_name);
  const Term subject = fill_in(schema.before, schema, shown);
  if (!is_small_enough(subject)) out_of_range("an instance is too large");
  steps_ += subject.size();
  if (clauses_.empty()) {
    const Claim& claim = meanings_.claims_of(term::Symbol(statement_.clause->name)).front();
    for (const auto& clause : claim.analyses.front()->clauses->rules()) clauses_.emplace_back(clause);
  }
  ClaimJudge judge(
      meanings_, statement_, reals, clauses_,
      [&](const Term& term) { return with_lets(term, shown, values); }, steps_);
  return statement_.is_merge() ? judge.judge_merge(subject) : judge.judge_clause(subject);
}

Trial Judge::judge(const Schema& schema, std::span<const Term> values, bool reals) {
  Trial trial;
  try {
    if (statement_.clause != nullptr) return judge_clause(schema, values, reals);
    rewrite(schema, values, trial);
  } catch (const NoValue& failure) {
    return without_verdict(failure);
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
  const std::vector<Term> shown =
      with_names(schema, values, meanings_, [&](const Unknown& unknown, const Term& value) {
        return needs_name(unknown, value) || (name_numbers && unknown.guard.empty() && value.arity() == 0 &&
                                              schema.types[unknown.type].kind != Type::Kind::size);
      });
  std::vector<term::Symbol> names;
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (shown[i] != values[i]) names.push_back(shown[i].symbol());
  }
  if (name_numbers && names.empty()) return false;
  const Term subject = names.empty() ? trial.before : fill_in(schema.before, schema, shown);
  const auto result = apply_with_fuel(matcher, subject);
  if (result && std::ranges::count(schema.unknowns, named_guard, &Unknown::guard) != 0) {
    // The reader needs the names too, to see why the rule fired.
    trial.before = with_lets(subject, shown, values);
    trial.after = with_lets(*result, shown, values);
  } else if (result) {
    trial.after = names.empty() ? *result : fill_in(symbols_to_variables(*result, names), schema, values);
  }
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
    trial.is_beyond_check = failure.why == NoValue::Why::out_of_range;
  }
  steps_ += evaluator.steps();
  try {
    if (before && trial.refutes()) trial.value_before = before->to_term();
  } catch (const NoValue& failure) {
    trial = without_verdict(failure);
  }
  return evaluator.difference();
}

}  // namespace hoist::pack::soundness
