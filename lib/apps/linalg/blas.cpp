#include "blas.hpp"

#include <cblas.h>
#include <lapacke.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <optional>
#include <span>

#include "kernels.hpp"

namespace hoist::linalg::detail {
namespace {

/// Every extent and stride fits: see `Shape::max_extent`.
int narrow(std::int64_t number) { return static_cast<int>(number); }

/// A view as BLAS takes a matrix.
class BlasMatrix {
 public:
  explicit BlasMatrix(const View& view) : stored_(view) {
    if (has_contiguous_columns(view)) return;
    if (has_contiguous_columns(view.transposed())) {
      stored_ = view.transposed();
      flag_ = CblasTrans;
      return;
    }
    copy_elements(view, copy_.emplace(view.shape).data());
    stored_ = copy_->view();
  }

  [[nodiscard]] const double* data() const { return stored_.data; }
  [[nodiscard]] CBLAS_TRANSPOSE flag() const { return flag_; }
  [[nodiscard]] int stored_rows() const { return narrow(stored_.shape.rows); }
  [[nodiscard]] int stored_columns() const { return narrow(stored_.shape.columns); }
  [[nodiscard]] int leading() const { return narrow(std::max(stored_.column_stride, stored_.shape.rows)); }

 private:
  static bool has_contiguous_columns(const View& view) {
    return (view.row_stride == 1 || view.shape.rows == 1) &&
           (view.column_stride >= view.shape.rows || view.shape.columns == 1);
  }

