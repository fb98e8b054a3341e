#include "emit_expression.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdlib>
#include <optional>
#include <string_view>
#include <utility>

#include "helpers.hpp"
#include "hoist/support/c_literal.hpp"
#include "hoist/support/numbers.hpp"

namespace hoist::loops::detail {
namespace {

enum Precedence : int { conditional, logical, bitwise, comparison, shift, sum, product, prefix, postfix };

Precedence binary_precedence(Operator op) {
  if (op == Operator::min || op == Operator::max) return postfix;
  if (op == Operator::mul || op == Operator::div || op == Operator::mod) return product;
  if (op == Operator::add || op == Operator::sub) return sum;
  if (op == Operator::shift_left || op == Operator::shift_right) return shift;
  if (op == Operator::bit_and || op == Operator::bit_or || op == Operator::bit_xor) return bitwise;
  if (op == Operator::and_ || op == Operator::or_) return logical;
  return comparison;
}

Precedence precedence(const Node& node) {
  if (!function_of(node).empty()) return postfix;
  switch (node.kind()) {
    case Kind::integer:
      return node.label().integer < 0 ? prefix : postfix;
    case Kind::real:
      return std::signbit(node.label().real) ? prefix : postfix;
    case Kind::unary:
    case Kind::cast:
    case Kind::operation:
    case Kind::sized_integer:
    case Kind::vector_at:
      return prefix;
    case Kind::binary:
      return binary_precedence(node.op());
    case Kind::broadcast:
      return sum;
    case Kind::select:
      return conditional;
    default:
      return postfix;
  }
}

std::string operand(const Node& node, int least) {
  return precedence(node) < least ? "(" + c_expression(node) + ")" : c_expression(node);
}

std::string comma_separated(const Node& node) {
  std::string text;
  for (const Node& child : node.children()) text += (text.empty() ? "" : ", ") + c_expression(child);
  return text;
}

std::string integer_literal(std::int64_t value) {
  return value == INT64_MIN ? "(-9223372036854775807 - 1)" : std::to_string(value);
}

std::string real_literal(const Node& node) {
  const bool single = node.number() == Number::f32;
  const double value = single ? static_cast<float>(node.label().real) : node.label().real;
  if (std::isnan(value)) return "NAN";
  if (std::isinf(value)) return value < 0 ? "-INFINITY" : "INFINITY";
  return single ? support::real_text(static_cast<float>(value)) + "f" : support::real_text(value);
}

constexpr std::int64_t max_int = INT32_MAX;

/// An index that is made of small literals alone is an `int` to C. The most that its magnitude can be.
std::optional<std::int64_t> int_magnitude(const Node& node) {
  if (node.type() != index_type()) return std::nullopt;
  if (node.is(Kind::integer)) {
    const std::int64_t value = node.label().integer;
    return value < -max_int || value > max_int ? std::nullopt : std::optional(std::abs(value));
  }
  if (node.is(Kind::unary)) return int_magnitude(node[0]);
  const Precedence own = precedence(node);
  if (!node.is(Kind::select) && !(node.is(Kind::binary) && (own == sum || own == product)))
    return std::nullopt;
  const std::size_t last = node.children().size() - 1;
  const std::optional<std::int64_t> right = int_magnitude(node[last]);
  const std::optional<std::int64_t> left = right ? int_magnitude(node[last - 1]) : std::nullopt;
  // An operation that might overflow an `int` is written as one on `long`s.
  if (!left || !right || *left > max_int || *right > max_int) return std::nullopt;
  if (node.is(Kind::select)) return std::max(*left, *right);
  if (own == sum) return *left + *right;
  return node.is(Operator::mul) ? *left * *right : *left;
}

std::string binary_expression(const Node& node) {
  const std::string& op = node.text();
  const Precedence own = binary_precedence(node.op());
  if (int_magnitude(node) > max_int)
    return binary_expression(node.with_child(0, cast(index_type(), node[0])));
  // Compilers warn of mixtures that C allows, such as `a || b && c`, `a & b + c` and `!a == b`.
  const int least = own == logical ? comparison : own == bitwise || own == shift ? prefix : own + 1;
  const bool chained = node[0].is(Kind::binary) && node[0].text() == op && own != comparison;
  const bool negated = node[0].is(Operator::not_) && own != logical;
  const int left = negated ? postfix : chained || own >= sum ? own : least;
  return operand(node[0], left) + " " + op + " " + operand(node[1], least);
}

/// Arithmetic on 8 or 16 bits, which wraps. C computes scalars in `int`, and lets no signed number overflow.
std::string wrapping_expression(const Node& node) {
  const bool is_vector = node.type().lanes > 1;
  const Type type{.name = node.type().name, .lanes = node.type().lanes};
  std::vector<Node> operands = node.children();
  const auto as_type = [&](const Type& wanted, const Node& value) {
    return variable("(" + c_type(wanted) + ")" + operand(value, prefix));
  };
  if (const std::optional<Type> unsigned_type = unsigned_detour(node)) {
    for (Node& one : operands) one = as_type(*unsigned_type, one);
  } else if (!is_vector && node.number() == Number::u16 && node.is(Operator::mul)) {
    operands[0] = as_type({"unsigned"}, operands[0]);
  }
  const std::string sign(traits(node.op()).sign);
  const Node plain = operands.size() == 1 ? unary(sign, operands[0]) : binary(sign, operands[0], operands[1]);
  if (is_vector && !unsigned_detour(node)) return "(" + c_expression(plain) + ")";
  return as_type(type, plain).text();
}

std::string shuffle_expression(const Node& node) {
  std::string text = "__builtin_shufflevector(" + comma_separated(node);
  for (int lane = 0; lane < node.type().lanes; ++lane) {
    text += ", " + std::to_string(node.label().integer + lane);
  }
  return text + ")";
}

}  // namespace

std::string c_type(const Type& type) {
  std::string text = type.is_const ? "const " : "";
  text += type.lanes > 1 ? "hoist_" + type.name + "x" + std::to_string(type.lanes) : type.name;
  text.append(static_cast<std::size_t>(type.pointers), '*');
  return type.is_restrict ? text + " restrict" : text;
}

std::string c_expression(const Node& node) {
  if (const std::string function = function_of(node); !function.empty())
    return function + "(" + comma_separated(node) + ")";
  switch (node.kind()) {
    case Kind::integer:
      return integer_literal(node.label().integer);
    case Kind::sized_integer:
      return "(" + c_type(node.type()) + ")" + integer_literal(node.label().integer);
    case Kind::real:
      return real_literal(node);
    case Kind::string:
      return support::c_string_literal(node.text());
    case Kind::element:
      return operand(node[0], postfix) + "[" + c_expression(node[1]) + "]";
    case Kind::unary:  // `- -x` must not become `--x`
      return node.text() + operand(node[0], node[0].is(Kind::vector_at) ? prefix : postfix);
    case Kind::binary:
      return binary_expression(node);
    case Kind::call:
      return node.text() + "(" + comma_separated(node) + ")";
    case Kind::cast:
      if (node.type().lanes > 1)
        return "__builtin_convertvector(" + c_expression(node[0]) + ", " + c_type(node.type()) + ")";
      return "(" + c_type(node.type()) + ")" + operand(node[0], prefix);
    case Kind::select:
      if (node.type().lanes > 1) {  // GCC takes a vector that may alias for one of another type
        const std::string as_vector = "(" + c_type(node.type()) + ")";
        return operand(node[0], logical) + " ? " + as_vector + operand(node[1], prefix) + " : " + as_vector +
               operand(node[2], prefix);
      }
      return operand(node[0], logical) + " ? " + operand(node[1], logical) + " : " +
             operand(node[2], logical);
    case Kind::list:
      return (node.type().lanes > 1 ? "(" + c_type(node.type()) + "){" : "{") + comma_separated(node) + "}";
    case Kind::vector_at: {
      Type pointer = node.type();
      pointer.pointers = 1;
      pointer.is_const = node[0].type().is_const;
      return "*(" + c_type(pointer) + ")&" + c_expression(element(node[0], node[1]));
    }
    case Kind::broadcast:  // subtracting zero keeps the sign of -0.0, which adding it does not
      return operand(is_narrow(node.number()) && node[0].is(Kind::select) ? cast({node.type().name}, node[0])
                                                                          : node[0],
                     sum) +
             " - (" + c_type(node.type()) + "){0}";
    case Kind::shuffle:
      return shuffle_expression(node);
    case Kind::permute:
      return "__builtin_shufflevector(" + comma_separated(node) + ")";
    case Kind::operation:
      return wrapping_expression(node);
    default:
      return node.text();
  }
}

}  // namespace hoist::loops::detail
