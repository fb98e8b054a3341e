#pragma once

#include <string>
#include <string_view>

namespace hoist::term::detail {

/// A symbol's name, between backticks if it would not read back otherwise.
[[nodiscard]] std::string spell_name(std::string_view name);
[[nodiscard]] std::string spell_string(std::string_view text);
/// The shortest text that reads back as the same real, and never as an integer.
[[nodiscard]] std::string spell_real(double value);

}  // namespace hoist::term::detail
