#pragma once

#include <cstdint>

namespace hoist::array::detail {

enum class Primitive : std::uint8_t {
  // On scalars, or lane by lane on vectors.
  add,
  sub,
  mul,
  div,
  mod,
  ceil_div,
  min,
  max,
  neg,
  abs,
  pow,
  /// A function of one real from the C library, of the same name.
  math,
  /// A comparison or a connective.
  eq,
  ne,
  lt,
  le,
  gt,
  ge,
  and_,
  or_,
  not_,

  truth,
  if_,
  pair,
  fst,
  snd,
  map,
  reduce,
  ifold,
  zip,
  split,
  join,
  transpose,
  slide,
  pad,
  pad_const,
  extend,
  take,
  drop,
  indices,
  get,
  length,
  to_mem,
  circular_buffer,
  rotate_values,
  as_vector,
  broadcast,
  /// Defined in the language itself.
  derived,

  // Only in a typed expression.
  constant,
  size,
  parameter,
  variable,
  list,
  /// To a type of the same shape.
  convert,
  /// Its second operand, once the first has been computed.
  let,
};

[[nodiscard]] constexpr bool is_arithmetic(Primitive primitive) { return primitive <= Primitive::math; }
[[nodiscard]] constexpr bool is_scalar_operation(Primitive primitive) { return primitive <= Primitive::not_; }

/// How a `map` or a `reduce` runs. A `map` with no schedule is not stored: it is computed where it is read.
enum class Schedule : std::uint8_t { none, sequential, unrolled, vector, stream, parallel };

}  // namespace hoist::array::detail
