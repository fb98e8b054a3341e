// The calls that an expert would write, into storage that is allocated beforehand, with no checks.

#include <cblas.h>
#include <lapacke.h>

#include <algorithm>
#include <memory>

#include "contest.hpp"

namespace contest {
namespace {

using Result = std::span<const double>;
constexpr std::size_t square = std::size_t{n} * n;

/// Aligned as well as any of the libraries would have it.
struct Workspace {
  alignas(64) double a[square], b[square], c[square], tall[square], wide[square];
  alignas(64) double out[square], first[square], second[square];
  int pivots[n];

  static Result product(double alpha, const double* left, const double* right, int rows, int inner,
                        int columns, double* to) {
    cblas_dgemm(CblasColMajor, CblasNoTrans, CblasNoTrans, rows, columns, inner, alpha, left, rows, right,
                inner, 0, to, rows);
    return {to, static_cast<std::size_t>(rows) * static_cast<std::size_t>(columns)};
  }

  Result solve() {
    std::copy_n(a, square, first);
    std::copy_n(b, square, out);
    LAPACKE_dgesv_work(LAPACK_COL_MAJOR, n, n, first, n, pivots, out, n);
    return out;
  }

  Result right_to_left() {
    return product(1, a, product(1, b, tall, n, n, thin, first).data(), n, n, thin, out);
  }

  Result from_both_ends() {
    product(1, a, tall, n, n, thin, first);
    product(1, wide, b, thin, n, n, second);
    return product(1, first, second, n, thin, n, out);
  }

  Result symmetric() {
    constexpr int band = 16;
    cblas_dsyrk(CblasColMajor, CblasLower, CblasNoTrans, n, n, 1, a, n, 0, out, n);
    for (int top = 0; top < n; top += band) {
      for (int j = top + 1; j < n; ++j) {
        for (int i = top; i < std::min(top + band, j); ++i) out[i + j * n] = out[j + i * n];
      }
    }
    return out;
  }

  /// Several rows at a time: faster than a strided `ddot` for each.
  Result diagonal() {
    constexpr int band = 10;
    static_assert(n % band == 0);
    for (int top = 0; top < n; top += band) {
      double sums[band] = {};
      for (int k = 0; k < n; ++k) {
#pragma GCC unroll 10
        for (int i = 0; i < band; ++i) sums[i] += a[top + i + k * n] * b[k + (top + i) * n];
      }
      std::copy_n(sums, band, out + top);
    }
    return {out, n};
  }

  Result one_column() {
    cblas_dgemv(CblasColMajor, CblasNoTrans, n, n, 1, a, n, b + std::ptrdiff_t{7} * n, 1, 0, out, 1);
    return {out, n};
  }

  Result one_loop() {
    for (std::size_t i = 0; i < square; ++i) out[i] = (a[i] + b[i]) * c[i] - 2 * a[i];
    return out;
  }
};

}  // namespace

std::vector<Entry> best_entries(const Operands& operands) {
  const auto space = std::make_shared<Workspace>();
  std::ranges::copy(operands.a, space->a);
  std::ranges::copy(operands.b, space->b);
  std::ranges::copy(operands.c, space->c);
  std::ranges::copy(operands.tall, space->tall);
  std::ranges::copy(operands.wide, space->wide);
  return {
      [=] { return space->solve(); },
      [=] { return space->right_to_left(); },
      [=] { return space->from_both_ends(); },
      [=] { return Workspace::product(2, space->a, space->b, n, n, n, space->out); },
      [=] { return space->symmetric(); },
      [=] { return space->diagonal(); },
      [=] { return space->one_column(); },
      [=] { return space->one_loop(); },
  };
}

}  // namespace contest
