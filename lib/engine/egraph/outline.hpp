#pragma once

// A class holds terms that use different variables, so a pattern's binders mean nothing there. An *outline*
// is the pattern with each binder written as a call, which finds the places where the pattern may match.

#include <cstdint>
#include <unordered_map>

#include "hoist/match/rule.hpp"

namespace hoist::egraph {

/// The root of `pattern`, as an outline has it, over `children`.
[[nodiscard]] Term outline_node(const Term& pattern, std::span<Term> children);
/// The outline of a left side, with no names, tests or attributes.
[[nodiscard]] Term outline_of(const Term& pattern);

/// A term with the root that a part of an outline, or of any other pattern, meets.
[[nodiscard]] const Term& root_met_by(const Term& pattern);
[[nodiscard]] inline std::uint32_t head_met_by(const Term& pattern) { return root_met_by(pattern).head(); }

/// How often each named variable stands in `pattern`.
[[nodiscard]] std::unordered_map<term::Symbol, std::size_t> count_variables(const Term& pattern);
/// How many levels of a term the patterns of a rule spell out, at the most.
[[nodiscard]] std::uint32_t depth_of_patterns(const pack::Rule& rule);

}  // namespace hoist::egraph
