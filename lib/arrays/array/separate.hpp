#pragma once

#include "hoist/core/result.hpp"
#include "hoist/term/term.hpp"

namespace hoist::array::detail {

enum class FirstPass : bool { rows, columns };

/// The sum of a window's elements, weighted by a known kernel of rank one, as two nested dot products.
[[nodiscard]] RewriteResult<Term> separate_dot(const Term& term, FirstPass first);

}  // namespace hoist::array::detail
