#pragma once

// Spelling rules that the tokenizer, the parser and the printer must agree on.

#include <string_view>

#include "hoist/term/term.hpp"

namespace hoist::term::detail {

/// Whether the whole text is one `name` token.
[[nodiscard]] bool is_plain_name(std::string_view text);

[[nodiscard]] inline bool is_keyword(std::string_view name) {
  return name == "fun" || name == "let" || name == "in" || name == "inf" || name == "nan";
}

/// Whether the term may be written as a parameter's type.
[[nodiscard]] inline bool is_type(const Term& term) {
  return term.is(Kind::call) || term.is(Kind::meta) || term.is(Kind::form);
}

}  // namespace hoist::term::detail
