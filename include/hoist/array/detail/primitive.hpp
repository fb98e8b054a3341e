#pragma once

#include <cstdint>

#include "hoist/array/type.hpp"
#include "hoist/match/detail/sized.hpp"

namespace hoist::array::detail {

using pack::matching::ScalarOperation;
using pack::matching::SizedType;

/// Its row in the table of symbols. Null unless it is a sized integer.
[[nodiscard]] const SizedType* sized_integer(Scalar scalar);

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
  /// To the type that has its name.
  cast,
  truth,
  if_,
  pair,
  fst,
  snd,
  map,
  reduce,
  ifold,
  scan,
  scatter,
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
  /// To a type of the same shape, as a cast does.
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
