#define ARMA_DONT_USE_WRAPPER
#define ARMA_DONT_USE_HDF5
#define ARMA_DONT_USE_SUPERLU
#define ARMA_DONT_USE_ARPACK
#define ARMA_NO_DEBUG
#include <armadillo>
#include <memory>

#include "contest.hpp"

std::vector<contest::Entry> contest::armadillo_entries(const Operands& operands) {
  const arma::mat a(operands.a.data(), n, n);
  const arma::mat b(operands.b.data(), n, n);
  const arma::mat c(operands.c.data(), n, n);
  const arma::mat tall(operands.tall.data(), n, thin);
  const arma::mat wide(operands.wide.data(), thin, n);
  const auto keep = [result = std::make_shared<arma::mat>()](const auto& expression) {
    *result = expression;
    return std::span<const double>(result->memptr(), result->n_elem);
  };
  return {
      [=] { return keep(inv(a) * b); },
      [=] { return keep(a * b * tall); },
      [=] { return keep(a * tall * wide * b); },
      [=] { return keep(a * b + a * b); },
      [=] { return keep(a * a.t()); },
      [=] { return keep(diagvec(a * b)); },
      [=] { return keep((a * b).eval().col(7)); },
      [=] { return keep((a + b) % c - 2 * a); },
  };
}
