#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "hoist/support/source.hpp"

namespace hoist::term {

/// The kinds of token.
enum class TokenKind : std::uint8_t {
  name,         ///< `map`, `x'`, `größe`; keywords too
  quoted_name,  ///< any text between backticks, as a symbol
  meta,         ///< `?x`, `?`
  loose,        ///< `$0`: a variable whose binder is not in the text
  integer,      ///< `42`, `0xFF`
  real,         ///< `1.5`, `1e9`
  string,       ///< `"text"`
  punctuation,  ///< `( ) [ ] { } , ; : . .. ... = => -> <+ |> | + - * / % == != < <= > >= @ && || ! $`
  invalid,      ///< a character that starts no token, or an unfinished string
  end,          ///< the end of the text
};

/// One token, as a range of its source.
struct Token {
  /// What it is.
  TokenKind kind;
  /// The number of bytes before it.
  std::uint32_t offset;
  /// The number of bytes in it.
  std::uint32_t length;
};

/// A cursor over the tokens of a term, a strategy or a pack. Comments run from `#` to the end of the line.
/// Splitting never fails: what is no token is an `invalid` one, which `unexpected` describes.
class Tokens {
 public:
  /// Splits the source, and starts at its first token.
  explicit Tokens(std::shared_ptr<const support::Source> source);

  /// The current token, or one that is `ahead` of it. Past the end, it is the `end` token.
  [[nodiscard]] const Token& peek(std::size_t ahead = 0) const {
    return position_ + ahead < tokens_.size() ? tokens_[position_ + ahead] : tokens_.back();
  }
  /// Returns the current token and moves on; stays on the `end` token.
  const Token& next() {
    const Token& token = peek();
    if (token.kind != TokenKind::end) ++position_;
    return token;
  }
  /// Whether the token is the given punctuation or (unquoted) name.
  [[nodiscard]] bool at(std::string_view spelling, std::size_t ahead = 0) const {
    const Token& token = peek(ahead);
    return text(token) == spelling && (token.kind == TokenKind::punctuation || token.kind == TokenKind::name);
  }
  /// Moves on if the current token has this spelling, and says whether it had.
  bool accept(std::string_view spelling) {
    if (!at(spelling)) return false;
    ++position_;
    return true;
  }
  /// Returns the current token and moves on, or throws `InputError` if it has another spelling.
  const Token& expect(std::string_view spelling);
  /// Throws an `InputError` at the current token: "expected <expected>, found ...". It names curly
  /// quotes, `->` for `=>` and the like.
  [[noreturn]] void unexpected(std::string_view expected) const;

  /// The number of the current token.
  [[nodiscard]] std::size_t position() const { return position_; }
  /// Goes to a token whose number `position` gave.
  void seek(std::size_t position) { position_ = position; }

  /// The token as it was written.
  [[nodiscard]] std::string_view text(const Token& token) const {
    return {text_.data() + token.offset, token.length};
  }
  /// The text of a name, a string or a pattern variable, without quotes, escapes or the `?`.
  [[nodiscard]] std::string value(const Token& token) const;
  /// The blanks and comments between the token before and the current one: where `##` lines are.
  [[nodiscard]] std::string_view leading_text() const;
  /// Whether the current token is the first on its line.
  [[nodiscard]] bool starts_line() const;

  /// Where a token was written.
  [[nodiscard]] support::Place place(const Token& token) const;
  /// Where the token with this number was written.
  [[nodiscard]] support::Place place_at(std::size_t position) const { return place(tokens_[position]); }
  /// From the token at `position` to the last one consumed.
  [[nodiscard]] support::Place place_since(std::size_t position) const;
  /// The text that was split.
  [[nodiscard]] const std::shared_ptr<const support::Source>& source() const { return source_; }

 private:
  std::shared_ptr<const support::Source> source_;
  std::string_view text_;
  std::vector<Token> tokens_;
  std::size_t position_ = 0;
};

}  // namespace hoist::term
