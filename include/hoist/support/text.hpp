#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace hoist::support {

/// The bytes of the well-formed UTF-8 character that starts `text`, or 0 if there is none.
[[nodiscard]] std::size_t character_length(std::string_view text);

/// The same characters in UTF-8.
[[nodiscard]] std::string latin1_to_utf8(std::string_view bytes);

}  // namespace hoist::support
