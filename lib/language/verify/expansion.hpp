#pragma once

#include <string>
#include <unordered_map>
#include <vector>

#include "generator.hpp"
#include "hoist/verify/sound.hpp"

namespace hoist::pack::soundness {

/// The guard of a variable that the rule is to see as a symbol, so that no analysis knows its value.
inline constexpr std::string_view named_guard = "name";

struct Expansion {
  /// It has plain variables only: no wildcard, test, alias or alternative.
  Term left;
  /// Only for its types: it has the same runs and samples.
  Term right;
  /// The test that a variable must pass, such as `isInt`.
  std::unordered_map<term::Symbol, std::string> guards;
  /// The list of the two ends, for a variable that has a range.
  std::unordered_map<term::Symbol, Term> ranges;
  /// The literals that were drawn from samples, as in "?w = 64".
  std::vector<std::string> drawn;
};

/// One of the shapes that a statement's left side stands for: see `schema_of_pattern`.
[[nodiscard]] Expansion expand(const Statement& statement, const Meanings& meanings, Random& random,
                               std::size_t depth);

}  // namespace hoist::pack::soundness
