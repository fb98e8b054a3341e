#include "spelling.hpp"

#include <array>
#include <charconv>
#include <cmath>

#include "lexicon.hpp"

namespace hoist::term::detail {
namespace {

/// The length of the well-formed UTF-8 sequence of two or more bytes that starts the text, or 0.
std::size_t multibyte_length(std::string_view text) {
  const auto byte = [&](std::size_t i) { return i < text.size() ? static_cast<unsigned char>(text[i]) : 0U; };
  const unsigned lead = byte(0);
  if (lead < 0xC2 || lead > 0xF4) return 0;
  const std::size_t length = 2U + (lead >= 0xE0 ? 1 : 0) + (lead >= 0xF0 ? 1 : 0);
  for (std::size_t i = 1; i < length; ++i) {
    if ((byte(i) & 0xC0U) != 0x80) return 0;
  }
  const bool overlong = (lead == 0xE0 && byte(1) < 0xA0) || (lead == 0xF0 && byte(1) < 0x90);
  const bool no_character = (lead == 0xED && byte(1) >= 0xA0) || (lead == 0xF4 && byte(1) >= 0x90);
  return overlong || no_character ? 0 : length;
}

std::string quote_with(char quote, std::string_view text) {
  constexpr std::string_view escaped = "\n\t\r\\";
  constexpr std::string_view hex_digits = "0123456789abcdef";
  std::string quoted(1, quote);
  for (std::size_t i = 0; i < text.size(); ++i) {
    const auto byte = static_cast<unsigned char>(text[i]);
    if (const std::size_t which = escaped.find(text[i]); which != std::string_view::npos) {
      quoted += {'\\', "ntr\\"[which]};
    } else if (text[i] == quote) {
      quoted += {'\\', quote};
    } else if (byte >= ' ' && byte <= '~') {
      quoted += text[i];
    } else if (const std::size_t length = multibyte_length(text.substr(i))) {
      quoted += text.substr(i, length);
      i += length - 1;
    } else {
      quoted += {'\\', 'x', hex_digits[byte / 16], hex_digits[byte % 16]};
    }
  }
  return quoted + quote;
}

}  // namespace

std::string spell_name(std::string_view name) {
  return is_plain_name(name) && !is_keyword(name) ? std::string(name) : quote_with('`', name);
}

std::string spell_string(std::string_view text) { return quote_with('"', text); }

std::string spell_real(double value) {
  if (std::isnan(value)) return "nan";
  if (std::isinf(value)) return value < 0 ? "-inf" : "inf";
  std::array<char, 32> digits{};
  std::string text(digits.data(), std::to_chars(digits.data(), digits.data() + digits.size(), value).ptr);
  if (text.find_first_of(".e") == std::string::npos) text += ".0";
  return text;
}

}  // namespace hoist::term::detail
