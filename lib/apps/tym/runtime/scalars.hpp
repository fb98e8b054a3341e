// Conversions, functions and ranges of scalars.
#pragma once

#include <octave/oct-rand.h>

#include <tuple>
#include <type_traits>

#include "interpreter.hpp"

namespace tymrt {

template <class To, class From>
To convert(From x) {
  if constexpr (std::is_floating_point_v<From> && std::is_same_v<To, Int>) {
    return to_int(x);
  } else {
    if constexpr (std::is_floating_point_v<From> && std::is_same_v<To, bool>) {
      if (rarely(std::isnan(x))) octave::err_nan_to_logical_conversion();
    }
    return static_cast<To>(x);
  }
}

[[noreturn, gnu::cold, gnu::noinline]] inline void fail_complex(const char* name) {
  error_with_id("tym:complex", "%s: the result is complex, but its type is real", name);
}

template <class T>
T square_root(T x) {
  if (rarely(x < 0)) fail_complex("sqrt");
  return std::sqrt(x);
}
template <class T>
T natural_log(T x) {
  if (rarely(x < 0)) fail_complex("log");
  return std::log(x);
}
template <class T>
T binary_log(T x) {
  if (rarely(x < 0)) fail_complex("log2");
  return std::log2(x);
}
template <class T>
T decimal_log(T x) {
  if (rarely(x < 0)) fail_complex("log10");
  return std::log10(x);
}
template <class T>
T arc_sine(T x) {
  if (rarely(std::fabs(x) > 1)) fail_complex("asin");
  return std::asin(x);
}
template <class T>
T arc_cosine(T x) {
  if (rarely(std::fabs(x) > 1)) fail_complex("acos");
  return std::acos(x);
}

/// Octave takes a negative base to any power but an int by way of complex numbers.
template <class T>
[[gnu::cold, gnu::noinline]] T power_of_negative(T x, T y) {
  const Value result = apply(Value::op_pow, x, y);
  if (result.iscomplex()) fail_complex("power");
  return static_cast<T>(result.double_value());
}
template <class T>
T power(T x, T y) {
  if (rarely(x < 0 && !fits_int(y))) return power_of_negative(x, y);
  const volatile T exponent = y;  // as in library_power
  return std::pow(x, exponent);
}
inline Int power(Int x, Int y) { return ::pow(octave_int32(x), octave_int32(y)).value(); }
inline Int power(Int x, double y) { return ::pow(octave_int32(x), y).value(); }
inline Int power(double x, Int y) { return ::pow(x, octave_int32(y)).value(); }

/// An element of `array .^ 2`, which Octave computes as a product.
inline double square_element(double x, double /*two*/) { return x * x; }

template <class T>
T absolute(T x) {
  return std::fabs(x);
}
inline Int absolute(Int x) { return x < 0 ? negate(x) : x; }

template <class T>
T sign(T x) {
  return x != x ? x : static_cast<T>((x > 0) - (x < 0));
}
template <class T>
T larger(T x, T y) {
  return x > y || y != y ? x : y;
}
template <class T>
T smaller(T x, T y) {
  return x < y || y != y ? x : y;
}

template <class T>
T modulo(T x, T y) {
  return octave::math::mod(x, y);
}
inline Int modulo(Int x, Int y) {
  if (y == 0) return x;
  const Int rest = y == -1 ? 0 : x % y;  // the processor traps on int_min % -1
  return rest != 0 && (rest < 0) != (y < 0) ? rest + y : rest;
}
template <class T>
T remainder(T x, T y) {
  return octave::math::rem(x, y);
}
inline Int remainder(Int x, Int y) { return y == 0 || y == -1 ? 0 : x % y; }

template <class T, class Second>
[[gnu::cold, gnu::noinline]] T ask_octave(const char* name, T x, Second y) {
  return static_cast<T>(call(name, {box(x), box(y)}).double_value());
}

/// Whether `x` is whole, not negative, and exact in any of the numeric types that can hold it.
template <class T>
bool is_bit_pattern(T x) {
  constexpr double limit = std::is_same_v<T, float> ? 0x1p24 : 0x1p53;
  return x >= 0 && x < limit && x == static_cast<T>(static_cast<Index>(x));
}
template <class T, class Combine>
T combine_bits(const char* name, T x, T y, Combine combine) {
  if (rarely(!is_bit_pattern(x) || !is_bit_pattern(y))) return ask_octave(name, x, y);
  return static_cast<T>(combine(static_cast<Index>(x), static_cast<Index>(y)));
}
template <class T>
T bit_and(T x, T y) {
  return combine_bits("bitand", x, y, std::bit_and<>());
}
template <class T>
T bit_or(T x, T y) {
  return combine_bits("bitor", x, y, std::bit_or<>());
}
template <class T>
T bit_xor(T x, T y) {
  return combine_bits("bitxor", x, y, std::bit_xor<>());
}
template <class T, class Count>
T bit_shift(T x, Count y) {
  if (x >= 0 && fits_int(x) && fits_int(y) && y > -31 && y < 31) {
    const Index bits = static_cast<Index>(x);
    const Index shifted = y < 0 ? bits >> static_cast<int>(-y) : bits << static_cast<int>(y);
    if (shifted <= int_max) return static_cast<T>(shifted);
  }
  return ask_octave("bitshift", x, y);
}

/// The next number of the sequence that `rand` gives.
inline double random_uniform() { return octave::rand::scalar(); }

[[noreturn, gnu::cold, gnu::noinline]] inline void fail_range_bound(double x, double position) {
  const Value one = box(Int{1});
  range(position == 0 ? x : one, position == 1 ? x : one, position == 2 ? x : one);
  error("colon operator: %g is not an int", x);
}

/// A real as the first value (position 0), step (1) or last value (2) of a range of ints.
inline Int range_bound(double x, double position) {
  if (rarely(!fits_int(x))) fail_range_bound(x, position);
  return static_cast<Int>(x);
}

/// The length and the final value of any range of reals.
[[gnu::noinline]] inline std::pair<Index, double> measure_range(double first, double step, double last) {
  const octave::range<double> values(first, step, last);
  const bool is_endless = std::isinf(last) && std::isfinite(first) && last * step > 0;
  return {is_endless ? std::numeric_limits<Index>::max() : values.numel(), values.final_value()};
}

/// The values of `for x = first:step:last`.
template <class T>
class Steps {
 public:
  [[gnu::always_inline]] Steps(T first, T step, T last) : first_(first), step_(step) {
    if (fits_int(first) && fits_int(step) && fits_int(last)) {
      const Index distance = static_cast<Index>(last) - static_cast<Index>(first);
      const bool is_empty = step == 0 || (step > 0 ? distance < 0 : distance > 0);
      count_ = is_empty ? 0 : distance / static_cast<Index>(step) + 1;
    } else if constexpr (std::is_same_v<T, double>) {
      std::tie(count_, final_) = measure_range(first, step, last);
      final_position_ = count_ - 1;
    }
  }

