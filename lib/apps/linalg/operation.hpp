#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace hoist::linalg::detail {

/// The nodes of graphs and of terms. The tests below rely on the order.
// clang-format off
enum class Operation : std::uint8_t {
  unknown,
  number, matrix, placeholder, filled, identity,
  neg, abs, sqrt, exp, log, sigmoid, sin, cos, tan, asin, acos, atan, sinh, cosh, tanh,
  add, sub, mul, div, pow, max, min,
  row, column, diag, transpose,
  scalar, sum, softmax, matmul, inverse, lu, lu_inverse,
  // Only rules make these.
  solve, gemm, gemv, syrk, accumulate, diag_product, once, view, pass,
};
// clang-format on

constexpr bool is_leaf(Operation operation) { return operation <= Operation::identity; }
constexpr bool is_unary(Operation operation) {
  return operation >= Operation::neg && operation <= Operation::tanh;
}
constexpr bool is_elementwise(Operation operation) {
  return operation >= Operation::neg && operation <= Operation::min;
}
constexpr bool is_selection(Operation operation) {
  return operation >= Operation::row && operation <= Operation::diag;
}
/// Whether its result is its operand's elements, or some of them.
constexpr bool is_rearrangement(Operation operation) {
  return is_selection(operation) || operation == Operation::transpose;
}

/// An expression whose `effort` adds up to this is better stored than computed again.
inline constexpr unsigned worth_storing = 8;
constexpr unsigned effort(Operation operation) {
  if (is_leaf(operation) || is_rearrangement(operation) || operation == Operation::scalar) return 0;
  const bool is_function = operation == Operation::pow || (is_unary(operation) && operation > Operation::abs);
  return is_elementwise(operation) && !is_function ? 1 : worth_storing;
}

/// The symbol that stands for it in a term.
[[nodiscard]] std::string_view name_of(Operation operation);

struct Shape {
  std::int64_t rows = 1;
  std::int64_t columns = 1;

  /// BLAS counts in `int`, and a diagonal's stride is one more than the rows.
  static constexpr std::int64_t max_extent = INT32_MAX - 1;

  [[nodiscard]] std::int64_t size() const { return rows * columns; }
  [[nodiscard]] std::string text() const { return std::to_string(rows) + "x" + std::to_string(columns); }
  friend bool operator==(Shape, Shape) = default;
};

/// Of a product whose result has this shape.
inline double product_flops(Shape result, std::int64_t inner) {
  return 2 * static_cast<double>(result.size()) * static_cast<double>(inner);
}

/// A maximum, a difference, an exponential, a sum and a quotient for each element.
inline double softmax_flops(Shape shape) { return 5 * static_cast<double>(shape.size()); }

/// The LU factors take 2/3 n^3, and the inverse from them twice as much.
inline double factoring_flops(Shape square) { return product_flops(square, square.rows) / 3; }

}  // namespace hoist::linalg::detail
