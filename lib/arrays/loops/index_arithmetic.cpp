#include "index_arithmetic.hpp"

#include <algorithm>
#include <cstdlib>

namespace hoist::loops::detail {
namespace {

constexpr Range unbounded;

// Coefficients wrap around, as the sums and products that they stand for do.
std::int64_t wrapping_sum(std::int64_t left, std::int64_t right) {
  return static_cast<std::int64_t>(static_cast<std::uint64_t>(left) + static_cast<std::uint64_t>(right));
}

std::int64_t wrapping_product(std::int64_t left, std::int64_t right) {
  return static_cast<std::int64_t>(static_cast<std::uint64_t>(left) * static_cast<std::uint64_t>(right));
}

bool is_infinite(std::int64_t bound) { return bound == unbounded.low || bound == unbounded.high; }

std::int64_t bound_sum(std::int64_t left, std::int64_t right, std::int64_t no_bound) {
  std::int64_t sum = 0;
  return is_infinite(left) || is_infinite(right) || __builtin_add_overflow(left, right, &sum) ? no_bound
                                                                                              : sum;
}

std::int64_t bound_product(std::int64_t left, std::int64_t right) {
  if (left == 0 || right == 0) return 0;
  std::int64_t product = 0;
  if (!is_infinite(left) && !is_infinite(right) && !__builtin_mul_overflow(left, right, &product))
    return product;
  return (left < 0) == (right < 0) ? unbounded.high : unbounded.low;
}

Range range_product(Range left, Range right) {
  const auto [low, high] =
      std::minmax({bound_product(left.low, right.low), bound_product(left.low, right.high),
                   bound_product(left.high, right.low), bound_product(left.high, right.high)});
  return {low, high};
}

/// C computes `binary` of narrow numbers in `int`, so that may leave the range of its operands.
bool has_range_of_type(const Node& value) {
  return value.number() == Number::u32 || (is_narrow(value.number()) && !any_node(value, is_promoted));
}

Range atom_range(const Node& atom) {
  if (atom.is(Kind::counter)) return atom.label().range;
  if (atom.is(Kind::cast) && is_index(atom) && has_range_of_type(atom[0])) {
    const NumberTraits& stored = traits(atom[0].number());
    const std::int64_t low = stored.is_signed ? -(std::int64_t{1} << (stored.bits - 1)) : 0;
    return {low, low + (std::int64_t{1} << stored.bits) - 1};
  }
  if (!atom.is(Kind::binary) || !is_index(atom)) return unbounded;
  const Range left = range_of(atom[0]);
  const Range right = range_of(atom[1]);
  if (atom.is(Operator::min)) return {std::min(left.low, right.low), std::min(left.high, right.high)};
  if (atom.is(Operator::max)) return {std::max(left.low, right.low), std::max(left.high, right.high)};
  if (left.low < 0 || right.low < 0) return unbounded;
  if (atom.is(Operator::mod)) return {0, std::min(left.high, bound_sum(right.high, -1, unbounded.high))};
  if (!atom.is(Operator::div)) return unbounded;
  return {left.low / std::max<std::int64_t>(right.high, 1),
          is_infinite(left.high) ? left.high : left.high / std::max<std::int64_t>(right.low, 1)};
}

/// Multiplying out more than this would trade a short expression for an exponentially long one.
constexpr std::size_t max_products = 32;

}  // namespace

Polynomial::Polynomial(const Node& index) {
  if (index.is(Kind::integer)) {
    constant_ = index.label().integer;
    return;
  }
  if (is_index(index) && (index.is(Operator::add) || index.is(Operator::sub))) {
    *this = Polynomial(index[0]);
    add(Polynomial(index[1]), index.is(Operator::add) ? 1 : -1);
    return;
  }
  if (is_index(index) && index.is(Operator::neg)) {
    add(Polynomial(index[0]), -1);
    return;
  }
  if (is_index(index) && index.is(Operator::mul)) {
    const Polynomial left(index[0]);
    const Polynomial right(index[1]);
    if (left.products_.size() * right.products_.size() <= max_products) {
      *this = left.times(right);
      return;
    }
  }
  products_.push_back({1, {index}});
}

Polynomial& Polynomial::add(const Product& product) {
  if (product.atoms.empty()) {
    constant_ = wrapping_sum(constant_, product.coefficient);
    return *this;
  }
  auto like = std::ranges::find_if(
      products_, [&](const Product& own) { return std::ranges::is_permutation(own.atoms, product.atoms); });
  if (like == products_.end()) like = products_.insert(like, {0, product.atoms});
  like->coefficient = wrapping_sum(like->coefficient, product.coefficient);
  if (like->coefficient == 0) products_.erase(like);
  return *this;
}

Polynomial& Polynomial::add(const Polynomial& other, std::int64_t factor) {
  for (const Product& product : other.products_) {
    add({wrapping_product(product.coefficient, factor), product.atoms});
  }
  return add({wrapping_product(other.constant_, factor), {}});
}

Polynomial Polynomial::times(const Polynomial& other) const {
  Polynomial result;
  for (const Product& left : products_) {
    for (const Product& right : other.products_) {
      Product both{wrapping_product(left.coefficient, right.coefficient), left.atoms};
      both.atoms.insert(both.atoms.end(), right.atoms.begin(), right.atoms.end());
      result.add(both);
    }
    result.add({wrapping_product(left.coefficient, other.constant_), left.atoms});
  }
  return result.add(other, constant_);
}

Range Polynomial::range() const {
  Range total{constant_, constant_};
  for (const Product& product : products_) {
    Range range{product.coefficient, product.coefficient};
    for (const Node& atom : product.atoms) range = range_product(range, atom_range(atom));
    total = {bound_sum(total.low, range.low, unbounded.low),
             bound_sum(total.high, range.high, unbounded.high)};
  }
  return total;
}

Node Polynomial::to_node() const {
  Node sum;
  const auto append = [&](std::int64_t coefficient, const std::vector<Node>& atoms) {
    const bool subtract = sum && coefficient < 0 && coefficient != unbounded.low;
    const std::int64_t factor = subtract ? -coefficient : coefficient;
    Node term;
    for (const Node& atom : atoms) term = term ? operation(Operator::mul, {term, atom}) : atom;
    if (!term || factor != 1)
      term = term ? operation(Operator::mul, {term, integer(factor)}) : integer(factor);
    sum = sum ? operation(subtract ? Operator::sub : Operator::add, {sum, term}) : term;
  };
  for (const Product& product : products_) append(product.coefficient, product.atoms);
  if (constant_ != 0 || !sum) append(constant_, {});
  return sum;
}

Polynomial difference(const Node& left, const Node& right) {
  Polynomial result(left);
  result.add(Polynomial(right), -1);
  return result;
}

Range range_of(const Node& index) { return Polynomial(index).range(); }

std::optional<Test> as_test(const Node& node) {
  if (!node.is(Kind::binary) || !is_index(node[0]) || !is_index(node[1])) return std::nullopt;
  const Operator op = node.op();
  const bool rising = op == Operator::min || op == Operator::lt || op == Operator::le;
  if (!rising && op != Operator::max && op != Operator::gt && op != Operator::ge) return std::nullopt;
  Test test{rising ? difference(node[1], node[0]) : difference(node[0], node[1]),
            is_index(node) ? node[0] : integer(1, node.type())};
  if (op == Operator::lt || op == Operator::gt) test.margin.add({-1, {}});
  return test;
}

}  // namespace hoist::loops::detail
