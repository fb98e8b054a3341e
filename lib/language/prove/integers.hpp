#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>

#include "hoist/term/term.hpp"
#include "path.hpp"

namespace hoist::pack::proving {

/// A `real` is a float under `for reals`. A `fraction` is never whole.
enum class Sort : std::uint8_t { truth, integer, fraction, real, floating };

/// A scalar whose value is a formula.
struct Number {
  Sort sort;
  /// A fraction's numerator.
  z3::expr value;
  /// Of a bit-vector that may be too short: when it is the whole integer. Otherwise only its low bits are
  /// right.
  std::optional<z3::expr> is_whole = {};
  /// A fraction's, which is positive.
  std::shared_ptr<const Number> denominator = {};
};

[[nodiscard]] inline Number truth_of(const z3::expr& formula) { return {Sort::truth, formula}; }

/// Thrown to start again with bit-vectors that keep at least so many low bits.
struct NeedsBits {
  unsigned width;
};

enum class Rounding : std::uint8_t { towards_zero, downwards, euclid };

/// Integers of any size, in one of Z3's theories.
class Integers {
 public:
  struct Division {
    Number quotient;
    Number remainder;
  };

  virtual ~Integers() = default;

  [[nodiscard]] virtual Number constant(const Term& literal) = 0;
  [[nodiscard]] virtual Number variable() = 0;
  [[nodiscard]] virtual Number add(const Number& a, const Number& b) = 0;
  [[nodiscard]] virtual Number subtract(const Number& a, const Number& b) = 0;
  [[nodiscard]] virtual Number multiply(const Number& a, const Number& b) = 0;
  /// `b` is not 0.
  [[nodiscard]] virtual Division divide(const Number& a, const Number& b, Rounding rounding) = 0;
  [[nodiscard]] virtual z3::expr less(const Number& a, const Number& b) = 0;
  [[nodiscard]] virtual z3::expr equal(const Number& a, const Number& b) = 0;
  [[nodiscard]] virtual Number select(const z3::expr& condition, const Number& a, const Number& b) = 0;
  /// The low bits, as an integer that is not negative.
  [[nodiscard]] virtual Number wrap(unsigned width, const Number& a) = 0;
  /// `bitAnd`, `bitOr`, `bitXor`, a shift by an amount that is not negative, `popCount` of what is not
  /// negative, `trailingZeros` of what is not 0, or `log2`, which may have no value.
  [[nodiscard]] virtual std::optional<Number> on_bits(std::string_view name, const Number& a,
                                                      const Number& b) = 0;
  /// As one of Z3's own integers.
  [[nodiscard]] virtual z3::expr unbounded(const Number& a) = 0;

  [[nodiscard]] Number of(std::int64_t value) { return constant(Term::integer(value)); }
  [[nodiscard]] Number power_of_two(std::size_t exponent);
};

/// Z3's integers. `wrap` and `on_bits` throw `NeedsBits`.
[[nodiscard]] std::unique_ptr<Integers> unbounded_integers(Path& path);
/// Bit-vectors that grow so as never to overflow. A variable keeps its low `width` bits and its sign.
[[nodiscard]] std::unique_ptr<Integers> bit_vector_integers(Path& path, unsigned width);

/// The literal, if the number is the same in every model; else null.
[[nodiscard]] Term known_integer(const Number& number);
/// The literal, or the nearest that there is.
[[nodiscard]] Term value_in(const z3::model& model, const Number& number);

}  // namespace hoist::pack::proving
