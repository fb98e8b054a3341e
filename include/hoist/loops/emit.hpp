#pragma once

#include <string>
#include <string_view>

#include "hoist/loops/ir.hpp"

namespace hoist::loops {

/// The C text of any node. A `file` also gets the few helpers that its nodes need, whose names start with
/// `hoist_`. The text is C99, unless vectors, prefetching or aligned or heap storage are used: those need
/// GCC 12 or Clang.
[[nodiscard]] std::string emit_c(const Node& node);

/// Whether a program may give this name to something of its own: an ASCII identifier that is no keyword of
/// C, is not reserved, and is not taken by the helpers or by the common parts of the standard library.
[[nodiscard]] bool is_free_c_name(std::string_view name);

}  // namespace hoist::loops
