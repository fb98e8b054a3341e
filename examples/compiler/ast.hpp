#pragma once

// A small language with two sorts of node, scopes and source locations, and its derived traversal.

#include <algorithm>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include <hoist/core/derive.hpp>
#include <hoist/core/flow.hpp>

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
struct Assign { BOOST_HANA_DEFINE_STRUCT(Assign, (std::string, name), (Expr, value)); };
struct While { BOOST_HANA_DEFINE_STRUCT(While, (Expr, condition), (Stmt, body)); };
struct If { BOOST_HANA_DEFINE_STRUCT(If, (Expr, condition), (Stmt, then), (std::optional<Stmt>, otherwise)); };
struct Block { BOOST_HANA_DEFINE_STRUCT(Block, (std::vector<Stmt>, statements)); };
// clang-format on

struct ExprNode {
  std::variant<Number, Use, Add, Sub, Mul, Div> form;
  Location where;
};
struct StmtNode {
  std::variant<Print, Let, Assign, While, If, Block> form;
  Location where;
};

using Ast = hoist::Sorts<Expr, Stmt>;
using Expressions = hoist::Located<hoist::Variant<Expr, &ExprNode::form>, &ExprNode::where>;
using Statements = hoist::Located<hoist::Variant<Stmt, &StmtNode::form>, &StmtNode::where>;

/// A variable that is in scope, and its value if that is known.
struct Local {
  std::string name;
  std::optional<long> value;
};

/// The innermost let of a name hides the others. The program's input has none.
auto* find_local(auto& locals, const std::string& name) {
  const auto found =
      std::find_if(locals.rbegin(), locals.rend(), [&](const Local& each) { return each.name == name; });
  return found != locals.rend() ? &*found : nullptr;
}

}  // namespace tiny

template <>
struct hoist::Traversal<tiny::Ast> : hoist::Adapt<tiny::Expressions, tiny::Statements> {
  /// Innermost last.
  using Scope = std::vector<tiny::Local>;

  static void learn(const tiny::Ast& node, std::span<const tiny::Ast> done, Scope& scope) {
    if (const auto* let = get_if<tiny::Let>(node)) {
      if (done.size() == 1) scope.push_back({let->name, value_of(done[0])});
      if (done.size() == 2) scope.pop_back();
    } else if (const auto* assign = get_if<tiny::Assign>(node); assign != nullptr && !done.empty()) {
      if (tiny::Local* local = find_local(scope, assign->name)) local->value = value_of(done[0]);
    }
  }

  static Runs runs(const tiny::Ast& node, std::span<const tiny::Ast> done) {
    if (get_if<tiny::While>(node) != nullptr) return done.empty() ? Runs::once_or_more : Runs::zero_or_more;
    if (get_if<tiny::If>(node) == nullptr || done.empty()) return Runs::once;
    const std::optional<long> condition = value_of(done[0]);
    if (!condition) return arity(node) == 3 ? Runs::either : Runs::maybe;
    return (*condition != 0) == (done.size() == 1) ? Runs::once : Runs::never;
  }

  /// Two paths to one place have the same variables in scope.
  static bool join(Scope& scope, const Scope& other) {
    bool changed = false;
    for (std::size_t i = 0; i < scope.size(); ++i) {
      if (!scope[i].value || scope[i].value == other[i].value) continue;
      scope[i].value.reset();
      changed = true;
    }
    return changed;
  }

  static std::optional<long> value_of(const tiny::Ast& node) {
    const auto* number = get_if<tiny::Number>(node);
    return number != nullptr ? std::optional(number->value) : std::nullopt;
  }
};

namespace tiny {
using Tree = hoist::Traversal<Ast>;
}
