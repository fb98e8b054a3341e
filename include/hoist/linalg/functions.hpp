#pragma once

// Everything here builds an expression in O(1), and throws `ShapeError` at once if the shapes do not fit.

#include <cstddef>
#include <cstdint>

#include "hoist/linalg/matrix.hpp"

namespace hoist::linalg {

[[nodiscard]] Matrix zeros(std::size_t rows, std::size_t columns);
[[nodiscard]] Matrix ones(std::size_t rows, std::size_t columns);
[[nodiscard]] Matrix identity(std::size_t size);
/// Uniform in [0, 1), drawn at once. A seed gives the same matrix everywhere; without one, each call draws
/// another.
[[nodiscard]] Matrix random(std::size_t rows, std::size_t columns, std::uint64_t seed);
[[nodiscard]] Matrix random(std::size_t rows, std::size_t columns);

[[nodiscard]] Matrix matmul(Matrix left, Matrix right);
[[nodiscard]] Matrix transpose(Matrix matrix);
/// Reading what needs it throws `SingularMatrix` if there is none.
[[nodiscard]] Matrix inverse(Matrix matrix);
/// The sum of all elements, as a 1x1 matrix.
[[nodiscard]] Matrix sum(Matrix matrix);
/// The main diagonal, as a column.
[[nodiscard]] Matrix diag(Matrix matrix);
[[nodiscard]] Matrix row(Matrix matrix, std::size_t index);
[[nodiscard]] Matrix column(Matrix matrix, std::size_t index);
/// The softmax of each row; of a matrix with one column, that of the column.
[[nodiscard]] Matrix softmax(Matrix matrix);

// The rest work element by element. A number or a 1x1 matrix stands for a matrix full of it.

[[nodiscard]] Matrix operator+(Matrix left, Matrix right);
[[nodiscard]] Matrix operator+(Matrix left, double right);
[[nodiscard]] Matrix operator+(double left, Matrix right);
[[nodiscard]] Matrix operator-(Matrix left, Matrix right);
[[nodiscard]] Matrix operator-(Matrix left, double right);
[[nodiscard]] Matrix operator-(double left, Matrix right);
[[nodiscard]] Matrix operator*(Matrix left, Matrix right);
[[nodiscard]] Matrix operator*(Matrix left, double right);
[[nodiscard]] Matrix operator*(double left, Matrix right);
[[nodiscard]] Matrix operator/(Matrix left, Matrix right);
[[nodiscard]] Matrix operator/(Matrix left, double right);
[[nodiscard]] Matrix operator/(double left, Matrix right);
[[nodiscard]] Matrix pow(Matrix left, Matrix right);
[[nodiscard]] Matrix pow(Matrix left, double right);
[[nodiscard]] Matrix pow(double left, Matrix right);
[[nodiscard]] Matrix max(Matrix left, Matrix right);
[[nodiscard]] Matrix max(Matrix left, double right);
[[nodiscard]] Matrix max(double left, Matrix right);
[[nodiscard]] Matrix min(Matrix left, Matrix right);
[[nodiscard]] Matrix min(Matrix left, double right);
[[nodiscard]] Matrix min(double left, Matrix right);

[[nodiscard]] Matrix operator-(Matrix matrix);
[[nodiscard]] Matrix abs(Matrix matrix);
[[nodiscard]] Matrix sqrt(Matrix matrix);
[[nodiscard]] Matrix exp(Matrix matrix);
[[nodiscard]] Matrix log(Matrix matrix);
[[nodiscard]] Matrix sigmoid(Matrix matrix);
[[nodiscard]] Matrix sin(Matrix matrix);
[[nodiscard]] Matrix cos(Matrix matrix);
[[nodiscard]] Matrix tan(Matrix matrix);
[[nodiscard]] Matrix asin(Matrix matrix);
[[nodiscard]] Matrix acos(Matrix matrix);
[[nodiscard]] Matrix atan(Matrix matrix);
[[nodiscard]] Matrix sinh(Matrix matrix);
[[nodiscard]] Matrix cosh(Matrix matrix);
[[nodiscard]] Matrix tanh(Matrix matrix);

/// `a += b` is `a = a + b`: other copies of `a` keep their value.
template <class Operand>
Matrix& operator+=(Matrix& left, const Operand& right) {
  return left = left + right;
}
template <class Operand>
Matrix& operator-=(Matrix& left, const Operand& right) {
  return left = left - right;
}
template <class Operand>
Matrix& operator*=(Matrix& left, const Operand& right) {
  return left = left * right;
}
template <class Operand>
Matrix& operator/=(Matrix& left, const Operand& right) {
  return left = left / right;
}

}  // namespace hoist::linalg
