#include "kernel.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numeric>

namespace hoist::array::detail {
namespace {

struct Pivot {
  std::size_t row = 0;
  std::size_t column = 0;
  double weight = 0;
};

Pivot largest_weight(const Kernel& kernel) {
  Pivot pivot;
  for (std::size_t row = 0; row < kernel.size(); ++row) {
    for (std::size_t column = 0; column < kernel[row].size(); ++column) {
      if (std::abs(kernel[row][column]) > std::abs(pivot.weight)) pivot = {row, column, kernel[row][column]};
    }
  }
  return pivot;
}

/// The largest number of which each weight is a small whole multiple, or 0.
double common_unit(const Weights& weights, double largest) {
  constexpr int digits = 24;
  const double scale = std::ldexp(1.0, digits - 1 - std::ilogb(largest));
  std::int64_t common = 0;
  for (const double weight : weights) {
    const double scaled = weight * scale;
    if (!std::isfinite(scaled) || scaled != std::trunc(scaled)) return 0;
    common = std::gcd(common, static_cast<std::int64_t>(scaled));
  }
  return static_cast<double>(common) / scale;
}

}  // namespace

std::size_t kernel_rank(Kernel kernel) {
  const double negligible = kernel_tolerance * std::abs(largest_weight(kernel).weight);
  for (std::size_t rank = 0;; ++rank) {
    const Pivot pivot = largest_weight(kernel);
    if (std::abs(pivot.weight) <= negligible) return rank;
    const Weights pivot_row = kernel[pivot.row];
    for (Weights& row : kernel) {
      const double multiple = row[pivot.column] / pivot.weight;
      for (std::size_t column = 0; column < row.size(); ++column) row[column] -= multiple * pivot_row[column];
    }
  }
}

Factors kernel_factors(const Kernel& kernel) {
  const Pivot pivot = largest_weight(kernel);
  double unit = common_unit(kernel[pivot.row], std::abs(pivot.weight));
  if (unit == 0) unit = pivot.weight;
  const auto leading =
      std::ranges::find_if(kernel, [&](const Weights& row) { return row[pivot.column] != 0; });
  if (((*leading)[pivot.column] < 0) != ((pivot.weight < 0) != (unit < 0))) unit = -unit;

  Factors factors;  // adding 0.0 turns -0.0 into 0.0
  for (const double weight : kernel[pivot.row]) factors.row.push_back(weight / unit + 0.0);
  for (const Weights& row : kernel)
    factors.column.push_back(row[pivot.column] / factors.row[pivot.column] + 0.0);
  return factors;
}

}  // namespace hoist::array::detail
