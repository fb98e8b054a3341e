#include <hoist/support/source.hpp>

#include <utf8cpp/utf8.h>

#include <algorithm>
#include <iterator>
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

/// A lone surrogate or an odd last byte becomes invalid UTF-8, which is then reported at its place.
std::string utf16_to_utf8(std::string_view bytes, ByteOrder order) {
  const std::size_t high = order == ByteOrder::little ? 1 : 0;
  const auto byte = [&](std::size_t at) { return static_cast<unsigned char>(bytes[at]); };
  std::u16string units;
  for (std::size_t at = 0; at + 1 < bytes.size(); at += 2)
    units += static_cast<char16_t>(256 * byte(at + high) + byte(at + 1 - high));
  std::string text;
  try {
    utf8::utf16to8(units.begin(), units.end(), std::back_inserter(text));
  } catch (const utf8::exception&) {
    return text + '\xFF';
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
  const auto valid = static_cast<std::size_t>(utf8::find_invalid(text.begin(), text.end()) - text.begin());
  if (const std::size_t zero = text.find('\0'); zero < valid)
    throw InputError({source, zero, 1}, "this is not text: it holds a zero byte", "give a UTF-8 text file");
  if (valid < text.size())
    throw InputError({source, valid, 1}, order ? "invalid UTF-16" : "invalid UTF-8",
                     "save the file as UTF-8");
  return source;
}

SourcePtr read_source(const std::string& path, std::size_t max_bytes) {
  return decode_source(path == "-" ? "<stdin>" : path, read_bytes(path, max_bytes));
}

}  // namespace hoist::support
