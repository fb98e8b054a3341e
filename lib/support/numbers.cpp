#include <hoist/support/numbers.hpp>

#include <fast_float/fast_float.h>

#include <array>
#include <charconv>
#include <cmath>

namespace hoist::support {
namespace {

template <class Real>
std::string shortest_digits(Real value) {
  std::array<char, 32> digits{};
  return {digits.data(), std::to_chars(digits.data(), digits.data() + digits.size(), value).ptr};
}

template <class Real>
std::string digits_with_point(Real value) {
  if (std::isnan(value)) return "nan";
  std::string text = shortest_digits(value);
  if (text.find_first_not_of("-0123456789") == std::string::npos) text += ".0";
  return text;
}

}  // namespace

std::string shortest_text(double value) { return shortest_digits(value); }
std::string shortest_text(float value) { return shortest_digits(value); }
std::string real_text(double value) { return digits_with_point(value); }
std::string real_text(float value) { return digits_with_point(value); }

std::errc parse_real(std::string_view text, double& value) {
  const char* end = text.data() + text.size();
  const auto [stop, error] = fast_float::from_chars(text.data(), end, value);
  if (error == std::errc::invalid_argument || stop != end) return std::errc::invalid_argument;
  // Older versions of the library do not report a number that is out of range.
  const bool is_nonzero = text.find_first_of("123456789") < text.find_first_of("eE");
  return is_nonzero && (value == 0 || std::isinf(value)) ? std::errc::result_out_of_range : std::errc();
}

}  // namespace hoist::support
