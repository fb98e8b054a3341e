// The values of number and string tokens.
#include <cctype>
#include <cfloat>
#include <charconv>

#include "hoist/support/numbers.hpp"
#include "tokens.hpp"

namespace hoist::mote::detail {
namespace {

Tree real_literal(std::string_view digits, const Place& place) {
  Node node{Kind::real, place, {}, {.element = "double", .is_weak = true}};
  if (digits.ends_with('f')) {
    node.type = {"float"};
    digits.remove_suffix(1);
  }
  if (support::parse_real(digits, node.real) != std::errc())
    throw InputError(place, "this is not a number that C can hold");
  if (node.type.element == "float" && node.real <= FLT_MAX) node.real = static_cast<float>(node.real);
  return make(std::move(node));
}

/// Reads the escape after the backslash at `text[at]`, and leaves `at` on its last character.
char escaped_byte(std::string_view text, std::size_t& at, const Place& place) {
  constexpr std::string_view letters = "abfnrtv\\'\"?";
  constexpr std::string_view bytes = "\a\b\f\n\r\t\v\\'\"?";
  if (const std::size_t known = letters.find(text[++at]); known != std::string_view::npos)
    return bytes[known];
  const bool is_hexadecimal = text[at] == 'x';
  const std::string_view digits = text.substr(is_hexadecimal ? at + 1 : at, is_hexadecimal ? 2 : 3);
  unsigned char value = 0;
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), value, is_hexadecimal ? 16 : 8);
  if (error != std::errc())
    throw InputError(place, "the string has an unknown escape", "write \\\\ for a backslash");
  at = static_cast<std::size_t>(end - text.data()) - 1;
  return static_cast<char>(value);
}

}  // namespace

Tree number_literal(const Place& place) {
  std::string text;
  for (const char letter : place.text()) {
    if (letter != '_') text += static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  }
  std::string_view digits = text;
  int base = digits.starts_with("0x") ? 16 : digits.starts_with("0b") ? 2 : digits.starts_with("0o") ? 8 : 10;
  if (base != 10) {
    digits.remove_prefix(2);
  } else if (digits.find_first_of(".ef") != std::string_view::npos) {
    return real_literal(digits, place);
  } else if (digits.starts_with('0')) {
    base = 8;
  }
  std::uint64_t value = 0;
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), value, base);
  const std::string_view suffix(end, digits.end());
  if (error != std::errc() || suffix.size() > 3 || suffix.find_first_not_of("ul") != std::string_view::npos) {
    throw InputError(place, "this is not a number that C can hold");
  }
  const bool wants_unsigned = suffix.find('u') != std::string_view::npos;
  const bool is_long = suffix.find('l') != std::string_view::npos;
  const char* element = wants_unsigned || value > INT64_MAX ? "uint64_t" : "int64_t";
  if (!is_long && value <= UINT32_MAX && (wants_unsigned || base != 10)) element = "uint32_t";
  if (!is_long && value <= INT32_MAX && !wants_unsigned) element = "int";
  return integer_literal(static_cast<std::int64_t>(value), place, element);
}

Tree string_literal(const Place& place) {
  const std::string_view whole = place.text();
  const std::size_t quotes = whole.size() >= 6 && whole[1] == whole[0] ? 3 : 1;
  const std::string_view text = whole.substr(quotes, whole.size() - 2 * quotes);
  std::string bytes;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text.substr(at, 2) == "\\\n") {
      ++at;
    } else {
      bytes += text[at] == '\\' ? escaped_byte(text, at, place) : text[at];
    }
  }
  if (whole[0] == '\'' && bytes.size() == 1)
    return integer_literal(static_cast<unsigned char>(bytes[0]), place);
  return make({Kind::string, place, {}, {"const char*"}, bytes});
}

}  // namespace hoist::mote::detail
