#include "integers.hpp"

#include <bit>
#include <limits>
#include <string>
#include <vector>

#include "hoist/match/functions.hpp"
#include "hoist/term/integers.hpp"

namespace hoist::pack::proving {
namespace {

class UnboundedIntegers final : public Integers {
 public:
  explicit UnboundedIntegers(Path& path) : path_(path) {}

  Number constant(const Term& literal) override {
    return whole(path_.context().int_val(term::integer_text(literal).c_str()));
  }
  Number variable() override { return whole(path_.fresh(path_.context().int_sort())); }
  Number add(const Number& a, const Number& b) override { return whole(a.value + b.value); }
  Number subtract(const Number& a, const Number& b) override { return whole(a.value - b.value); }
  Number multiply(const Number& a, const Number& b) override { return whole(a.value * b.value); }
  z3::expr less(const Number& a, const Number& b) override { return a.value < b.value; }
  z3::expr equal(const Number& a, const Number& b) override { return a.value == b.value; }
  z3::expr unbounded(const Number& a) override { return a.value; }

  Number select(const z3::expr& condition, const Number& a, const Number& b) override {
    return whole(z3::ite(condition, a.value, b.value));
  }

  /// The quotient is an unknown, which leaves only polynomials for the solver.
  Division divide(const Number& a, const Number& b, Rounding rounding) override {
    const z3::expr dividend = a.value.simplify();
    const z3::expr divisor = b.value.simplify();
    const bool is_positive = path_.branch(divisor > 0);
    const bool rest_is_negative = rounding == Rounding::towards_zero
                                      ? path_.branch(dividend < 0)
                                      : rounding == Rounding::downwards && !is_positive;
    const z3::expr key = rest_is_negative ? -(-dividend / divisor) : dividend / divisor;
    const z3::expr quotient = dividend.is_numeral() && divisor.is_numeral()
                                  ? key.simplify()
                                  : path_.fresh_for(key, dividend.get_sort());
    const z3::expr rest = dividend - divisor * quotient;
    const z3::expr size = rest_is_negative ? -rest : rest;
    path_.assume(size >= 0);
    path_.assume(size < (is_positive ? divisor : -divisor));
    return {whole(quotient), whole(rest)};
  }

  Number wrap(unsigned width, const Number& /*a*/) override { throw NeedsBits{width}; }

  std::optional<Number> on_bits(std::string_view /*name*/, const Number& /*a*/,
                                const Number& /*b*/) override {
    throw NeedsBits{1};
  }

 private:
  static Number whole(const z3::expr& value) { return {Sort::integer, value}; }

  Path& path_;
};

Term integer_of_numeral(const z3::expr& numeral) {
  const z3::expr whole = numeral.is_bv() ? z3::bv2int(numeral, true).simplify() : numeral;
  return term::parse_integer(Z3_get_numeral_string(whole.ctx(), whole));
}

}  // namespace

Number Integers::power_of_two(std::size_t exponent) {
  constexpr std::size_t limb = 64;
  std::vector<std::uint64_t> limbs(exponent / limb + 1);
  limbs.back() = std::uint64_t{1} << (exponent % limb);
  return constant(Term::from_limbs(false, limbs));
}

std::unique_ptr<Integers> unbounded_integers(Path& path) { return std::make_unique<UnboundedIntegers>(path); }

Term known_integer(const Number& number) {
  if (number.sort != Sort::integer || (number.is_whole && !number.is_whole->simplify().is_true())) return {};
  const z3::expr value = number.value.simplify();
  return value.is_numeral() ? integer_of_numeral(value) : Term();
}

Term value_in(const z3::model& model, const Number& number) {
  const z3::expr value = model.eval(number.value, true);
  z3::context& context = value.ctx();
  switch (number.sort) {
    case Sort::truth:
      return truth(value.is_true());
    case Sort::integer:
      return value.is_numeral() ? integer_of_numeral(value) : Term::integer(0);
    case Sort::fraction:
      return Term::call("div",
                        {value_in(model, {Sort::integer, value}), value_in(model, *number.denominator)});
    case Sort::real: {
      constexpr unsigned digits = 20;
      const z3::expr rational = value.is_algebraic()
                                    ? z3::expr(context, Z3_get_algebraic_number_lower(context, value, digits))
                                    : value;
      return Term::real(rational.is_numeral() ? Z3_get_numeral_double(context, rational) : 0);
    }
    case Sort::floating:
      break;
  }
  const z3::expr bits = model.eval(z3::expr(context, Z3_mk_fpa_to_ieee_bv(context, value)), true);
  const bool is_nan = Z3_fpa_is_numeral_nan(context, value) || !bits.is_numeral();
  return Term::real(is_nan ? std::numeric_limits<double>::quiet_NaN()
                           : std::bit_cast<double>(bits.get_numeral_uint64()));
}

}  // namespace hoist::pack::proving
