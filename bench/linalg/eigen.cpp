// On the same OpenBLAS as the others, so that only the choice of calls differs.
#define EIGEN_USE_BLAS
#define EIGEN_USE_LAPACKE
#include <Eigen/LU>
#include <memory>

#include "contest.hpp"

std::vector<contest::Entry> contest::eigen_entries(const Operands& operands) {
  using Eigen::MatrixXd;
  const MatrixXd a = MatrixXd::Map(operands.a.data(), n, n);
  const MatrixXd b = MatrixXd::Map(operands.b.data(), n, n);
  const MatrixXd c = MatrixXd::Map(operands.c.data(), n, n);
  const MatrixXd tall = MatrixXd::Map(operands.tall.data(), n, thin);
  const MatrixXd wide = MatrixXd::Map(operands.wide.data(), thin, n);
  const auto keep = [result = std::make_shared<MatrixXd>()](const auto& expression) {
    result->noalias() = expression;
    return std::span<const double>(result->data(), static_cast<std::size_t>(result->size()));
  };
  return {
      [=] { return keep(a.inverse() * b); },
      [=] { return keep(a * b * tall); },
      [=] { return keep(a * tall * wide * b); },
      [=] { return keep(a * b + a * b); },
      [=] { return keep(a * a.transpose()); },
      [=] { return keep((a * b).diagonal()); },
      [=] { return keep((a * b).col(7)); },
      [=] { return keep(((a + b).array() * c.array() - 2 * a.array()).matrix()); },
  };
}
