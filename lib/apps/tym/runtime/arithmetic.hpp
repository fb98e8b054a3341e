// Scalar arithmetic with Octave's results. The compiler folds constants with these same functions.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>

namespace tymrt {

using Int = std::int32_t;
using Index = std::int64_t;

inline constexpr Int int_min = std::numeric_limits<Int>::min();
inline constexpr Int int_max = std::numeric_limits<Int>::max();
inline constexpr double infinity = std::numeric_limits<double>::infinity();
inline constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();

[[gnu::always_inline]] inline bool rarely(bool condition) {
  return __builtin_expect_with_probability(static_cast<long>(condition), 0, 0.995) != 0;
}

/// Left to guess, the C++ compiler takes a long test to fail, and does not vectorise the loop behind it.
template <class... Conditions>
[[gnu::always_inline]] inline bool all_hold(Conditions... conditions) {
  return (!rarely(!conditions) && ...);
}

/// Whether `x` is a whole number that an int holds.
inline bool fits_int(double x) { return x >= int_min && x <= int_max && x == static_cast<Int>(x); }

/// The same, but for -0, which an int would turn into 0.
inline bool equals_an_int(double x) { return fits_int(x) && (x != 0 || !std::signbit(x)); }

/// Rounds halves away from zero and saturates; NaN gives 0.
inline Int to_int(double x) {
  constexpr double below_half = 0.49999999999999994;  // adding 0.5 would round this very number up
  if (rarely(!(std::fabs(x) < int_max))) {
    if (std::isnan(x)) return 0;
    if (x > 0) return int_max;
    if (x <= int_min) return int_min;
  }
  return static_cast<Int>(x + std::copysign(below_half, x));
}

inline Int saturate(Index x) {
  if (rarely(x != static_cast<Int>(x))) return x < 0 ? int_min : int_max;
  return static_cast<Int>(x);
}

inline Int add(Int x, Int y) { return saturate(Index{x} + y); }
inline Int subtract(Int x, Int y) { return saturate(Index{x} - y); }
inline Int multiply(Int x, Int y) { return saturate(Index{x} * y); }
inline Int divide(Int x, Int y) { return to_int(static_cast<double>(x) / y); }
inline Int negate(Int x) { return saturate(-Index{x}); }

inline Int wrapping_add(Int x, Int y) { return static_cast<Int>(Index{x} + y); }
inline Int wrapping_subtract(Int x, Int y) { return static_cast<Int>(Index{x} - y); }
inline Int wrapping_multiply(Int x, Int y) { return static_cast<Int>(Index{x} * y); }

/// The C library's `pow`. The C++ compiler would otherwise use products, which round differently.
inline double library_power(double x, double y) {
  const volatile double exponent = y;
  return std::pow(x, exponent);
}

/// `pow(x, 2)` to the last bit. That is within 0.52 ulp of the true square, so it equals `x * x` unless
/// the true square is close to halfway between two doubles.
inline double square(double x) {
  const double product = x * x;
  const double scaled = x * 134217729.0;  // 2^27 + 1 splits x into halves whose products are exact
  const double high = scaled - (scaled - x);
  const double low = x - high;
  const double error = ((high * high - product) + 2 * high * low) + low * low;
  const bool is_clear = product + error * 1.05 == product && (product > 1e-280 || x == 0);
  return rarely(!is_clear) ? library_power(x, 2) : product;
}

/// Bounds on the values that a subscript takes in a loop nest. `exact` says that it, and every step in
/// computing it, is whole and fits an int: real, int and machine arithmetic then agree.
struct Span {
  Index low = 0;
  Index high = 0;
  bool exact = false;

  static Span between(Index low, Index high, bool exact) {
    return exact && low >= int_min && high <= int_max ? Span{low, high, true} : Span{};
  }
  static Span of(Int x) { return {x, x, true}; }
  static Span of(double x) { return equals_an_int(x) ? of(static_cast<Int>(x)) : Span{}; }

  /// The values of a loop's counter, from single values. Not exact if the loop is empty.
  static Span of_range(Span first, Span step, Span last) {
    if (!first.exact || !step.exact || !last.exact || step.low == 0) return {};
    const Index distance = last.low - first.low;
    if (step.low > 0 ? distance < 0 : distance > 0) return {};
    const Index reached = last.low - distance % step.low;
    return {std::min(first.low, reached), std::max(first.low, reached), true};
  }

  [[nodiscard]] bool below(Index extent) const { return exact && low >= 0 && high < extent; }
};

inline Span operator+(Span x, Span y) {
  return Span::between(x.low + y.low, x.high + y.high, x.exact && y.exact);
}
inline Span operator-(Span x, Span y) {
  return Span::between(x.low - y.high, x.high - y.low, x.exact && y.exact);
}
inline Span operator-(Span x) { return Span::of(0) - x; }
inline Span operator*(Span x, Span y) {
  const auto [low, high] = std::minmax({x.low * y.low, x.low * y.high, x.high * y.low, x.high * y.high});
  return Span::between(low, high, x.exact && y.exact);
}

}  // namespace tymrt
