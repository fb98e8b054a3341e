#include "hoist/match/detail/exact.hpp"

#include <gmpxx.h>

#include <algorithm>
#include <array>
#include <optional>
#include <unordered_map>
#include <vector>

#include "fold_arithmetic.hpp"
#include "hoist/match/functions.hpp"

namespace hoist::pack::matching {

struct ExactMeaning {
  std::string_view name;
  std::size_t arity;
  /// One of these is set.
  std::optional<mpq_class> (*on_fractions)(const mpq_class&, const mpq_class&);
  std::optional<mpz_class> (*on_integers)(const mpz_class&, const mpz_class&);
  /// A short cut that declines, with a fault, where it cannot give the exact result. By default, the standard
  /// meaning.
  Computed<std::int64_t> (*on_small)(std::int64_t, std::int64_t) = nullptr;
};

namespace {
namespace exact {

using term::Kind;
using Q = const mpq_class&;
using Z = const mpz_class&;
using Fraction = std::optional<mpq_class>;
using Whole = std::optional<mpz_class>;
using Small = Computed<std::int64_t>;
constexpr Small declined{0, Fault::overflow};

std::size_t bits_of(Z number) { return mpz_sizeinbase(number.get_mpz_t(), 2); }

/// A number of bits that the result will have.
mp_bitcnt_t affordable(Z bits) {
  if (bits > NumberTooLarge::most_bits) throw NumberTooLarge();
  return bits.get_ui();
}

template <void (*function)(mpz_ptr, mpz_srcptr, mpz_srcptr)>
Whole from_gmp(Z a, Z b) {
  mpz_class result;
  function(result.get_mpz_t(), a.get_mpz_t(), b.get_mpz_t());
  return result;
}

template <void (*function)(mpz_ptr, mpz_srcptr, mpz_srcptr)>
Whole dividing(Z a, Z b) {
  return b == 0 ? Whole() : from_gmp<function>(a, b);
}

template <void (*function)(mpz_ptr, mpz_srcptr, mpz_srcptr)>
Fraction rounded(Q a, Q /*same*/) {
  return *from_gmp<function>(a.get_num(), a.get_den());
}

Whole euclid_mod(Z a, Z b) { return b == 0 ? Whole(0) : from_gmp<mpz_mod>(a, b); }
Whole euclid_div(Z a, Z b) { return b == 0 ? mpz_class(0) : mpz_class((a - *euclid_mod(a, b)) / b); }
Small small_euclid_mod(std::int64_t a, std::int64_t b) {
  return b > 0 ? Small{a % b + (a % b < 0 ? b : 0)} : declined;
}
Small small_euclid_div(std::int64_t a, std::int64_t b) {
  return b > 0 ? Small{a / b - (a % b < 0 ? 1 : 0)} : declined;
}
Small small_quotient(std::int64_t a, std::int64_t b) { return b > 0 && a % b == 0 ? Small{a / b} : declined; }

template <class Operator>
Small small_bits(std::int64_t a, std::int64_t b) {
  return {Operator()(a, b)};
}
Small small_shift_right(std::int64_t a, std::int64_t count) {
  return count >= 0 ? Small{a >> std::min<std::int64_t>(count, 63)} : declined;
}
Small small_shift_left(std::int64_t a, std::int64_t count) {
  return count >= 0 && count < 64 && (a << count) >> count == a ? Small{a << count} : declined;
}
Small small_wrap(std::int64_t width, std::int64_t number) {
  return width >= 0 && width < 64 ? Small{number & (INT64_MAX >> (63 - width))} : declined;
}
Small small_signed(std::int64_t width, std::int64_t number) {
  return width > 0 && width <= 64 ? Small{(number << (64 - width)) >> (64 - width)} : declined;
}

Fraction power(Q base, Q exponent) {
  if (base == 0 && exponent < 0) return {};
  if (abs(base) == 1 || base == 0)
    return exponent == 0 ? mpq_class(1) : mpz_even_p(exponent.get_num_mpz_t()) ? abs(base) : base;
  const mpz_class count = abs(exponent.get_num());
  affordable(count * (bits_of(base.get_num()) + bits_of(base.get_den()) - 2));
  mpq_class result;
  mpz_pow_ui(result.get_num_mpz_t(), base.get_num_mpz_t(), count.get_ui());
  mpz_pow_ui(result.get_den_mpz_t(), base.get_den_mpz_t(), count.get_ui());
  return exponent < 0 ? mpq_class(1 / result) : result;
}

Whole shift_left(Z a, Z count) {
  if (count < 0) return {};
  return a == 0 ? a : mpz_class(a << affordable(count));
}

Whole shift_right(Z a, Z count) {
  if (count < 0) return {};
  return mpz_class(a >> (count > bits_of(a) ? bits_of(a) : count.get_ui()));
}

Whole wrap(Z width, Z number) {
  if (width < 0) return {};
  if (number >= 0 && width >= bits_of(number)) return number;
  mpz_class result;
  mpz_fdiv_r_2exp(result.get_mpz_t(), number.get_mpz_t(), affordable(width));
  return result;
}

Whole as_signed(Z width, Z number) {
  if (width <= 0) return {};
  if (width > bits_of(number)) return number;
  const mpz_class half = mpz_class(1) << (width.get_ui() - 1);
  return mpz_class(*wrap(width, number + half) - half);
}

Whole trailing_zeros(Z a, Z /*same*/) { return a == 0 ? Whole() : Whole(mpz_scan1(a.get_mpz_t(), 0)); }
Whole pop_count(Z a, Z /*same*/) { return a < 0 ? Whole() : Whole(mpz_popcount(a.get_mpz_t())); }

template <class Compare>
Fraction compared(Q a, Q b) {
  return mpq_class(Compare()(cmp(a, b), 0) ? 1 : 0);
}

// clang-format off
constexpr auto meanings = std::to_array<ExactMeaning>({
    {"add", 2, [](Q a, Q b) { return Fraction(a + b); }, nullptr},
    {"sub", 2, [](Q a, Q b) { return Fraction(a - b); }, nullptr},
    {"mul", 2, [](Q a, Q b) { return Fraction(a * b); }, nullptr},
    {"div", 2, [](Q a, Q b) { return b == 0 ? Fraction() : Fraction(a / b); }, nullptr, small_quotient},
    {"neg", 1, [](Q a, Q) { return Fraction(-a); }, nullptr},
    {"abs", 1, [](Q a, Q) { return Fraction(abs(a)); }, nullptr},
    {"min", 2, [](Q a, Q b) { return Fraction(std::min(a, b)); }, nullptr},
    {"max", 2, [](Q a, Q b) { return Fraction(std::max(a, b)); }, nullptr},
    {"pow", 2, power, nullptr},
    {"floor", 1, rounded<mpz_fdiv_q>, nullptr},
    {"ceil", 1, rounded<mpz_cdiv_q>, nullptr},
    {"numerator", 1, [](Q a, Q) { return Fraction(a.get_num()); }, nullptr},
    {"denominator", 1, [](Q a, Q) { return Fraction(a.get_den()); }, nullptr},
    {"lt", 2, compared<std::less<>>, nullptr}, {"le", 2, compared<std::less_equal<>>, nullptr},
    {"gt", 2, compared<std::greater<>>, nullptr}, {"ge", 2, compared<std::greater_equal<>>, nullptr},
    {"eq", 2, compared<std::equal_to<>>, nullptr}, {"ne", 2, compared<std::not_equal_to<>>, nullptr},
    {"mod", 2, nullptr, dividing<mpz_tdiv_r>},
    {"floorDiv", 2, nullptr, dividing<mpz_fdiv_q>},
    {"floorMod", 2, nullptr, dividing<mpz_fdiv_r>},
    {"euclidDiv", 2, nullptr, euclid_div, small_euclid_div},
    {"euclidMod", 2, nullptr, euclid_mod, small_euclid_mod},
    {"gcd", 2, nullptr, from_gmp<mpz_gcd>},
    {"bitAnd", 2, nullptr, from_gmp<mpz_and>, small_bits<std::bit_and<>>},
    {"bitOr", 2, nullptr, from_gmp<mpz_ior>, small_bits<std::bit_or<>>},
    {"bitXor", 2, nullptr, from_gmp<mpz_xor>, small_bits<std::bit_xor<>>},
    {"bitNot", 1, nullptr, [](Z a, Z) { return Whole(~a); }, [](std::int64_t a, std::int64_t) { return Small{~a}; }},
    {"shiftLeft", 2, nullptr, shift_left, small_shift_left},
    {"shiftRight", 2, nullptr, shift_right, small_shift_right},
    {"log2", 1, nullptr, [](Z a, Z) { return pop_count(a, a) == 1 ? trailing_zeros(a, a) : Whole(); }},
    {"popCount", 1, nullptr, pop_count},
    {"trailingZeros", 1, nullptr, trailing_zeros},
    {"wrap", 2, nullptr, wrap, small_wrap},
    {"signed", 2, nullptr, as_signed, small_signed},
});
// clang-format on

term::Symbol fraction_symbol() {
  static const term::Symbol symbol("div");
  return symbol;
}

bool is_fraction(const Term& term) {
  return term.is(fraction_symbol(), 2) && term[0].is_integer() && term[1].is_integer() &&
         (term[1].is(Kind::big_integer) || term[1].as_integer() != 0);
}

mpz_class whole_of(const Term& term) {
  if (term.is(Kind::integer)) return {term.as_integer()};
  mpz_class number;
  mpz_import(number.get_mpz_t(), term.limbs().size(), -1, sizeof(std::uint64_t), 0, 0, term.limbs().data());
  return term.is_negative() ? -number : number;
}

Fraction fraction_of(const Term& term) {
  if (term.is_integer()) return mpq_class(whole_of(term));
  if (!is_fraction(term)) return {};
  mpq_class fraction(whole_of(term[0]), whole_of(term[1]));
  fraction.canonicalize();
  return fraction;
}

Term term_of(Z number) {
  if (number.fits_slong_p()) return Term::integer(number.get_si());
  affordable(bits_of(number));
  return Term::from_limbs(number < 0, {mpz_limbs_read(number.get_mpz_t()), mpz_size(number.get_mpz_t())});
}

Term term_of(Q number) {
  return number.get_den() == 1
             ? term_of(number.get_num())
             : Term::call(fraction_symbol(), {term_of(number.get_num()), term_of(number.get_den())});
}

/// A large number or a fraction is rounded.
std::optional<Scalar> nearest_scalar(const Term& value) {
  if (const std::optional<Scalar> scalar = scalar_of(value)) return scalar;
  const Fraction fraction = fraction_of(value);
  if (!fraction) return {};
  const bool is_short = bits_of(fraction->get_num()) <= 53 && bits_of(fraction->get_den()) <= 53;
  return is_short ? fraction->get_num().get_d() / fraction->get_den().get_d() : fraction->get_d();
}

bool gives_truth(const ExactOperation& operation) {
  return operation.standard != nullptr && operation.standard->sort != ScalarOperation::Sort::arithmetic;
}

/// The operands are literals or fractions.
Term on_values(const ExactOperation& operation, const Term& a, const Term& b) {
  const ExactMeaning* meaning = operation.exact;
  const Fraction x = meaning != nullptr ? fraction_of(a) : Fraction();
  const Fraction y = x ? fraction_of(b) : Fraction();
  if (y && meaning->on_integers != nullptr) {
    const Whole result =
        x->get_den() == 1 && y->get_den() == 1 ? meaning->on_integers(x->get_num(), y->get_num()) : Whole();
    return result ? term_of(*result) : Term();
  }
  if (y && (meaning->on_fractions != power || y->get_den() == 1)) {
    const Fraction result = meaning->on_fractions(*x, *y);
    return !result ? Term() : gives_truth(operation) ? truth(*result != 0) : term_of(*result);
  }
  const std::optional<Scalar> left = nearest_scalar(a);
  const std::optional<Scalar> right = nearest_scalar(b);
  if (operation.standard == nullptr || !left || !right) return {};
  const auto [value, fault] =
      (*operation.standard)(operation.standard->in(Dialect::conditions), *left, *right);
  return fault == Fault::none ? literal_of(value) : Term();
}

auto short_cut_of(const ExactOperation& operation) {
  return operation.exact->on_small != nullptr || operation.standard == nullptr
             ? operation.exact->on_small
             : operation.standard->in(Dialect::conditions).on_integers;
}

Term on_small(const ExactOperation& operation, const Term& a, const Term& b) {
  if (!a.is(Kind::integer) || !b.is(Kind::integer) || operation.exact == nullptr) return {};
  const auto short_cut = short_cut_of(operation);
  const Small result = short_cut != nullptr ? short_cut(a.as_integer(), b.as_integer()) : declined;
  if (result.fault != Fault::none) return {};
  return gives_truth(operation) ? truth(result.value != 0) : Term::integer(result.value);
}

Term plain_literal(const Term& leaf) {
  Term plain = leaf.with_attributes({});
  return plain.is(Kind::big_integer) || scalar_of(plain) ? plain : Term();
}

}  // namespace exact
}  // namespace

std::span<const ExactOperation> exact_operations() {
  static const auto all = [] {
    std::vector<ExactOperation> operations;
    for (const ExactMeaning& meaning : exact::meanings) {
      ExactOperation& added = operations.emplace_back(ExactOperation{
          meaning.name, meaning.arity, find_scalar_operation(term::Symbol(meaning.name)), &meaning});
      if (!exact::gives_truth(added)) added.on_small = exact::short_cut_of(added);
    }
    for (const ScalarOperation& standard : scalar_operations()) {
      if (standard.in(Dialect::conditions) &&
          std::ranges::count(exact::meanings, standard.name, &ExactMeaning::name) == 0)
        operations.push_back({standard.name, standard.arity, &standard, nullptr});
    }
    return operations;
  }();
  return all;
}

const ExactOperation* find_exact_operation(term::Symbol name) {
  static const auto by_name = [] {
    std::unordered_map<term::Symbol, const ExactOperation*> table;
    for (const ExactOperation& operation : exact_operations())
      table.emplace(term::Symbol(operation.name), &operation);
    return table;
  }();
  const auto found = by_name.find(name);
  return found == by_name.end() ? nullptr : found->second;
}

Term compute(const ExactOperation& operation, const Term& a, const Term& b) {
  if (Term result = exact::on_small(operation, a, b)) return result;
  const auto value_of = [](const Term& term) { return exact::is_fraction(term) ? term : exact_value(term); };
  const Term left = value_of(a);
  const Term right = left ? value_of(b) : Term();
  return right ? exact::on_values(operation, left, right) : Term();
}

Term exact_value(const Term& arithmetic) {
  const auto operation_at = [](const Term& node) {
    const ExactOperation* operation =
        node.is(term::Kind::call) ? find_exact_operation(node.symbol()) : nullptr;
    return operation != nullptr && operation->standard != nullptr && operation->arity == node.arity()
               ? operation
               : nullptr;
  };
  if (arithmetic.arity() == 0) return exact::plain_literal(arithmetic);
  return fold_arithmetic<Term>(
             arithmetic, operation_at,
             [](const Term& leaf) {
               Term literal = exact::plain_literal(leaf);
               return literal ? std::optional(std::move(literal)) : std::nullopt;
             },
             [](const ExactOperation& operation, const Term& a, const Term& b) {
               Term value = exact::on_values(operation, a, b);
               return value ? std::optional(std::move(value)) : std::nullopt;
             })
      .value_or(Term());
}

}  // namespace hoist::pack::matching
