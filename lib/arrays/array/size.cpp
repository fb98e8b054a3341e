#include "hoist/array/size.hpp"

#include <algorithm>
#include <numeric>
#include <stdexcept>
#include <utility>

#include "hoist/term/printer.hpp"

namespace hoist::array {
namespace {

constexpr std::size_t max_monomials = 256;
constexpr int max_power = 64;

[[noreturn]] void size_overflow() { throw std::overflow_error("a size is too large"); }

std::int64_t checked_product(std::int64_t left, std::int64_t right) {
  std::int64_t product = 0;
  if (__builtin_mul_overflow(left, right, &product) || product == INT64_MIN) size_overflow();
  return product;
}

std::int64_t checked_sum(std::int64_t left, std::int64_t right) {
  std::int64_t sum = 0;
  if (__builtin_add_overflow(left, right, &sum) || sum == INT64_MIN) size_overflow();
  return sum;
}

std::int64_t rounded_up(std::int64_t dividend, std::int64_t divisor) {
  return dividend / divisor + (dividend % divisor > 0 ? 1 : 0);
}

}  // namespace

Size::Size(std::int64_t value) : Size({}, checked_sum(value, 0)) {}

Size::Size(Monomial monomial, std::int64_t coefficient, std::int64_t divisor) : divisor_(divisor) {
  if (coefficient != 0) coefficients_.emplace(std::move(monomial), coefficient);
  normalize();
}

Size Size::variable(std::string name) { return {{{Atom{std::move(name)}, 1}}, 1}; }

Size& Size::normalize() {
  std::erase_if(coefficients_, [](const auto& entry) { return entry.second == 0; });
  if (coefficients_.size() > max_monomials) size_overflow();
  std::int64_t common = divisor_;
  for (const auto& entry : coefficients_) common = std::gcd(common, entry.second);
  if (divisor_ < 0) common = -std::abs(common);
  for (auto& entry : coefficients_) entry.second /= common;
  divisor_ /= common;
  return *this;
}

Size operator+(const Size& left, const Size& right) {
  Size sum;
  sum.divisor_ = checked_product(left.divisor_, right.divisor_);
  for (const auto& [monomial, coefficient] : left.coefficients_) {
    sum.coefficients_[monomial] = checked_product(coefficient, right.divisor_);
  }
  for (const auto& [monomial, coefficient] : right.coefficients_) {
    std::int64_t& total = sum.coefficients_[monomial];
    total = checked_sum(total, checked_product(coefficient, left.divisor_));
  }
  return sum.normalize();
}

Size operator*(const Size& left, const Size& right) {
  Size product;
  product.divisor_ = checked_product(left.divisor_, right.divisor_);
  for (const auto& [first, first_coefficient] : left.coefficients_) {
    for (const auto& [second, second_coefficient] : right.coefficients_) {
      Size::Monomial both = first;
      for (const auto& [atom, power] : second) {
        if (std::abs(both[atom] += power) > max_power) size_overflow();
      }
      std::erase_if(both, [](const auto& entry) { return entry.second == 0; });
      std::int64_t& total = product.coefficients_[both];
      total = checked_sum(total, checked_product(first_coefficient, second_coefficient));
    }
  }
  return product.normalize();
}

std::optional<Size> Size::divided_by(const Size& divisor) const {
  if (divisor.coefficients_.size() != 1) {
    return divisor == *this && !coefficients_.empty() ? std::optional<Size>(1) : std::nullopt;
  }
  auto [inverse, coefficient] = std::pair<Monomial, std::int64_t>(*divisor.coefficients_.begin());
  for (auto& entry : inverse) entry.second = -entry.second;
  return *this * Size(std::move(inverse), divisor.divisor_, coefficient);
}

Size Size::ceil_div(std::int64_t divisor) const {
  if (const auto value = constant()) return rounded_up(*value, divisor);
  Size exact = *this * Size({}, 1, divisor);
  if (exact.is_whole() || divisor == 1) return exact;
  Atom atom{"ceilDiv(" + to_string() + ", " + std::to_string(divisor) + ")", std::make_shared<Size>(*this),
            divisor};
  if (atom.text.size() > 16 * max_monomials) size_overflow();
  return {{{std::move(atom), 1}}, 1};
}

bool Size::has_variables() const {
  return std::ranges::any_of(coefficients_, [](const auto& entry) { return !entry.first.empty(); });
}

std::optional<std::int64_t> Size::constant() const {
  if (divisor_ != 1 || has_variables()) return std::nullopt;
  return coefficients_.empty() ? 0 : coefficients_.begin()->second;
}

bool Size::is_never_negative() const {
  if (std::ranges::all_of(coefficients_, [](const auto& entry) { return entry.second > 0; })) return true;
  // A quotient that was rounded up is at least the exact one.
  for (const auto& [monomial, coefficient] : coefficients_) {
    if (coefficient < 0 || monomial.size() != 1) continue;
    const auto& [atom, power] = *monomial.begin();
    if (!atom.dividend || power != 1) continue;
    const Size exact = *atom.dividend * Size({}, coefficient, checked_product(divisor_, atom.divisor));
    return (*this - Size(monomial, coefficient, divisor_) + exact).is_never_negative();
  }
  return false;
}

Size Size::denominator() const {
  Monomial below;
  for (const auto& entry : coefficients_) {
    for (const auto& [atom, power] : entry.first) {
      if (power < 0) below[atom] = std::max(below[atom], -power);
    }
  }
  return {std::move(below), divisor_};
}

std::optional<std::int64_t> Size::evaluate(const Values& values) const {
  if (!is_whole()) {
    const auto above = numerator().evaluate(values);
    const auto below = denominator().evaluate(values);
    if (!above || !below || *below == 0 || *above % *below != 0) return std::nullopt;
    return *above / *below;
  }
  std::int64_t total = 0;
  for (const auto& [monomial, coefficient] : coefficients_) {
    std::int64_t product = coefficient;
    for (const auto& [atom, power] : monomial) {
      std::optional<std::int64_t> value;
      if (atom.dividend) value = atom.dividend->evaluate(values);
      if (const auto found = values.find(atom.text); found != values.end()) value = found->second;
      if (!value) return std::nullopt;
      for (int count = 0; count < power; ++count)
        product = checked_product(product, rounded_up(*value, atom.divisor));
    }
    total = checked_sum(total, product);
  }
  return total;
}

Term Size::to_term() const {
  if (!is_whole()) return Term::call("div", {numerator().to_term(), denominator().to_term()});
  Term sum;
  const auto append = [&](const Monomial& monomial, std::int64_t coefficient) {
    const bool subtract = sum && coefficient < 0;
    const std::int64_t factor = subtract ? -coefficient : coefficient;
    Term product = factor == 1 && !monomial.empty() ? Term() : Term::integer(factor);
    for (const auto& [atom, power] : monomial) {
      const Term base = atom.dividend
                            ? Term::call("ceilDiv", {atom.dividend->to_term(), Term::integer(atom.divisor)})
                            : Term::call(atom.text);
      for (int count = 0; count < power; ++count)
        product = product ? Term::call("mul", {product, base}) : base;
    }
    sum = sum ? Term::call(subtract ? "sub" : "add", {sum, product}) : product;
  };
  for (const auto& [monomial, coefficient] : coefficients_) {
    if (!monomial.empty()) append(monomial, coefficient);
  }
  if (const auto last = coefficients_.find({}); last != coefficients_.end()) append({}, last->second);
  return sum ? sum : Term::integer(0);
}

std::string Size::to_string() const { return term::print(to_term()); }

}  // namespace hoist::array
