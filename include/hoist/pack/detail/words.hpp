#pragma once

// Small questions about the syntax of packs, and words for messages about it.

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "hoist/pack/syntax.hpp"

namespace hoist::pack::detail {

/// Where a symbol or a pattern variable of the pack is named, without its arguments.
[[nodiscard]] support::Place place_of_name(const Pack& pack, const Term& node);

/// `no arguments`, `1 rule`, `2 rules`.
[[nodiscard]] std::string count_of(std::size_t count, std::string_view noun);

[[nodiscard]] std::string joined(std::span<const std::string> parts, std::string_view separator);

/// `splitJoin(n)`.
[[nodiscard]] std::string heading_of(const Definition& definition);

/// `function`, `analysis`, `merge` or `claim`.
[[nodiscard]] std::string_view keyword_of(Clause::Kind kind);

/// The occurrences of named pattern variables, in preorder, with those in attributes and types.
[[nodiscard]] std::vector<Term> pattern_variables(const Term& pattern);

/// The symbols' nodes in the values of a rule's conditions: any may be a call of a function.
[[nodiscard]] std::vector<Term> condition_calls(const Definition& rule);

/// The rule with its parameters filled in, but no functions yet.
[[nodiscard]] Rule rule_of(const Definition& rule, std::span<const Term> arguments);
/// The same of a clause, whose left side is `name(arguments)`.
[[nodiscard]] Rule rule_of(const Clause& clause);
/// A symbol named after each parameter.
[[nodiscard]] std::vector<Term> stand_ins(const Definition& definition);

/// An argument as a term, in which `parameters` are loose variables. Null if it can only be a strategy.
[[nodiscard]] Term as_term(const Expression& argument, std::span<const std::string> parameters);

/// Whether a term in a definition with `count` parameters uses the one at `index`.
[[nodiscard]] bool mentions_parameter(const Term& term, std::size_t index, std::size_t count);

/// Which of the parameters an expression names, if any.
[[nodiscard]] std::optional<std::size_t> parameter_index(const Expression& call,
                                                         std::span<const std::string> parameters);

}  // namespace hoist::pack::detail
