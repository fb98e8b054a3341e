#pragma once

// The lints of choices try rules on a left side whose variables have become fresh symbols. Such a term stands
// for all that the rule matches, and is itself a real input, so what happens to it is no guess.

#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "hoist/match/matcher.hpp"

namespace hoist::pack::detail {

[[nodiscard]] bool has_form(const Term& whole, term::Form form);

/// A term that the pattern matches, unless it has a test that is a predicate.
[[nodiscard]] Term example_of(const Term& pattern);

/// A rule or a clause, as the earlier or the later of two. It must outlive this.
class Overlap {
 public:
  explicit Overlap(const Rule& rule);

  /// The head of all that it matches, or 0 if that may be any.
  [[nodiscard]] std::uint32_t head() const;
  /// Whether it applies wherever `later` does: its pattern is as general, and its conditions are among those.
  [[nodiscard]] bool covers(const Overlap& later) const;

 private:
  const Rule& rule_;
  /// Each with the list of the conditions that hold of it. Empty if there would be too many.
  std::vector<std::pair<Term, Term>> instances_;
  /// Gives the list of the conditions that it needs.
  std::optional<Matcher> matcher_;
  bool has_conditions_ = false;
};

}  // namespace hoist::pack::detail
