#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>

#include "hoist/term/term.hpp"

namespace hoist::array {

/// The length of an array: a polynomial in size variables, kept in one form so that equal sizes compare
/// equal. Arithmetic throws `std::overflow_error` when a number leaves 64 bits.
class Size {
 public:
  /// The values of size variables, by name.
  using Values = std::map<std::string, std::int64_t>;

  /// A constant size.
  Size(std::int64_t value = 0);  // NOLINT(google-explicit-constructor): numbers are sizes
  /// The size variable of this name.
  [[nodiscard]] static Size variable(std::string name);

  /// The sum of two sizes.
  friend Size operator+(const Size& left, const Size& right);
  /// The difference of two sizes.
  friend Size operator-(const Size& left, const Size& right) { return left + right * Size(-1); }
  /// The product of two sizes.
  friend Size operator*(const Size& left, const Size& right);
  /// Whether they are the same polynomial.
  friend bool operator==(const Size& left, const Size& right) = default;

  /// The exact quotient, which may have a fraction: see `is_whole`. Nothing if `divisor` is zero, or a sum
  /// that is not this size itself.
  [[nodiscard]] std::optional<Size> divided_by(const Size& divisor) const;
  /// The quotient, rounded up. `divisor` is positive.
  [[nodiscard]] Size ceil_div(std::int64_t divisor) const;

  /// Its value, if it is a whole constant.
  [[nodiscard]] std::optional<std::int64_t> constant() const;
  /// Whether it is a whole number whatever its variables are.
  [[nodiscard]] bool is_whole() const { return denominator() == Size(1); }
  /// Whether it can be shown to be at least 0 whenever its variables are.
  [[nodiscard]] bool is_never_negative() const;
  /// Whether it depends on a size variable.
  [[nodiscard]] bool has_variables() const;

  /// The size is `numerator() / denominator()`, and both of those are whole.
  [[nodiscard]] Size numerator() const { return *this * denominator(); }
  /// A whole size whose product with this one is whole.
  [[nodiscard]] Size denominator() const;

  /// Its value for these variables. Nothing if a variable has no value, or the result is no whole number.
  [[nodiscard]] std::optional<std::int64_t> evaluate(const Values& values) const;
  /// The size as a term over `add`, `sub`, `mul`, `div` and `ceilDiv`, with a symbol for each variable.
  [[nodiscard]] Term to_term() const;
  /// The size as a program would write it.
  [[nodiscard]] std::string to_string() const;

 private:
  /// A variable, or `ceilDiv(dividend, divisor)`.
  struct Atom {
    std::string text;
    std::shared_ptr<const Size> dividend = nullptr;
    std::int64_t divisor = 1;

    friend bool operator==(const Atom& left, const Atom& right) { return left.text == right.text; }
    friend auto operator<=>(const Atom& left, const Atom& right) { return left.text <=> right.text; }
  };
  /// Atoms with their powers, which may be negative.
  using Monomial = std::map<Atom, int>;

  Size(Monomial monomial, std::int64_t coefficient, std::int64_t divisor = 1);
  Size& normalize();

  std::map<Monomial, std::int64_t> coefficients_;
  /// Divides every coefficient. Positive.
  std::int64_t divisor_ = 1;
};

}  // namespace hoist::array
