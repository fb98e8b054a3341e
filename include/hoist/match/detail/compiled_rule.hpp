#pragma once

#include <optional>
#include <vector>

#include "hoist/core/protocol.hpp"
#include "hoist/match/detail/builder.hpp"
#include "hoist/match/detail/pattern.hpp"

namespace hoist::pack::matching {

struct CompiledCondition {
  Builder value;
  std::optional<Pattern> pattern;
  bool is_negated = false;
  /// It is among its variable's `guards`.
  bool is_guard = false;
  /// Its variable's `kinds` say all that it does.
  bool tests_kind = false;
};

/// The one form of a rule, whatever it is applied to: a pattern, conditions and a right side.
struct CompiledRule {
  /// `source` must outlive it. Throws `support::InputError`.
  explicit CompiledRule(const Rule& source, std::size_t most_parts = PatternCompiler::max_parts);

  const Rule& rule;
  Variables variables;
  Pattern left;
  std::vector<CompiledCondition> conditions;
  Builder right;
  std::uint32_t binder_count = 0;
  bool has_units = false;
  /// Each of its patterns can match a node in one way at most, so it needs no search (see straight.hpp).
  bool is_straight = false;
  static constexpr std::size_t most_straight_variables = 32;
  /// Where it fails on a sum without units, it fails on every part of that sum.
  bool fails_on_parts_of_sum = false;
  /// No other rule of this process has it.
  std::uint64_t serial;
};

/// The rule with each of its alternatives in the place of `|`, in the order in which they are tried; or else
/// the rule itself. A decision tree can tell those apart.
[[nodiscard]] std::vector<std::shared_ptr<const Rule>> variants_of(const std::shared_ptr<const Rule>& rule);

/// Whether a condition holds only if its first argument is a leaf.
[[nodiscard]] bool demands_leaf(const Rule& rule, const Term& test);

/// How many levels of a term decide whether a rule applies, as `hoist::depth_at` counts them.
///
/// A repeated variable, a condition or a `$( )` can look at any depth, unless the rule also demands that the
/// variable be a leaf: then the variable's own level is the last that matters. That keeps `norm` of constant
/// folding linear.
[[nodiscard]] Depth reach_of(const Rule& rule);

}  // namespace hoist::pack::matching
