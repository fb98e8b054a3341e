#pragma once

// A small language with two sorts of node, scopes and source locations, and its derived traversal.

#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include <hoist/core/derive.hpp>

namespace tiny {

struct Location {
  int line = 0;
  int column = 0;
  bool operator==(const Location&) const = default;
};

struct ExprNode;
struct StmtNode;
using Expr = std::shared_ptr<const ExprNode>;
using Stmt = std::shared_ptr<const StmtNode>;

// clang-format off
struct Number { BOOST_HANA_DEFINE_STRUCT(Number, (long, value)); };
struct Use { BOOST_HANA_DEFINE_STRUCT(Use, (std::string, name)); };
struct Add { BOOST_HANA_DEFINE_STRUCT(Add, (Expr, left), (Expr, right)); };
struct Sub { BOOST_HANA_DEFINE_STRUCT(Sub, (Expr, left), (Expr, right)); };
struct Mul { BOOST_HANA_DEFINE_STRUCT(Mul, (Expr, left), (Expr, right)); };
/// Division by zero gives 0.
struct Div { BOOST_HANA_DEFINE_STRUCT(Div, (Expr, left), (Expr, right)); };

struct Print { BOOST_HANA_DEFINE_STRUCT(Print, (Expr, value)); };
/// `name` is bound in `body`, the rest of its block.
struct Let { BOOST_HANA_DEFINE_STRUCT(Let, (std::string, name), (Expr, value), (Stmt, body)); };
struct If { BOOST_HANA_DEFINE_STRUCT(If, (Expr, condition), (Stmt, then), (std::optional<Stmt>, otherwise)); };
struct Block { BOOST_HANA_DEFINE_STRUCT(Block, (std::vector<Stmt>, statements)); };
// clang-format on

struct ExprNode {
  std::variant<Number, Use, Add, Sub, Mul, Div> form;
  Location where;
};
struct StmtNode {
  std::variant<Print, Let, If, Block> form;
  Location where;
};

using Ast = hoist::Sorts<Expr, Stmt>;
using Expressions = hoist::Located<hoist::Variant<Expr, &ExprNode::form>, &ExprNode::where>;
using Statements = hoist::Located<hoist::Variant<Stmt, &StmtNode::form>, &StmtNode::where>;

}  // namespace tiny

template <>
struct hoist::Traversal<tiny::Ast> : hoist::Adapt<tiny::Expressions, tiny::Statements> {
  /// The lets around a node, innermost last.
  using Scope = std::vector<tiny::Let>;

  static bool enter(const tiny::Ast& parent, std::size_t index, Scope& scope) {
    const auto* let = index == 1 ? get_if<tiny::Let>(parent) : nullptr;
    if (let != nullptr) scope.push_back(*let);
    return let != nullptr;
  }
  static void leave(const tiny::Ast& parent, std::size_t index, Scope& scope) {
    if (index == 1 && get_if<tiny::Let>(parent) != nullptr) scope.pop_back();
  }
};

namespace tiny {
using Tree = hoist::Traversal<Ast>;
}
