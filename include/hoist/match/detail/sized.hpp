#pragma once

// The part of the table of standard symbols that names types of numbers. Each name is also the cast to its
// type. Only programs have them: conditions do not.

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include "hoist/match/detail/scalar.hpp"

namespace hoist::pack::matching {

/// A `u64` is held in the bits of an `int64_t`. Where a pointer to a type is null, the number is a plain
/// integer, a double or a truth value.
struct SizedType {
  std::string_view name;
  int bits;
  bool is_signed;
  bool is_real = false;

  [[nodiscard]] bool is_u64() const { return bits == 64 && !is_signed; }
  /// The value of this integer type that has the same low bits.
  [[nodiscard]] std::int64_t wrapped(std::int64_t integer) const;
  /// An integer wraps, and a truth value is 0 or 1. A float becomes the nearest integer towards zero that
  /// the type has, and a NaN becomes 0.
  [[nodiscard]] Scalar cast(const Scalar& value, const SizedType* from) const;
  /// An operation on integers whose common type this is. It is exact, and its result then wraps. A `u64`
  /// takes its neighbour as a `u64` first.
  [[nodiscard]] Computed<Scalar> compute(const ScalarOperation& operation, std::int64_t a,
                                         std::int64_t b) const;
};

inline constexpr std::size_t sized_type_count = 10;

/// `i8`, `u8`, `i16`, `u16`, `i32`, `u32`, `i64`, `u64`, `f32` and `f64`, in that order.
[[nodiscard]] std::span<const SizedType> sized_types();
/// Null if no type has that name.
[[nodiscard]] const SizedType* find_sized_type(std::string_view name);
/// The smallest integer type that holds both, or else `u64`. A plain integer takes the other's type.
[[nodiscard]] const SizedType* common_sized_type(const SizedType* a, const SizedType* b);

}  // namespace hoist::pack::matching
