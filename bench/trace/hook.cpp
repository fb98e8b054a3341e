// Untraced runs of very cheap rules, where the observer hook weighs the most.
// Prints the size of the result, and the best time in seconds.
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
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
int measure(const S& strategy, int rounds) {
  std::mt19937 random(1);
  const Expr input = random_tree(random, 14);
  Expr result = input;
  std::chrono::duration<double> best = std::chrono::hours(1);
  for (int round = 0; round < rounds; ++round) {
    const auto start = std::chrono::steady_clock::now();
    result = *strategy(input);
    best = std::min<std::chrono::duration<double>>(best, std::chrono::steady_clock::now() - start);
  }
  std::printf("%zu %.9f\n", size_of(result), best.count());
  return 0;
}

}  // namespace

int main(int count, char** arguments) {
  const std::string_view name = count == 3 ? arguments[1] : "";
  const int rounds = count == 3 ? std::atoi(arguments[2]) : 0;
  const auto rules = drop_unit<'+', 0>("addZero") | drop_unit<'*', 1>("mulOne");
  if (name == "allbu") return measure(hoist::allbu(hoist::try_(rules)), rounds);
  if (name == "innermost") return measure(hoist::innermost(rules), rounds);
  if (name == "norm") return measure(hoist::norm(rules), rounds);
  std::fputs("usage: bench_trace_hooked allbu|innermost|norm ROUNDS\n", stderr);
  return 2;
}
