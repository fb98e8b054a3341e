#include <hoist/linalg.hpp>
#include <memory>

#include "contest.hpp"

std::vector<contest::Entry> contest::hoist_entries(const Operands& operands) {
  using hoist::linalg::Matrix;
  const Matrix a = Matrix::from_columns(n, n, operands.a);
  const Matrix b = Matrix::from_columns(n, n, operands.b);
  const Matrix c = Matrix::from_columns(n, n, operands.c);
  const Matrix tall = Matrix::from_columns(n, thin, operands.tall);
  const Matrix wide = Matrix::from_columns(thin, n, operands.wide);
  // Each call builds a new graph, finds its plan, and gets new storage for the result.
  const auto keep = [result = std::make_shared<Matrix>(a)](Matrix expression) {
    return (*result = std::move(expression)).data();
  };
  return {
      [=] { return keep(matmul(inverse(a), b)); },
      [=] { return keep(matmul(matmul(a, b), tall)); },
      [=] { return keep(matmul(matmul(matmul(a, tall), wide), b)); },
      [=] { return keep(matmul(a, b) + matmul(a, b)); },
      [=] { return keep(matmul(a, transpose(a))); },
      [=] { return keep(diag(matmul(a, b))); },
      [=] { return keep(column(matmul(a, b), 7)); },
      [=] { return keep((a + b) * c - 2 * a); },
  };
}
