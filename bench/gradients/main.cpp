// Gradients as `differentiate` gives them, after `simplifyGradient`, and by ADOL-C's reverse mode.

#include <adolc/adolc.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <functional>
#include <random>
#include <vector>

using OfOne = void(double* out, long n, const double* a);
using OfTwo = void(double* out, long n, const double* a, const double* b);
using OfSystem = void(double* out, long n, long m, const double* a, const double* matrix, const double* b);
extern "C" {
OfTwo dot_differentiate, dot_fastGradient;
OfOne sum_of_squares_differentiate, sum_of_squares_fastGradient;
OfOne log_sum_exp_differentiate, log_sum_exp_fastGradient;
OfSystem least_squares_differentiate, least_squares_fastGradient;
}

namespace {

using Numbers = std::vector<double>;
using Gradient = std::function<void(double*)>;
using Loss = std::function<adouble(const std::vector<adouble>&)>;

Numbers draw(long count) {
  static std::mt19937_64 bits(1);
  Numbers numbers(static_cast<std::size_t>(count));
  for (double& number : numbers) number = std::uniform_real_distribution(-1.0, 1.0)(bits);
  return numbers;
}

/// The fastest of several batches, each long enough for the clock.
double microseconds_for(const Gradient& compute, Numbers& out) {
  using Clock = std::chrono::steady_clock;
  double fastest = INFINITY;
  for (int batch = 0, runs = 1; batch < 5;) {
    const auto start = Clock::now();
    for (int run = 0; run < runs; ++run) compute(out.data());
    const double spent = std::chrono::duration<double, std::micro>(Clock::now() - start).count();
    if (spent < 2000) {
      runs *= 2;
    } else {
      fastest = std::min(fastest, spent / runs);
      ++batch;
    }
  }
  return fastest;
}

void record_tape(const Numbers& at, const Loss& loss) {
  // Buffers large enough that the tape stays in memory.
  constexpr unsigned buffer = 1U << 22U;
  trace_on(0, 0, buffer, buffer, buffer, buffer);
  std::vector<adouble> x(at.size());
  for (std::size_t i = 0; i < at.size(); ++i) x[i] <<= at[i];
  double value = 0;
  loss(x) >>= value;
  trace_off();
}

void compare(const char* name, const Numbers& at, const Gradient& plain, const Gradient& fast,
             const Loss& loss) {
  record_tape(at, loss);
  Numbers expected(at.size());
  const double adolc = microseconds_for(
      [&](double* out) { gradient(0, static_cast<int>(at.size()), at.data(), out); }, expected);
  const auto checked = [&](const Gradient& compute) {
    Numbers out(at.size());
    const double time = microseconds_for(compute, out);
    const auto is_close = [](double x, double y) { return std::abs(x - y) <= 1e-9 * (1 + std::abs(y)); };
    if (std::ranges::equal(out, expected, is_close)) return time;
    std::fprintf(stderr, "the gradient of %s differs from ADOL-C's\n", name);
    std::exit(1);
  };
  const double plain_time = checked(plain);
  const double fast_time = checked(fast);
  std::printf("%-15s %6zu %14.1f %13.2f %10.1f %14.1f\n", name, at.size(), plain_time, fast_time, adolc,
              adolc / fast_time);
}

adouble sum_over(std::size_t count, const std::function<adouble(std::size_t)>& term) {
  adouble total = 0;
  for (std::size_t i = 0; i < count; ++i) total += term(i);
  return total;
}

void compare_dot(long n) {
  const Numbers a = draw(n);
  const Numbers b = draw(n);
  const auto run = [&](OfTwo* kernel) {
    return [&, kernel](double* out) { kernel(out, n, a.data(), b.data()); };
  };
  compare("dot", a, run(dot_differentiate), run(dot_fastGradient), [&](const auto& x) {
    return sum_over(x.size(), [&](std::size_t i) -> adouble { return x[i] * b[i]; });
  });
}

void compare_of_one(long n) {
  const Numbers a = draw(n);
  const auto run = [&](OfOne* kernel) { return [&, kernel](double* out) { kernel(out, n, a.data()); }; };
  compare("sum of squares", a, run(sum_of_squares_differentiate), run(sum_of_squares_fastGradient),
          [](const auto& x) {
            return sum_over(x.size(), [&](std::size_t i) -> adouble { return x[i] * x[i]; });
          });
  compare("log-sum-exp", a, run(log_sum_exp_differentiate), run(log_sum_exp_fastGradient),
          [](const auto& x) -> adouble {
            return log(sum_over(x.size(), [&](std::size_t i) -> adouble { return exp(x[i]); }));
          });
}

void compare_least_squares(long n) {
  const Numbers a = draw(n);
  const Numbers matrix = draw(n * n);
  const Numbers b = draw(n);
  const auto run = [&](OfSystem* kernel) {
    return [&, kernel](double* out) { kernel(out, n, n, a.data(), matrix.data(), b.data()); };
  };
  compare("least squares", a, run(least_squares_differentiate), run(least_squares_fastGradient),
          [&](const auto& x) {
            return sum_over(b.size(), [&](std::size_t i) -> adouble {
              const adouble residual =
                  sum_over(x.size(),
                           [&](std::size_t j) -> adouble { return matrix[i * x.size() + j] * x[j]; }) -
                  b[i];
              return residual * residual;
            });
          });
}

}  // namespace

int main() {
  std::printf("Microseconds for one gradient; ADOL-C's tape is recorded beforehand.\n");
  std::printf("%-15s %6s %14s %13s %10s %14s\n", "", "n", "differentiate", "fastGradient", "ADOL-C",
              "ADOL-C / fast");
  for (const long n : {1000, 4000, 16000}) compare_dot(n);
  compare_of_one(4000);
  compare_least_squares(300);
}
