#include "syntax/lexer.hpp"

#include <algorithm>
#include <charconv>
#include <set>

#include <hoist/support/diagnostic.hpp>
#include <tao/pegtl/ascii.hpp>
#include <tao/pegtl/memory_input.hpp>
#include <tao/pegtl/parse.hpp>
#include <tao/pegtl/rules.hpp>

// Outside `hoist`, whose `seq` and `one` would hide those of PEGTL.
namespace {
namespace tym_grammar {

using namespace tao::pegtl;

using LineRest = star<not_one<'\n'>>;
using CommentMark = one<'%', '#'>;
template <char Brace>
using BlockMark = seq<star<blank>, CommentMark, one<Brace>, star<blank>, at<eolf>>;
using Continuation = seq<three<'.'>, LineRest, opt<one<'\n'>>>;
using Gap = plus<sor<blank, one<'\f', '\v'>, Continuation, seq<CommentMark, LineRest>>>;
using CommentLine = seq<star<blank>, CommentMark, LineRest, one<'\n'>>;

// In `1./x` and `1...` the dot is not part of the number.
using Point = seq<one<'.'>, not_at<sor<one<'*', '/', '\\', '^', '\''>, two<'.'>>>>;
using Mantissa = sor<seq<plus<digit>, opt<Point, star<digit>>>, seq<one<'.'>, plus<digit>>>;
using Exponent = seq<one<'e', 'E', 'd', 'D'>, opt<one<'+', '-'>>, plus<digit>>;
using Number = seq<Mantissa, opt<Exponent>, star<identifier_other>>;

using SingleQuoted = seq<one<'\''>, star<sor<two<'\''>, not_one<'\'', '\n'>>>, one<'\''>>;
using Escape = seq<one<'\\'>, not_one<'\n'>>;
using DoubleQuoted = seq<one<'"'>, star<sor<two<'"'>, Escape, not_one<'"', '\n'>>>, one<'"'>>;

using Arithmetic = sor<two<'*'>, one<'*', '/', '\\', '^'>>;
using Symbol = sor<two<'&'>, two<'|'>, two<'+'>, two<'-'>, string<'.', '\''>,
                   seq<opt<one<'.'>>, Arithmetic, opt<one<'='>>>,
                   seq<one<'+', '-', '=', '~', '!', '<', '>', '&', '|'>, opt<one<'='>>>,
                   one<'(', ')', '[', ']', '{', '}', ',', ';', ':', '\'', '.', '@', '$'>>;

}  // namespace tym_grammar
}  // namespace

namespace hoist::tym {
namespace {

namespace grammar = tym_grammar;

class Lexer {
 public:
  explicit Lexer(const support::SourcePtr& source) : source_(source), input_(source->text, "") {}

  std::vector<Token> run() {
    while (true) {
      const std::size_t before = offset();
      if (before == 0 || source_->text[before - 1] == '\n') skip_comment_lines();
      accept<grammar::Gap>();
      after_blank_ = offset() != before;
      const std::size_t start = offset();
      const Token::Kind kind = scan();
      const Token token{kind, {source_, start, offset() - start}, after_blank_};
      track_brackets(token);
      const bool within_parentheses = !brackets_.empty() && brackets_.back() == '(';
      if (kind != Token::Kind::newline || !within_parentheses) tokens_.push_back(token);
      if (kind == Token::Kind::end_of_file) return std::move(tokens_);
    }
  }

 private:
  template <class Rule>
  bool accept() {
    return tao::pegtl::parse<Rule, tao::pegtl::nothing, tao::pegtl::normal, tao::pegtl::apply_mode::nothing,
                             tao::pegtl::rewind_mode::required>(input_);
  }
  [[nodiscard]] std::size_t offset() const {
    return static_cast<std::size_t>(input_.current() - source_->text.data());
  }

  void skip_comment_lines() {
    std::size_t depth = 0;
    std::size_t opening = 0;
    while (!input_.empty()) {
      if (depth == 0) opening = offset();
      if (accept<grammar::BlockMark<'{'>>()) {
        ++depth;
      } else if (depth > 0 && accept<grammar::BlockMark<'}'>>()) {
        --depth;
      } else if (depth == 0) {
        if (!accept<grammar::CommentLine>()) return;
        continue;
      }
      accept<grammar::seq<grammar::LineRest, grammar::eolf>>();
    }
    if (depth > 0) throw support::InputError({source_, opening, 2}, "this block comment is never closed");
  }

