#include "hoist/term/tokens.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <tao/pegtl/ascii.hpp>
#include <tao/pegtl/memory_input.hpp>
#include <tao/pegtl/parse.hpp>
#include <tao/pegtl/rules.hpp>
#include <tao/pegtl/utf8.hpp>

#include "hoist/support/diagnostic.hpp"
#include "lexicon.hpp"

namespace hoist::term {
namespace token_grammar {

using namespace tao::pegtl;  // NOLINT(google-build-using-namespace): a grammar is written in these names
using tao::pegtl::one, tao::pegtl::seq;  // not the combinators of the same names

// Letters of any script, but not the blocks of punctuation, arrows and mathematical operators.
struct Letter : sor<identifier_first, utf8::ranges<0xC0, 0xD6, 0xD8, 0xF6, 0xF8, 0x1FFF, 0x2070, 0x218F,
                                                   0x3040, 0xD7FF, 0xF900, 0xFDFF, 0x10000, 0x10FFFF>> {};
struct Word : seq<Letter, star<sor<Letter, digit, one<'\''>>>> {};
struct Exponent : seq<one<'e', 'E'>, opt<one<'+', '-'>>, plus<digit>> {};
struct Fraction : seq<one<'.'>, not_at<one<'.'>>, star<digit>> {};
template <char Quote>
struct Quoted
    : seq<one<Quote>, star<sor<seq<one<'\\'>, not_one<'\n'>>, not_one<Quote, '\\', '\n'>>>, one<Quote>> {};

struct Blank : sor<space, utf8::one<0xA0>, seq<one<'#'>, star<not_one<'\n'>>>> {};
struct Name : seq<Word> {};
struct Meta : seq<one<'?'>, opt<Word>> {};
struct Loose : seq<one<'$'>, plus<digit>> {};
struct Real : seq<plus<digit>, sor<seq<Fraction, opt<Exponent>>, Exponent>> {};
struct Integer : sor<seq<one<'0'>, one<'x', 'X'>, plus<xdigit>>, plus<digit>> {};
struct Punctuation
    : sor<one<'(', ')', ',', '[', ']', '{', '}', ';', ':', '+', '*', '/', '%', '@'>, ellipsis, two<'.'>,
          one<'.'>, two<'&'>, two<'|'>, seq<one<'$'>, at<one<'('>>>, seq<one<'!'>, opt<one<'='>>>,
          seq<one<'='>, opt<one<'>', '='>>>, seq<one<'-', '|'>, opt<one<'>'>>>,
          seq<one<'<'>, opt<one<'+', '='>>>, seq<one<'>'>, opt<one<'='>>>> {};
struct Invalid : sor<seq<one<'"', '`'>, star<not_one<'\n'>>>, utf8::any, any> {};

template <TokenKind Kind, class Rule>
struct Emit : seq<Rule> {};

struct Text
    : star<sor<Emit<TokenKind::name, Name>, Emit<TokenKind::punctuation, Punctuation>, Blank,
               Emit<TokenKind::meta, Meta>, Emit<TokenKind::real, Real>, Emit<TokenKind::integer, Integer>,
               Emit<TokenKind::string, Quoted<'"'>>, Emit<TokenKind::quoted_name, Quoted<'`'>>,
               Emit<TokenKind::loose, Loose>, Emit<TokenKind::invalid, Invalid>>> {};

template <class Rule>
struct Collect : nothing<Rule> {};

template <TokenKind Kind, class Rule>
struct Collect<Emit<Kind, Rule>> {
  template <class Input>
  static void apply(const Input& input, const char* start, std::vector<Token>& tokens) {
    tokens.push_back(
        {Kind, static_cast<std::uint32_t>(input.begin() - start), static_cast<std::uint32_t>(input.size())});
  }
};

using Input = memory_input<tracking_mode::lazy, eol::lf, const char*>;

}  // namespace token_grammar

namespace {

/// What to say of a token that is often typed by mistake.
std::string_view advice_for(std::string_view found, std::string_view expected) {
  static constexpr std::array<std::pair<std::string_view, std::string_view>, 15> advice{{
      {"“", "a curly quote; write a straight \""},
      {"”", "a curly quote; write a straight \""},
      {"„", "a curly quote; write a straight \""},
      {"‘", "a curly quote; write a straight \" around a string"},
      {"’", "a curly quote; write a straight \" around a string"},
      {"'", "a string takes double quotes"},
      {"→", "write =>"},
      {"⇒", "write =>"},
      {"−", "a Unicode minus; write -"},
      {"–", "a dash; write -"},
      {"—", "a dash; write -"},
      {"×", "write *"},
      {"…", "write three full stops"},
      {"&", "write &&"},
      {"$", "a computed value is written $(...)"},
  }};
  if (found == "->")
    return expected.find("=>") != std::string_view::npos ? "write => for ->" : "the arrow is =>";
  const auto* entry = std::ranges::find(advice, found, &std::pair<std::string_view, std::string_view>::first);
  return entry == advice.end() ? std::string_view() : entry->second;
}

}  // namespace

bool detail::is_plain_name(std::string_view text) {
  token_grammar::Input input(text.data(), text.size(), "");
  return tao::pegtl::parse<tao::pegtl::seq<token_grammar::Word, tao::pegtl::eof>>(input);
}

Tokens::Tokens(std::shared_ptr<const support::Source> source)
    : source_(std::move(source)), text_(source_->text) {
  token_grammar::Input input(text_.data(), text_.size(), "");
  tao::pegtl::parse<token_grammar::Text, token_grammar::Collect>(input, text_.data(), tokens_);
  // An error at the end belongs just after the last token, not on an empty line below it.
  const std::uint32_t end = tokens_.empty() ? 0 : tokens_.back().offset + tokens_.back().length;
  tokens_.push_back({TokenKind::end, end, 0});
}

const Token& Tokens::expect(std::string_view spelling) {
  if (!at(spelling)) unexpected("'" + std::string(spelling) + "'");
  return next();
}

void Tokens::unexpected(std::string_view expected) const {
  constexpr std::size_t longest_shown = 40;
  const Token& token = peek();
  const std::string_view found = text(token);
  std::string message = "expected " + std::string(expected) + ", found ";
  if (token.kind == TokenKind::end) {
    message += "the end of the text";
  } else if (token.kind == TokenKind::invalid && (found.front() == '"' || found.front() == '`')) {
    message += "a quote that is not closed on its line";
  } else if (static_cast<unsigned char>(found.front()) < ' ') {
    message += "the control character " + std::to_string(found.front());
  } else if (found.size() > longest_shown) {
    message += token.kind == TokenKind::string ? "a string" : "a long word";
  } else {
    message += "'" + std::string(found) + "'";
    if (auto advice = advice_for(found, expected); !advice.empty())
      message += " (" + std::string(advice) + ")";
  }
  throw support::InputError(place(token), message);
}

std::string Tokens::value(const Token& token) const {
  const std::string_view spelling = text(token);
  if (token.kind == TokenKind::meta) return std::string(spelling.substr(1));
  if (token.kind != TokenKind::string && token.kind != TokenKind::quoted_name) return std::string(spelling);
  std::string unquoted;
  for (std::size_t i = 1; i + 1 < spelling.size(); ++i) {
    if (spelling[i] != '\\') {
      unquoted += spelling[i];
      continue;
    }
    constexpr std::string_view escapes = "ntr\\\"`";
    constexpr std::string_view meanings = "\n\t\r\\\"`";
    const char* digits = spelling.data() + i + 2;
    unsigned byte = 0;
    if (const std::size_t which = escapes.find(spelling[++i]); which != std::string_view::npos) {
      unquoted += meanings[which];
    } else if (spelling[i] == 'x' && i + 3 < spelling.size() &&
               std::from_chars(digits, digits + 2, byte, 16).ptr == digits + 2) {
      unquoted += static_cast<char>(byte);
      i += 2;
    } else {
      throw support::InputError({source_, token.offset + i - 1, 2},
                                R"(unknown escape; there are \n, \t, \r, \\, \", \` and \xNN)");
    }
  }
  return unquoted;
}

std::string_view Tokens::leading_text() const {
  const std::size_t start =
      position_ == 0 ? 0 : tokens_[position_ - 1].offset + tokens_[position_ - 1].length;
  return text_.substr(start, peek().offset - start);
}

bool Tokens::starts_line() const {
  return position_ == 0 || leading_text().find('\n') != std::string_view::npos;
}

support::Place Tokens::place(const Token& token) const { return {source_, token.offset, token.length}; }

support::Place Tokens::place_since(std::size_t position) const {
  const Token& first = tokens_[position];
  const Token& last = tokens_[position_ > position ? position_ - 1 : position];
  return {source_, first.offset, last.offset + last.length - first.offset};
}

}  // namespace hoist::term
