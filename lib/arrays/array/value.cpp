#include "value.hpp"

#include <algorithm>
#include <array>
#include <stdexcept>
#include <variant>

#include "hoist/support/numbers.hpp"

namespace hoist::array::detail {

Value cast(const Value& value, Scalar scalar) {
  if (value.scalar == scalar) return value;
  const SizedType& type =
      *pack::matching::find_sized_type(scalar_name(scalar == Scalar::real      ? Scalar::f64
                                                   : scalar == Scalar::integer ? Scalar::i64
                                                                               : scalar));
  const pack::matching::Scalar result = is_floating(value.scalar)
                                            ? type.cast(value.real, nullptr)
                                            : type.cast(value.integer, sized_integer(value.scalar));
  if (type.is_real) return {.scalar = scalar, .real = std::get<double>(result)};
  return {.scalar = scalar, .integer = std::get<std::int64_t>(result)};
}

Value compute(const ScalarOperation& operation, const Value& left, const Value& right) {
  using pack::matching::Fault;
  Scalar scalar = common_scalar(left.scalar, right.scalar);
  if (operation.meaning.on_integers == nullptr) scalar = std::max(scalar, Scalar::real);
  const auto operand = [&](const Value& value) -> pack::matching::Scalar {
    if (value.scalar == Scalar::boolean) return value.integer != 0;
    if (is_floating(scalar)) return real_value(value.as_real(), scalar).real;
    return value.integer;
  };
  const bool wraps = is_sized_integer(scalar) && left.is_integer() && right.is_integer();
  const auto [result, fault] = wraps ? sized_integer(scalar)->compute(operation, left.integer, right.integer)
                                     : operation(operation.meaning, operand(left), operand(right));
  if (fault == Fault::zero_divisor) throw std::domain_error("an integer is divided by zero");
  if (fault == Fault::bad_operands) {
    throw std::domain_error("'" + std::string(operation.name) + "' needs " +
                            (operation.sort == ScalarOperation::Sort::logic ? "truth values"
                             : operation.meaning.on_floats == nullptr       ? "integers"
                                                                            : "numbers"));
  }
  if (const bool* truth = std::get_if<bool>(&result)) return truth_value(*truth);
  if (const double* real = std::get_if<double>(&result)) return real_value(*real, scalar);
  return {.scalar = scalar, .integer = std::get<std::int64_t>(result)};
}

Term to_term(const Value& data) {
  if (data.parts) {
    std::vector<Term> parts;
    parts.reserve(data.parts->size());
    for (const Value& part : *data.parts) parts.push_back(to_term(part));
    return data.form == Value::Form::pair ? Term::call(term::Symbol("pair"), parts) : Term::list(parts);
  }
  if (data.scalar == Scalar::boolean) return Term::call(data.integer != 0 ? "true" : "false");
  if (data.scalar == Scalar::u64)
    return Term::from_limbs(false, std::array{static_cast<std::uint64_t>(data.integer)});
  if (!is_floating(data.scalar)) return Term::integer(data.integer);
  double real = data.real;
  if (data.scalar == Scalar::f32)
    (void)support::parse_real(support::shortest_text(static_cast<float>(real)), real);
  return Term::real(real);
}

}  // namespace hoist::array::detail
