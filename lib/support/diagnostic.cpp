#include <hoist/support/diagnostic.hpp>

#include <algorithm>
#include <utility>

#include <hoist/support/text.hpp>

#include "utf8.hpp"

namespace hoist::support {
namespace {

/// Bytes shown on either side of the caret.
constexpr std::size_t excerpt_reach = 100;

/// Keeps a file's control characters and invalid bytes from reaching the terminal.
std::string printable(std::string_view text) {
  std::string shown;
  for (std::size_t at = 0; at < text.size();) {
    const auto byte = static_cast<unsigned char>(text[at]);
    const std::size_t length = character_length(text.substr(at));
    const bool control = (byte < 0x20 && byte != '\t' && byte != '\n') || byte == 0x7F ||
                         (byte == 0xC2 && length == 2 && static_cast<unsigned char>(text[at + 1]) < 0xA0);
    shown += length == 0 || control ? "?" : text.substr(at, length);
    at += std::max<std::size_t>(length, 1);
  }
  return shown;
}

std::string excerpt(const Place& place) {
  const std::string_view text = place.source->text;
  const std::size_t caret = std::min(place.offset, text.size());
  const std::size_t line_begin = detail::line_start(text, caret);
  const std::size_t line_end = std::min(text.find('\n', caret), text.size());
  std::size_t begin = caret - std::min(caret - line_begin, excerpt_reach);
  std::size_t end = std::min(line_end, caret + excerpt_reach);
  while (begin < caret && detail::is_continuation(text[begin])) ++begin;
  while (end > caret && end < line_end && detail::is_continuation(text[end])) --end;

  const std::string before = (begin > line_begin ? "..." : "") + printable(text.substr(begin, caret - begin));
  const std::string_view after = text.substr(caret, end - caret);
  std::string shown = "  " + before + printable(after) + (end < line_end ? "..." : "") + "\n  ";
  for (const char byte : before) {
    if (!detail::is_continuation(byte)) shown += byte == '\t' ? '\t' : ' ';
  }
  const std::size_t width = detail::count_code_points(after.substr(0, place.length));
  return shown + '^' + std::string(width > 0 ? width - 1 : 0, '~') + '\n';
}

std::string render_entry(const Place& place, const char* label, const std::string& message) {
  const std::string heading = label + (": " + printable(message)) + '\n';
  return place.source ? printable(place.to_string()) + ": " + heading + excerpt(place) : heading;
}

std::string render_all(const std::vector<Diagnostic>& diagnostics) {
  std::string text;
  for (const Diagnostic& diagnostic : diagnostics) text += diagnostic.render();
  if (!text.empty()) text.pop_back();
  return text;
}

}  // namespace

std::string Diagnostic::render() const {
  const char* label = severity == Severity::error     ? "error"
                      : severity == Severity::warning ? "warning"
                                                      : "note";
  std::string text = render_entry(place, label, message);
  for (const Note& note : notes) text += render_entry(note.place, "note", note.message);
  if (!fix.empty()) text += render_entry({}, "help", fix);
  return text;
}

InputError::InputError(std::string message) : InputError(Place{}, std::move(message)) {}

InputError::InputError(Place place, std::string message, std::string fix)
    : InputError(Diagnostic{Severity::error, std::move(place), std::move(message), {}, std::move(fix)}) {}

InputError::InputError(Diagnostic diagnostic) : InputError(std::vector<Diagnostic>{std::move(diagnostic)}) {}

InputError::InputError(std::vector<Diagnostic> diagnostics)
    : std::runtime_error(render_all(diagnostics)), diagnostics_(std::move(diagnostics)) {}

}  // namespace hoist::support
