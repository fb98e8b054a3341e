#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "hoist/match/rule.hpp"
#include "hoist/term/term.hpp"

namespace hoist::pack {

/// The functions that every condition may call: `isInt`, `eval`, `lt`, `occurs`, … (see docs/patterns.md).
[[nodiscard]] std::vector<std::shared_ptr<const Function>> standard_functions();

/// The symbol `true` or `false`, as a predicate returns it.
[[nodiscard]] const Term& truth(bool value);

/// What `eval` gives: the number or truth value of arithmetic over literals. Nothing for any other term,
/// for integer overflow, or for an integer division by zero.
[[nodiscard]] std::optional<Term> evaluate_constant(const Term& term);

}  // namespace hoist::pack
