#pragma once

#include <functional>
#include <span>
#include <vector>

namespace contest {

inline constexpr int n = 500;
/// The short side of the thin matrices.
inline constexpr int thin = 50;

/// Column after column. `a`, `b` and `c` are n by n, `tall` is n by thin, and `wide` is thin by n.
struct Operands {
  std::vector<double> a;
  std::vector<double> b;
  std::vector<double> c;
  std::vector<double> tall;
  std::vector<double> wide;
};

/// Computes one expression from scratch. The result lasts until the next call.
using Entry = std::function<std::span<const double>()>;

/// Each gives an entry for each expression, in the order of `expressions` in main.cpp.
std::vector<Entry> best_entries(const Operands& operands);
std::vector<Entry> hoist_entries(const Operands& operands);
std::vector<Entry> eigen_entries(const Operands& operands);
std::vector<Entry> armadillo_entries(const Operands& operands);

}  // namespace contest
