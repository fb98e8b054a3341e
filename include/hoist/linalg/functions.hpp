#pragma once

/// \file
/// Everything here builds an expression in O(1), and throws `ShapeError` at once if the shapes do not fit.

#include <cstddef>
#include <cstdint>

#include "hoist/linalg/matrix.hpp"

namespace hoist::linalg {

/// A matrix full of zeros.
[[nodiscard]] Matrix zeros(std::size_t rows, std::size_t columns);
/// A matrix full of ones.
[[nodiscard]] Matrix ones(std::size_t rows, std::size_t columns);
/// The square matrix with ones on its diagonal, and zeros elsewhere.
[[nodiscard]] Matrix identity(std::size_t size);
/// A matrix of numbers that are uniform in [0, 1), drawn at once. A seed gives the same matrix everywhere.
[[nodiscard]] Matrix random(std::size_t rows, std::size_t columns, std::uint64_t seed);
/// The same without a seed: each call draws another matrix.
[[nodiscard]] Matrix random(std::size_t rows, std::size_t columns);

/// The matrix product.
[[nodiscard]] Matrix matmul(Matrix left, Matrix right);
/// The matrix with its rows as columns.
[[nodiscard]] Matrix transpose(Matrix matrix);
/// The inverse of a square matrix. If there is none, reading what needs it throws `SingularMatrix`.
[[nodiscard]] Matrix inverse(Matrix matrix);
/// The sum of all elements, as a 1x1 matrix.
[[nodiscard]] Matrix sum(Matrix matrix);
/// The main diagonal, as a column.
[[nodiscard]] Matrix diag(Matrix matrix);
/// One row, counting from 0.
[[nodiscard]] Matrix row(Matrix matrix, std::size_t index);
/// One column, counting from 0.
[[nodiscard]] Matrix column(Matrix matrix, std::size_t index);
/// The softmax of each row; of a matrix with one column, that of the column.
[[nodiscard]] Matrix softmax(Matrix matrix);

// The rest work element by element. A number or a 1x1 matrix stands for a matrix full of it.

/// The sums of corresponding elements.
[[nodiscard]] Matrix operator+(Matrix left, Matrix right);
/// Adds a number to each element.
[[nodiscard]] Matrix operator+(Matrix left, double right);
/// Adds each element to a number.
[[nodiscard]] Matrix operator+(double left, Matrix right);
/// The differences of corresponding elements.
[[nodiscard]] Matrix operator-(Matrix left, Matrix right);
/// Subtracts a number from each element.
[[nodiscard]] Matrix operator-(Matrix left, double right);
/// Subtracts each element from a number.
[[nodiscard]] Matrix operator-(double left, Matrix right);
/// The products of corresponding elements. For the matrix product, see `matmul`.
[[nodiscard]] Matrix operator*(Matrix left, Matrix right);
/// Multiplies each element by a number.
[[nodiscard]] Matrix operator*(Matrix left, double right);
/// Multiplies a number by each element.
[[nodiscard]] Matrix operator*(double left, Matrix right);
/// The quotients of corresponding elements.
[[nodiscard]] Matrix operator/(Matrix left, Matrix right);
/// Divides each element by a number.
[[nodiscard]] Matrix operator/(Matrix left, double right);
/// Divides a number by each element.
[[nodiscard]] Matrix operator/(double left, Matrix right);
/// Raises each element to the power of the corresponding one.
[[nodiscard]] Matrix pow(Matrix left, Matrix right);
/// Raises each element to one power.
[[nodiscard]] Matrix pow(Matrix left, double right);
/// Raises a number to the power of each element.
[[nodiscard]] Matrix pow(double left, Matrix right);
/// The greater of corresponding elements.
[[nodiscard]] Matrix max(Matrix left, Matrix right);
/// The greater of each element and a number.
[[nodiscard]] Matrix max(Matrix left, double right);
/// The greater of a number and each element.
[[nodiscard]] Matrix max(double left, Matrix right);
/// The lesser of corresponding elements.
[[nodiscard]] Matrix min(Matrix left, Matrix right);
/// The lesser of each element and a number.
[[nodiscard]] Matrix min(Matrix left, double right);
/// The lesser of a number and each element.
[[nodiscard]] Matrix min(double left, Matrix right);

/// The negation of each element.
[[nodiscard]] Matrix operator-(Matrix matrix);
/// The absolute value of each element.
[[nodiscard]] Matrix abs(Matrix matrix);
/// The square root of each element.
[[nodiscard]] Matrix sqrt(Matrix matrix);
/// The exponential of each element.
[[nodiscard]] Matrix exp(Matrix matrix);
/// The natural logarithm of each element.
[[nodiscard]] Matrix log(Matrix matrix);
/// `1 / (1 + exp(-x))` of each element `x`.
[[nodiscard]] Matrix sigmoid(Matrix matrix);
/// The sine of each element.
[[nodiscard]] Matrix sin(Matrix matrix);
/// The cosine of each element.
[[nodiscard]] Matrix cos(Matrix matrix);
/// The tangent of each element.
[[nodiscard]] Matrix tan(Matrix matrix);
/// The arc sine of each element.
[[nodiscard]] Matrix asin(Matrix matrix);
/// The arc cosine of each element.
[[nodiscard]] Matrix acos(Matrix matrix);
/// The arc tangent of each element.
[[nodiscard]] Matrix atan(Matrix matrix);
/// The hyperbolic sine of each element.
[[nodiscard]] Matrix sinh(Matrix matrix);
/// The hyperbolic cosine of each element.
[[nodiscard]] Matrix cosh(Matrix matrix);
/// The hyperbolic tangent of each element.
[[nodiscard]] Matrix tanh(Matrix matrix);

/// `a += b` is `a = a + b`: other copies of `a` keep their value.
template <class Operand>
Matrix& operator+=(Matrix& left, const Operand& right) {
  return left = left + right;
}
/// `a -= b` is `a = a - b`.
template <class Operand>
Matrix& operator-=(Matrix& left, const Operand& right) {
  return left = left - right;
}
/// `a *= b` is `a = a * b`, element by element.
template <class Operand>
Matrix& operator*=(Matrix& left, const Operand& right) {
  return left = left * right;
}
/// `a /= b` is `a = a / b`.
template <class Operand>
Matrix& operator/=(Matrix& left, const Operand& right) {
  return left = left / right;
}

}  // namespace hoist::linalg