  View stored_;
  CBLAS_TRANSPOSE flag_ = CblasNoTrans;
  std::optional<Dense> copy_;
};

/// Copies the lower triangle over the upper.
void mirror(Dense& square) {
  constexpr std::int64_t band = 16;
  const std::int64_t size = square.shape().rows;
  double* const data = square.data();
  for (std::int64_t top = 0; top < size; top += band) {
    for (std::int64_t j = top + 1; j < size; ++j) {
      for (std::int64_t i = top; i < std::min(top + band, j); ++i) data[i + j * size] = data[j + i * size];
    }
  }
}

/// `sums[i]` adds up `combine(i, k, left(i, k) * right(k, i))` for `k` below `inner_end(end of the band)`.
/// A band of rows at a time: one of the operands is read across its columns.
template <class InnerEnd, class Combine>
void along_diagonal(const View& left, const View& right, std::span<double> sums, const InnerEnd& inner_end,
                    const Combine& combine) {
  constexpr std::int64_t band = 8;
  const auto count = static_cast<std::int64_t>(sums.size());
  const auto run_band = [&](std::int64_t top, auto rows) {
    constexpr std::int64_t height = decltype(rows)::value;
    std::array<double, height> partial{};
    for (std::int64_t k = 0, end = inner_end(top + height); k < end; ++k) {
#pragma GCC unroll 8
      for (std::int64_t i = 0; i < height; ++i) {
        partial[static_cast<std::size_t>(i)] +=
            combine(top + i, k, left.at(top + i, k) * right.at(k, top + i));
      }
    }
    std::ranges::copy(partial, sums.begin() + top);
  };
  std::int64_t top = 0;
  for (; top + band <= count; top += band) run_band(top, std::integral_constant<std::int64_t, band>());
  for (; top < count; ++top) run_band(top, std::integral_constant<std::int64_t, 1>());
}

/// Whether some pivot is a small remainder of what elimination took from it. Scaling rows or columns does
/// not change the answer, so a matrix that is only badly scaled passes.
bool has_cancelled_pivot(const View& factors) {
  constexpr double suspicious = 1e-7;
  std::vector<double> taken(static_cast<std::size_t>(factors.shape.rows));
  along_diagonal(
      factors, factors, taken, [](std::int64_t end) { return end; },
      [](std::int64_t i, std::int64_t k, double product) { return k < i ? std::abs(product) : 0; });
  for (std::int64_t i = 0; i < factors.shape.rows; ++i) {
    if (std::abs(factors.at(i, i)) < suspicious * taken[static_cast<std::size_t>(i)]) return true;
  }
  return false;
}

/// LAPACK's estimate, for the matrix with its rows and columns scaled to like sizes.
double reciprocal_condition(const View& matrix) {
  const int size = narrow(matrix.shape.rows);
  const auto count = static_cast<std::size_t>(size);
  Dense scaled(matrix.shape);
  double* const data = scaled.data();
  copy_elements(matrix, data);
  std::vector<double> row_scales(count);
  std::vector<double> column_scales(count);
  std::array<double, 3> unused{};
  if (LAPACKE_dgeequ_work(LAPACK_COL_MAJOR, size, size, data, size, row_scales.data(), column_scales.data(),
                          &unused[0], &unused[1], &unused[2]) != 0) {
    return 0;
  }
  for (std::size_t i = 0; i < count * count; ++i) data[i] *= row_scales[i % count] * column_scales[i / count];
  const double norm = LAPACKE_dlange_work(LAPACK_COL_MAJOR, '1', size, size, data, size, nullptr);
  std::vector<int> pivots(count);
  if (LAPACKE_dgetrf_work(LAPACK_COL_MAJOR, size, size, data, size, pivots.data()) != 0) return 0;
  double estimate = 0;
  LAPACKE_dgecon(LAPACK_COL_MAJOR, '1', size, data, size, norm, &estimate);
  return estimate;
}

}  // namespace

void call_gemm(double alpha, const View& left, const View& right, double beta, Dense& out) {
  const BlasMatrix a(left);
  const BlasMatrix b(right);
  const int rows = narrow(out.shape().rows);
  cblas_dgemm(CblasColMajor, a.flag(), b.flag(), rows, narrow(out.shape().columns),
              narrow(left.shape.columns), alpha, a.data(), a.leading(), b.data(), b.leading(), beta,
              out.data(), rows);
}

void call_gemv(double alpha, const View& left, const View& right, double beta, Dense& out) {
  // A row times a matrix is, in memory, the transposed matrix times that row as a column.
  const bool is_row = out.shape().rows == 1;
  const BlasMatrix a(is_row ? right.transposed() : left);
  const BlasMatrix x(is_row ? left : right.transposed());
  // Some versions of OpenBLAS multiply by a zero beta, which would keep a NaN in the new storage.
  if (beta == 0) std::fill_n(out.data(), out.shape().size(), 0.0);
  cblas_dgemv(CblasColMajor, a.flag(), a.stored_rows(), a.stored_columns(), alpha, a.data(), a.leading(),
              x.data(), x.flag() == CblasNoTrans ? x.leading() : 1, beta == 0 ? 1 : beta, out.data(), 1);
}

void call_syrk(double alpha, const View& matrix, Dense& out) {
  const BlasMatrix a(matrix);
  const int size = narrow(matrix.shape.rows);
  cblas_dsyrk(CblasColMajor, CblasLower, a.flag(), size, narrow(matrix.shape.columns), alpha, a.data(),
              a.leading(), 0, out.data(), size);
  mirror(out);
}

void diagonal_of_product(const View& left, const View& right, Dense& out) {
  const std::int64_t count = out.shape().rows;
  if (left.column_stride == 1 && right.row_stride == 1) {
    for (std::int64_t i = 0; i < count; ++i) {
      out.data()[i] = cblas_ddot(narrow(left.shape.columns), &left.at(i, 0), 1, &right.at(0, i), 1);
    }
  } else if (count >= 8 && left.row_stride == 1 && right.row_stride == 1) {
    diagonal_by_columns(left, right, out.data(), count);
  } else if (count >= 8 && left.column_stride == 1 && right.column_stride == 1) {
    diagonal_by_columns(right.transposed(), left.transposed(), out.data(), count);
  } else {
    along_diagonal(
        left, right, {out.data(), static_cast<std::size_t>(count)},
        [&](std::int64_t) { return left.shape.columns; },
        [](std::int64_t, std::int64_t, double product) { return product; });
  }
}

std::string factorise(const View& matrix, Dense& out) {
  const int size = narrow(matrix.shape.rows);
  copy_elements(matrix, out.data());
  out.pivots.resize(static_cast<std::size_t>(size));
  LAPACKE_dgetrf_work(LAPACK_COL_MAJOR, size, size, out.data(), size, out.pivots.data());
  for (int i = 0; i < size; ++i) {
    const double pivot = out.view().at(i, i);
    if (!std::isfinite(pivot)) return "has elements that are not finite";
    if (!std::isnormal(pivot)) return "is singular";
  }
  // The estimate costs as much again as the factors, so it is made only on suspicion.
  if (has_cancelled_pivot(out.view()) &&
      reciprocal_condition(matrix) < std::numeric_limits<double>::epsilon()) {
    return "is singular to working precision";
  }
  return {};
}

void solve_with(const Dense& factors, bool transposed, Dense& in_place) {
  const int size = narrow(factors.shape().rows);
  LAPACKE_dgetrs_work(LAPACK_COL_MAJOR, transposed ? 'T' : 'N', size, narrow(in_place.shape().columns),
                      factors.data(), size, factors.pivots.data(), in_place.data(), size);
}

void invert_with(const Dense& factors, bool transposed, Dense& out) {
  constexpr int block_columns = 64;
  const int size = narrow(factors.shape().rows);
  std::optional<Dense> untransposed;
  Dense& inverse = transposed ? untransposed.emplace(out.shape()) : out;
  copy_elements(factors.view(), inverse.data());
  Dense workspace({size, std::min(size, block_columns)});
  LAPACKE_dgetri_work(LAPACK_COL_MAJOR, size, inverse.data(), size, factors.pivots.data(), workspace.data(),
                      narrow(workspace.shape().size()));
  if (transposed) copy_elements(inverse.view().transposed(), out.data());
}

}  // namespace hoist::linalg::detail
