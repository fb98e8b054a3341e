#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "hoist/support/diagnostic.hpp"
#include "hoist/term/term.hpp"

namespace hoist::pack {

class Library;
struct Definition;
struct Pack;

struct SoundOptions {
  std::uint64_t seed = 1;
  /// How many instances of each rule to compare.
  std::size_t trials = 400;
  /// Once it is set, the rules that are left are untested.
  const std::atomic<bool>* cancel = nullptr;
};

struct RuleVerdict {
  enum class Status : std::uint8_t { passed, refuted, untested };

  const Definition* rule = nullptr;
  Status status = Status::untested;
  /// The instances on which the rule fired and the left side had a value.
  std::size_t instances = 0;
  /// If refuted: a shrunk closed instance, what the rule made of it, and the value of each.
  Term before;
  Term after;
  std::string value_before;
  std::string value_after;
  /// If untested, why.
  std::string reason;
  /// Untested by design: it mentions a symbol whose meaning is declared to be `syntax`.
  bool rewrites_syntax = false;
  /// What to do about it, if that is known.
  std::string fix;

  /// "passed", "refuted" or "untested".
  [[nodiscard]] const char* status_name() const;
  /// Names the rule, and gives the counterexample or the reason. May have several lines.
  [[nodiscard]] std::string message() const;
  /// At the rule's name: an error if refuted, a warning if untested (but by design), else a note.
  [[nodiscard]] support::Diagnostic diagnostic() const;
};

/// Tests each rule that `pack` itself defines: applies it to random closed terms, and evaluates them before
/// and after. The same seed gives the same verdicts. Throws `support::InputError` for a bad `meaning`.
[[nodiscard]] std::vector<RuleVerdict> check_soundness(const Library& library, const Pack& pack,
                                                       const SoundOptions& options = {});

}  // namespace hoist::pack
