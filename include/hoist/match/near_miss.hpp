#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "hoist/match/rule.hpp"
#include "hoist/term/term.hpp"

namespace hoist::pack {

/// A subterm, and where it is.
struct Site {
  /// Child numbers from the root.
  std::vector<std::size_t> path;
  /// The subterm at that path.
  Term subterm;
  /// The names of the binders above it, outermost first: pass them as `PrintOptions::scope`.
  std::vector<std::string> scope;
};

/// A place where a rule does not apply, and the furthest that its matching came.
struct NearMiss {
  /// The kinds of thing that keep a rule from applying.
  enum class Reason : std::uint8_t {
    shape,      ///< a part of the pattern met another symbol, literal or number of arguments
    scope,      ///< a plain `?b` under a binder met a term that uses the binder's variable
    clash,      ///< a repeated variable met two different terms
    condition,  ///< the pattern matched, and a condition was false
    limit,      ///< there were too many ways to match
  };

  /// Where the rule was tried.
  Site site;
  /// What kept it from applying.
  Reason reason = Reason::shape;
  /// The part of the pattern, or the condition, that failed.
  std::string expected;
  /// The term that it met; for a condition, the values of its variables.
  std::string found;
  /// For a clash, what the variable was already bound to.
  std::string earlier;
  /// All this in a sentence: "?v was `x` and then `3`".
  std::string message;
  /// Greater is nearer. Comparable between rules.
  std::size_t score = 0;
  /// If a call had no result: a line with the innermost cause, then one for each of the calls that led there.
  std::vector<std::string> causes = {};
};

/// What `find_near_misses` found.
struct NearMisses {
  /// The first places where the rule applies, in preorder.
  std::vector<Site> matches;
  /// The number of places where it applies, listed or not.
  std::size_t match_count = 0;
  /// The nearest misses, best first. A place that has no symbol in common with the pattern is left out.
  std::vector<NearMiss> misses;
};

/// The options of `find_near_misses`.
struct NearMissOptions {
  /// The most misses to list.
  std::size_t max_misses = 5;
  /// The most matches to list.
  std::size_t max_matches = 20;
};

/// Tries the rule on every subterm; a shared one is tried once, at its first place. Runs its conditions.
[[nodiscard]] NearMisses find_near_misses(const std::shared_ptr<const Rule>& rule, const Term& term,
                                          const NearMissOptions& options = {});

}  // namespace hoist::pack
