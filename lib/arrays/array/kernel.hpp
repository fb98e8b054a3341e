#pragma once

#include <cstddef>
#include <vector>

namespace hoist::array::detail {

using Weights = std::vector<double>;
/// Rows of one length, neither dimension empty, all finite.
using Kernel = std::vector<Weights>;

/// A weight may differ from the product of its factors by this share of the largest weight: a few roundings
/// to a float.
inline constexpr double kernel_tolerance = 1e-6;

/// To that tolerance.
[[nodiscard]] std::size_t kernel_rank(Kernel kernel);

/// `kernel[i][j] = column[i] * row[j]`, and the first weight of `column` that is not 0 is positive.
struct Factors {
  Weights column;
  Weights row;
};

/// Of a kernel of rank one. Whole weights get whole factors; over a power of two, exact ones.
[[nodiscard]] Factors kernel_factors(const Kernel& kernel);

}  // namespace hoist::array::detail
