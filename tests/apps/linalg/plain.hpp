#pragma once

// The reference: every operation computed at once, by the loops of its definition.

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <utility>
#include <vector>

#include "hoist/linalg.hpp"

namespace hoist::test {

struct Plain {
  std::size_t rows = 0;
  std::size_t columns = 0;
  std::vector<double> elements;

  template <class Element>
  static Plain of(std::size_t rows, std::size_t columns, const Element& element) {
    Plain made{rows, columns, {}};
    for (std::size_t i = 0; i < rows * columns; ++i)
      made.elements.push_back(element(i / columns, i % columns));
    return made;
  }
  static Plain of(const linalg::Matrix& matrix) { return of(matrix.rows(), matrix.columns(), matrix); }

  /// A 1x1 matrix has its element everywhere.
  double operator()(std::size_t i, std::size_t j) const {
    return elements[elements.size() == 1 ? 0 : i * columns + j];
  }
  [[nodiscard]] linalg::Matrix matrix() const { return linalg::Matrix::from_rows(rows, columns, elements); }
  [[nodiscard]] double largest() const {
    double most = 0;
    for (const double element : elements) most = std::max(most, std::abs(element));
    return most;
  }

  [[nodiscard]] Plain times(const Plain& other) const {
    return of(rows, other.columns, [&](std::size_t i, std::size_t j) {
      double total = 0;
      for (std::size_t k = 0; k < columns; ++k) total += (*this)(i, k) * other(k, j);
      return total;
    });
  }

  /// Without pivoting: for a matrix whose diagonal dominates.
  [[nodiscard]] Plain inverse() const {
    Plain result = *this;
    const auto at = [&](std::size_t i, std::size_t j) -> double& { return result.elements[i * rows + j]; };
    for (std::size_t k = 0; k < rows; ++k) {
      const double pivot = std::exchange(at(k, k), 1);
      for (std::size_t j = 0; j < rows; ++j) at(k, j) /= pivot;
      for (std::size_t i = 0; i < rows; ++i) {
        const double factor = i == k ? 0 : std::exchange(at(i, k), 0);
        for (std::size_t j = 0; j < rows; ++j) at(i, j) -= factor * at(k, j);
      }
    }
    return result;
  }

  [[nodiscard]] Plain softmax() const {
    return of(rows, columns, [&](std::size_t i, std::size_t j) {
      double total = 0;
      for (std::size_t k = 0; k < (columns == 1 ? rows : columns); ++k) {
        total += std::exp((columns == 1 ? (*this)(k, 0) : (*this)(i, k)) - (*this)(i, j));
      }
      return 1 / total;
    });
  }
};

}  // namespace hoist::test
