// `exp`, `log` and `tanh` of vectors. Each reduces its argument to a short interval, and sums a Taylor
// series.

#include <fmt/format.h>

#include <cmath>
#include <functional>
#include <limits>
#include <numbers>

#include "emit_expression.hpp"
#include "helper_functions.hpp"

namespace hoist::loops::detail {
namespace {

/// A floating type, and how many terms of each series its precision needs.
struct Precision {
  int fraction_bits;
  int exponent_bias;
  /// ln 2 in two parts. The first is so short that its product with an exponent is exact.
  double ln2_high;
  double ln2_low;
  /// Beyond these, `exp` is 0 or infinite, and `tanh` is 1.
  double exp_least;
  double exp_most;
  double tanh_most;
  int exp_degree;
  int log_terms;
};

constexpr Precision single_precision{23, 127, 0x1.62e4p-1, 1.42860682e-6, -104, 89, 10, 7, 4};
constexpr Precision double_precision{52, 1023, 0x1.62e42feep-1, 1.9082149292705877e-10, -746, 710, 20,
                                     13, 10};

class Approximation {
 public:
  explicit Approximation(Number number)
      : number_(number), precision_(number == Number::f32 ? single_precision : double_precision) {}

  // e^x is 2^n e^r. Two factors make 2^n, so that results may be subnormal or infinite.
  [[nodiscard]] std::string exp() const {
    return start() +
           fmt::format("  x = hoist_at_most_@N({}, hoist_at_least_@N({}, x));\n", all(precision_.exp_most),
                       all(precision_.exp_least)) +
           reduction() + series("r", 0, precision_.exp_degree, inverse_factorial) +
           fmt::format("  const @M half = power >> 1;\n  return series * {} * {};\n", two_to("half"),
                       two_to("power - half"));
  }

  // tanh |x| is t / (t + 2), where t = e^(2|x|) - 1 is computed without the cancellation.
  [[nodiscard]] std::string tanh() const {
    return start() +
           fmt::format(
               "  const @M sign = (@M)x & (@M)-zero;\n  x = hoist_at_most_@N({}, (@V)((@M)x ^ sign)) * 2;\n",
               all(precision_.tanh_most)) +
           reduction() + series("r", 2, precision_.exp_degree + 1, inverse_factorial) +
           fmt::format(
               "  const @V scale = {}, t = hoist_fma_@N(scale, hoist_fma_@N(r * r, series, r), scale - 1);\n"
               "  return (@V)((@M)(t / (t + 2)) | sign);\n",
               two_to("power"));
  }

  // x is 2^n (1 + f), where 1 + f is within a factor of sqrt(2) of 1. With s = f / (f + 2), log(1 + f) is
  // 2 s + 2 s^3 / 3 + 2 s^5 / 5 + ..., and 2 s is f - s f.
  [[nodiscard]] std::string log() const {
    const int bits = precision_.fraction_bits;
    return start() +
           fmt::format(
               "  const @V infinity = zero + __builtin_inff();\n"
               "  const @M is_usual = (@M)(x > 0) & (@M)(x < infinity), is_tiny = (@M)(x < {0});\n"
               "  const @V normal = hoist_select_@N(is_usual, hoist_select_@N(is_tiny, x * {1}, x), zero + "
               "1);\n"
               "  const @M exponent = ((@M)normal - (@M)({2})) & -{3};\n"
               "  const @V n = (@V)((@M)rounder + (exponent >> {4}) - (is_tiny & {4})) - rounder;\n"
               "  const @V f = (@V)((@M)normal - exponent) - 1, s = f / (f + 2), square = s * s;\n",
               literal(std::ldexp(1.0, 1 - precision_.exponent_bias)), literal(std::ldexp(1.0, bits)),
               all(1 / std::numbers::sqrt2), std::int64_t{1} << bits, bits) +
           series("square", 1, precision_.log_terms, [](int term) { return 2.0 / (2 * term + 1); }) +
           fmt::format(
               "  const @V usual = hoist_fma_@N(n, {}, f - (s * (f - square * series) - n * {}));\n"
               "  const @V special = hoist_select_@N((@M)(x < 0), zero + __builtin_nanf(\"\"), x);\n"
               "  return hoist_select_@N(is_usual, usual, hoist_select_@N((@M)(x == 0), -infinity, "
               "special));\n",
               all(precision_.ln2_high), literal(precision_.ln2_low));
  }

 private:
  static double inverse_factorial(int number) {
    return number == 0 ? 1 : inverse_factorial(number - 1) / number;
  }

  [[nodiscard]] std::string literal(double value) const {
    return c_expression(real(value, type_of(number_)));
  }
  [[nodiscard]] std::string all(double value) const {
    return (value < 0 ? "zero - " : "zero + ") + literal(std::abs(value));
  }

  /// Adding `rounder` to a number leaves the nearest integer in the low bits of the sum.
  [[nodiscard]] std::string start() const {
    return fmt::format("  const @V zero = {{0}}, rounder = {};\n",
                       all(std::ldexp(1.5, precision_.fraction_bits)));
  }

  /// x is `power` ln(2) + r, where |r| <= ln(2) / 2.
  [[nodiscard]] std::string reduction() const {
    return fmt::format(
        "  const @V rounded = hoist_fma_@N(x, {}, rounder), n = rounded - rounder;\n"
        "  const @V r = hoist_fma_@N(n, {}, hoist_fma_@N(n, {}, x));\n"
        "  const @M power = (@M)rounded - (@M)rounder;\n",
        all(std::numbers::log2e), all(-precision_.ln2_low), all(-precision_.ln2_high));
  }

  [[nodiscard]] std::string two_to(std::string_view power) const {
    return fmt::format("(@V)(({} + {}) << {})", power, precision_.exponent_bias, precision_.fraction_bits);
  }

  /// The polynomial whose coefficients, from the constant on, are those of the terms `first` to `last`.
  [[nodiscard]] std::string series(std::string_view variable, int first, int last,
                                   const std::function<double(int)>& coefficient) const {
    std::string text = fmt::format("  @V series = {};\n", all(coefficient(last)));
    for (int term = last - 1; term >= first; --term)
      text += fmt::format("  series = hoist_fma_@N(series, {}, {});\n", variable, all(coefficient(term)));
    return text;
  }

  Number number_;
  Precision precision_;
};

}  // namespace

HelperDefinition approximation_of(const Helper& helper) {
  using Job = Helper::Job;
  const Type& type = helper.type;
  const Approximation approximation(type.number());
  if (helper.job == Job::log)
    return {function_text(helper, "@V x", approximation.log()), {{Job::fma, type}, {Job::select, type}}};
  if (helper.job == Job::tanh)
    return {function_text(helper, "@V x", approximation.tanh()), {{Job::fma, type}, {Job::at_most, type}}};
  return {function_text(helper, "@V x", approximation.exp()),
          {{Job::fma, type}, {Job::at_least, type}, {Job::at_most, type}}};
}

}  // namespace hoist::loops::detail
