// The time of each expression, as written in each library, over the time of the best way to compute it.

#include <cblas.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <random>

#include "contest.hpp"

namespace {

constexpr std::array expressions = {"inverse(A) B", "A B Tall",  "A Tall Wide B",  "A B + A B",
                                    "A A'",         "diag(A B)", "column(A B, 7)", "(A + B) * C - 2 A"};
constexpr std::array libraries = {"best way", "hoist", "Eigen", "Armadillo"};

std::vector<double> draw(std::mt19937_64& bits, int rows, int columns) {
  std::vector<double> elements(static_cast<std::size_t>(rows) * static_cast<std::size_t>(columns));
  for (double& element : elements) element = std::uniform_real_distribution(-1.0, 1.0)(bits);
  return elements;
}

double seconds_for(const contest::Entry& entry) {
  const auto start = std::chrono::steady_clock::now();
  entry();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

/// The fastest of a few runs in a row, which share the cache with nothing else.
double fastest_of_a_burst(const contest::Entry& entry) {
  double fastest = seconds_for(entry);
  double spent = fastest;
  for (int runs = 1; runs < 2 || spent < 0.004; ++runs) {
    const double seconds = seconds_for(entry);
    fastest = std::min(fastest, seconds);
    spent += seconds;
  }
  return fastest;
}

}  // namespace

int main() {
  using contest::n;
  using contest::thin;
  constexpr std::size_t rounds = 15;
  openblas_set_num_threads(1);
  std::mt19937_64 bits(1);
  const contest::Operands operands{draw(bits, n, n), draw(bits, n, n), draw(bits, n, n), draw(bits, n, thin),
                                   draw(bits, thin, n)};
  const std::array entries = {best_entries(operands), hoist_entries(operands), eigen_entries(operands),
                              armadillo_entries(operands)};

  std::printf("n = %d, one thread, OpenBLAS's %s kernels\n", n, openblas_get_corename());
  std::printf("%-18s %12s %8s %8s %10s %18s\n", "", "best way, ms", "hoist", "Eigen", "Armadillo",
              "hoist's first, ms");
  for (std::size_t i = 0; i < expressions.size(); ++i) {
    const std::span<const double> best = entries[0][i]();
    const std::vector<double> expected(best.begin(), best.end());
    // Only the first evaluation of a form runs the optimiser, and the very first also loads the pack.
    const double first = seconds_for(entries[1][i]);
    for (std::size_t library = 1; library < entries.size(); ++library) {
      const auto is_close = [](double x, double y) { return std::abs(x - y) <= 1e-7 * (1 + std::abs(y)); };
      if (std::ranges::equal(entries[library][i](), expected, is_close)) continue;
      std::fprintf(stderr, "%s gives a wrong %s\n", libraries[library], expressions[i]);
      return 1;
    }
    std::array<std::array<double, rounds>, libraries.size()> times{};
    for (std::size_t round = 0; round < rounds; ++round) {
      for (std::size_t library = 0; library < entries.size(); ++library) {
        times[library][round] = fastest_of_a_burst(entries[library][i]);
      }
    }
    const auto median = [&](std::size_t library) {
      std::ranges::sort(times[library]);
      return times[library][rounds / 2];
    };
    std::printf("%-18s %12.3f %8.2f %8.2f %10.2f %18.2f\n", expressions[i], 1e3 * median(0),
                median(1) / median(0), median(2) / median(0), median(3) / median(0), 1e3 * first);
  }
}
