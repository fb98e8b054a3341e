#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "node.hpp"

namespace hoist::mote::detail {

enum class TokenKind : std::uint8_t { word, number, string, sign, newline, indent, dedent, end };

struct Token {
  TokenKind kind;
  std::string_view text;
  std::size_t offset;
};

/// Joins continued lines, and turns indentation into tokens. The last token is `end`.
[[nodiscard]] std::vector<Token> tokenize(const support::SourcePtr& source);

/// The value of a `number` or `string` token. One character in single quotes is an integer, as in C.
[[nodiscard]] Tree number_literal(const Place& place);
[[nodiscard]] Tree string_literal(const Place& place);

}  // namespace hoist::mote::detail
