#pragma once

// Spelling rules that the tokenizer, the parser and the printer must agree on.

#include <string_view>

namespace hoist::term::detail {

/// Whether the whole text is one `name` token.
[[nodiscard]] bool is_plain_name(std::string_view text);

[[nodiscard]] inline bool is_keyword(std::string_view name) {
  return name == "fun" || name == "let" || name == "in" || name == "inf" || name == "nan";
}

}  // namespace hoist::term::detail
