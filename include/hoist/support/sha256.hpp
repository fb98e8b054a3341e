#pragma once

#include <string>
#include <string_view>

namespace hoist::support {

/// The SHA-256 digest, as 64 lower-case hexadecimal digits.
[[nodiscard]] std::string sha256(std::string_view bytes);

}  // namespace hoist::support
