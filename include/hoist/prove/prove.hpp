#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "hoist/verify/sound.hpp"

namespace hoist::pack {

/// The options of `prove`.
struct ProveOptions {
  /// The processor time for each rule.
  double seconds = 10;
  /// For the rules that are not proved. Its `cancel` stops the solver too.
  SoundOptions sampling = {};
  /// Where verdicts are kept between runs; with none, they are not.
  std::string cache_folder = {};
  /// Whether to look for a condition that mends a refuted rule.
  bool suggests = true;
};

/// The verdict on one rule, or on one clause of an analysis.
struct Proof {
  /// The possible verdicts.
  enum class Status : std::uint8_t {
    proved,   ///< it holds on every instance
    refuted,  ///< the evaluator has run a counterexample
    unknown,  ///< it has no translation, or was not decided in time
  };

  /// The rule or the clause.
  Statement statement;
  /// The verdict.
  Status status = Status::unknown;
  /// If unknown, why. If proved, what it is limited to, such as "for ?w in [8, 16]"; often empty.
  std::string reason = {};
  /// Unknown because no term meets its conditions and has a value.
  bool never_applies = false;
  /// If refuted, the counterexample; if unknown, the outcome of random testing.
  std::optional<RuleVerdict> tested = {};
  /// If refuted: a further condition under which it is proved, or empty.
  std::string suggestion = {};

  /// "proved", "refuted" or "unknown".
  [[nodiscard]] const char* status_name() const {
    return status == Status::proved ? "proved" : status == Status::refuted ? "refuted" : "unknown";
  }
};

/// Proves each rule that `pack` itself defines, and each clause of its analyses that have a claim, with Z3.
/// Throws `support::InputError` for a bad `meaning` or `claim`.
[[nodiscard]] std::vector<Proof> prove(const Library& library, const Pack& pack,
                                       const ProveOptions& options = {});

}  // namespace hoist::pack
