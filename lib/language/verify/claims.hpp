#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "trial.hpp"
#include "value.hpp"

namespace hoist::pack::soundness {

/// Tries one clause or merge of an analysis against the analysis's claims. Throws `NoValue`.
class ClaimJudge {
 public:
  /// `matchers` are the analysis's clauses. `close` gives the symbols of a term their values. The evaluator's
  /// steps are added to `steps`.
  ClaimJudge(const Meanings& meanings, const Statement& statement, bool reals,
             std::span<const Matcher> matchers, std::function<Term(const Term&)> close, std::uint64_t& steps);

  [[nodiscard]] Trial judge_clause(const Term& subject);
  /// Of `[first term, second term]`, or of `[value, [fact…], [fact…]]`.
  [[nodiscard]] Trial judge_merge(const Term& subject);

 private:
  using Facts = std::vector<Term>;

  /// Empty if one of them is missing.
  static Facts facts_about(const Term& subject, const Claim& claim);
  Value value_of(const Term& subject);
  /// Fills in the trial, if the claim says anything about these facts.
  void judge(const Claim& claim, const Value& value, const Facts& facts, Trial& trial);
  bool holds(const Claim& claim, const Value& value, const Facts& facts);
  bool is_false_below(const Term& subject);

  const Meanings& meanings_;
  const Statement& statement_;
  std::span<const Claim> claims_;
  std::span<const Matcher> matchers_;
  bool reals_;
  std::function<Term(const Term&)> close_;
  std::uint64_t& steps_;
};

}  // namespace hoist::pack::soundness
