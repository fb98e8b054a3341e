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

void append_number(std::string& out, std::uint64_t number);

/// Text that is written a few bytes at a time. Unlike a string's, its appends are inlined.
class TextBuffer {
 public:
  [[nodiscard]] std::string_view text() const { return {bytes_.data(), size_}; }
  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] bool empty() const { return size_ == 0; }
  void clear() { size_ = 0; }

  HOIST_INLINE TextBuffer& operator+=(std::string_view text) {
    if (text.empty()) return *this;
    std::memcpy(room_for(text.size()), text.data(), text.size());
    size_ += text.size();
    return *this;
  }
  HOIST_INLINE TextBuffer& operator+=(char byte) { return *this += std::string_view(&byte, 1); }

  friend void append_number(TextBuffer& out, std::uint64_t number);

 private:
  char* room_for(std::size_t count) {
    if (size_ + count > bytes_.size()) [[unlikely]]
      grow(count);
    return bytes_.data() + size_;
  }
  [[gnu::noinline]] void grow(std::size_t count) { bytes_.resize(2 * size_ + count); }

  std::string bytes_;
  std::size_t size_ = 0;
};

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
  append_list(out, strings, [&](std::string_view text) { out += json_string(text); });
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
