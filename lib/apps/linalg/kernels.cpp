#include "kernels.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <functional>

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

template <class Function>
[[gnu::always_inline]] inline void each_in_strip(const double* xs, const double* ys, double* out,
                                                 Function function) {
  constexpr std::int64_t widest_vector = 8;
#pragma GCC unroll 8
  for (std::int64_t first = 0; first < strip_elements; first += widest_vector) {
#pragma omp simd
    for (std::int64_t i = 0; i < widest_vector; ++i) out[first + i] = function(xs[first + i], ys[first + i]);
  }
}

/// The processor's own prefetching starts afresh at each page.
[[gnu::always_inline]] inline void fetch_later_strip(const double* strip) {
  constexpr std::uintptr_t strip_bytes = strip_elements * sizeof(double);
  constexpr std::uintptr_t line_bytes = 64;
  // A number, since it may lie past the end.
  const std::uintptr_t later = reinterpret_cast<std::uintptr_t>(strip) + 4 * strip_bytes;
#pragma GCC unroll 8
  for (std::uintptr_t offset = 0; offset < strip_bytes; offset += line_bytes)
    __builtin_prefetch(reinterpret_cast<const void*>(later + offset));  // NOLINT(performance-no-int-to-ptr)
}

// A NaN on either side is passed on.
constexpr auto greater_of = [](double x, double y) { return x < y || std::isnan(y) ? y : x; };
constexpr auto lesser_of = [](double x, double y) { return y < x || std::isnan(y) ? y : x; };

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
    case Operation::max: return each_pair(left, right, out, count, greater_of);
    default: return each_pair(left, right, out, count, lesser_of);
  }
}

HOIST_EACH_WIDTH void run_strips(std::span<const StripStep> steps, std::int64_t first, std::int64_t count, double* out) {
  for (std::int64_t done = 0; done < count; done += strip_elements) {
    for (const StripStep& step : steps) {
      const double* xs = step.left.data + ((first + done) & step.left.moves);
      const double* ys = step.right.data + ((first + done) & step.right.moves);
      double* to = step.scratch != nullptr ? step.scratch : out + done;
      if (step.left.moves != 0) fetch_later_strip(xs);
      if (step.right.moves != 0) fetch_later_strip(ys);
      if (step.scratch == nullptr) fetch_later_strip(to);
      switch (step.operation) {
        case Operation::neg: each_in_strip(xs, xs, to, [](double x, double) { return -x; }); break;
        case Operation::abs: each_in_strip(xs, xs, to, [](double x, double) { return std::abs(x); }); break;
        case Operation::add: each_in_strip(xs, ys, to, std::plus()); break;
        case Operation::sub: each_in_strip(xs, ys, to, std::minus()); break;
        case Operation::mul: each_in_strip(xs, ys, to, std::multiplies()); break;
        case Operation::div: each_in_strip(xs, ys, to, std::divides()); break;
        case Operation::max: each_in_strip(xs, ys, to, greater_of); break;
        default: each_in_strip(xs, ys, to, lesser_of);
      }
    }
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
