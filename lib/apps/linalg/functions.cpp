#include "hoist/linalg/functions.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <random>

#include "graph.hpp"
#include "hoist/linalg/errors.hpp"

namespace hoist::linalg {
namespace {

using detail::Access;
using detail::NodePointer;
using detail::Operation;
using detail::Shape;

// Operands are moved into their node: a node that anything else still holds counts as wanted again.
NodePointer new_node(Operation operation, Shape shape, NodePointer first = {}, NodePointer second = {}) {
  return std::make_shared<detail::Node>(operation, shape, std::move(first), std::move(second));
}

NodePointer with_number(NodePointer node, double number) {
  node->number = number;
  return node;
}

Shape extents(const Matrix& matrix) { return Access::node(matrix)->shape; }

Matrix over(Operation operation, Shape shape, Matrix& operand) {
  return Access::wrap(new_node(operation, shape, Access::take(std::move(operand))));
}

Matrix of_each(Operation operation, Matrix& operand) { return over(operation, extents(operand), operand); }

NodePointer operand_node(double number) { return with_number(new_node(Operation::number, {}), number); }
NodePointer operand_node(Matrix& matrix) { return Access::take(std::move(matrix)); }

Matrix combine_nodes(Operation operation, NodePointer left, NodePointer right) {
  const Shape shape = left->shape == Shape() ? right->shape : left->shape;
  if (right->shape != shape && right->shape != Shape()) {
    throw ShapeError(fmt::format("{}: the shapes {} and {} differ{}", detail::name_of(operation),
                                 left->shape.text(), right->shape.text(),
                                 operation == Operation::mul ? "; the matrix product is matmul(a, b)" : ""));
  }
  const auto broadcast = [&](NodePointer& operand) {
    const bool fits = operand->shape == shape || operand->operation == Operation::number;
    return fits ? std::move(operand) : new_node(Operation::scalar, {}, std::move(operand));
  };
  return Access::wrap(new_node(operation, shape, broadcast(left), broadcast(right)));
}

template <class Left, class Right>
Matrix combine(Operation operation, Left& left, Right& right) {
  return combine_nodes(operation, operand_node(left), operand_node(right));
}

Matrix filled_with(double number, std::size_t rows, std::size_t columns) {
  return Access::wrap(with_number(new_node(Operation::filled, detail::checked_shape(rows, columns)), number));
}

Matrix select_line(Operation operation, Matrix& matrix, std::size_t index) {
  const Shape whole = extents(matrix);
  const bool is_row = operation == Operation::row;
  if (index >= (is_row ? matrix.rows() : matrix.columns())) {
    throw ShapeError(fmt::format("{} {} is outside a {} matrix", detail::name_of(operation),
                                 static_cast<std::int64_t>(index), whole.text()));
  }
  const Shape shape = is_row ? Shape{1, whole.columns} : Shape{whole.rows, 1};
  return Access::wrap(
      with_number(new_node(operation, shape, operand_node(matrix)), static_cast<double>(index)));
}

}  // namespace

Matrix zeros(std::size_t rows, std::size_t columns) { return filled_with(0, rows, columns); }
Matrix ones(std::size_t rows, std::size_t columns) { return filled_with(1, rows, columns); }

Matrix identity(std::size_t size) {
  return Access::wrap(new_node(Operation::identity, detail::checked_shape(size, size)));
}

Matrix random(std::size_t rows, std::size_t columns, std::uint64_t seed) {
  auto dense = std::make_shared<detail::Dense>(detail::checked_shape(rows, columns));
  std::mt19937_64 bits(seed);
  // The standard fixes the generator's output, but not that of its distributions.
  std::generate_n(dense->data(), rows * columns,
                  [&] { return static_cast<double>(bits() >> 11U) * 0x1p-53; });
  return detail::stored_matrix(std::move(dense));
}

Matrix random(std::size_t rows, std::size_t columns) {
  // Far from the seeds that people choose.
  static std::atomic<std::uint64_t> next_seed = std::uint64_t{1} << 63U;
  return random(rows, columns, next_seed++);
}

Matrix matmul(Matrix left, Matrix right) {
  const Shape a = extents(left);
  const Shape b = extents(right);
  if (a.columns != b.rows) {
    throw ShapeError(fmt::format(
        "matmul: cannot multiply {} by {}: the columns of the first must match the rows of the second",
        a.text(), b.text()));
  }
  return Access::wrap(
      new_node(Operation::matmul, {a.rows, b.columns}, operand_node(left), operand_node(right)));
}

Matrix transpose(Matrix matrix) {
  return over(Operation::transpose, {extents(matrix).columns, extents(matrix).rows}, matrix);
}

Matrix inverse(Matrix matrix) {
  const Shape shape = extents(matrix);
  if (shape.rows != shape.columns) throw ShapeError("inverse: a " + shape.text() + " matrix is not square");
  // The factors are a node of their own, so that they can be kept where the inverse is never formed.
  Matrix factors = of_each(Operation::lu, matrix);
  return of_each(Operation::lu_inverse, factors);
}

Matrix sum(Matrix matrix) { return over(Operation::sum, {}, matrix); }

Matrix diag(Matrix matrix) {
  return over(Operation::diag, {std::min(extents(matrix).rows, extents(matrix).columns), 1}, matrix);
}

Matrix row(Matrix matrix, std::size_t index) { return select_line(Operation::row, matrix, index); }
Matrix column(Matrix matrix, std::size_t index) { return select_line(Operation::column, matrix, index); }
Matrix softmax(Matrix matrix) { return of_each(Operation::softmax, matrix); }

Matrix operator+(Matrix left, Matrix right) { return combine(Operation::add, left, right); }
Matrix operator+(Matrix left, double right) { return combine(Operation::add, left, right); }
Matrix operator+(double left, Matrix right) { return combine(Operation::add, left, right); }
Matrix operator-(Matrix left, Matrix right) { return combine(Operation::sub, left, right); }
Matrix operator-(Matrix left, double right) { return combine(Operation::sub, left, right); }
Matrix operator-(double left, Matrix right) { return combine(Operation::sub, left, right); }
Matrix operator*(Matrix left, Matrix right) { return combine(Operation::mul, left, right); }
Matrix operator*(Matrix left, double right) { return combine(Operation::mul, left, right); }
Matrix operator*(double left, Matrix right) { return combine(Operation::mul, left, right); }
Matrix operator/(Matrix left, Matrix right) { return combine(Operation::div, left, right); }
Matrix operator/(Matrix left, double right) { return combine(Operation::div, left, right); }
Matrix operator/(double left, Matrix right) { return combine(Operation::div, left, right); }
Matrix pow(Matrix left, Matrix right) { return combine(Operation::pow, left, right); }
Matrix pow(Matrix left, double right) { return combine(Operation::pow, left, right); }
Matrix pow(double left, Matrix right) { return combine(Operation::pow, left, right); }
Matrix max(Matrix left, Matrix right) { return combine(Operation::max, left, right); }
Matrix max(Matrix left, double right) { return combine(Operation::max, left, right); }
Matrix max(double left, Matrix right) { return combine(Operation::max, left, right); }
Matrix min(Matrix left, Matrix right) { return combine(Operation::min, left, right); }
Matrix min(Matrix left, double right) { return combine(Operation::min, left, right); }
Matrix min(double left, Matrix right) { return combine(Operation::min, left, right); }

Matrix operator-(Matrix matrix) { return of_each(Operation::neg, matrix); }
Matrix abs(Matrix matrix) { return of_each(Operation::abs, matrix); }
Matrix sqrt(Matrix matrix) { return of_each(Operation::sqrt, matrix); }
Matrix exp(Matrix matrix) { return of_each(Operation::exp, matrix); }
Matrix log(Matrix matrix) { return of_each(Operation::log, matrix); }
Matrix sigmoid(Matrix matrix) { return of_each(Operation::sigmoid, matrix); }
Matrix sin(Matrix matrix) { return of_each(Operation::sin, matrix); }
Matrix cos(Matrix matrix) { return of_each(Operation::cos, matrix); }
Matrix tan(Matrix matrix) { return of_each(Operation::tan, matrix); }
Matrix asin(Matrix matrix) { return of_each(Operation::asin, matrix); }
Matrix acos(Matrix matrix) { return of_each(Operation::acos, matrix); }
Matrix atan(Matrix matrix) { return of_each(Operation::atan, matrix); }
Matrix sinh(Matrix matrix) { return of_each(Operation::sinh, matrix); }
Matrix cosh(Matrix matrix) { return of_each(Operation::cosh, matrix); }
Matrix tanh(Matrix matrix) { return of_each(Operation::tanh, matrix); }

}  // namespace hoist::linalg
