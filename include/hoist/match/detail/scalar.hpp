#pragma once

// Arithmetic without undefined behaviour, for `eval` in conditions and for the soundness check.

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <variant>

#include "hoist/term/term.hpp"

namespace hoist::pack::matching {

using Scalar = std::variant<std::int64_t, double, bool>;

struct ScalarOperation {
  /// What it takes and gives.
  enum class Sort : std::uint8_t { numbers, integers, floats, comparison, equality, logic };

  std::string_view name;
  std::size_t arity;
  Sort sort;
  /// On integers, or on truth values as 0 and 1. Nothing on overflow or division by zero.
  std::optional<std::int64_t> (*on_integers)(std::int64_t, std::int64_t);
  double (*on_floats)(double, double);

  /// An integer beside a float is converted; but the integer 0 has no sign, so adding it changes nothing.
  [[nodiscard]] std::optional<Scalar> operator()(std::span<const Scalar> operands) const;
};

[[nodiscard]] std::span<const ScalarOperation> scalar_operations();
/// Null if there is none of that name.
[[nodiscard]] const ScalarOperation* find_scalar_operation(term::Symbol name);

[[nodiscard]] std::optional<Scalar> scalar_of(const Term& literal);
[[nodiscard]] Term literal_of(const Scalar& scalar);

}  // namespace hoist::pack::matching
