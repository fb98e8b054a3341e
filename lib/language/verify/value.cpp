#include "value.hpp"

#include <algorithm>
#include <cmath>

#include "hoist/match/detail/exact.hpp"
#include "hoist/verify/detail/meanings.hpp"

namespace hoist::pack::soundness {
namespace {

bool same_scalar(const Value& left, const Value& right, bool roughly) {
  const Scalar& first = left.scalar();
  const Scalar& second = right.scalar();
  const bool has_float = std::holds_alternative<double>(first) || std::holds_alternative<double>(second);
  if (!has_float || std::holds_alternative<bool>(first) || std::holds_alternative<bool>(second))
    return first == second;
  const double a = left.number();
  const double b = right.number();
  constexpr double tolerance = 1e-7;
  if (roughly) return a == b || std::fabs(a - b) <= tolerance * std::max({1.0, std::fabs(a), std::fabs(b)});
  if (std::isnan(a) || std::isnan(b)) return std::isnan(a) && std::isnan(b);
  return a == b && (first.index() != second.index() || std::signbit(a) == std::signbit(b));
}

std::size_t one_deeper(std::size_t depth) {
  constexpr std::size_t deepest = 1000;
  if (depth >= deepest) out_of_range("a value nests too deeply");
  return depth + 1;
}

}  // namespace

void undefined(std::string detail) { throw NoValue{NoValue::Why::undefined, std::move(detail)}; }
void out_of_range(std::string detail) { throw NoValue{NoValue::Why::out_of_range, std::move(detail)}; }

Value::Value(std::int64_t integer, const matching::SizedType& type) : scalar_(integer), sized_(&type) {
  if (type.is_u64() && integer < 0) out_of_range("an integer overflows");
}

Value::Value(Kind kind, Parts parts) : kind_(kind) {
  constexpr std::size_t heaviest = 1'000'000;
  std::size_t below = parts.environment ? parts.environment->depth : 0;
  for (const Value& item : parts.items) {
    parts.weight += item.parts_ ? item.parts_->weight : 1;
    below = std::max(below, item.depth());
  }
  parts.depth = one_deeper(below);
  if (parts.weight > heaviest) out_of_range("a value is too large");
  parts_ = std::make_shared<const Parts>(std::move(parts));
}

Value Value::of_term(const Term& term) {
  if (!is_small_enough(term)) out_of_range("a value is too large");
  const Term plain = term.is(term::Kind::call) ? term : term.with_attributes({});
  if (const auto scalar = matching::scalar_of(plain)) return Value(*scalar);
  if (plain.is(term::Kind::list) || (plain.name() == "pair" && plain.arity() == 2)) {
    std::vector<Value> items;
    for (const Term& item : plain.children()) items.push_back(of_term(item));
    return {plain.is(term::Kind::list) ? Kind::array : Kind::pair, {std::move(items)}};
  }
  const bool is_exact = matching::exact_value(plain) == plain;
  return {is_exact ? Kind::exact : plain.is(term::Kind::string) ? Kind::string : Kind::data, {.code = plain}};
}

const Scalar& Value::scalar() const {
  if (kind_ == Kind::exact) out_of_range("a number does not fit in 64 bits");
  if (kind_ != Kind::scalar) undefined("a number or a truth value is needed");
  return scalar_;
}

std::int64_t Value::integer() const {
  if (!std::holds_alternative<std::int64_t>(scalar())) undefined("an integer is needed");
  return std::get<std::int64_t>(scalar_);
}

double Value::number() const {
  return std::holds_alternative<double>(scalar()) ? std::get<double>(scalar_)
                                                  : static_cast<double>(integer());
}

bool Value::truth() const {
  if (!std::holds_alternative<bool>(scalar())) undefined("a truth value is needed");
  return std::get<bool>(scalar_);
}

const std::vector<Value>& Value::elements() const {
  if (kind_ != Kind::array) undefined("an array is needed");
  return parts_->items;
}

const Value& Value::component(std::size_t index) const {
  if (kind_ != Kind::pair) undefined("a pair is needed");
  return parts_->items[index];
}

Term Value::to_term() const {
  if (kind_ == Kind::scalar) return matching::literal_of(scalar_);
  if (kind_ <= Kind::data) return parts_->code;
  if (kind_ != Kind::array && kind_ != Kind::pair) out_of_range("functions cannot be compared");
  std::vector<Term> items;
  for (const Value& item : parts_->items) items.push_back(item.to_term());
  return kind_ == Kind::array ? Term::list(items) : Term::call(term::Symbol("pair"), items);
}

std::shared_ptr<const Environment> extended(std::shared_ptr<const Environment> outer, Value value) {
  const std::size_t depth = one_deeper(std::max(value.depth(), outer ? outer->depth : 0));
  return std::make_shared<const Environment>(Environment{std::move(value), std::move(outer), depth});
}

bool same_value(const Value& left, const Value& right, bool roughly) {
  for (const Value* value : {&left, &right}) {
    if (value->kind() == Value::Kind::closure || value->kind() == Value::Kind::partial_call) {
      out_of_range("functions cannot be compared");
    }
  }
  if (left.kind() != right.kind()) {
    if (!left.is_scalar_or_exact() || !right.is_scalar_or_exact()) return false;
    // Beside a float, an exact number is rounded.
    const auto as_float = [](const Value& value) {
      return compute(*matching::find_exact_operation(term::Symbol("mul")), Term::real(1), value.to_term());
    };
    const Value& plain = left.kind() == Value::Kind::scalar ? left : right;
    return std::holds_alternative<double>(plain.scalar()) &&
           same_scalar(Value::of_term(as_float(left)), Value::of_term(as_float(right)), roughly);
  }
  if (left.kind() == Value::Kind::scalar) return same_scalar(left, right, roughly);
  const auto same = [&](const Value& a, const Value& b) { return same_value(a, b, roughly); };
  return left.parts().code == right.parts().code &&
         std::ranges::equal(left.parts().items, right.parts().items, same);
}

bool same_types(const Value& left, const Value& right) {
  if (left.kind() != right.kind()) return false;
  if (left.kind() == Value::Kind::scalar) return left.scalar().index() == right.scalar().index();
  return std::ranges::equal(left.parts().items, right.parts().items, same_types);
}

}  // namespace hoist::pack::soundness
