#pragma once

// An ordinary expression tree, and five rewrites of it.

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <utility>

#include "hoist/core.hpp"

namespace bench {

enum class Kind : std::uint8_t { number, variable, negate, add, multiply };

struct Node;
using Expr = std::shared_ptr<const Node>;

struct Node {
  Kind kind;
  std::uint64_t value;
  Expr left;
  Expr right;
};

inline Expr leaf(Kind kind, std::uint64_t value) { return std::make_shared<Node>(Node{kind, value, {}, {}}); }
inline Expr branch(Kind kind, Expr left, Expr right = {}) {
  return std::make_shared<Node>(Node{kind, 0, std::move(left), std::move(right)});
}
inline bool is_number(const Expr& e, std::uint64_t value) {
  return e->kind == Kind::number && e->value == value;
}
inline bool both_numbers(const Expr& e) {
  return e->left->kind == Kind::number && e->right->kind == Kind::number;
}

inline const auto add_zero = hoist::rule<Expr>("addZero", [](const Expr& e) -> std::optional<Expr> {
  if (e->kind == Kind::add && is_number(e->right, 0)) return e->left;
  return std::nullopt;
});
inline const auto multiply_one = hoist::rule<Expr>("mulOne", [](const Expr& e) -> std::optional<Expr> {
  if (e->kind == Kind::multiply && is_number(e->right, 1)) return e->left;
  return std::nullopt;
});
inline const auto fold_add = hoist::rule<Expr>("foldAdd", [](const Expr& e) -> std::optional<Expr> {
  if (e->kind == Kind::add && both_numbers(e)) return leaf(Kind::number, e->left->value + e->right->value);
  return std::nullopt;
});
inline const auto fold_multiply = hoist::rule<Expr>("foldMul", [](const Expr& e) -> std::optional<Expr> {
  if (e->kind == Kind::multiply && both_numbers(e))
    return leaf(Kind::number, e->left->value * e->right->value);
  return std::nullopt;
});
inline const auto negate_twice = hoist::rule<Expr>("negNeg", [](const Expr& e) -> std::optional<Expr> {
  if (e->kind == Kind::negate && e->left->kind == Kind::negate) return e->left->left;
  return std::nullopt;
});

}  // namespace bench

template <>
struct hoist::Traversal<bench::Expr> {
  using Expr = bench::Expr;

  static std::size_t arity(const Expr& e) { return e->right ? 2 : e->left ? 1 : 0; }
  static const Expr& child(const Expr& e, std::size_t i) { return i == 0 ? e->left : e->right; }
  static Expr rebuild(const Expr& e, std::span<Expr> children) {
    return bench::branch(e->kind, std::move(children[0]),
                         children.size() > 1 ? std::move(children[1]) : Expr());
  }
  static const void* identity(const Expr& e) { return e.get(); }
  static bool is_shared(const Expr& e) { return e.use_count() > 1; }
  static bench::Kind head(const Expr& e) { return e->kind; }
};
