#include "syntax/expression_parser.hpp"

#include <fmt/format.h>

#include <map>
#include <utility>

#include "hoist/support/numbers.hpp"

namespace hoist::tym::syntax {
namespace {

using support::InputError;

/// From loose to tight.
enum Level { or_else, and_also, either, both, comparison, colon, sum, product, prefix, exponent };

struct BinaryOperator {
  const char* function;
  Level level;
};

const BinaryOperator* find_binary_operator(std::string_view spelling) {
  static const std::map<std::string_view, BinaryOperator> operators = {
      {"||", {"||", or_else}},       {"&&", {"&&", and_also}},     {"|", {"or", either}},
      {"&", {"and", both}},          {"<", {"lt", comparison}},    {"<=", {"le", comparison}},
      {">", {"gt", comparison}},     {">=", {"ge", comparison}},   {"==", {"eq", comparison}},
      {"~=", {"ne", comparison}},    {"!=", {"ne", comparison}},   {"+", {"plus", sum}},
      {"-", {"minus", sum}},         {"*", {"mtimes", product}},   {".*", {"times", product}},
      {"/", {"mrdivide", product}},  {"./", {"rdivide", product}}, {"\\", {"mldivide", product}},
      {".\\", {"ldivide", product}}, {"^", {"mpower", exponent}},  {".^", {"power", exponent}},
      {"**", {"mpower", exponent}},  {".**", {"power", exponent}}};
  const auto found = operators.find(spelling);
  return found == operators.end() ? nullptr : &found->second;
}

void append(Expression& parent, Expression operand) {
  parent.height = std::max(parent.height, operand.height + 1);
  if (parent.height > chain_limit) {
    throw InputError(parent.place, fmt::format("this expression is more than {} operators deep", chain_limit),
                     "compute it in several statements");
  }
  parent.operands.push_back(std::move(operand));
}

template <class... Operands>
Expression operator_node(const Token& token, const char* function, Operands... operands) {
  Expression node{Expression::Kind::operator_, token.place, function};
  (append(node, std::move(operands)), ...);
  return node;
}

Expression number_node(const support::Place& place, double value) {
  return {Expression::Kind::number, place, "", {}, value};
}

Expression number_literal(const Token& token) {
  std::string digits(token.text());
  const bool is_imaginary = std::string_view("ijIJ").find(digits.back()) != std::string_view::npos;
  if (is_imaginary) digits.pop_back();
  std::replace_if(
      digits.begin(), digits.end(), [](char c) { return c == 'd' || c == 'D'; }, 'e');
  double value = 0;
  // As in Octave, a number out of range is Inf or 0.
  if (support::parse_real(digits, value) == std::errc::invalid_argument) {
    throw InputError(token.place, "'" + std::string(token.text()) + "' is not a decimal number");
  }
  if (!is_imaginary) return number_node(token.place, value);
  return operator_node(token, "complex", number_node(token.place, 0), number_node(token.place, value));
}

}  // namespace

std::optional<std::string> operator_function(std::string_view spelling) {
  const BinaryOperator* found = find_binary_operator(spelling);
  if (found == nullptr) return std::nullopt;
  return found->function;
}

ExpressionParser::Nested::Nested(ExpressionParser& parser) : parser_(parser) {
  if (parser.depth_ == nesting_limit) {
    throw InputError(parser.peek().place, fmt::format("this is nested more than {} deep", nesting_limit));
  }
  ++parser.depth_;
}

const Token& ExpressionParser::take() {
  const Token& token = peek();
  ++position_;
  return token;
}

bool ExpressionParser::accept(std::string_view spelling) {
  if (!peek().is(spelling)) return false;
  ++position_;
  return true;
}

void ExpressionParser::expect(std::string_view spelling) {
  if (!accept(spelling)) fail_expected("'" + std::string(spelling) + "'");
}

const Token& ExpressionParser::expect_name(const std::string& what) {
  if (peek().kind != Token::Kind::name || is_keyword(peek().text())) fail_expected(what);
  return take();
}

void ExpressionParser::fail_expected(const std::string& what) const {
  std::string found = "'" + std::string(peek().text()) + "'";
  if (peek().kind == Token::Kind::newline) found = "the end of the line";
  if (peek().kind == Token::Kind::end_of_file) found = "the end of the file";
  throw InputError(peek().place, "expected " + what + ", found " + found);
}

Expression ExpressionParser::expression() {
  const Nested nested(*this);
  return binary(or_else);
}

/// `[a -b]` has two elements, `[a - b]` one.
bool ExpressionParser::starts_element() const {
  return in_brackets_ && peek().after_blank && (peek().is("+") || peek().is("-")) && !peek(1).after_blank;
}

Expression ExpressionParser::binary(int level) {
  if (level == colon) return range();
  if (level == prefix) return prefixed(false);
  Expression left = binary(level + 1);
  while (true) {
    const BinaryOperator* found = find_binary_operator(peek().text());
    if (found == nullptr || found->level != level || starts_element()) return left;
    const Token& token = take();
    left = operator_node(token, found->function, std::move(left), binary(level + 1));
  }
}

Expression ExpressionParser::range() {
  Expression first = binary(sum);
  while (peek().is(":")) {
    Expression node{Expression::Kind::range, take().place};
    append(node, std::move(first));
    Expression second = binary(sum);
    const bool has_step = accept(":");
    if (!has_step) append(node, number_node(node.place, 1));
    append(node, std::move(second));
    if (has_step) append(node, binary(sum));
    first = std::move(node);
  }
  return first;
}

Expression ExpressionParser::prefixed(bool is_exponent) {
  const Token& token = peek();
  if (token.is("++") || token.is("--")) {
    throw InputError(token.place, "'" + std::string(token.text()) + "' is only supported as a statement");
  }
  if (!token.is("-") && !token.is("+") && !token.is("~") && !token.is("!")) {
    return is_exponent ? primary() : postfixed();
  }
  const Nested nested(*this);
  take();
  if (token.is("-")) return operator_node(token, "uminus", prefixed(is_exponent));
  return operator_node(token, token.is("+") ? "uplus" : "not", prefixed(is_exponent));
}

Expression ExpressionParser::postfixed() {
  Expression value = primary();
  while (true) {
    refuse_selectors();
    const Token& token = peek();
    const BinaryOperator* found = find_binary_operator(token.text());
    if (accept("'") || accept(".'")) {
      value = operator_node(token, token.is("'") ? "ctranspose" : "transpose", std::move(value));
    } else if (found != nullptr && found->level == exponent) {
      take();
      value = operator_node(token, found->function, std::move(value), prefixed(true));
    } else {
      return value;
    }
  }
}

void ExpressionParser::refuse_selectors() const {
  const Token& token = peek();
  if (in_brackets_ && token.after_blank) return;
  if (token.is(".")) throw InputError(token.place, "struct fields are not supported");
  if (token.is("{") && !token.after_blank) throw InputError(token.place, "cell arrays are not supported");
  if (token.is("(") && !token.after_blank) {
    throw InputError(token.place, "indexing the result of an expression is not supported",
                     "assign it to a variable first");
  }
}

Expression ExpressionParser::primary() {
  const Token& token = peek();
  if (token.kind == Token::Kind::number) return number_literal(take());
  if (token.kind == Token::Kind::string) {
    return {Expression::Kind::string,
            token.place,
            string_value(take()),
            {},
            static_cast<double>(token.text().front())};
  }
  if (token.is("(")) return parenthesised();
  if (token.is("[")) return rows_until("]");
  if (token.is("{")) throw InputError(token.place, "cell arrays are not supported");
  if (token.is("@")) throw InputError(token.place, "function handles are not supported");
  if (in_arguments_ && accept("end")) return {Expression::Kind::end, token.place};
  expect_name("an expression");
  if (peek().is("(") && !(in_brackets_ && peek().after_blank)) return application(token);
  return {Expression::Kind::name, token.place, std::string(token.text())};
}

Expression ExpressionParser::parenthesised() {
  const bool was_in_brackets = std::exchange(in_brackets_, false);
  expect("(");
  Expression inner = expression();
  expect(")");
  in_brackets_ = was_in_brackets;
  return inner;
}

Expression ExpressionParser::application(const Token& name) {
  const bool was_in_brackets = std::exchange(in_brackets_, false);
  const bool was_in_arguments = std::exchange(in_arguments_, true);
  Expression node{Expression::Kind::apply, name.place, std::string(name.text())};
  expect("(");
  while (!accept(")")) {
    if (!node.operands.empty() && !accept(",")) fail_expected("',' or ')'");
    const bool is_colon = peek().is(":") && (peek(1).is(",") || peek(1).is(")"));
    append(node, is_colon ? Expression{Expression::Kind::colon, take().place} : expression());
  }
  in_brackets_ = was_in_brackets;
  in_arguments_ = was_in_arguments;
  return node;
}

std::vector<Expression> ExpressionParser::braced_list() {
  Expression list = rows_until("}");
  if (list.operands.empty()) throw InputError(list.place, "this list is empty");
  std::vector<Expression> items;
  for (Expression& row : list.operands) {
    if (row.operands.size() != list.operands[0].operands.size())
      throw InputError(row.place, "the rows of this list differ in length");
    for (Expression& item : row.operands) items.push_back(std::move(item));
  }
  return items;
}

Expression ExpressionParser::rows_until(const std::string& closing) {
  const bool was_in_brackets = std::exchange(in_brackets_, true);
  Expression node{Expression::Kind::matrix, take().place};
  const auto at_row_end = [&] { return peek().is(closing) || peek().is(";") || peek().is("\n"); };
  while (!accept(closing)) {
    if (accept(";") || accept("\n")) continue;
    Expression row{Expression::Kind::row, peek().place};
    while (!at_row_end()) {
      if (peek().kind == Token::Kind::end_of_file || peek().is("=") || (peek().is("end") && !in_arguments_)) {
        throw InputError(node.place, "this '" + std::string(node.place.text()) + "' is never closed");
      }
      const bool is_ignored = (peek().is("~") || peek().is("!")) && (peek(1).is(",") || peek(1).is("]"));
      append(row, is_ignored ? Expression{Expression::Kind::ignored, take().place} : expression());
      if (!accept(",") && !at_row_end() && !peek().after_blank) fail_expected("',' or '" + closing + "'");
    }
    append(node, std::move(row));
  }
  in_brackets_ = was_in_brackets;
  return node;
}

}  // namespace hoist::tym::syntax
