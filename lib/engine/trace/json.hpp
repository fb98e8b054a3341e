#pragma once

// Writes JSON as text, without building a document first.

#include <cstdint>
#include <string>
#include <string_view>

#include <hoist/trace/form.hpp>

namespace hoist::trace::detail {

/// A JSON string. Bytes that are not UTF-8 become U+FFFD.
/// Defined in records.cpp, so that only one file compiles the JSON library.
std::string json_string(std::string_view text);
std::string json_form(const Form& form);

void append_number(std::string& out, std::uint64_t number);

/// Appends `open`, the items with commas between them, and `close`.
template <class Items, class Append>
void append_list(std::string& out, const Items& items, const Append& append, char open = '[',
                 char close = ']') {
  out += open;
  bool first = true;
  for (const auto& item : items) {
    if (!first) out += ',';
    first = false;
    append(item);
  }
  out += close;
}

template <class Numbers>
void append_numbers(std::string& out, const Numbers& numbers) {
  append_list(out, numbers, [&](std::uint64_t number) { append_number(out, number); });
}

template <class Strings>
void append_strings(std::string& out, const Strings& strings) {
  append_list(out, strings, [&](std::string_view text) { out += json_string(text); });
}

/// Appends a JSON object of names and numbers.
template <class Counts>
void append_counts(std::string& out, const Counts& counts) {
  const auto append = [&](const auto& entry) {
    out += json_string(entry.first) + ':';
    append_number(out, entry.second);
  };
  append_list(out, counts, append, '{', '}');
}

}  // namespace hoist::trace::detail
