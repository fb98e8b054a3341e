#include "spelling.hpp"

#include "hoist/support/numbers.hpp"
#include "hoist/support/text.hpp"
#include "lexicon.hpp"

namespace hoist::term::detail {
namespace {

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
    } else if (const std::size_t length = support::character_length(text.substr(i)); length > 1) {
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

std::string spell_real(double value) { return support::real_text(value); }

}  // namespace hoist::term::detail
