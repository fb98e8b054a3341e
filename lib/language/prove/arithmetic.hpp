#pragma once

// The solver's column of the table of symbols. Which operands a symbol takes is read from that table
// (scalar.hpp and exact.hpp); a test holds each formula here to the table's values.

#include <functional>
#include <optional>
#include <string_view>

#include "hoist/match/detail/scalar.hpp"
#include "integers.hpp"

namespace hoist::pack::proving {

class Arithmetic {
 public:
  /// With `reals`, floats are real numbers. `fix` is told of a width or an exponent that should be a
  /// constant: it may throw, to start again with one.
  Arithmetic(Path& path, Integers& integers, bool reals,
             std::function<void(const Number&, bool is_needed)> fix = {})
      : path_(path), context_(path.context()), integers_(integers), reals_(reals), fix_(std::move(fix)) {}

  [[nodiscard]] Sort float_sort() const { return reals_ ? Sort::real : Sort::floating; }
  /// Nothing if the term is no number and no truth value.
  [[nodiscard]] std::optional<Number> literal(const Term& term);
  [[nodiscard]] Number variable(Sort sort);

  /// As in a meaning or under `eval`, but with no overflow. An operation on one operand is given it twice.
  [[nodiscard]] std::optional<Number> apply(const matching::ScalarOperation& operation, const Number& a,
                                            const Number& b,
                                            matching::Dialect dialect = matching::Dialect::conditions);
  /// As in `$( )`.
  [[nodiscard]] std::optional<Number> apply_exactly(std::string_view name, const Number& a, const Number& b);

  /// Whether a rewrite may turn one into the other.
  [[nodiscard]] z3::expr same_value(const Number& a, const Number& b);
  /// Whether they are the same literal.
  [[nodiscard]] z3::expr same_literal(const Number& a, const Number& b);

 private:
  std::optional<Number> on_integers(std::string_view name, const Number& a, const Number& b);
  std::optional<Number> quotient_or_rest(std::string_view name, const Number& a, const Number& b);
  std::optional<Number> on_bits(std::string_view name, const Number& a, const Number& b);
  std::optional<Number> power(const Number& base, const Number& exponent);
  Number common_divisor(const Number& a, const Number& b);
  std::optional<Number> on_fractions(std::string_view name, const Number& a, const Number& b);
  std::optional<Number> ratio(const Number& numerator, const Number& denominator);
  std::optional<Number> on_reals(std::string_view name, const z3::expr& a, const z3::expr& b);
  Number on_floats(std::string_view name, const z3::expr& a, const z3::expr& b, matching::Dialect dialect);
  z3::expr as_real(const Number& a);
  z3::expr as_float(const Number& a);
  z3::expr made(Z3_ast ast) const;
  std::optional<std::size_t> small_constant(const Number& a, bool is_needed);
  bool is_zero(const Number& a) { return path_.branch(integers_.equal(a, integers_.of(0))); }
  bool is_negative(const Number& a) { return path_.branch(integers_.less(a, integers_.of(0))); }
  Number negated(const Number& a) { return integers_.subtract(integers_.of(0), a); }

  Path& path_;
  z3::context& context_;
  Integers& integers_;
  bool reals_;
  std::function<void(const Number&, bool)> fix_;
};

}  // namespace hoist::pack::proving
