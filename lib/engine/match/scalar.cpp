#include "hoist/match/detail/scalar.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <numeric>
#include <unordered_map>

#include "hoist/match/functions.hpp"

namespace hoist::pack::matching {
namespace {
namespace checked {

using Integer = std::int64_t;
using Result = Computed<Integer>;
using Meaning = ScalarOperation::Meaning;
using Sort = ScalarOperation::Sort;

Result wrapped(bool overflows, const Integer& value) {
  return {value, overflows ? Fault::overflow : Fault::none};
}
Result add(Integer a, Integer b) { return wrapped(__builtin_add_overflow(a, b, &a), a); }
Result subtract(Integer a, Integer b) { return wrapped(__builtin_sub_overflow(a, b, &a), a); }
Result multiply(Integer a, Integer b) { return wrapped(__builtin_mul_overflow(a, b, &a), a); }
Result negate(Integer a, Integer /*same*/) { return subtract(0, a); }
Result magnitude(Integer a, Integer /*same*/) { return a < 0 ? subtract(0, a) : Result{a}; }
Result unchanged(Integer a, Integer /*same*/) { return {a}; }
Result least(Integer a, Integer b) { return {std::min(a, b)}; }
Result greatest(Integer a, Integer b) { return {std::max(a, b)}; }

/// Rounds downwards, towards zero or upwards, for a `direction` of -1, 0 or 1.
template <int direction>
Result divide(Integer a, Integer b) {
  if (b == 0) return {0, Fault::zero_divisor};
  if (b == -1) return subtract(0, a);
  const int sign = (a < 0) == (b < 0) ? 1 : -1;
  return {a / b + (a % b != 0 && sign == direction ? sign : 0)};
}

/// What `divide` leaves over.
template <int direction>
Result rest(Integer a, Integer b) {
  if (b == 0) return {0, Fault::zero_divisor};
  return {subtract(a, multiply(divide<direction>(a, b).value, b).value).value};
}

Result common_divisor(Integer a, Integer b) {
  return a == INT64_MIN || b == INT64_MIN ? Result{0, Fault::overflow} : Result{std::gcd(a, b)};
}

Result power(Integer base, Integer exponent) {
  if (exponent < 0) return {0, Fault::bad_operands};
  Result product{1};
  for (Result square{base}; exponent > 0 && product.fault == Fault::none; exponent /= 2) {
    if (square.fault != Fault::none) return square;
    if (exponent % 2 == 1) product = multiply(product.value, square.value);
    square = multiply(square.value, square.value);
  }
  return product;
}

/// IEEE's `minimum` and `maximum`, or with `numbers_win` its `minimumNumber` and `maximumNumber`.
template <bool is_maximum, bool numbers_win>
double extreme(double a, double b) {
  if (std::isnan(a) || std::isnan(b)) return std::isnan(a) == numbers_win ? b : a;
  return (a < b || (a == b && std::signbit(a))) == is_maximum ? b : a;
}

template <class Operator>
double infix(double a, double b) {
  return Operator()(a, b);
}

template <double (*function)(double)>
double unary(double a, double /*same*/) {
  return function(a);
}

template <class Operator>
constexpr ScalarOperation test(std::string_view name, Sort sort, std::string_view sign) {
  const auto on_integers = [](Integer a, Integer b) { return Result{Operator()(a, b)}; };
  return {name, 2, sort, {on_integers, sort == Sort::logic ? nullptr : infix<Operator>}, {sign, sign}};
}

template <double (*function)(double)>
constexpr ScalarOperation from_c_library(std::string_view name) {
  return {name, 1, Sort::arithmetic, {nullptr, unary<function>}, {"", name}};
}

// clang-format off
constexpr auto operations = std::to_array<ScalarOperation>({
    // name, arity, sort, meaning, C form; then the meaning in conditions, and the difference
    {"add", 2, Sort::arithmetic, {add, infix<std::plus<>>}, {"+", "+"}, Meaning{add, infix<std::plus<>>, true}},
    {"sub", 2, Sort::arithmetic, {subtract, infix<std::minus<>>}, {"-", "-"}},
    {"mul", 2, Sort::arithmetic, {multiply, infix<std::multiplies<>>}, {"*", "*"}},
    {"div", 2, Sort::arithmetic, {divide<0>, infix<std::divides<>>}, {"/", "/"}},
    {"mod", 2, Sort::arithmetic, {rest<0>, std::fmod}, {"%", "fmod"}, Meaning{rest<0>}, "`%` takes floats too"},
    {"neg", 1, Sort::arithmetic, {negate, [](double a, double) { return -a; }}, {"-", "-"}},
    {"abs", 1, Sort::arithmetic, {magnitude, unary<std::fabs>}, {"labs", "fabs"}},
    {"min", 2, Sort::arithmetic, {least, extreme<false, true>}, {"min", "fmin"},
     Meaning{least, extreme<false, false>}, "`min` passes over a NaN"},
    {"max", 2, Sort::arithmetic, {greatest, extreme<true, true>}, {"max", "fmax"},
     Meaning{greatest, extreme<true, false>}, "`max` passes over a NaN"},
    {"pow", 2, Sort::arithmetic, {nullptr, std::pow}, {"", "pow"},
     Meaning{power, std::pow}, "`pow` of integers is a float"},
    {"floor", 1, Sort::arithmetic, {nullptr, unary<std::floor>}, {"", "floor"},
     Meaning{unchanged, unary<std::floor>}, "`floor` of an integer is a float"},
    {"ceil", 1, Sort::arithmetic, {unchanged, unary<std::ceil>}},
    {"ceilDiv", 2, Sort::arithmetic, {divide<1>}, {"ceilDiv"}, Meaning{}},
    {"floorDiv", 2, Sort::arithmetic, {divide<-1>}},
    {"floorMod", 2, Sort::arithmetic, {rest<-1>}},
    {"gcd", 2, Sort::arithmetic, {common_divisor}},
    from_c_library<std::sqrt>("sqrt"), from_c_library<std::exp>("exp"), from_c_library<std::log>("log"),
    from_c_library<std::sin>("sin"), from_c_library<std::cos>("cos"), from_c_library<std::tan>("tan"),
    from_c_library<std::tanh>("tanh"),
    test<std::less<>>("lt", Sort::comparison, "<"), test<std::less_equal<>>("le", Sort::comparison, "<="),
    test<std::greater<>>("gt", Sort::comparison, ">"), test<std::greater_equal<>>("ge", Sort::comparison, ">="),
    test<std::equal_to<>>("eq", Sort::equality, "=="), test<std::not_equal_to<>>("ne", Sort::equality, "!="),
    test<std::logical_and<>>("and", Sort::logic, "&&"), test<std::logical_or<>>("or", Sort::logic, "||"),
    {"not", 1, Sort::logic, {[](Integer a, Integer) { return Result{1 - a}; }}, {"!"}},
});

constexpr auto derived = std::to_array<DerivedSymbol>({
    {"id", "x", "fun x => x"},
    {"generate", "nf", "fun n f => map(f, indices(n))"},
    {"build", "nf", "fun n f => map(f, indices(n))"},
    {"unzip", "a", "fun ps => pair(map(fun p => fst(p), ps), map(fun p => snd(p), ps))"},
    {"sum", "a", "fun xs => reduce(add, 0, xs)"},
    {"dot", "aa", "fun xs ys => reduce(add, 0, map(fun p => fst(p) * snd(p), zip(xs, ys)))"},
    {"scatter", "faaa",
     "fun op into is xs => scatterBy(fun p => fst(p), fun s p => op(s, snd(p)), into, zip(is, xs))"},
    {"map2D", "fa", "fun f xs => map(fun row => map(f, row), xs)"},
    {"pad2D", "na", "fun n xs => pad2D(n, n, n, n, xs)"},
    {"pad2D", "nna", "fun l r xs => pad2D(l, r, l, r, xs)"},
    {"pad2D", "nnnna", "fun t b l r xs => pad(t, b, map(fun row => pad(l, r, row), xs))"},
    {"padConst2D", "nxa", "fun n v xs => padConst2D(n, n, n, n, v, xs)"},
    {"padConst2D", "nnxa", "fun l r v xs => padConst2D(l, r, l, r, v, xs)"},
    {"padConst2D", "nnnnxa",
     "fun t b l r v xs => map(fun row => padConst(l, r, v, row), padConst(t, b, v, xs))"},
    {"slide2D", "na", "fun k xs => slide2D(k, 1, k, 1, xs)"},
    {"slide2D", "nna", "fun k s xs => slide2D(k, s, k, s, xs)"},
    {"slide2D", "nnnna",
     "fun h down w across xs => slide(h, down, xs) |> map(fun rows => "
     "transpose(rows) |> slide(w, across) |> map(fun columns => transpose(columns)))"},
});
// clang-format on

template <class Number>
Number as(const Scalar& scalar) {
  return std::visit([](auto value) { return static_cast<Number>(value); }, scalar);
}

}  // namespace checked
}  // namespace

ScalarOperation::Meaning ScalarOperation::in(Dialect dialect) const {
  if (dialect == Dialect::conditions) return in_conditions.value_or(meaning);
  return in_c.on_integers.empty() && in_c.on_floats.empty() ? Meaning() : meaning;
}

Computed<Scalar> ScalarOperation::operator()(const Meaning& chosen, const Scalar& a, const Scalar& b) const {
  const bool truths = std::holds_alternative<bool>(a);
  if (truths != std::holds_alternative<bool>(b) ||
      (sort != Sort::equality && truths != (sort == Sort::logic))) {
    return {{}, Fault::bad_operands};
  }
  const auto sorted = [&](auto value) {
    return sort == Sort::arithmetic ? Scalar(value) : Scalar(value != 0);
  };
  if (chosen.on_integers != nullptr && !std::holds_alternative<double>(a) &&
      !std::holds_alternative<double>(b)) {
    const auto [value, fault] =
        chosen.on_integers(checked::as<std::int64_t>(a), checked::as<std::int64_t>(b));
    return {sorted(value), fault};
  }
  if (chosen.on_floats == nullptr) return {{}, Fault::bad_operands};
  if (const Scalar zero = std::int64_t{0}; chosen.ignores_integer_zero && (a == zero || b == zero)) {
    return {a == zero ? b : a};
  }
  return {sorted(chosen.on_floats(checked::as<double>(a), checked::as<double>(b)))};
}

std::span<const ScalarOperation> scalar_operations() { return checked::operations; }
std::span<const DerivedSymbol> derived_symbols() { return checked::derived; }

const ScalarOperation* find_scalar_operation(term::Symbol name, Dialect dialect) {
  static const auto by_name = [] {
    std::unordered_map<term::Symbol, const ScalarOperation*> table;
    for (const ScalarOperation& operation : checked::operations) {
      table.emplace(term::Symbol(operation.name), &operation);
    }
    return table;
  }();
  const auto found = by_name.find(name);
  return found == by_name.end() || !found->second->in(dialect) ? nullptr : found->second;
}

std::optional<Scalar> scalar_of(const Term& literal) {
  if (literal.is(term::Kind::integer)) return literal.as_integer();
  if (literal.is(term::Kind::real)) return literal.as_real();
  if (literal == truth(true) || literal == truth(false)) return literal == truth(true);
  return std::nullopt;
}

Term literal_of(const Scalar& scalar) {
  if (const auto* integer = std::get_if<std::int64_t>(&scalar)) return Term::integer(*integer);
  if (const auto* real = std::get_if<double>(&scalar)) return Term::real(*real);
  return truth(std::get<bool>(scalar));
}

}  // namespace hoist::pack::matching
