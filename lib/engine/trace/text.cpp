#include "text.hpp"

#include <hoist/support/diagnostic.hpp>
#include <hoist/trace/trace.hpp>

namespace hoist::trace {

std::string printable(std::string_view text) {
  static constexpr std::string_view digits = "0123456789abcdef";
  std::string shown;
  for (std::size_t at = 0; at < text.size(); ++at) {
    auto byte = static_cast<unsigned char>(text[at]);
    const bool wide_control =
        byte == 0xC2 && at + 1 < text.size() && static_cast<unsigned char>(text[at + 1]) < 0xA0;
    if (wide_control) byte = static_cast<unsigned char>(text[++at]);
    if (byte == '\n' || byte == '\t') {
      shown += ' ';
    } else if (wide_control || byte < 0x20 || byte == 0x7F) {
      shown += {'\\', 'x', digits[byte / 16], digits[byte % 16]};
    } else {
      shown += text[at];
    }
  }
  return shown;
}

namespace detail {

void refuse(const std::string& file, std::uint64_t line, const std::string& message) {
  throw support::InputError(file + ':' + std::to_string(line) + ":1: " + message);
}

std::string path_text(std::span<const std::uint32_t> tail, std::size_t depth) {
  if (depth == 0) return "root";
  std::string text;
  for (const std::uint32_t index : tail) text += (text.empty() ? "" : ".") + std::to_string(index);
  return tail.size() == depth ? text : "…" + text + " (depth " + std::to_string(depth) + ')';
}

}  // namespace detail
}  // namespace hoist::trace
