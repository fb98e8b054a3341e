#pragma once

/// \file
/// Floating-point numbers as text, the same in every locale and with every standard library.

#include <string>
#include <string_view>
#include <system_error>

namespace hoist::support {

/// The shortest text that reads back as `value`: `0.1`, `2`, `1e+100`, `inf`.
[[nodiscard]] std::string shortest_text(double value);
/// The same, for a `float`.
[[nodiscard]] std::string shortest_text(float value);

/// Like `shortest_text`, but never a text that reads back as an integer: `2.0`. Every NaN is `nan`.
[[nodiscard]] std::string real_text(double value);
/// The same, for a `float`.
[[nodiscard]] std::string real_text(float value);

/// Reads all of `text` as a decimal number, in the syntax of `std::from_chars`. Gives `invalid_argument` if
/// it is none, and `result_out_of_range` if a double cannot hold it; `value` is then an infinity or a zero.
[[nodiscard]] std::errc parse_real(std::string_view text, double& value);

}  // namespace hoist::support
