#include "claims.hpp"

#include <algorithm>

#include "evaluator.hpp"
#include "hoist/match/clauses.hpp"

namespace hoist::pack::soundness {
namespace {

constexpr std::uint64_t most_claim_steps = 2'000'000;

}  // namespace

ClaimJudge::ClaimJudge(const Meanings& meanings, const Statement& statement, bool reals,
                       std::span<const Matcher> matchers, std::function<Term(const Term&)> close,
                       std::uint64_t& steps)
    : meanings_(meanings),
      statement_(statement),
      claims_(meanings.claims_of(term::Symbol(statement.clause->name))),
      matchers_(matchers),
      reals_(reals),
      close_(std::move(close)),
      steps_(steps) {}

ClaimJudge::Facts ClaimJudge::facts_about(const Term& subject, const Claim& claim) {
  Facts facts;
  for (const auto& analysis : claim.analyses) {
    const auto fact = with_fuel(subject, [&](const Term& term) {
      return analysis->clauses->call({&term, 1});
    });
    if (!fact) return {};
    facts.push_back(*fact);
  }
  return facts;
}

Value ClaimJudge::value_of(const Term& subject) {
  Evaluator evaluator(meanings_, reals_, most_claim_steps);
  Value value = evaluator.evaluate(close_(subject));
  steps_ += evaluator.steps();
  return value;
}

void ClaimJudge::judge(const Claim& claim, const Value& value, const Facts& facts, Trial& trial) {
  if (facts.empty()) return;
  std::vector<Term> inputs{value.to_term()};
  inputs.insert(inputs.end(), facts.begin(), facts.end());
  const std::optional<Term> bound = apply_with_fuel(claim.conditions, Term::list(inputs));
  if (!bound) return;
  trial.value_before = inputs.front();
  trial.after = facts.size() == 1 ? facts.front() : Term::list(facts);
  Evaluator evaluator(meanings_, false, most_claim_steps);
  try {
    const Value answer = evaluator.evaluate_body(claim.body, Value::of_term(*bound).elements());
    trial.result = answer.truth() ? Trial::Result::same : Trial::Result::different;
    trial.value_after = answer.to_term();
  } catch (const NoValue& failure) {
    if (failure.why != NoValue::Why::undefined) throw;
    trial.result = Trial::Result::lost;
    trial.value_after = {};
    trial.detail = failure.detail;
  }
  steps_ += evaluator.steps();
}

bool ClaimJudge::holds(const Claim& claim, const Value& value, const Facts& facts) {
  Trial trial;
  judge(claim, value, facts, trial);
  return !facts.empty() && !trial.refutes();
}

/// If so, another clause is to blame.
bool ClaimJudge::is_false_below(const Term& subject) {
  for (const Term& child : subject.children()) {
    try {
      Trial trial;
      for (const Claim& claim : claims_) {
        if (!trial.refutes()) judge(claim, value_of(child), facts_about(child, claim), trial);
      }
      // A truth value below a claim about numbers is no fault.
      if (trial.result == Trial::Result::different || is_false_below(child)) return true;
    } catch (const NoValue&) {
      continue;
    }
  }
  return false;
}

Trial ClaimJudge::judge_clause(const Term& subject) {
  const Term call = Term::call(statement_.clause->name, {subject});
  Trial trial;
  for (std::size_t i = 0; i <= statement_.index; ++i) {
    if (apply_with_fuel(matchers_[i], call).has_value() != (i == statement_.index)) return trial;
  }
  trial.before = close_(subject);
  const Value value = value_of(subject);
  for (const Claim& claim : claims_) {
    if (!trial.refutes()) judge(claim, value, facts_about(subject, claim), trial);
  }
  return trial.refutes() && is_false_below(subject) ? Trial() : trial;
}

Trial ClaimJudge::judge_merge(const Term& subject) {
  const bool has_facts = subject.arity() == 3;
  const Value value = value_of(subject[0]);
  Trial trial;
  for (const Claim& claim : has_facts ? claims_.first(1) : claims_) {
    const auto facts_of = [&](std::size_t i) {
      return has_facts ? Facts(subject[i + 1].children().begin(), subject[i + 1].children().end())
                       : facts_about(subject[i], claim);
    };
    const Facts first = facts_of(0);
    const Facts second = facts_of(1);
    if (trial.refutes() || !holds(claim, value, first) || !holds(claim, value, second)) continue;
    Facts merged;
    for (std::size_t i = 0; i < first.size(); ++i) {
      merged.push_back(*with_fuel(
          first[i], [&](const Term& fact) { return claim.analyses[i]->clauses->merge(fact, second[i]); }));
    }
    const auto shown = [](const Facts& facts) {
      return facts.size() == 1 ? facts.front() : Term::list(facts);
    };
    trial.before = Term::list({shown(first), shown(second)});
    judge(claim, value, merged, trial);
  }
  return trial;
}

}  // namespace hoist::pack::soundness