  /// A quote right after a value is a transpose; any other opens a string.
  [[nodiscard]] bool quote_transposes() const {
    if (tokens_.empty()) return false;
    if (after_blank_ && !brackets_.empty() && brackets_.back() != '(') return false;
    const Token& last = tokens_.back();
    if (last.kind == Token::Kind::name) {
      return !is_keyword(last.text()) || (last.is("end") && !brackets_.empty());
    }
    return last.kind == Token::Kind::number || last.kind == Token::Kind::string || last.is(")") ||
           last.is("]") || last.is("}") || last.is("'") || last.is(".'");
  }

  Token::Kind scan() {
    if (input_.empty()) return Token::Kind::end_of_file;
    const support::Place here{source_, offset(), 1};
    const char first = input_.peek_char();
    if (accept<grammar::one<'\n'>>()) return Token::Kind::newline;
    if (accept<grammar::identifier>()) return Token::Kind::name;
    if (accept<grammar::Number>()) return Token::Kind::number;
    if (first == '"' || (first == '\'' && !quote_transposes())) {
      if (accept<grammar::sor<grammar::SingleQuoted, grammar::DoubleQuoted>>()) return Token::Kind::string;
      throw support::InputError(here, "this string is not closed on its line");
    }
    if (accept<grammar::Symbol>()) return Token::Kind::symbol;
    const bool is_ascii = static_cast<unsigned char>(first) < 0x80;
    throw support::InputError(here, "unexpected character",
                              is_ascii ? "" : "outside strings and comments, Octave code is ASCII");
  }

  void track_brackets(const Token& token) {
    if (token.is("(") || token.is("[") || token.is("{")) brackets_.push_back(token.text().front());
    if ((token.is(")") || token.is("]") || token.is("}")) && !brackets_.empty()) brackets_.pop_back();
  }

  support::SourcePtr source_;
  tao::pegtl::memory_input<tao::pegtl::tracking_mode::lazy> input_;
  std::vector<Token> tokens_;
  std::string brackets_;
  bool after_blank_ = false;
};

/// Decodes the escape at the start of `rest`, which follows a backslash, and drops it from `rest`.
char take_escape(std::string_view& rest) {
  const bool is_hexadecimal = rest.front() == 'x';
  const std::string_view digits = is_hexadecimal ? rest.substr(1, 2) : rest.substr(0, 3);
  unsigned code = 0;
  const auto read =
      std::from_chars(digits.data(), digits.data() + digits.size(), code, is_hexadecimal ? 16 : 8);
  if (read.ec == std::errc()) {
    rest.remove_prefix(static_cast<std::size_t>(read.ptr - rest.data()));
    return static_cast<char>(code);
  }
  const char letter = rest.front();
  rest.remove_prefix(1);
  const std::size_t known = std::string_view("abfnrtv").find(letter);
  return known == std::string_view::npos ? letter : std::string_view("\a\b\f\n\r\t\v")[known];
}

}  // namespace

std::vector<Token> tokenise(const support::SourcePtr& source) { return Lexer(source).run(); }

std::string string_value(const Token& token) {
  const char quote = token.text().front();
  std::string_view rest = token.text().substr(1, token.text().size() - 2);
  std::string value;
  while (!rest.empty()) {
    const char next = rest.front();
    rest.remove_prefix(next == quote && rest.size() > 1 ? 2 : 1);
    value += next == '\\' && quote == '"' && !rest.empty() ? take_escape(rest) : next;
  }
  return value;
}

bool is_keyword(std::string_view name) {
  static const std::set<std::string_view> keywords = {
      "break",  "case",     "catch",  "classdef",    "continue",       "do",        "else",
      "elseif", "end",      "endfor", "endfunction", "endif",          "endswitch", "endwhile",
      "for",    "function", "global", "if",          "otherwise",      "parfor",    "persistent",
      "return", "switch",   "try",    "until",       "unwind_protect", "while"};
  return keywords.contains(name);
}

}  // namespace hoist::tym
