#pragma once

#include <cstdint>

#include "hoist/match/detail/scalar.hpp"

namespace hoist::array::detail {

using pack::matching::ScalarOperation;

enum class Primitive : std::uint8_t {
  // On scalars, or lane by lane on vectors. Sizes are made of the first nine.
  add,
  sub,
  mul,
  div,
  mod,
  ceil_div,
  min,
  max,
  neg,
  /// Any other symbol of the table of scalar operations.
  scalar,

  /// `a * b + c`, which the C may round only once.
  mul_add,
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

[[nodiscard]] constexpr bool is_scalar_operation(Primitive primitive) {
  return primitive <= Primitive::scalar;
}

/// How a `map` or a `reduce` runs. A `map` with no schedule is not stored: it is computed where it is read.
enum class Schedule : std::uint8_t { none, sequential, unrolled, vector, stream, parallel };

}  // namespace hoist::array::detail
