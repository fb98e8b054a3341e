#include "expression_parser.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace hoist::mote::detail {
namespace {

constexpr int comparison_level = 3;
constexpr int power_level = 10;

bool is_reserved_word(std::string_view word) {
  constexpr std::array<std::string_view, 17> words = {"and",  "break", "const", "continue", "def",  "elif",
                                                      "else", "for",   "if",    "import",   "in",   "include",
                                                      "not",  "or",    "pass",  "return",   "while"};
  return std::ranges::find(words, word) != words.end();
}

[[noreturn]] void refuse_nesting(const Place& place) {
  throw InputError(place, fmt::format("this nests more than {} deep", max_nesting),
                   "split it into several statements or functions");
}

}  // namespace

int operator_level(std::string_view sign) {
  constexpr std::array<std::string_view, 9> levels = {
      " or || ", " and && ", " < <= > >= == != ", " | ", " ^ ", " & ", " << >> ", " + - ", " * / // % (*) "};
  if (sign.empty() || sign.size() > 3 || sign == "," || sign == "]") return 0;
  const std::string spaced = " " + std::string(sign) + " ";
  for (std::size_t level = 0; level < levels.size(); ++level) {
    if (levels[level].find(spaced) != std::string_view::npos) return static_cast<int>(level) + 1;
  }
  return sign == "**" ? power_level : 0;
}

ExpressionParser::Nesting::Nesting(ExpressionParser& parser) : parser_(parser) {
  if (parser.nesting_ >= max_nesting) refuse_nesting(parser.here());
  ++parser.nesting_;
}

const Token& ExpressionParser::peek(std::size_t ahead) const {
  return tokens_[std::min(position_ + ahead, tokens_.size() - 1)];
}

const Token& ExpressionParser::take() {
  const Token& token = peek();
  ++position_;
  return token;
}

bool ExpressionParser::accept(std::string_view text) {
  if (!at(text)) return false;
  take();
  return true;
}

bool ExpressionParser::accept(TokenKind kind) {
  if (!at(kind)) return false;
  take();
  return true;
}

void ExpressionParser::expect(std::string_view text) {
  if (!accept(text)) expected(in_quotes(std::string(text)));
}

void ExpressionParser::expected(const std::string& what) const {
  if (at(TokenKind::indent))
    throw InputError(here(), "unexpected indentation", "line it up with the statement before it");
  std::string found = in_quotes(std::string(peek().text.substr(0, 40)));
  if (at(TokenKind::string)) found = "a string";
  if (peek().text.empty()) found = at(TokenKind::newline) ? "the end of the line" : "the end of the block";
  if (at(TokenKind::end)) found = "the end of the file";
  throw InputError(here(), "expected " + what + ", found " + found);
}

Tree ExpressionParser::node(Kind kind, const Place& place, Trees children, std::string text) {
  Tree tree = make({kind, place, std::move(children), {}, std::move(text)});
  if (tree->depth > max_nesting) refuse_nesting(place);
  return tree;
}

Tree ExpressionParser::name() {
  if (!at(TokenKind::word) || is_reserved_word(peek().text)) expected("a name");
  const Place place = here();
  return node(Kind::name, place, {}, std::string(take().text));
}

Tree ExpressionParser::expression() {
  Tree value = operators(1);
  const Place place = here();
  if (!accept("if")) return value;
  const Nesting nesting(*this);
  Tree condition = operators(1);
  expect("else");
  return node(Kind::select, place, {std::move(condition), std::move(value), expression()});
}

Tree ExpressionParser::operators(int least) {
  const Nesting nesting(*this);
  Tree left = prefixed();
  for (int previous = 0;;) {
    const int level = operator_level(peek().text);
    if (level < least) return left;
    const Place place = here();
    if (level == comparison_level && previous == level) {
      throw InputError(place, "comparisons cannot be chained", "write a < b and b < c");
    }
    if (at("//"))
      throw InputError(place, "there is no '//'",
                       "'/' on two integers gives an integer; a comment starts with '#'");
    const std::string_view sign = take().text;
    Tree right = operators(level == power_level ? level : level + 1);
    left = node(Kind::binary, place, {std::move(left), std::move(right)},
                std::string(sign == "and"  ? "&&"
                            : sign == "or" ? "||"
                                           : sign));
    previous = level;
  }
}

Tree ExpressionParser::prefixed() {
  const Place place = here();
  if (accept("not") || accept("!")) return node(Kind::unary, place, {operators(comparison_level)}, "!");
  if (accept("&")) return node(Kind::address, place, {operators(power_level)}, "&");
  if (!at("-") && !at("+") && !at("~")) return postfixed();
  std::string sign(take().text);
  return node(Kind::unary, place, {operators(power_level)}, std::move(sign));
}

Tree ExpressionParser::postfixed() {
  Tree value = primary();
  while (true) {
    const Place place = value->place;
    if (accept("(")) {
      value = node(Kind::apply, place, items(")", {value}));
    } else if (accept(".")) {
      const Tree member = name();
      const std::size_t end = member->place.offset + member->place.length;
      value = node(Kind::member, {source_, place.offset, end - place.offset}, {value}, member->text);
    } else if (accept("[")) {
      do {
        value = node(Kind::index, place, {value, expression()});
      } while (accept(","));
      expect("]");
    } else {
      return value;
    }
  }
}

Tree ExpressionParser::primary() {
  const Place place = here();
  if (accept(TokenKind::number)) return number_literal(place);
  if (accept(TokenKind::string)) return string_literal(place);
  if (accept("true") || accept("True")) return integer_literal(1, place, "bool");
  if (accept("false") || accept("False")) return integer_literal(0, place, "bool");
  if (accept("[")) return node(Kind::list, place, items("]"));
  if (accept("{")) return node(Kind::list, place, items("}"));
  if (accept("(")) {
    Tree inner = expression();
    expect(")");
    return inner;
  }
  if (!at(TokenKind::word) || is_reserved_word(peek().text)) expected("a value");
  return name();
}

Trees ExpressionParser::items(std::string_view closing, Trees first) {
  Trees trees = std::move(first);
  while (!accept(closing)) {
    if (closing == ")" && peek(1).text == "=") {
      const Tree keyword = name();
      take();
      trees.push_back(node(Kind::keyword, keyword->place, {expression()}, keyword->text));
    } else {
      trees.push_back(expression());
    }
    if (!at(closing) && !accept(",")) expected("',' or " + in_quotes(std::string(closing)));
  }
  return trees;
}

}  // namespace hoist::mote::detail
