#pragma once

#include <numeric>
#include <optional>

#include <hoist/core.hpp>
#include <hoist/core/patterns.hpp>
#include <hoist/core/queries.hpp>

#include "ast.hpp"

namespace tiny {

inline auto algebra() {
  using namespace hoist::patterns;
  constexpr auto number = of<Number>;
  constexpr auto add = of<Add>;
  constexpr auto sub = of<Sub>;
  constexpr auto mul = of<Mul>;
  constexpr auto div = of<Div>;
  return hoist::rule_set(rewrite<Ast>("foldAdd", add(number(a), number(b)), number(a + b)),
                         rewrite<Ast>("foldSub", sub(number(a), number(b)), number(a - b)),
                         rewrite<Ast>("foldMul", mul(number(a), number(b)), number(a * b)),
                         rewrite<Ast>("foldDiv", div(number(a), number(b)), number(a / b), b != 0),
                         rewrite<Ast>("addZero", add(x, number(0)), x),
                         rewrite<Ast>("mulOne", mul(x, number(1)), x),
                         rewrite<Ast>("subSelf", sub(x, x), number(0)),
                         rewrite<Ast>("ifTrue", of<If>(number(a), x, any), x, a != 0));
}

inline std::optional<Expr> propagate(const Expr& expr, hoist::Context& context) {
  const auto* use = Tree::get_if<Use>(expr);
  if (use == nullptr) return std::nullopt;
  const Local* local = find_local(context.scope<Ast>(), use->name);
  if (local == nullptr || !local->value) return std::nullopt;
  return Tree::make(Number{*local->value});
}

inline std::optional<Stmt> if_false(const Stmt& stmt) {
  const auto* branch = Tree::get_if<If>(stmt);
  const auto* condition = branch != nullptr ? Tree::get_if<Number>(branch->condition) : nullptr;
  if (condition == nullptr || condition->value != 0) return std::nullopt;
  return branch->otherwise.value_or(Tree::make(Block{}));
}

inline std::optional<Stmt> drop_let(const Stmt& stmt) {
  const auto* let = Tree::get_if<Let>(stmt);
  if (let == nullptr) return std::nullopt;
  const auto count_uses = [&](const Ast& node, std::span<const int> below) {
    if (const auto* use = Tree::get_if<Use>(node)) return use->name == let->name ? 1 : 0;
    if (const auto* assign = Tree::get_if<Assign>(node); assign != nullptr && assign->name == let->name)
      return 1;
    const auto* inner = Tree::get_if<Let>(node);
    return inner != nullptr && inner->name == let->name ? below[0]
                                                        : std::accumulate(below.begin(), below.end(), 0);
  };
  return hoist::fold<int>(Ast(let->body), count_uses) == 0 ? std::optional(let->body) : std::nullopt;
}

/// A let holds its own scope, so a block only groups.
inline std::optional<Stmt> flatten(const Stmt& stmt) {
  const auto* block = Tree::get_if<Block>(stmt);
  if (block == nullptr) return std::nullopt;
  if (block->statements.size() == 1) return block->statements.front();
  Block flat;
  for (const Stmt& each : block->statements) {
    const auto* inner = Tree::get_if<Block>(each);
    const std::vector<Stmt> parts = inner != nullptr ? inner->statements : std::vector{each};
    flat.statements.insert(flat.statements.end(), parts.begin(), parts.end());
  }
  return flat.statements != block->statements ? std::optional(Tree::make(flat)) : std::nullopt;
}

inline hoist::Strategy<Ast> optimiser() {
  const auto constants = algebra() | hoist::rule_for<Ast, Expr>("propagate", propagate).pure() |
                         hoist::rule_for<Ast, Stmt>("ifFalse", if_false).pure();
  const auto tidy = hoist::rule_for<Ast, Stmt>("dropLet", drop_let).pure() |
                    hoist::rule_for<Ast, Stmt>("flatten", flatten).pure();
  return hoist::named("constants", hoist::flow(constants)) >> hoist::named("tidy", hoist::norm(tidy));
}

}  // namespace tiny
