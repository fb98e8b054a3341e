#pragma once

#include <span>

#include "hoist/term/term.hpp"

namespace hoist::term::detail {

/// `Term::call`, but it moves from the arguments, and so touches no count.
[[nodiscard]] Term make_call(Symbol symbol, std::span<Term> arguments);

}  // namespace hoist::term::detail
