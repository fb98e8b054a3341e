#pragma once

// Writes JSON as text, without building a document first.

#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>

#include <hoist/core/detail/inline.hpp>
#include <hoist/trace/form.hpp>

namespace hoist::trace::detail {

/// A JSON string. Bytes that are not UTF-8 become U+FFFD.
/// Defined in records.cpp, so that only one file compiles the JSON library.
std::string json_string(std::string_view text);
std::string json_form(const Form& form);
/// What follows the label in `json_form`.
std::string json_after_label(const Form& form);

inline bool needs_no_escapes(std::string_view text) {
  for (const char byte : text) {  // NOLINT(readability-use-anyofallof): unrolling only slows short names
    if (byte < ' ' || byte > '~' || byte == '"' || byte == '\\') return false;
  }
  return true;
}

void append_number(std::string& out, std::uint64_t number);

/// Text that is written a few bytes at a time. Unlike a string's, its appends are inlined.
class TextBuffer {
 public:
  TextBuffer() = default;
  TextBuffer(const TextBuffer&) = delete;
  TextBuffer& operator=(const TextBuffer&) = delete;
  ~TextBuffer() = default;

  [[nodiscard]] std::string_view text() const { return {bytes_.data(), size()}; }
  [[nodiscard]] std::size_t size() const { return static_cast<std::size_t>(end_ - bytes_.data()); }
  [[nodiscard]] bool empty() const { return end_ == bytes_.data(); }
  void clear() { end_ = bytes_.data(); }

  HOIST_INLINE TextBuffer& operator+=(std::string_view text) {
    if (text.empty()) return *this;
    char* const start = room_for(text.size());
    std::memcpy(start, text.data(), text.size());
    end_ = start + text.size();
    return *this;
  }
  HOIST_INLINE TextBuffer& operator+=(char byte) { return *this += std::string_view(&byte, 1); }

  friend void append_number(TextBuffer& out, std::uint64_t number);

 private:
  HOIST_INLINE char* room_for(std::size_t count) {
    if (count > static_cast<std::size_t>(limit_ - end_)) [[unlikely]]
      grow(count);
    return end_;
  }
  void grow(std::size_t count);

  std::string bytes_;
  char* end_ = bytes_.data();
  char* limit_ = end_;
};

/// Appends `json_string(text)`.
template <class Out>
HOIST_INLINE void append_string(Out& out, std::string_view text) {
  if (needs_no_escapes(text)) {
    ((out += '"') += text) += '"';
  } else {
    out += json_string(text);
  }
}

void append_number(TextBuffer& out, std::uint64_t number);

/// Appends `open`, the items with commas between them, and `close`.
template <class Out, class Items, class Append>
void append_list(Out& out, const Items& items, const Append& append, char open = '[', char close = ']') {
  out += open;
  bool first = true;
  for (const auto& item : items) {
    if (!first) out += ',';
    first = false;
    append(item);
  }
  out += close;
}

template <class Out, class Numbers>
void append_numbers(Out& out, const Numbers& numbers) {
  append_list(out, numbers, [&](std::uint64_t number) { append_number(out, number); });
}

template <class Out, class Strings>
void append_strings(Out& out, const Strings& strings) {
  append_list(out, strings, [&](std::string_view text) { append_string(out, text); });
}

/// Appends a JSON object of names and numbers.
template <class Out, class Counts>
void append_counts(Out& out, const Counts& counts) {
  const auto append = [&](const auto& entry) {
    out += json_string(entry.first) + ':';
    append_number(out, entry.second);
  };
  append_list(out, counts, append, '{', '}');
}

}  // namespace hoist::trace::detail
