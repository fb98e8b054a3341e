#pragma once

/// \file
/// Integers of any size, to and from text.

#include <string>
#include <string_view>

#include "hoist/term/term.hpp"

namespace hoist::term {

/// Reads `-12` or `0xFF`. Null if the text is anything else. Throws `std::bad_alloc` if memory is too small.
[[nodiscard]] Term parse_integer(std::string_view text);

/// The decimal digits of an integer of either kind, after its sign.
[[nodiscard]] std::string integer_text(const Term& integer);

}  // namespace hoist::term
