#include "value.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <stdexcept>

#include "hoist/support/numbers.hpp"

namespace hoist::array::detail {
namespace {

std::int64_t integer_arithmetic(Primitive operation, std::int64_t left, std::int64_t right) {
  const auto wide_left = static_cast<std::uint64_t>(left);
  const auto wide_right = static_cast<std::uint64_t>(right);
  const auto negated = static_cast<std::int64_t>(0 - wide_left);
  switch (operation) {
    case Primitive::add:
      return static_cast<std::int64_t>(wide_left + wide_right);
    case Primitive::sub:
      return static_cast<std::int64_t>(wide_left - wide_right);
    case Primitive::mul:
      return static_cast<std::int64_t>(wide_left * wide_right);
    case Primitive::min:
      return std::min(left, right);
    case Primitive::max:
      return std::max(left, right);
    case Primitive::neg:
      return negated;
    case Primitive::abs:
      return left < 0 ? negated : left;
    default:
      break;
  }
  if (right == 0) throw std::domain_error("an integer is divided by zero");
  if (right == -1) return operation == Primitive::mod ? 0 : negated;
  if (operation == Primitive::mod) return left % right;
  const bool rounds_up = operation == Primitive::ceil_div && left % right != 0 && (left < 0) == (right < 0);
  return left / right + (rounds_up ? 1 : 0);
}

double real_arithmetic(const Builtin& operation, double left, double right) {
  switch (operation.primitive) {
    case Primitive::add:
      return left + right;
    case Primitive::sub:
      return left - right;
    case Primitive::mul:
      return left * right;
    case Primitive::div:
      return left / right;
    case Primitive::mod:
      return std::fmod(left, right);
    case Primitive::min:
      return std::fmin(left, right);
    case Primitive::max:
      return std::fmax(left, right);
    case Primitive::neg:
      return -left;
    case Primitive::abs:
      return std::fabs(left);
    case Primitive::pow:
      return std::pow(left, right);
    case Primitive::math:
      return operation.math(left);
    default:
      throw std::domain_error("'" + std::string(operation.name) + "' needs integers");
  }
}

template <class Number>
bool comparison(Primitive operation, Number left, Number right) {
  switch (operation) {
    case Primitive::eq:
      return left == right;
    case Primitive::ne:
      return left != right;
    case Primitive::lt:
      return left < right;
    case Primitive::le:
      return left <= right;
    case Primitive::gt:
      return left > right;
    case Primitive::ge:
      return left >= right;
    case Primitive::and_:
      return left != 0 && right != 0;
    case Primitive::or_:
      return left != 0 || right != 0;
    default:
      return left == 0;
  }
}

}  // namespace

Value compute(const Builtin& operation, const Value& left, const Value& right) {
  const Primitive primitive = operation.primitive;
  const bool wants_truth = primitive >= Primitive::and_;
  const bool takes_either = primitive == Primitive::eq || primitive == Primitive::ne;
  const bool has_truth = left.scalar == Scalar::boolean;
  if (has_truth != (right.scalar == Scalar::boolean) || (has_truth != wants_truth && !takes_either)) {
    throw std::domain_error("'" + std::string(operation.name) + "' needs " +
                            (wants_truth ? "truth values" : "numbers"));
  }
  Scalar scalar = std::max(left.scalar, right.scalar);
  if (primitive == Primitive::math || primitive == Primitive::pow) scalar = std::max(scalar, Scalar::real);
  if (!is_floating(scalar)) {
    if (!is_arithmetic(primitive)) return truth_value(comparison(primitive, left.integer, right.integer));
    return {.scalar = scalar, .integer = integer_arithmetic(primitive, left.integer, right.integer)};
  }
  const double first = real_value(left.as_real(), scalar).real;
  const double second = real_value(right.as_real(), scalar).real;
  if (!is_arithmetic(primitive)) return truth_value(comparison(primitive, first, second));
  return real_value(real_arithmetic(operation, first, second), scalar);
}

Term to_term(const Value& data) {
  if (data.parts) {
    std::vector<Term> parts;
    parts.reserve(data.parts->size());
    for (const Value& part : *data.parts) parts.push_back(to_term(part));
    return data.form == Value::Form::pair ? Term::call(term::Symbol("pair"), parts) : Term::list(parts);
  }
  if (data.scalar == Scalar::boolean) return Term::call(data.integer != 0 ? "true" : "false");
  if (!is_floating(data.scalar)) return Term::integer(data.integer);
  double real = data.real;
  if (data.scalar == Scalar::f32)
    (void)support::parse_real(support::shortest_text(static_cast<float>(real)), real);
  return Term::real(real);
}

}  // namespace hoist::array::detail
