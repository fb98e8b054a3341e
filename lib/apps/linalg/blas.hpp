#pragma once

// BLAS and LAPACK on views. An operand whose strides they cannot take is copied first.

#include <string>

#include "storage.hpp"

namespace hoist::linalg::detail {

/// `out = alpha * left * right + beta * out`.
void call_gemm(double alpha, const View& left, const View& right, double beta, Dense& out);
/// The same, where `out` has one row or one column.
void call_gemv(double alpha, const View& left, const View& right, double beta, Dense& out);
/// `out = alpha * matrix * transpose(matrix)`.
void call_syrk(double alpha, const View& matrix, Dense& out);
void diagonal_of_product(const View& left, const View& right, Dense& out);

/// Writes the LU factors of a matrix. Returns why it has no inverse, or nothing if it has one.
[[nodiscard]] std::string factorise(const View& matrix, Dense& out);
/// Multiplies `in_place` from the left by the inverse of the factored matrix, or of its transpose.
void solve_with(const Dense& factors, bool transposed, Dense& in_place);
void invert_with(const Dense& factors, bool transposed, Dense& out);

}  // namespace hoist::linalg::detail
