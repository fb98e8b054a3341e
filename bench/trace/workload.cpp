// Untraced runs of very cheap rules, where the observer hook weighs the most.
#include <functional>
#include <memory>
#include <random>
#include <string_view>

#include <hoist/core.hpp>

namespace {

struct Node;
using Expr = std::shared_ptr<const Node>;

struct Node {
  char sign;  // '+', '*', or 0 for a number
  int value;
  Expr left;
  Expr right;
};

Expr number(int value) { return std::make_shared<const Node>(Node{0, value, {}, {}}); }
Expr binary(char sign, Expr left, Expr right) {
  return std::make_shared<const Node>(Node{sign, 0, std::move(left), std::move(right)});
}

}  // namespace

template <>
struct hoist::Traversal<Expr> {
  static std::size_t arity(const Expr& e) { return e->sign == 0 ? 0 : 2; }
  static const Expr& child(const Expr& e, std::size_t i) { return i == 0 ? e->left : e->right; }
  static Expr rebuild(const Expr& e, std::span<Expr> children) {
    return binary(e->sign, std::move(children[0]), std::move(children[1]));
  }
};

namespace {

Expr random_tree(std::mt19937& random, int depth) {
  if (depth == 0) return number(static_cast<int>(random() % 3));
  Expr left = random_tree(random, depth - 1);
  Expr right = random_tree(random, depth - 1);
  return binary(random() % 2 == 0 ? '+' : '*', std::move(left), std::move(right));
}

std::size_t size_of(const Expr& e) { return e->sign == 0 ? 1 : 1 + size_of(e->left) + size_of(e->right); }

template <char Sign, int Unit>
auto drop_unit(const char* name) {
  const auto drop = [](const Expr& e) -> std::optional<Expr> {
    if (e->sign != Sign || e->right->sign != 0 || e->right->value != Unit) return std::nullopt;
    return e->left;
  };
  return hoist::rule<Expr>(name, drop).pure().depth(2);
}

template <class S>
std::function<std::size_t(bool)> on_a_tree(S strategy) {
  std::mt19937 random(1);
  return [strategy, input = random_tree(random, 12)](bool count) {
    const Expr result = *strategy(input);
    return count ? size_of(result) : 0;
  };
}

}  // namespace

namespace hoist {

std::function<std::size_t(bool)> workload(std::string_view name) {
  const auto rules = drop_unit<'+', 0>("addZero") | drop_unit<'*', 1>("mulOne");
  if (name == "allbu") return on_a_tree(allbu(try_(rules)));
  if (name == "innermost") return on_a_tree(innermost(rules));
  if (name == "norm") return on_a_tree(norm(rules));
  return {};
}

}  // namespace hoist
