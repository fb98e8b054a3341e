#pragma once

#include <optional>

#include "hoist/core/result.hpp"
#include "hoist/term/term.hpp"

namespace hoist::array::detail {

enum class FirstPass : bool { rows, columns };

/// The sum of a window's elements, weighted by a known kernel of rank one, as two nested dot products.
[[nodiscard]] RewriteResult<Term> separate_dot(const Term& term, FirstPass first);

/// The value of a small array of `int`s or `real`s that needs none of the program's inputs, as a literal.
[[nodiscard]] std::optional<Term> known_weights(const Term& array);

/// `[column, row]`, whose product is a literal matrix of rank one.
[[nodiscard]] std::optional<Term> weight_factors(const Term& rows);

}  // namespace hoist::array::detail