  [[nodiscard]] Index count() const { return count_; }
  T operator[](Index position) const {
    if constexpr (std::is_same_v<T, Int>) {
      return static_cast<Int>(first_ + position * step_);
    } else {
      if (rarely(position == final_position_)) return final_;
      return position == 0 ? first_ : first_ + static_cast<T>(position) * step_;
    }
  }

 private:
  T first_;
  T step_;
  Index count_ = 0;
  /// Octave keeps the last of a range of fractions from passing the limit.
  Index final_position_ = -1;
  T final_ = 0;
};

/// Whether `for x = zeros(0, 3)` runs three times, as in Octave 10, or never, as in 7. The interpreter is
/// asked.
inline bool loops_over_empty_columns() {
  static const bool loops = [] {
    const Value probe =
        octave::feval("str2func", Value(R"(@(x) evalc('for x = zeros(0, 1), puts("<ran>"); end'))"), 1)(0);
    return octave::feval(probe, Value(0.0), 1)(0).string_value().find("<ran>") != std::string::npos;
  }();
  return loops;
}

/// The values of `for x = array`.
class Columns {
 public:
  explicit Columns(const Value& array) : array_(array), shape_(array.dims().redim(2)) {}

  [[nodiscard]] Index count() const {
    return shape_(0) == 0 && shape_(1) > 0 && !loops_over_empty_columns() ? 0 : shape_(1);
  }
  Value operator[](Index position) const {
    return slice(array_, "", 1, {colon(), static_cast<double>(position + 1)});
  }

 private:
  Value array_;
  dim_vector shape_;
};

}  // namespace tymrt
