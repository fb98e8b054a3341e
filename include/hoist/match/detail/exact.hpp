#pragma once

// The arithmetic of `$( )`: integers of any size, exact fractions, and bits. On numbers that fit, and on
// floats, a symbol of the standard table (scalar.hpp) means here what it means there, but that `/` is exact.

#include <cstddef>
#include <span>
#include <string_view>

#include "hoist/match/detail/scalar.hpp"

namespace hoist::pack::matching {

struct ExactMeaning;

struct ExactOperation {
  std::string_view name;
  std::size_t arity;
  /// Its row in the standard table, if it has one.
  const ScalarOperation* standard;
  /// Its meaning on exact numbers, if it has one.
  const ExactMeaning* exact;
  /// If its result is a number, a short cut on small integers, which declines with a fault. It may be null.
  Computed<std::int64_t> (*on_small)(std::int64_t, std::int64_t) = nullptr;
};

/// Thrown for a result of more than `most_bits`.
struct NumberTooLarge {
  static constexpr std::size_t most_bits = std::size_t{1} << 27U;
};

[[nodiscard]] std::span<const ExactOperation> exact_operations();
/// Null if there is none of that name.
[[nodiscard]] const ExactOperation* find_exact_operation(term::Symbol name);

/// Each operand is a literal, or arithmetic over literals. The result is a literal, or a fraction `n / d` in
/// lowest terms; null if there is none. An operation on one operand is given it twice.
[[nodiscard]] Term compute(const ExactOperation& operation, const Term& a, const Term& b);
/// The same for a whole term of the standard symbols.
[[nodiscard]] Term exact_value(const Term& arithmetic);

}  // namespace hoist::pack::matching
