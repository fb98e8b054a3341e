#pragma once

#include <string>
#include <string_view>
#include <vector>

#include <hoist/support/source.hpp>

namespace hoist::tym {

struct Token {
  enum class Kind { name, number, string, symbol, newline, end_of_file };

  Kind kind;
  support::Place place;
  /// Inside brackets, a blank before a token can start a new element.
  bool after_blank = false;

  [[nodiscard]] std::string_view text() const { return place.text(); }
  [[nodiscard]] bool is(std::string_view spelling) const { return text() == spelling; }
};

/// The tokens of a source, without comments and continuations; the last is `end_of_file`.
[[nodiscard]] std::vector<Token> tokenise(const support::SourcePtr& source);

/// The characters that a string token stands for.
[[nodiscard]] std::string string_value(const Token& token);

[[nodiscard]] bool is_keyword(std::string_view name);

}  // namespace hoist::tym
