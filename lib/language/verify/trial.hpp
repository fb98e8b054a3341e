#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "hoist/match/matcher.hpp"
#include "hoist/pack/library.hpp"
#include "hoist/verify/sound.hpp"
#include "schema.hpp"

namespace hoist::pack::soundness {

/// What one instance showed.
struct Trial {
  enum class Result : std::uint8_t {
    not_applied,  ///< the rule did not fire
    no_verdict,   ///< the left side has no value, or the instance is beyond the check
    unknown,      ///< a symbol has no meaning
    same,
    different,
    lost,  ///< only the left side has a value
  };

  Result result = Result::not_applied;
  Term before;
  Term after;
  /// Filled in when it refutes the rule.
  Term value_before;
  Term value_after;
  /// Why there was no value; or the unknown symbol.
  std::string detail;
  /// Set if it was judged as a program: how those differ from conditions here.
  std::string_view difference;
  /// The values are the same, but for an integer in place of a float or the reverse.
  bool changes_type = false;
  /// There is no verdict, though the left side may have a value.
  bool is_beyond_check = false;

  [[nodiscard]] bool refutes() const { return result == Result::different || result == Result::lost; }
};

/// Tries one statement on instances.
class Judge {
 public:
  Judge(const Library& library, const Statement& statement, const Meanings& meanings)
      : library_(library), statement_(statement), rule_(*statement.rule), meanings_(meanings) {}

  [[nodiscard]] Trial judge(const Schema& schema, std::span<const Term> values, bool reals);
  /// The evaluator's steps so far.
  [[nodiscard]] std::uint64_t steps() const { return steps_; }

 private:
  Trial judge_clause(const Schema& schema, std::span<const Term> values, bool reals);
  void rewrite(const Schema& schema, std::span<const Term> values, Trial& trial);
  bool rewrite_with_names(const Matcher& matcher, const Schema& schema, std::span<const Term> values,
                          bool name_numbers, Trial& trial) const;
  /// Returns `Evaluator::difference`.
  std::string_view compare(const Schema& schema, bool reals, matching::Dialect dialect, Trial& trial);

  const Library& library_;
  const Statement& statement_;
  const Definition& rule_;
  const Meanings& meanings_;
  std::optional<Matcher> matcher_;
  std::vector<Matcher> clauses_;
  std::uint64_t steps_ = 0;
};

}  // namespace hoist::pack::soundness
