// The schedules of a matrix product beside OpenBLAS's sgemm. Prints CSV. With `--gemm`, only that schedule.

#include <cblas.h>
#include <omp.h>

#include <array>
#include <string_view>

#include "contest.hpp"

using Product = void(float* out, long rows, long inner, long columns, const float* a, const float* b);

// NOLINTBEGIN(readability-identifier-naming): named after the strategies
extern "C" Product baseline, blocking, vectorized, loopPermutation, arrayPacking, cacheBlocks, parallel, gemm;
// NOLINTEND(readability-identifier-naming)

namespace {

void compare(int m, int k, int n, bool all_schedules) {
  const std::vector<float> a = bench::random_floats(long{m} * k);
  const std::vector<float> b = bench::random_floats(long{k} * n);
  std::vector<float> out(static_cast<std::size_t>(long{m} * n));
  const auto sgemm = [&] {
    cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, m, n, k, 1, a.data(), k, b.data(), n, 0,
                out.data(), n);
  };
  sgemm();
  const std::vector<float> expected = out;
  const auto schedule = [&](const char* name, Product* product) {
    return bench::Contender{name, [&, product] { product(out.data(), m, k, n, a.data(), b.data()); }};
  };

  std::vector<bench::Contender> slow;
  if (all_schedules) {
    slow = {schedule("baseline", baseline),         schedule("blocking", blocking),
            schedule("vectorized", vectorized),     schedule("loopPermutation", loopPermutation),
            schedule("arrayPacking", arrayPacking), schedule("cacheBlocks", cacheBlocks),
            schedule("parallel", parallel)};
  }
  std::vector<bench::Contender> fast = {schedule("gemm", gemm), {"OpenBLAS", sgemm}};
  bench::hold_contest(slow, out, expected, 1e-3F, 1);
  bench::hold_contest(fast, out, expected, 1e-3F, 5);
  slow.insert(slow.end(), fast.begin(), fast.end());
  for (const bench::Contender& one : slow) {
    std::printf("%dx%dx%d,%d,%s,%.1f,%.2f\n", m, k, n, omp_get_max_threads(), one.name.c_str(),
                2e-9 * m * k * n / one.best_seconds, fast.back().best_seconds / one.best_seconds);
  }
}

}  // namespace

int main(int count, char** arguments) {
  openblas_set_num_threads(omp_get_max_threads());
  std::fprintf(stderr, "OpenBLAS kernel: %s\n", openblas_get_corename());
  std::puts("MxKxN,threads,schedule,GFLOP/s,of OpenBLAS");
  compare(1024, 1024, 1024, count < 2 || std::string_view(arguments[1]) != "--gemm");
  compare(1000, 1000, 1000, false);
  compare(2048, 2048, 2048, false);
  compare(4096, 64, 512, false);
  compare(4096, 512, 64, false);
}
