#include "hoist/match/detail/scalar.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <numeric>
#include <unordered_map>

#include "hoist/match/functions.hpp"

namespace hoist::pack::matching {
namespace {
namespace checked {

using Integer = std::int64_t;
using Result = std::optional<Integer>;
constexpr Integer lowest = std::numeric_limits<Integer>::min();

Result add(Integer a, Integer b) { return __builtin_add_overflow(a, b, &a) ? Result() : a; }
Result subtract(Integer a, Integer b) { return __builtin_sub_overflow(a, b, &a) ? Result() : a; }
Result multiply(Integer a, Integer b) { return __builtin_mul_overflow(a, b, &a) ? Result() : a; }
Result divide(Integer a, Integer b) { return b == 0 || (a == lowest && b == -1) ? Result() : a / b; }

Result remainder(Integer a, Integer b) {
  if (b == 0) return {};
  return b == -1 ? 0 : a % b;
}

Result floor_divide(Integer a, Integer b) {
  const Result quotient = divide(a, b);
  return quotient && a % b != 0 && (a < 0) != (b < 0) ? *quotient - 1 : quotient;
}

Result floor_remainder(Integer a, Integer b) {
  const Result rest = remainder(a, b);
  return rest && *rest != 0 && (*rest < 0) != (b < 0) ? *rest + b : rest;
}

Result common_divisor(Integer a, Integer b) { return a == lowest || b == lowest ? Result() : std::gcd(a, b); }

Result power(Integer base, Integer exponent) {
  if (exponent < 0) return {};
  Result product = 1;
  for (Result square = base; exponent > 0; exponent /= 2) {
    if (!square || !product) return {};
    if (exponent % 2 == 1) product = multiply(*product, *square);
    square = multiply(*square, *square);
  }
  return product;
}

/// As IEEE's `minimum`: a NaN wins, and -0.0 is below 0.0.
double minimum(double a, double b) {
  if (std::isnan(a) || std::isnan(b)) return a + b;
  return a < b || (a == b && std::signbit(a)) ? a : b;
}

using Sort = ScalarOperation::Sort;

template <class Compare>
constexpr ScalarOperation comparison(std::string_view name, Sort sort) {
  return {name, 2, sort, [](Integer a, Integer b) -> Result { return Compare()(a, b); },
          [](double a, double b) { return Compare()(a, b) ? 1.0 : 0.0; }};
}

constexpr std::array operations{
    ScalarOperation{"add", 2, Sort::numbers, add, [](double a, double b) { return a + b; }},
    ScalarOperation{"sub", 2, Sort::numbers, subtract, [](double a, double b) { return a - b; }},
    ScalarOperation{"mul", 2, Sort::numbers, multiply, [](double a, double b) { return a * b; }},
    ScalarOperation{"div", 2, Sort::numbers, divide, [](double a, double b) { return a / b; }},
    ScalarOperation{"neg", 1, Sort::numbers, [](Integer a, Integer) { return subtract(0, a); },
                    [](double a, double) { return -a; }},
    ScalarOperation{"abs", 1, Sort::numbers, [](Integer a, Integer) { return a < 0 ? subtract(0, a) : a; },
                    [](double a, double) { return std::fabs(a); }},
    ScalarOperation{"min", 2, Sort::numbers, [](Integer a, Integer b) -> Result { return std::min(a, b); },
                    minimum},
    ScalarOperation{"max", 2, Sort::numbers, [](Integer a, Integer b) -> Result { return std::max(a, b); },
                    [](double a, double b) { return -minimum(-a, -b); }},
    ScalarOperation{"pow", 2, Sort::numbers, power, [](double a, double b) { return std::pow(a, b); }},
    ScalarOperation{"floor", 1, Sort::numbers, [](Integer a, Integer) -> Result { return a; },
                    [](double a, double) { return std::floor(a); }},
    ScalarOperation{"ceil", 1, Sort::numbers, [](Integer a, Integer) -> Result { return a; },
                    [](double a, double) { return std::ceil(a); }},
    ScalarOperation{"mod", 2, Sort::integers, remainder, nullptr},
    ScalarOperation{"floorDiv", 2, Sort::integers, floor_divide, nullptr},
    ScalarOperation{"floorMod", 2, Sort::integers, floor_remainder, nullptr},
    ScalarOperation{"gcd", 2, Sort::integers, common_divisor, nullptr},
    ScalarOperation{"sqrt", 1, Sort::floats, nullptr, [](double a, double) { return std::sqrt(a); }},
    ScalarOperation{"exp", 1, Sort::floats, nullptr, [](double a, double) { return std::exp(a); }},
    ScalarOperation{"log", 1, Sort::floats, nullptr, [](double a, double) { return std::log(a); }},
    ScalarOperation{"sin", 1, Sort::floats, nullptr, [](double a, double) { return std::sin(a); }},
    ScalarOperation{"cos", 1, Sort::floats, nullptr, [](double a, double) { return std::cos(a); }},
    ScalarOperation{"tan", 1, Sort::floats, nullptr, [](double a, double) { return std::tan(a); }},
    ScalarOperation{"tanh", 1, Sort::floats, nullptr, [](double a, double) { return std::tanh(a); }},
    comparison<std::less<>>("lt", Sort::comparison),
    comparison<std::less_equal<>>("le", Sort::comparison),
    comparison<std::greater<>>("gt", Sort::comparison),
    comparison<std::greater_equal<>>("ge", Sort::comparison),
    comparison<std::equal_to<>>("eq", Sort::equality),
    comparison<std::not_equal_to<>>("ne", Sort::equality),
    ScalarOperation{"not", 1, Sort::logic, [](Integer a, Integer) -> Result { return 1 - a; }, nullptr},
    ScalarOperation{"and", 2, Sort::logic, [](Integer a, Integer b) -> Result { return a & b; }, nullptr},
    ScalarOperation{"or", 2, Sort::logic, [](Integer a, Integer b) -> Result { return a | b; }, nullptr},
};

template <class Number>
Number as(const Scalar& scalar) {
  return std::visit([](auto value) { return static_cast<Number>(value); }, scalar);
}

}  // namespace checked
}  // namespace

std::optional<Scalar> ScalarOperation::operator()(std::span<const Scalar> operands) const {
  if (operands.size() != arity) return std::nullopt;
  const Scalar& a = operands.front();
  const Scalar& b = operands.back();
  const bool truths = std::holds_alternative<bool>(a);
  if (truths != std::holds_alternative<bool>(b)) return std::nullopt;
  if (sort != Sort::equality && truths != (sort == Sort::logic)) return std::nullopt;
  const bool gives_truth = sort == Sort::comparison || sort == Sort::equality || sort == Sort::logic;

  if (on_integers != nullptr && !std::holds_alternative<double>(a) && !std::holds_alternative<double>(b)) {
    const auto result = on_integers(checked::as<std::int64_t>(a), checked::as<std::int64_t>(b));
    if (!result) return std::nullopt;
    return gives_truth ? Scalar(*result != 0) : Scalar(*result);
  }
  if (on_floats == nullptr) return std::nullopt;
  if (const Scalar zero = std::int64_t{0}; on_integers == checked::add && (a == zero || b == zero)) {
    return a == zero ? b : a;
  }
  const double result = on_floats(checked::as<double>(a), checked::as<double>(b));
  return gives_truth ? Scalar(result != 0) : Scalar(result);
}

std::span<const ScalarOperation> scalar_operations() { return checked::operations; }

const ScalarOperation* find_scalar_operation(term::Symbol name) {
  static const auto by_name = [] {
    std::unordered_map<term::Symbol, const ScalarOperation*> table;
    for (const ScalarOperation& operation : checked::operations) {
      table.emplace(term::Symbol(operation.name), &operation);
    }
    return table;
  }();
  const auto found = by_name.find(name);
  return found == by_name.end() ? nullptr : found->second;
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
