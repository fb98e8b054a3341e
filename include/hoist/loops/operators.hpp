#pragma once

/// \file
/// The numbers that the loop IR computes with, and what it can do with them.

#include <cstdint>
#include <span>
#include <string_view>

namespace hoist::loops {

/// The type of a scalar, or of a vector's lanes.
enum class Number : std::uint8_t {
  none,   ///< a pointer, a struct, or anything else that the passes leave alone
  truth,  ///< 0 or 1
  index,  ///< a counter, a size or a subscript, which never overflows
  i8,     ///< a signed integer of 8 bits
  u8,     ///< an unsigned integer of 8 bits
  i16,    ///< a signed integer of 16 bits
  u16,    ///< an unsigned integer of 16 bits
  i32,    ///< a signed integer of 32 bits
  u32,    ///< an unsigned integer of 32 bits
  i64,    ///< a signed integer of 64 bits
  u64,    ///< an unsigned integer of 64 bits
  f32,    ///< a float of 32 bits
  f64,    ///< a float of 64 bits
};

/// What is known of a `Number`.
struct NumberTraits {
  /// The number that is described.
  Number number;
  /// As a pack writes it: `u8`.
  std::string_view name;
  /// As C writes it: `uint8_t`.
  std::string_view in_c;
  /// Its width in bits.
  int bits;
  /// Whether it can be negative.
  bool is_signed;
};

/// The traits of every number but `none`.
[[nodiscard]] std::span<const NumberTraits> numbers();
/// The traits of one. Those of `none` have no name and no bits.
[[nodiscard]] const NumberTraits& traits(Number number);
/// Whether it is `f32` or `f64`.
[[nodiscard]] constexpr bool is_real(Number number) { return number >= Number::f32; }
/// Whether it has 8 or 16 bits. C does not compute in those, but in `int`.
[[nodiscard]] constexpr bool is_narrow(Number number) {
  return number >= Number::i8 && number <= Number::u16;
}

/// What a node computes from its children. Those that array programs have mean the same as there.
enum class Operator : std::uint8_t {
  none,         ///< the node is no operation
  add,          ///< `a + b`
  sub,          ///< `a - b`
  mul,          ///< `a * b`
  div,          ///< `a / b`
  mod,          ///< `a % b`
  min,          ///< the lesser of two
  max,          ///< the greater of two
  lt,           ///< `a < b`
  le,           ///< `a <= b`
  gt,           ///< `a > b`
  ge,           ///< `a >= b`
  eq,           ///< `a == b`
  ne,           ///< `a != b`
  and_,         ///< `a && b`
  or_,          ///< `a || b`
  bit_and,      ///< `a & b`
  bit_or,       ///< `a | b`
  bit_xor,      ///< `a ^ b`
  shift_left,   ///< `a << b`
  shift_right,  ///< `a >> b`
  neg,          ///< `-a`
  not_,         ///< `!a`
  bit_not,      ///< `~a`
  abs,          ///< the absolute value
  floor,        ///< the greatest whole number that is not above it
  sqrt,         ///< the square root
  exp,          ///< the exponential
  log,          ///< the natural logarithm
  sin,          ///< the sine
  cos,          ///< the cosine
  tan,          ///< the tangent
  tanh,         ///< the hyperbolic tangent
  pow,          ///< `a` to the power `b`
  mul_add,      ///< `a * b + c`, rounded only once if the machine can
  saturate,     ///< a float as the nearest integer towards zero that the node's type has; a NaN as 0
  blend,  ///< a mask and two vectors: the first where the mask's lane is -1, and the second where it is 0
};

/// What is known of an `Operator`.
struct OperatorTraits {
  /// The operator that is described.
  Operator op;
  /// As a pack writes it: `mulAdd`.
  std::string_view name;
  /// The number of its operands.
  std::size_t arity;
  /// What `unary` or `binary` takes for it, if either does.
  std::string_view sign = {};
};

/// The traits of every operator but `none`.
[[nodiscard]] std::span<const OperatorTraits> operators();
/// The traits of one. Those of `none` have no name.
[[nodiscard]] const OperatorTraits& traits(Operator op);
/// The operator that packs call `name`, or `none`.
[[nodiscard]] Operator operator_named(std::string_view name);
/// Whether it orders or equates two numbers.
[[nodiscard]] constexpr bool is_comparison(Operator op) { return op >= Operator::lt && op <= Operator::ne; }

}  // namespace hoist::loops
