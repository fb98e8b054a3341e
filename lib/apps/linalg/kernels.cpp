#include "kernels.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>

#if defined(__x86_64__) && defined(__GLIBC__) && !defined(__clang__) && !defined(__SANITIZE_THREAD__)
// One copy of each loop for each vector width, chosen when the program is loaded.
#define HOIST_EACH_WIDTH __attribute__((target_clones("avx512f", "avx2", "default")))
#if __GLIBC_PREREQ(2, 35)
// glibc has vector forms of these, but declares them only under -ffast-math, which would lose NaNs.
#define HOIST_VECTOR_FORM __attribute__((simd("notinbranch")))
extern "C" {
HOIST_VECTOR_FORM double exp(double) noexcept;
HOIST_VECTOR_FORM double log(double) noexcept;
HOIST_VECTOR_FORM double sin(double) noexcept;
HOIST_VECTOR_FORM double cos(double) noexcept;
HOIST_VECTOR_FORM double tan(double) noexcept;
HOIST_VECTOR_FORM double asin(double) noexcept;
HOIST_VECTOR_FORM double acos(double) noexcept;
HOIST_VECTOR_FORM double atan(double) noexcept;
HOIST_VECTOR_FORM double sinh(double) noexcept;
HOIST_VECTOR_FORM double cosh(double) noexcept;
HOIST_VECTOR_FORM double tanh(double) noexcept;
HOIST_VECTOR_FORM double pow(double, double) noexcept;
}
#endif
#else
#define HOIST_EACH_WIDTH
#endif

namespace hoist::linalg::detail {
namespace {

template <class Function>
[[gnu::always_inline]] inline void each(const double* in, double* out, std::int64_t count,
                                        Function function) {
#pragma omp simd
  for (std::int64_t i = 0; i < count; ++i) out[i] = function(in[i]);
}

template <class Function>
[[gnu::always_inline]] inline void each_pair(Lane left, Lane right, double* out, std::int64_t count,
                                             Function function) {
  if (left.uniform) {
    each(right.data, out, count, [function, x = *left.data](double y) { return function(x, y); });
  } else if (right.uniform) {
    each(left.data, out, count, [function, y = *right.data](double x) { return function(x, y); });
  } else {
    const double* xs = left.data;
    const double* ys = right.data;
#pragma omp simd
    for (std::int64_t i = 0; i < count; ++i) out[i] = function(xs[i], ys[i]);
  }
}

using Two = double __attribute__((vector_size(2 * sizeof(double))));

Two two_at(const double* first) {
  Two both;
  std::memcpy(&both, first, sizeof(both));
  return both;
}

}  // namespace

// clang-format off
HOIST_EACH_WIDTH void apply_unary(Operation operation, const double* in, double* out, std::int64_t count) {
  switch (operation) {
    case Operation::neg: return each(in, out, count, [](double x) { return -x; });
    case Operation::abs: return each(in, out, count, [](double x) { return std::abs(x); });
    case Operation::sqrt: return each(in, out, count, [](double x) { return std::sqrt(x); });
    case Operation::exp: return each(in, out, count, [](double x) { return std::exp(x); });
    case Operation::log: return each(in, out, count, [](double x) { return std::log(x); });
    case Operation::sigmoid: return each(in, out, count, [](double x) { return 1 / (1 + std::exp(-x)); });
    case Operation::sin: return each(in, out, count, [](double x) { return std::sin(x); });
    case Operation::cos: return each(in, out, count, [](double x) { return std::cos(x); });
    case Operation::tan: return each(in, out, count, [](double x) { return std::tan(x); });
    case Operation::asin: return each(in, out, count, [](double x) { return std::asin(x); });
    case Operation::acos: return each(in, out, count, [](double x) { return std::acos(x); });
    case Operation::atan: return each(in, out, count, [](double x) { return std::atan(x); });
    case Operation::sinh: return each(in, out, count, [](double x) { return std::sinh(x); });
    case Operation::cosh: return each(in, out, count, [](double x) { return std::cosh(x); });
    default: return each(in, out, count, [](double x) { return std::tanh(x); });
  }
}

HOIST_EACH_WIDTH void apply_binary(Operation operation, Lane left, Lane right, double* out, std::int64_t count) {
  switch (operation) {
    case Operation::add: return each_pair(left, right, out, count, [](double x, double y) { return x + y; });
    case Operation::sub: return each_pair(left, right, out, count, [](double x, double y) { return x - y; });
    case Operation::mul: return each_pair(left, right, out, count, [](double x, double y) { return x * y; });
    case Operation::div: return each_pair(left, right, out, count, [](double x, double y) { return x / y; });
    case Operation::pow:
      return each_pair(left, right, out, count, [](double x, double y) { return std::pow(x, y); });
    // A NaN on either side is passed on.
    case Operation::max:
      return each_pair(left, right, out, count, [](double x, double y) { return x < y || std::isnan(y) ? y : x; });
    default:
      return each_pair(left, right, out, count, [](double x, double y) { return y < x || std::isnan(y) ? y : x; });
  }
}
// clang-format on

HOIST_EACH_WIDTH double add_up(const double* in, std::int64_t count) {
  // A fixed number of partial sums, so that every vector width rounds alike.
  constexpr std::int64_t ways = 16;
  std::array<double, ways> partial{};
  std::int64_t done = 0;
  for (; done + ways <= count; done += ways) {
#pragma omp simd
    for (std::int64_t i = 0; i < ways; ++i) partial[static_cast<std::size_t>(i)] += in[done + i];
  }
  double total = 0;
  for (const double part : partial) total += part;
  for (; done < count; ++done) total += in[done];
  return total;
}

void diagonal_by_columns(const View& left, const View& right, double* out, std::int64_t count) {
  // A cache line of rows at a time, in 2x2 tiles that are transposed in registers.
  constexpr std::size_t band = 8;
  constexpr auto height = static_cast<std::int64_t>(band);
  const std::int64_t inner = left.shape.columns;
  for (std::int64_t next = 0; next < count; next += height) {
    // The last band overlaps the one before it.
    const std::int64_t top = std::min(next, count - height);
    std::array<Two, band> sums{};
    for (std::int64_t k = 0; k + 1 < inner; k += 2) {
      const double* rows = left.data + top + k * left.column_stride;
      const double* column = right.data + k + top * right.column_stride;
#pragma GCC unroll 4
      for (std::size_t i = 0; i < band; i += 2, column += 2 * right.column_stride) {
        const Two first = two_at(rows + i);
        const Two second = two_at(rows + i + left.column_stride);
        sums[i] += Two{first[0], second[0]} * two_at(column);
        sums[i + 1] += Two{first[1], second[1]} * two_at(column + right.column_stride);
      }
    }
#pragma GCC unroll 8
    for (std::size_t i = 0; i < band; ++i) {
      const std::int64_t at = top + static_cast<std::int64_t>(i);
      out[at] =
          sums[i][0] + sums[i][1] + (inner % 2 == 0 ? 0 : left.at(at, inner - 1) * right.at(inner - 1, at));
    }
  }
}

}  // namespace hoist::linalg::detail
