// Rewrites a hand-written syntax tree. The tree knows nothing of hoist.

#include <iostream>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <hoist/core.hpp>

struct Node;
using Expr = std::shared_ptr<const Node>;

struct Node {
  std::string text;  // "+", "*", a number or a name
  std::vector<Expr> operands;
};

Expr make(std::string text, std::vector<Expr> operands = {}) {
  return std::make_shared<Node>(Node{std::move(text), std::move(operands)});
}

std::string show(const Expr& e) {
  if (e->operands.empty()) return e->text;
  return "(" + show(e->operands[0]) + " " + e->text + " " + show(e->operands[1]) + ")";
}

template <>
struct hoist::Traversal<Expr> {
  static std::size_t arity(const Expr& e) { return e->operands.size(); }
  static const Expr& child(const Expr& e, std::size_t i) { return e->operands[i]; }
  static Expr rebuild(const Expr& e, std::span<Expr> children) {
    return make(e->text, {children.begin(), children.end()});
  }
};

int main() {
  const auto add_zero = hoist::rule<Expr>("addZero", [](const Expr& e) -> std::optional<Expr> {
    if (e->text == "+" && e->operands[1]->text == "0") return e->operands[0];
    return std::nullopt;
  });
  const auto mul_one = hoist::rule<Expr>("mulOne", [](const Expr& e) -> std::optional<Expr> {
    if (e->text == "*" && e->operands[1]->text == "1") return e->operands[0];
    return std::nullopt;
  });
  const hoist::Strategy<Expr> simplify = hoist::norm(add_zero | mul_one);

  const Expr input = make("*", {make("+", {make("x"), make("0")}), make("+", {make("1"), make("0")})});
  const hoist::RewriteResult<Expr> simple = simplify(input);
  std::cout << simplify << ": " << show(input) << " becomes " << show(*simple) << '\n';

  const std::string failure = hoist::topdown(mul_one)(input).failure().message();
  const std::string stop = hoist::run(simplify, input, {.fuel = 1}).stop().message();
  std::cout << failure << '\n' << stop << '\n';

  const bool as_expected = show(*simple) == "x" && failure == "topdown(mulOne) failed" &&
                           stop == "out of fuel; rules firing: addZero";
  return as_expected ? 0 : 1;
}
