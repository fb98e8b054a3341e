#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "hoist/support/diagnostic.hpp"
#include "hoist/term/term.hpp"

namespace hoist::pack {

class Library;
struct Clause;
struct Definition;
struct Pack;

/// The options of `check_soundness`.
struct SoundOptions {
  /// The seed of the random terms.
  std::uint64_t seed = 1;
  /// How many instances of each rule to compare.
  std::size_t trials = 400;
  /// Once it is set, the rules that are left are untested.
  const std::atomic<bool>* cancel = nullptr;
};

/// What is checked: that a rule keeps values, or that a clause of an analysis keeps the analysis's claim.
struct Statement {
  /// For a clause, a stand-in that is named `low#2` or `merge low#1`, and whose left side is the term
  /// analysed.
  const Definition* rule = nullptr;
  /// The clause of an analysis that is checked, or null for a rule.
  const Clause* clause = nullptr;
  /// Which of the analysis's clauses, or of its merges, it is.
  std::size_t index = 0;
  /// Owns `rule`, where that is a stand-in.
  std::shared_ptr<const Definition> stand_in = {};

  /// Whether it is a `merge` clause.
  [[nodiscard]] bool is_merge() const;
  /// "rule `mulOne`", or "clause 2 of `low`".
  [[nodiscard]] std::string title() const;
};

/// What random testing found of one rule, or of one clause of an analysis.
struct RuleVerdict {
  /// The possible verdicts.
  enum class Status : std::uint8_t {
    passed,    ///< every instance kept its value
    refuted,   ///< an instance changed its value, or lost it
    untested,  ///< too few instances could be compared
  };

  /// The rule that was tested.
  const Definition* rule = nullptr;
  /// The verdict.
  Status status = Status::untested;
  /// The instances on which the rule fired and the left side had a value.
  std::size_t instances = 0;
  /// If refuted: a closed instance, which has been shrunk.
  Term before;
  /// If refuted: what the rule made of that instance. For a clause, it is the fact.
  Term after;
  /// If refuted: the value of `before`.
  std::string value_before;
  /// If refuted: the value of `after`.
  std::string value_after;
  /// If untested, why.
  std::string reason;
  /// Untested by design: it mentions a symbol whose meaning is declared to be `syntax`.
  bool rewrites_syntax = false;
  /// What to do about it, if that is known.
  std::string fix;
  /// What was checked. `rule` is that of this statement.
  Statement statement = {};
  /// How many instances were beyond the check, as by an overflow.
  std::size_t left_out = 0;
  /// Why, if that makes a pass weak evidence.
  std::string left_out_because = {};

  /// "passed", "refuted" or "untested".
  [[nodiscard]] const char* status_name() const;
  /// Names the rule, and gives the counterexample or the reason. May have several lines.
  [[nodiscard]] std::string message() const;
  /// At the rule's name: an error if refuted, a warning if untested (but by design), else a note.
  [[nodiscard]] support::Diagnostic diagnostic() const;
};

/// Tests each rule that `pack` itself defines: applies it to random closed terms, and evaluates them before
/// and after. Then tests each clause of its analyses that have a claim. The same seed gives the same
/// verdicts. Throws `support::InputError` for a bad `meaning` or `claim`.
///
/// \snippet reference/tools.cpp check_soundness
[[nodiscard]] std::vector<RuleVerdict> check_soundness(const Library& library, const Pack& pack,
                                                       const SoundOptions& options = {});

}  // namespace hoist::pack
