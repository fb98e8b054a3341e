#pragma once

#include <string>
#include <string_view>

namespace hoist::support {

/// A C or C++ string literal, quotes included, for any bytes. It is one line of printable ASCII with no
/// trigraph and no comment mark, so it is also safe inside either kind of comment.
[[nodiscard]] std::string c_string_literal(std::string_view bytes);

}  // namespace hoist::support
