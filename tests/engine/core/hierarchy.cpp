#include "hoist/core/hierarchy.hpp"

#include <doctest/doctest.h>

#include "hoist/core.hpp"
#include "hoist/core/patterns.hpp"

namespace classes {

struct Expression {
  virtual ~Expression() = default;
  [[nodiscard]] virtual int value() const = 0;
};
using Expr = std::shared_ptr<Expression>;

struct Constant : Expression {
  explicit Constant(int given) : number(given) {}
  [[nodiscard]] int value() const override { return number; }
  int number;
};
struct Sum : Expression {
  Sum(Expr first, Expr second) : left(std::move(first)), right(std::move(second)) {}
  [[nodiscard]] int value() const override { return left->value() + right->value(); }
  Expr left;
  Expr right;
};
struct Unlisted : Expression {
  [[nodiscard]] int value() const override { return 100; }
};

/// In LLVM's manner: a tag and `classof`.
struct Statement {
  bool is_block;
};
using Stmt = std::shared_ptr<const Statement>;

struct Print : Statement {
  explicit Print(Expr printed) : Statement{false}, expr(std::move(printed)) {}
  static bool classof(const Statement* statement) { return !statement->is_block; }
  Expr expr;
};
struct Block : Statement {
  explicit Block(std::vector<Stmt> statements) : Statement{true}, body(std::move(statements)) {}
  static bool classof(const Statement* statement) { return statement->is_block; }
  std::vector<Stmt> body;
};

using Ast = hoist::Sorts<Expr, Stmt>;
using Expressions = hoist::Hierarchy<Expr, hoist::Class<Constant, &Constant::number>,
                                     hoist::Class<Sum, &Sum::left, &Sum::right>>;
using Statements =
    hoist::Hierarchy<Stmt, hoist::Class<Print, &Print::expr>, hoist::Class<Block, &Block::body>>;

}  // namespace classes

template <>
struct hoist::Traversal<classes::Ast> : hoist::Adapt<classes::Expressions, classes::Statements> {};

namespace classes {
namespace {

using Shape = hoist::Traversal<Ast>;

Expr constant(int number) { return std::make_shared<Constant>(number); }
Expr sum(Expr left, Expr right) { return std::make_shared<Sum>(std::move(left), std::move(right)); }
Stmt print(Expr expr) { return std::make_shared<Print>(std::move(expr)); }
Stmt block(std::vector<Stmt> body) { return std::make_shared<Block>(std::move(body)); }

TEST_CASE("rules for one sort of a class hierarchy pass over the others") {
  using namespace hoist::patterns;
  const auto fold = rewrite<Ast>("fold", of<Sum>(of<Constant>(a), of<Constant>(b)), of<Constant>(a + b));
  const auto unwrap = hoist::rule_for<Ast, Stmt>("unwrap", [](const Stmt& stmt) -> std::optional<Stmt> {
    const auto* found = Shape::get_if<Block>(stmt);
    if (found == nullptr || found->body.size() != 1) return std::nullopt;
    return found->body.front();
  });
  const Expr unlisted = std::make_shared<Unlisted>();
  const Stmt input = block(
      {block({print(sum(constant(1), constant(2)))}), print(sum(unlisted, sum(constant(3), constant(4))))});
  const Ast output = *hoist::innermost(hoist::rule_set(fold, unwrap))(input);
  CHECK(Shape::print(output) == "Block([Print(Constant(3)), Print(Sum(<node>, Constant(7)))])");
  CHECK(Shape::child(Shape::child(output, 1), 0).get<Expr>()->value() == 107);
  CHECK(Shape::equal(sum(unlisted, constant(1)), sum(unlisted, constant(1))));
  CHECK(!Shape::equal(unlisted, Expr(std::make_shared<Unlisted>())));
}

TEST_CASE("a rule that gives the wrong sort stops the run") {
  using namespace hoist::patterns;
  const auto result = hoist::all(rewrite<Ast>("confused", of<Print>(x), x))(block({print(constant(1))}));
  REQUIRE(result.stopped());
  CHECK(
      result.stop().message() ==
      "stopped by an error: a rule gave a node of another sort than its place takes; rules firing: confused");
}

}  // namespace
}  // namespace classes
