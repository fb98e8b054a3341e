#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "builtins.hpp"
#include "hoist/array/type.hpp"
#include "runner.hpp"

namespace hoist::array::detail {

/// A value of the interpreter.
struct Value {
  enum class Form : std::uint8_t { scalar, pair, array };

  Form form = Form::scalar;
  Scalar scalar = Scalar::integer;
  std::int64_t integer = 0;
  double real = 0;
  std::shared_ptr<const std::vector<Value>> parts = nullptr;
  std::shared_ptr<const Function<Value>> function = nullptr;
  /// Of an empty array, if known: a value of the shape that its elements would have.
  std::shared_ptr<const Value> model = nullptr;

  [[nodiscard]] bool is_scalar() const { return form == Form::scalar && !function; }
  [[nodiscard]] bool is_integer() const {
    return is_scalar() && (scalar == Scalar::integer || is_sized_integer(scalar));
  }
  [[nodiscard]] double as_real() const {
    if (scalar == Scalar::u64) return static_cast<double>(static_cast<std::uint64_t>(integer));
    return is_floating(scalar) ? real : static_cast<double>(integer);
  }
};

[[nodiscard]] inline Value integer_value(std::int64_t integer) { return {.integer = integer}; }
[[nodiscard]] inline Value truth_value(bool truth) {
  return {.scalar = Scalar::boolean, .integer = truth ? 1 : 0};
}
/// Rounded to `scalar`, a floating type.
[[nodiscard]] inline Value real_value(double real, Scalar scalar) {
  return {.scalar = scalar, .real = scalar == Scalar::f32 ? static_cast<float>(real) : real};
}

/// A number or a truth value as one of this type, which is no `boolean`.
[[nodiscard]] Value cast(const Value& value, Scalar scalar);

/// An operation on one or two scalars. Throws `std::domain_error` if it has no result for them.
[[nodiscard]] Value compute(const ScalarOperation& operation, const Value& left, const Value& right);

/// A float is written with the fewest digits that give it back.
[[nodiscard]] Term to_term(const Value& data);

}  // namespace hoist::array::detail
