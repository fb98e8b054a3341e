#include <hoist/support/c_literal.hpp>

namespace hoist::support {

std::string c_string_literal(std::string_view bytes) {
  std::string literal = "\"";
  for (const char byte : bytes) {
    const auto code = static_cast<unsigned char>(byte);
    const char last = literal.back();
    const bool comment_mark = (last == '*' && byte == '/') || (last == '/' && byte == '*');
    if (byte == '"' || byte == '\\' || (byte == '?' && last == '?')) {
      literal += {'\\', byte};
    } else if (byte == '\n') {
      literal += "\\n";
    } else if (byte == '\t') {
      literal += "\\t";
    } else if (code < 0x20 || code >= 0x7F || comment_mark) {
      // An octal escape ends after three digits; a hexadecimal one would swallow the next character.
      literal += '\\';
      for (const unsigned shift : {6U, 3U, 0U}) literal += static_cast<char>('0' + ((code >> shift) & 7U));
    } else {
      literal += byte;
    }
  }
  return literal + '"';
}

}  // namespace hoist::support
