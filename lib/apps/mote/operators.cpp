#include "operators.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <utility>

namespace hoist::mote::detail {
namespace {

/// Keeps the low bits, as C's conversions do.
std::int64_t wrapped_to(const Number& type, std::int64_t value) {
  if (type.name == "bool") return value != 0 ? 1 : 0;
  const int spare = 64 - 8 * type.bytes;
  const std::uint64_t high = static_cast<std::uint64_t>(value) << spare;
  return type.is_signed ? static_cast<std::int64_t>(high) >> spare : static_cast<std::int64_t>(high >> spare);
}

bool is_huge_unsigned(const Tree& literal) {
  return literal->type.element == "uint64_t" && literal->integer < 0;
}

Tree real_constant(double value, Type type, const Place& place) {
  if (type.element == "float") {
    if (std::abs(value) > FLT_MAX * (1 + 2e-8))
      throw InputError(place, "this constant does not fit in float");
    value = static_cast<float>(std::clamp<double>(value, -FLT_MAX, FLT_MAX));
  }
  return make({.kind = Kind::real, .place = place, .type = std::move(type), .real = value});
}

Tree converted_literal(const Tree& literal, const Number& type, bool may_wrap) {
  const std::string element(type.name);
  double real = literal->kind == Kind::real ? literal->real : static_cast<double>(literal->integer);
  if (is_huge_unsigned(literal)) real = static_cast<double>(static_cast<std::uint64_t>(literal->integer));
  if (type.is_real) return real_constant(real, {element}, literal->place);
  if (element == "bool") return integer_literal(real != 0 ? 1 : 0, literal->place, element);
  const bool is_convertible = literal->kind == Kind::integer || std::abs(real) < 9e18;
  const std::int64_t value = literal->kind == Kind::integer ? literal->integer
                             : is_convertible               ? static_cast<std::int64_t>(real)
                                                            : 0;
  // A mask such as ~0 or 0x80000000 is welcome in either signedness.
  const bool fits = type.bytes == 8 || wrapped_to(type, value) == value ||
                    (!type.is_signed && value < 0 && value >= -(std::int64_t{1} << (8 * type.bytes))) ||
                    (literal->type.element == "uint32_t" && type.bytes == 4);
  if (!is_convertible || (!fits && !may_wrap))
    throw InputError(literal->place, "this constant does not fit in " + element);
  return integer_literal(wrapped_to(type, value), literal->place, element);
}

Tree converted(const Tree& value, const std::string& element, bool may_wrap) {
  const Number* number = find_number(element);
  if (number == nullptr) return value;
  require_numeric(value);
  if (value->type.element == element && !value->type.is_weak) return value;
  if (is_literal(value)) return converted_literal(value, *number, may_wrap);
  if (value->kind != Kind::list) {
    if (element == "bool" && !value->type.is_array()) return as_condition(value);
    return make({Kind::cast, value->place, {value}, {element, value->type.shape}});
  }
  Trees elements;
  for (const Tree& item : value->children) elements.push_back(converted(item, element, may_wrap));
  return make({Kind::list, value->place, std::move(elements), {element, value->type.shape}});
}

[[noreturn]] void refuse_shapes(const std::string& what, const Tree& left, const Tree& right,
                                const Place& place, const std::string& fix = {}) {
  throw InputError(
      place,
      fmt::format("shape mismatch: {} {} and {}", what, left->type.to_string(), right->type.to_string()),
      fix);
}

std::vector<std::int64_t> common_shape(const std::string& name, const Tree& left, const Tree& right,
                                       const Place& place) {
  if (left->type.is_array() && right->type.is_array() && left->type.shape != right->type.shape) {
    refuse_shapes(in_quotes(name) + " of", left, right, place);
  }
  return left->type.is_array() ? left->type.shape : right->type.shape;
}

/// A value from C beside an array is taken to be of the array's kind, so that the result can be stored.
std::string operand_element(const Tree& left, const Tree& right) {
  std::string element = common_element(left->type, right->type);
  if (!element.empty() || (!left->type.is_array() && !right->type.is_array())) return element;
  const Type& array = left->type.is_array() ? left->type : right->type;
  return common_element(array, array);
}

/// C widens the known integers by itself.
Tree as_operand(const Tree& value, const std::string& element) {
  const Number* number = find_number(element);
  return number != nullptr && !number->is_real && value->type.is_integer() ? value : convert(value, element);
}

Tree matrix_product(const Tree& left, const Tree& right, const Place& place) {
  const std::vector<std::int64_t>& a = left->type.shape;
  const std::vector<std::int64_t>& b = right->type.shape;
  if (a.size() > 2 || b.size() > 2 || a.back() != b.front()) {
    refuse_shapes(
        "the product of", left, right, place,
        a == b ? "'(*)' multiplies element by element" : "the left's last extent must be the right's first");
  }
  Type type{common_element(left->type, right->type), {a.begin(), a.end() - 1}};
  type.shape.insert(type.shape.end(), b.begin() + 1, b.end());
  if (type.count() > max_elements) throw InputError(place, "the product has too many elements");
  return make(
      {Kind::product, place, {as_operand(left, type.element), as_operand(right, type.element)}, type});
}

template <class Value>
bool compared(const std::string& sign, Value left, Value right) {
  if (sign == "!=") return left != right;
  return (sign[0] == '<' && left < right) || (sign[0] == '>' && left > right) ||
         (sign.back() == '=' && left == right);
}

Tree folded_reals(const std::string& sign, double left, double right, const Type& type, const Place& place) {
  if (is_comparison(sign)) return integer_literal(compared(sign, left, right) ? 1 : 0, place, "bool");
  if (sign == "/" && right == 0) return {};
  const double value = sign == "+"   ? left + right
                       : sign == "-" ? left - right
                       : sign == "*" ? left * right
                                     : left / right;
  return std::isfinite(value) ? real_constant(value, type, place) : Tree();
}

/// Modulo 2^64.
std::int64_t wrapping_power(std::int64_t base, std::int64_t exponent) {
  std::uint64_t power = 1;
  for (auto square = static_cast<std::uint64_t>(base); exponent > 0; exponent /= 2, square *= square) {
    if (exponent % 2 == 1) power *= square;
  }
  return static_cast<std::int64_t>(power);
}

Tree folded_integers(const std::string& sign, const Tree& left, const Tree& right, std::string element,
                     const Place& place) {
  const Number& type = *find_number(element);
  const bool wraps = !type.is_signed && element != "bool";
  const std::int64_t a = wraps ? wrapped_to(type, left->integer) : left->integer;
  const std::int64_t b = wraps ? wrapped_to(type, right->integer) : right->integer;
  // These two cannot be left to C, which has no `**` and no shift past the width.
  if (wraps && sign == "**")
    return integer_literal(wrapped_to(type, wrapping_power(a, b)), place, std::move(element));
  if (wraps && sign == "<<" && b >= std::int64_t{8} * type.bytes)
    return integer_literal(0, place, std::move(element));
  if (is_huge_unsigned(left) || is_huge_unsigned(right) || (wraps && (a < 0 || b < 0))) return {};
  const std::optional<std::int64_t> value = integer_result(sign, a, b);
  if (!value && !wraps) throw InputError(place, "this constant does not fit in 64 bits");
  if (!value) return {};
  if (!wraps && wrapped_to(type, *value) != *value) return integer_literal(*value, place, "int64_t");
  return integer_literal(wrapped_to(type, *value), place, std::move(element));
}

void check_integer_operands(const std::string& sign, const Tree& left, const Tree& right, const Type& type) {
  const bool is_shift = sign == "<<" || sign == ">>";
  if (is_shift || sign == "&" || sign == "|" || sign == "^") {
    for (const Tree& operand : {left, right}) {
      if (!operand->type.is_real()) continue;
      throw InputError(operand->place, in_quotes(sign) + " needs integers, not " + operand->type.to_string(),
                       sign == "^" ? "a power is written with **" : "");
    }
  }
  if (right->kind != Kind::integer) return;
  if ((sign == "/" || sign == "%") && right->integer == 0) throw InputError(right->place, "division by zero");
  const int bits = type.number() == nullptr || is_literal(left) ? 64 : 8 * type.number()->bytes;
  if (is_shift && (right->integer < 0 || right->integer >= bits)) {
    throw InputError(right->place, fmt::format("a shift must be by 0 to {} bits", bits - 1));
  }
}

/// C would compare a negative number with an unsigned one as if it were huge.
Tree comparable(const Tree& value, const Tree& other, const std::string& element) {
  const auto may_be_negative = [](const Tree& side) {
    return side->type.is_integer() && side->type.number()->is_signed &&
           (side->kind != Kind::integer || side->integer < 0);
  };
  if (!element.starts_with("uint") || (!may_be_negative(value) && !may_be_negative(other))) return value;
  return explicit_cast(value, element == "uint32_t" ? "int64_t" : element);
}

}  // namespace

bool is_comparison(const std::string& sign) {
  return sign == "<" || sign == ">" || (sign.size() == 2 && sign[1] == '=');
}

std::optional<std::int64_t> integer_result(const std::string& sign, std::int64_t left, std::int64_t right) {
  if (is_comparison(sign)) return compared(sign, left, right) ? 1 : 0;
  std::int64_t result = 0;
  const auto unless = [&](bool overflowed) { return overflowed ? std::nullopt : std::optional(result); };
  if (sign == "+") return unless(__builtin_add_overflow(left, right, &result));
  if (sign == "-") return unless(__builtin_sub_overflow(left, right, &result));
  if (sign == "*") return unless(__builtin_mul_overflow(left, right, &result));
  if (sign == "&") return left & right;
  if (sign == "|") return left | right;
  if (sign == "^") return left ^ right;
  if (sign == "&&") return left != 0 && right != 0 ? 1 : 0;
  if (sign == "||") return left != 0 || right != 0 ? 1 : 0;
  if (sign == "/" || sign == "%") {
    if (right == 0 || (left == INT64_MIN && right == -1)) return std::nullopt;
    return sign == "/" ? left / right : left % right;
  }
  // The powers of -1, 0 and 1 repeat.
  if (sign == "**" && right > 2 && left >= -1 && left <= 1) right = 2 - right % 2;
  if (right < 0 || right > 63) return std::nullopt;
  if (sign == ">>") return left >> right;
  if (sign == "<<") return unless(__builtin_mul_overflow(left, std::uint64_t{1} << right, &result));
  result = 1;
  for (; right > 0; --right) {
    if (__builtin_mul_overflow(result, left, &result)) return std::nullopt;
  }
  return result;
}

void require_numeric(const Tree& value) {
  if (value->type.is_void()) throw InputError(value->place, "this gives no value");
  if (value->kind == Kind::string) throw InputError(value->place, "a string can only be passed to C");
  if (value->type.is_array() && value->type.number() == nullptr) {
    throw InputError(value->place, "only C can compute with " + value->type.to_string());
  }
}

void require_scalar(const Tree& value, const std::string& what) {
  require_numeric(value);
  if (value->type.is_array()) {
    throw InputError(value->place,
                     "shape mismatch: " + what + " must be one number, not " + value->type.to_string());
  }
}

Tree convert(const Tree& value, const std::string& element) { return converted(value, element, false); }

Tree explicit_cast(const Tree& value, const std::string& element) { return converted(value, element, true); }

Tree as_condition(const Tree& value) {
  require_scalar(value, "a condition");
  if (value->type.element == "bool") return value;
  return binary_operator("!=", value, integer_literal(0, value->place), value->place);
}

Tree unary_operator(const std::string& sign, const Tree& operand, const Place& place) {
  require_numeric(operand);
  if (sign == "+") return operand;
  if (sign == "!") {
    const Tree condition = as_condition(operand);
    if (is_literal(condition)) return integer_literal(1 - condition->integer, place, "bool");
    return make({Kind::unary, place, {condition}, {"bool"}, sign});
  }
  if (sign == "~" && (operand->type.is_real() || operand->type.element == "bool")) {
    throw InputError(place, "'~' needs an integer, not " + operand->type.to_string());
  }
  if (operand->kind == Kind::real) return real_constant(-operand->real, operand->type, place);
  const Type type{common_element(operand->type, operand->type), operand->type.shape};
  if (operand->kind == Kind::integer) {
    const std::uint64_t bits = ~static_cast<std::uint64_t>(operand->integer) + (sign == "-" ? 1 : 0);
    const auto value = static_cast<std::int64_t>(bits);
    return integer_literal(type.number()->is_signed ? value : wrapped_to(*type.number(), value), place,
                           type.element);
  }
  return make({Kind::unary, place, {operand}, type, sign});
}

Tree binary_operator(const std::string& sign, const Tree& left, const Tree& right, const Place& place) {
  require_numeric(left);
  require_numeric(right);
  if (sign == "&&" || sign == "||") {
    const Trees sides = {as_condition(left), as_condition(right)};
    if (is_literal(sides[0]) && is_literal(sides[1]))
      return folded_integers(sign, sides[0], sides[1], "bool", place);
    return make({Kind::binary, place, sides, {"bool"}, sign});
  }
  if (sign == "*" && left->type.is_array() && right->type.is_array())
    return matrix_product(left, right, place);
  const std::string c_sign = sign == "(*)" ? "*" : sign;
  const bool is_shift = sign == "<<" || sign == ">>";
  Type type{operand_element(left, is_shift && !right->type.is_array() ? left : right),
            common_shape(sign, left, right, place)};
  check_integer_operands(sign, left, right, type);
  const bool is_constant = is_literal(left) && is_literal(right);
  if (sign == "**" && !(is_constant && type.is_integer() && right->integer >= 0))
    return math_function("pow", {left, right}, place);
  if (sign == "%" && type.is_real()) return math_function("fmod", {left, right}, place);

  Trees sides = {as_operand(left, type.element), as_operand(right, type.element)};
  if (is_comparison(sign)) {
    sides = {comparable(sides[0], sides[1], type.element), comparable(sides[1], sides[0], type.element)};
    type.element = "bool";
  }
  if (is_constant) {
    const bool is_weak = !left->type.is_firm_real() && !right->type.is_firm_real();
    Tree value =
        sides[0]->kind == Kind::real
            ? folded_reals(c_sign, sides[0]->real, sides[1]->real, {type.element, {}, false, is_weak}, place)
            : folded_integers(c_sign, sides[0], sides[1], type.element, place);
    if (value) return value;
  }
  return make({Kind::binary, place, std::move(sides), type, c_sign});
}

std::size_t math_arity(const std::string& name) {
  const std::string spaced = " " + name + " ";
  constexpr std::string_view of_one =
      " abs fabs acos asin atan cbrt ceil cos cosh erf exp exp2 expm1 floor log log10 log1p log2 round sin "
      "sinh sqrt tan tanh trunc ";
  constexpr std::string_view of_two = " atan2 fmod hypot pow min max ";
  return of_one.find(spaced) != std::string_view::npos   ? 1
         : of_two.find(spaced) != std::string_view::npos ? 2
                                                         : 0;
}

Tree math_function(const std::string& name, Trees arguments, const Place& place) {
  for (const Tree& argument : arguments) require_numeric(argument);
  Type type{operand_element(arguments.front(), arguments.back()),
            common_shape(name, arguments.front(), arguments.back(), place)};
  const bool keeps_integers = name == "min" || name == "max" || name == "abs";
  if (!type.is_real() && !(keeps_integers && type.is_integer())) type.element = "double";
  if (name == "abs" && !type.number()->is_signed) return arguments.front();
  if (keeps_integers && name != "abs" && arguments[0]->kind == Kind::integer &&
      arguments[1]->kind == Kind::integer) {
    const auto rank = [](const Tree& literal) {
      return std::pair(is_huge_unsigned(literal), literal->integer);
    };
    return arguments[(rank(arguments[0]) < rank(arguments[1])) == (name == "min") ? 0 : 1];
  }
  for (Tree& argument : arguments) argument = as_operand(argument, type.element);
  return make(
      {Kind::math, place, std::move(arguments), type, name == "abs" && type.is_real() ? "fabs" : name});
}

}  // namespace hoist::mote::detail
