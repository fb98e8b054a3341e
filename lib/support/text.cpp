#include <hoist/support/text.hpp>

#include <utf8cpp/utf8.h>

#include <iterator>

namespace hoist::support {

std::size_t character_length(std::string_view text) {
  constexpr std::size_t longest = 4;
  const std::string_view start = text.substr(0, longest);
  auto next = start.begin();
  if (utf8::find_invalid(next, start.end()) == next) return 0;
  utf8::unchecked::next(next);
  return static_cast<std::size_t>(next - start.begin());
}

std::string latin1_to_utf8(std::string_view bytes) {
  std::string text;
  const auto* codes = reinterpret_cast<const unsigned char*>(bytes.data());
  utf8::utf32to8(codes, codes + bytes.size(), std::back_inserter(text));
  return text;
}

}  // namespace hoist::support
