#include "shapes.hpp"

#include "hoist/match/functions.hpp"

namespace hoist::pack::general {

Shapes::Shapes() {
  add(Shape::of(truth(false)));
  add(Shape::of(truth(true)));
  add(any_integer);
}

std::uint32_t Shapes::add(const Shape& shape) {
  const auto [entry, is_new] = numbers_.try_emplace(shape, static_cast<std::uint32_t>(all_.size()));
  if (!is_new) return entry->second;
  all_.push_back(shape);
  if (by_head_.size() <= shape.head) by_head_.resize(shape.head + 1);
  by_head_[shape.head].emplace_back(shape, entry->second);
  return entry->second;
}

std::uint32_t Shapes::of(const Term& node) const {
  if (!node.is_integer() && !node.is(term::Kind::real)) return of(node.head(), node.arity());
  const auto found = numbers_.find(Shape::of(node));
  if (found != numbers_.end()) return found->second;
  return node.is_integer() ? cells::integer_shape : cells::unknown_shape;
}

std::vector<std::uint32_t> Shapes::passing(const Shape& shape) const {
  if (!shape.any_arity) return {numbers_.at(shape)};
  std::vector<std::uint32_t> numbers;
  for (const auto& [known, number] : by_head_[shape.head]) numbers.push_back(number);
  return numbers;
}

}  // namespace hoist::pack::general
