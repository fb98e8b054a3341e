#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "hoist/loops/ir.hpp"

namespace hoist::loops::detail {

[[nodiscard]] inline bool is_index(const Node& node) { return node.type() == index_type(); }
[[nodiscard]] inline bool is_division(const Node& node) {
  return node.is(Operator::div) || node.is(Operator::mod);
}
/// Whether C computes it in `int`, though its operands are narrower.
[[nodiscard]] inline bool is_promoted(const Node& node) {
  return (node.is(Kind::unary) || node.is(Kind::binary)) && is_narrow(node.number());
}
[[nodiscard]] inline bool is_clamp(const Node& node) {
  return (node.is(Operator::min) || node.is(Operator::max)) && is_index(node);
}
[[nodiscard]] inline std::optional<std::int64_t> constant_of(const Node& node) {
  return node.is(Kind::integer) ? std::optional(node.label().integer) : std::nullopt;
}

/// A sum of products of *atoms*: indices that are not themselves sums or products. Terms keep the order in
/// which they were first seen, so that a subscript reads as it was written.
class Polynomial {
 public:
  struct Product {
    std::int64_t coefficient = 0;
    std::vector<Node> atoms;
  };

  Polynomial() = default;
  explicit Polynomial(const Node& index);

  /// Adds `factor * other`.
  Polynomial& add(const Polynomial& other, std::int64_t factor = 1);
  Polynomial& add(const Product& product);
  [[nodiscard]] Polynomial times(const Polynomial& other) const;

  /// Without the constant.
  [[nodiscard]] const std::vector<Product>& products() const { return products_; }
  [[nodiscard]] std::int64_t constant() const { return constant_; }
  [[nodiscard]] Range range() const;
  [[nodiscard]] Node to_node() const;

 private:
  std::vector<Product> products_;
  std::int64_t constant_ = 0;
};

/// `left - right`.
[[nodiscard]] Polynomial difference(const Node& left, const Node& right);

/// The values that an index can take, as far as the ranges of its counters tell.
[[nodiscard]] Range range_of(const Node& index);

/// A `min`, a `max` or an ordering of indices, seen as a test: where `margin >= 0`, it comes to `result`.
struct Test {
  Polynomial margin;
  Node result;
};
[[nodiscard]] std::optional<Test> as_test(const Node& node);

}  // namespace hoist::loops::detail
