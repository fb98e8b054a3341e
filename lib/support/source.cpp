#include <hoist/support/source.hpp>

#include <algorithm>
#include <optional>
#include <utility>

#include <hoist/support/diagnostic.hpp>
#include <hoist/support/files.hpp>

#include "utf8.hpp"

namespace hoist::support {
namespace {

enum class ByteOrder { little, big };

/// Without a mark, UTF-16 shows in the zero high bytes of its ASCII characters. UTF-8 text has no zeros.
std::optional<ByteOrder> utf16_order(std::string_view bytes) {
  if (bytes.starts_with("\xFF\xFE")) return ByteOrder::little;
  if (bytes.starts_with("\xFE\xFF")) return ByteOrder::big;
  const std::size_t units = std::min<std::size_t>(bytes.size() / 2, 2048);
  std::size_t little = 0;
  std::size_t big = 0;
  for (std::size_t unit = 0; unit < units; ++unit) {
    big += bytes[2 * unit] == 0 ? 1 : 0;
    little += bytes[2 * unit + 1] == 0 ? 1 : 0;
  }
  if (bytes.size() % 2 != 0 || std::max(little, big) * 4 <= units) return std::nullopt;
  return little >= big ? ByteOrder::little : ByteOrder::big;
}

void append_utf8(std::string& text, char32_t code) {
  if (code < 0x80) {
    text += static_cast<char>(code);
    return;
  }
  const unsigned trailing = code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
  text += static_cast<char>((0xFF80U >> trailing) | (code >> (6 * trailing)));
  for (unsigned left = trailing; left-- > 0;)
    text += static_cast<char>(0x80U | ((code >> (6 * left)) & 0x3FU));
}

/// A lone surrogate or an odd last byte becomes invalid UTF-8, which is then reported at its place.
std::string utf16_to_utf8(std::string_view bytes, ByteOrder order) {
  const auto unit_at = [&](std::size_t at) -> char32_t {
    const char32_t first = static_cast<unsigned char>(bytes[at]);
    const char32_t second = static_cast<unsigned char>(bytes[at + 1]);
    return order == ByteOrder::little ? first | (second << 8U) : second | (first << 8U);
  };
  std::string text;
  for (std::size_t at = 0; at + 1 < bytes.size(); at += 2) {
    char32_t code = unit_at(at);
    if ((code & 0xFC00U) == 0xD800 && at + 3 < bytes.size() && (unit_at(at + 2) & 0xFC00U) == 0xDC00) {
      at += 2;
      code = 0x10000 + ((code & 0x3FFU) << 10U) + (unit_at(at) & 0x3FFU);
    }
    append_utf8(text, code);
  }
  if (bytes.size() % 2 != 0) text += '\xFF';
  return text;
}

/// A file that has been converted more than once may begin with several.
void drop_byte_order_marks(std::string& text) {
  constexpr std::string_view mark = "\xEF\xBB\xBF";
  std::string_view rest = text;
  while (rest.starts_with(mark)) rest.remove_prefix(mark.size());
  text.erase(0, text.size() - rest.size());
}

void normalize_line_ends(std::string& text) {
  std::size_t kept = text.find('\r');
  if (kept == std::string::npos) return;
  for (std::size_t at = kept; at < text.size(); ++at) {
    const char byte = text[at];
    if (byte == '\r' && text[at + 1] == '\n') continue;
    text[kept++] = byte == '\r' ? '\n' : byte;
  }
  text.resize(kept);
}

}  // namespace

std::size_t Place::line() const {
  if (!source) return 0;
  // Places are mostly asked for in order, so counting goes on from the last one.
  thread_local struct {
    std::weak_ptr<const Source> source;
    std::size_t offset = 0;
    std::size_t line = 1;
  } last;
  if (last.source.lock() != source) last = {source, 0, 1};
  const std::size_t target = std::min(offset, source->text.size());
  const char* text = source->text.data();
  const auto between = static_cast<std::size_t>(
      std::count(text + std::min(target, last.offset), text + std::max(target, last.offset), '\n'));
  last.line = target < last.offset ? last.line - between : last.line + between;
  last.offset = target;
  return last.line;
}

std::size_t Place::column() const {
  if (!source) return 0;
  const std::string_view before = std::string_view(source->text).substr(0, offset);
  return 1 + detail::count_code_points(before.substr(detail::line_start(before, offset)));
}

std::string Place::to_string() const {
  if (!source) return {};
  return source->name + ':' + std::to_string(line()) + ':' + std::to_string(column());
}

std::string_view Place::text() const {
  if (!source || offset > source->text.size()) return {};
  return std::string_view(source->text).substr(offset, length);
}

SourcePtr make_source(std::string name, std::string text) {
  return std::make_shared<const Source>(Source{std::move(name), std::move(text)});
}

SourcePtr decode_source(std::string name, std::string bytes) {
  const std::optional<ByteOrder> order = utf16_order(bytes);
  if (order) bytes = utf16_to_utf8(bytes, *order);
  drop_byte_order_marks(bytes);
  normalize_line_ends(bytes);
  SourcePtr source = make_source(std::move(name), std::move(bytes));

  const std::string_view text = source->text;
  for (std::size_t at = 0; at < text.size();) {
    if (text[at] == 0) {
      throw InputError({source, at, 1}, "this is not text: it holds a zero byte", "give a UTF-8 text file");
    }
    const std::size_t length = detail::sequence_length(text, at);
    if (length == 0) {
      throw InputError({source, at, 1}, order ? "invalid UTF-16" : "invalid UTF-8", "save the file as UTF-8");
    }
    at += length;
  }
  return source;
}

SourcePtr read_source(const std::string& path, std::size_t max_bytes) {
  return decode_source(path == "-" ? "<stdin>" : path, read_bytes(path, max_bytes));
}

}  // namespace hoist::support
