#include "arithmetic.hpp"

#include <cmath>
#include <string>

#include "hoist/match/detail/exact.hpp"
#include "hoist/support/numbers.hpp"

namespace hoist::pack::proving {
namespace {

using matching::Dialect;
using matching::ScalarOperation;

bool is_float(const Number& a) { return a.sort == Sort::real || a.sort == Sort::floating; }

[[noreturn]] void no_formula(std::string_view name, const char* on) {
  throw Undecided{"`" + std::string(name) + "` has no translation on " + on};
}

/// Every comparison, from `less` and `equal`.
template <class Value, class Less, class Equal>
std::optional<Number> compared(std::string_view name, const Value& a, const Value& b, const Less& less,
                               const Equal& equal, bool is_total = true) {
  if (name == "lt" || name == "gt") return truth_of(name == "lt" ? less(a, b) : less(b, a));
  if (name == "eq" || name == "ne") return truth_of(name == "eq" ? equal(a, b) : !equal(a, b));
  if (name != "le" && name != "ge") return std::nullopt;
  const Value& low = name == "le" ? a : b;
  const Value& high = name == "le" ? b : a;
  return truth_of(is_total ? !less(high, low) : less(low, high) || equal(low, high));
}

/// A function of which the solver knows only that it is one.
z3::expr uninterpreted(std::string_view name, const z3::expr& a, const z3::expr& b) {
  return z3::function(std::string(name).c_str(), a.get_sort(), b.get_sort(), a.get_sort())(a, b);
}

}  // namespace

z3::expr Arithmetic::made(Z3_ast ast) const {
  context_.check_error();
  return {context_, ast};
}

std::optional<Number> Arithmetic::literal(const Term& term) {
  if (term.is_integer()) return integers_.constant(term.with_attributes({}));
  if (term.is_symbol() && (term.name() == "true" || term.name() == "false"))
    return truth_of(context_.bool_val(term.name() == "true"));
  if (!term.is(term::Kind::real)) return std::nullopt;
  if (!reals_) return Number{Sort::floating, context_.fpa_val(term.as_real())};
  if (!std::isfinite(term.as_real())) throw Undecided{"it has a float that is no real number"};
  return Number{Sort::real, context_.real_val(support::shortest_text(term.as_real()).c_str())};
}

Number Arithmetic::variable(Sort sort) {
  if (sort == Sort::integer) return integers_.variable();
  if (sort == Sort::fraction) {
    const std::optional<Number> number = ratio(integers_.variable(), integers_.variable());
    if (!number || number->sort != Sort::fraction) throw DeadEnd();
    return *number;
  }
  return {sort, path_.fresh(sort == Sort::truth  ? context_.bool_sort()
                            : sort == Sort::real ? context_.real_sort()
                                                 : context_.fpa_sort<64>())};
}

std::optional<Number> Arithmetic::apply(const ScalarOperation& operation, const Number& a, const Number& b,
                                        Dialect dialect) {
  const std::string_view name = operation.name;
  const bool truths = a.sort == Sort::truth;
  if (truths != (b.sort == Sort::truth)) return std::nullopt;
  if (operation.sort != ScalarOperation::Sort::equality &&
      truths != (operation.sort == ScalarOperation::Sort::logic))
    return std::nullopt;
  if (truths) {
    return truth_of(name == "and"   ? a.value && b.value
                    : name == "or"  ? a.value || b.value
                    : name == "not" ? !a.value
                    : name == "eq"  ? a.value == b.value
                                    : a.value != b.value);
  }
  const ScalarOperation::Meaning meaning = operation.in(dialect) ? operation.in(dialect) : operation.meaning;
  if (meaning.on_integers != nullptr && !is_float(a) && !is_float(b))
    return a.sort == Sort::integer && b.sort == Sort::integer ? on_integers(name, a, b)
                                                              : on_fractions(name, a, b);
  if (meaning.on_floats == nullptr) return std::nullopt;
  if (reals_) return on_reals(name, as_real(a), as_real(b));
  if (meaning.ignores_integer_zero && a.sort == Sort::integer && is_zero(a)) return b;
  if (meaning.ignores_integer_zero && b.sort == Sort::integer && is_zero(b)) return a;
  return on_floats(name, as_float(a), as_float(b), dialect);
}

std::optional<Number> Arithmetic::apply_exactly(std::string_view name, const Number& a, const Number& b) {
  const ScalarOperation* standard = matching::find_exact_operation(term::Symbol(name))->standard;
  const bool are_integers = a.sort == Sort::integer && b.sort == Sort::integer;
  if (are_integers && name == "div") return ratio(a, b);
  if (are_integers && name == "pow" && is_negative(b)) {
    const std::optional<Number> inverse = power(a, negated(b));
    return inverse ? ratio(integers_.of(1), *inverse) : inverse;
  }
  if (standard != nullptr) return apply(*standard, a, b);
  if (a.sort == Sort::fraction && (name == "numerator" || name == "denominator"))
    no_formula(name, "fractions");
  return are_integers ? on_integers(name, a, b) : std::nullopt;
}

std::optional<Number> Arithmetic::on_integers(std::string_view name, const Number& a, const Number& b) {
  const auto less = [&](const Number& x, const Number& y) { return integers_.less(x, y); };
  if (auto answer =
          compared(name, a, b, less, [&](const Number& x, const Number& y) { return integers_.equal(x, y); }))
    return answer;
  if (name == "add") return integers_.add(a, b);
  if (name == "sub") return integers_.subtract(a, b);
  if (name == "mul") return integers_.multiply(a, b);
  if (name == "neg") return negated(a);
  if (name == "abs") return is_negative(a) ? negated(a) : a;
  if (name == "min" || name == "max") return integers_.select(name == "min" ? less(a, b) : less(b, a), a, b);
  if (name == "floor" || name == "ceil" || name == "numerator") return a;
  if (name == "denominator") return integers_.of(1);
  if (name == "pow") return is_negative(b) ? std::nullopt : power(a, b);
  if (name == "gcd") return common_divisor(a, b);
  if (name == "div" || name == "mod" || name.ends_with("Div") || name.ends_with("Mod"))
    return quotient_or_rest(name, a, b);
  return on_bits(name, a, b);
}

std::optional<Number> Arithmetic::quotient_or_rest(std::string_view name, const Number& a, const Number& b) {
  const Rounding rounding = name.starts_with("euclid")       ? Rounding::euclid
                            : name == "div" || name == "mod" ? Rounding::towards_zero
                                                             : Rounding::downwards;
  if (is_zero(b)) return rounding == Rounding::euclid ? std::optional(integers_.of(0)) : std::nullopt;
  if (name == "ceilDiv") return negated(integers_.divide(negated(a), b, rounding).quotient);
  const bool wants_rest = name == "mod" || name.ends_with("Mod");
  if (const Term divisor =
          wants_rest && rounding != Rounding::towards_zero && b.value.is_bv() ? known_integer(b) : Term()) {
    const Term bits = compute(*matching::find_exact_operation(term::Symbol("log2")), divisor, divisor);
    if (bits) return integers_.wrap(static_cast<unsigned>(bits.as_integer()), a);
  }
  const Integers::Division division = integers_.divide(a, b, rounding);
  return wants_rest ? division.remainder : division.quotient;
}

/// For what is not negative.
std::optional<std::size_t> Arithmetic::small_constant(const Number& a, bool is_needed) {
  constexpr std::int64_t largest = 1024;
  const Term known = known_integer(a);
  if (known && (!known.is(term::Kind::integer) || known.as_integer() > largest))
    throw Undecided{"a width or an exponent is too large"};
  if (known) return static_cast<std::size_t>(known.as_integer());
  if (fix_) fix_(a, is_needed);
  if (is_needed)
    throw Undecided{"a width or an exponent is not constant, and has no `sample` that lists its values"};
  return std::nullopt;
}

std::optional<Number> Arithmetic::on_bits(std::string_view name, const Number& a, const Number& b) {
  if (name == "bitNot") return integers_.subtract(integers_.of(-1), a);
  if (name == "wrap" || name == "signed") {
    if (fix_ && !known_integer(a)) fix_(a, true);
    if (is_negative(a) || (name == "signed" && is_zero(a))) return std::nullopt;
    const auto width = static_cast<unsigned>(*small_constant(a, true));
    const Number low = integers_.wrap(width, b);
    if (name == "wrap") return low;
    return integers_.select(integers_.less(low, integers_.power_of_two(width - 1)), low,
                            integers_.subtract(low, integers_.power_of_two(width)));
  }
  if (name == "shiftLeft" || name == "shiftRight") {
    if (is_negative(b)) return std::nullopt;
    const auto count =
        known_integer(b) || known_integer(a) == Term::integer(1) ? small_constant(b, false) : std::nullopt;
    if (count && name == "shiftLeft") return integers_.multiply(a, integers_.power_of_two(*count));
    if (count && !a.value.is_bv())
      return integers_.divide(a, integers_.power_of_two(*count), Rounding::downwards).quotient;
  } else if ((name == "popCount" && is_negative(a)) || (name == "trailingZeros" && is_zero(a))) {
    return std::nullopt;
  } else if (name != "bitAnd" && name != "bitOr" && name != "bitXor" && name != "popCount" &&
             name != "trailingZeros" && name != "log2") {
    no_formula(name, "integers");
  }
  return integers_.on_bits(name, a, b);
}

std::optional<Number> Arithmetic::power(const Number& base, const Number& exponent) {
  if (known_integer(base) == Term::integer(2)) return on_bits("shiftLeft", integers_.of(1), exponent);
  Number product = integers_.of(1);
  for (std::size_t count = *small_constant(exponent, true); count > 0; --count)
    product = integers_.multiply(product, base);
  return product;
}

/// The solver learns that it divides both, and not that it is the greatest such.
Number Arithmetic::common_divisor(const Number& a, const Number& b) {
  const Term first = known_integer(a);
  const Term second = known_integer(b);
  if (first && second)
    return integers_.constant(compute(*matching::find_exact_operation(term::Symbol("gcd")), first, second));
  if (is_zero(a)) return *on_integers("abs", b, b);
  if (is_zero(b) || z3::eq(a.value, b.value)) return *on_integers("abs", a, a);
  if (a.value.is_bv()) no_formula("gcd", "bit-vectors");
  const z3::expr& low = a.value.id() < b.value.id() ? a.value : b.value;
  const z3::expr& high = a.value.id() < b.value.id() ? b.value : a.value;
  const z3::expr divisor = path_.fresh_for(uninterpreted("gcd", low, high), context_.int_sort());
  path_.assume(divisor > 0);
  for (const z3::expr& multiple : {low, high})
    path_.assume(multiple == divisor * path_.fresh_for(uninterpreted("cofactor", multiple, divisor),
                                                       context_.int_sort()));
  return {Sort::integer, divisor};
}

std::optional<Number> Arithmetic::ratio(const Number& numerator, const Number& denominator) {
  if (is_zero(denominator)) return std::nullopt;
  const Integers::Division division = integers_.divide(numerator, denominator, Rounding::euclid);
  if (is_zero(division.remainder)) return division.quotient;
  const bool flips = is_negative(denominator);
  Number fraction = flips ? negated(numerator) : numerator;
  fraction.sort = Sort::fraction;
  fraction.denominator = std::make_shared<const Number>(flips ? negated(denominator) : denominator);
  return fraction;
}

std::optional<Number> Arithmetic::on_fractions(std::string_view name, const Number& a, const Number& b) {
  const auto above = [](const Number& x) { return Number{Sort::integer, x.value, x.is_whole}; };
  const auto below = [&](const Number& x) { return x.denominator ? *x.denominator : integers_.of(1); };
  if (name == "floor" || name == "ceil")
    return quotient_or_rest(name == "floor" ? "floorDiv" : "ceilDiv", above(a), below(a));
  if (name == "neg" || name == "abs") return ratio(*on_integers(name, above(a), above(a)), below(a));
  if (name == "pow") no_formula(name, "fractions");
  if (name == "mod" || name == "gcd" || name.ends_with("Div") || name.ends_with("Mod")) return std::nullopt;
  const Number left = integers_.multiply(above(a), below(b));
  const Number right = integers_.multiply(above(b), below(a));
  const Number common = integers_.multiply(below(a), below(b));
  if (name == "min" || name == "max")
    return path_.branch(integers_.less(left, right)) == (name == "min") ? a : b;
  if (name == "mul") return ratio(integers_.multiply(above(a), above(b)), common);
  if (name == "div") return ratio(left, right);
  std::optional<Number> result = on_integers(name, left, right);
  return name == "add" || name == "sub" ? ratio(*result, common) : result;
}

z3::expr Arithmetic::as_real(const Number& a) {
  if (a.sort == Sort::real) return a.value;
  const z3::expr numerator = z3::to_real(integers_.unbounded(a));
  return a.denominator ? numerator / as_real(*a.denominator) : numerator;
}

std::optional<Number> Arithmetic::on_reals(std::string_view name, const z3::expr& a, const z3::expr& b) {
  if (auto answer = compared(name, a, b, std::less<>(), std::equal_to<>())) return answer;
  const auto real = [](const z3::expr& value) { return Number{Sort::real, value}; };
  const auto floor = [&](const z3::expr& value) {
    return z3::to_real(made(Z3_mk_real2int(context_, value)));
  };
  if (name == "add") return real(a + b);
  if (name == "sub") return real(a - b);
  if (name == "mul") return real(a * b);
  if (name == "neg") return real(-a);
  if (name == "abs") return real(z3::ite(a < 0, -a, a));
  if (name == "min" || name == "max") return real(z3::ite(name == "min" ? a < b : b < a, a, b));
  if (name == "floor" || name == "ceil") return real(name == "floor" ? floor(a) : -floor(-a));
  if ((name == "div" && path_.branch(b == 0)) || (name == "sqrt" && path_.branch(a < 0)) ||
      (name == "log" && path_.branch(a <= 0)))
    return std::nullopt;
  if (name == "div") return real(a / b);
  if (name == "sqrt") {
    const z3::expr root = path_.fresh_for(uninterpreted(name, a, a), a.get_sort());
    path_.assume(root >= 0 && root * root == a);
    return real(root);
  }
  if (name == "pow") {
    constexpr int highest = 16;
    z3::expr product = context_.real_val(1);
    for (int count = 0; count <= highest; ++count, product = product * a) {
      if ((b == count).simplify().is_true()) return real(product);
    }
    no_formula(name, "reals, but for a small whole exponent");
  }
  if (name == "mod") no_formula(name, "reals");
  if (name == "exp") path_.assume(uninterpreted(name, a, b) > 0);
  return real(uninterpreted(name, a, b));
}

z3::expr Arithmetic::as_float(const Number& a) {
  if (a.sort == Sort::floating) return a.value;
  const Term known = known_integer(a);
  if (known && known.is(term::Kind::integer))
    return context_.fpa_val(static_cast<double>(known.as_integer()));
  // The solver cannot round an unknown integer, so it learns only that the result is some number.
  z3::expr value = path_.fresh_for(as_real(a), context_.fpa_sort<64>());
  path_.assume(!made(Z3_mk_fpa_is_nan(context_, value)));
  return value;
}

Number Arithmetic::on_floats(std::string_view name, const z3::expr& a, const z3::expr& b, Dialect dialect) {
  const auto less = [&](const z3::expr& x, const z3::expr& y) { return made(Z3_mk_fpa_lt(context_, x, y)); };
  const auto equal = [&](const z3::expr& x, const z3::expr& y) { return made(Z3_mk_fpa_eq(context_, x, y)); };
  if (auto answer = compared(name, a, b, less, equal, false)) return *answer;
  const auto result = [&](Z3_ast ast) { return Number{Sort::floating, made(ast)}; };
  const z3::expr nearest = made(Z3_mk_fpa_rne(context_));
  if (name == "sub") return on_floats("add", a, made(Z3_mk_fpa_neg(context_, b)).simplify(), dialect);
  // The solver would have to look at every gate of a multiplier to see this.
  const z3::expr one = context_.fpa_val(1.0).simplify();
  if ((name == "mul" || name == "div") && z3::eq(b.simplify(), one)) return {Sort::floating, a};
  if (name == "mul" && z3::eq(a.simplify(), one)) return {Sort::floating, b};
  if (name == "add" || name == "mul") {
    // One order for the operands spares the solver from proving that an adder commutes.
    const z3::expr x = a.simplify();
    const z3::expr y = b.simplify();
    const bool swaps = y.id() < x.id();
    return result(
        (name == "add" ? Z3_mk_fpa_add : Z3_mk_fpa_mul)(context_, nearest, swaps ? y : x, swaps ? x : y));
  }
  if (name == "div") return result(Z3_mk_fpa_div(context_, nearest, a, b));
  if (name == "neg") return result(Z3_mk_fpa_neg(context_, a));
  if (name == "abs") return result(Z3_mk_fpa_abs(context_, a));
  if (name == "sqrt") return result(Z3_mk_fpa_sqrt(context_, nearest, a));
  if (name == "floor" || name == "ceil")
    return result(Z3_mk_fpa_round_to_integral(
        context_, made(name == "floor" ? Z3_mk_fpa_rtn(context_) : Z3_mk_fpa_rtp(context_)), a));
  if (name != "min" && name != "max") return {Sort::floating, uninterpreted(name, a, b)};
  const z3::expr is_first_less = less(a, b) || (equal(a, b) && made(Z3_mk_fpa_is_negative(context_, a)));
  const z3::expr extreme = name == "min" ? z3::ite(is_first_less, a, b) : z3::ite(is_first_less, b, a);
  const bool numbers_win = dialect == Dialect::programs;
  return {Sort::floating,
          z3::ite(made(Z3_mk_fpa_is_nan(context_, a)), numbers_win ? b : a,
                  z3::ite(made(Z3_mk_fpa_is_nan(context_, b)), numbers_win ? a : b, extreme))};
}

z3::expr Arithmetic::same_literal(const Number& a, const Number& b) {
  if (a.sort != b.sort) return context_.bool_val(false);
  if (a.sort == Sort::integer) return integers_.equal(a, b);
  return a.sort == Sort::fraction ? on_fractions("eq", a, b)->value
                                  : made(Z3_mk_eq(context_, a.value, b.value));
}

z3::expr Arithmetic::same_value(const Number& a, const Number& b) {
  if (a.sort == b.sort || a.sort == Sort::truth || b.sort == Sort::truth || (!is_float(a) && !is_float(b)))
    return same_literal(a, b);
  return reals_ ? as_real(a) == as_real(b) : made(Z3_mk_fpa_eq(context_, as_float(a), as_float(b)));
}

}  // namespace hoist::pack::proving
