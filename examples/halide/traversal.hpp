#pragma once

#include <Halide.h>

#include <cstddef>
#include <span>
#include <sstream>
#include <string>

#include <hoist/core/traversal.hpp>

/// Arithmetic, comparisons, logic and `select` have children. Other kinds of node are leaves.
template <>
struct hoist::Traversal<Halide::Expr> {
  using Expr = Halide::Expr;
  using Kind = Halide::Internal::IRNodeType;
  using Not = Halide::Internal::Not;
  using Select = Halide::Internal::Select;

  /// Calls `use` with the node if it has two operands `a` and `b`.
  template <class Use>
  static bool if_binary(const Expr& e, const Use& use) {
    namespace ir = Halide::Internal;
    // clang-format off
    switch (head(e)) {
      case Kind::Add: return use(*e.as<ir::Add>()), true;
      case Kind::Sub: return use(*e.as<ir::Sub>()), true;
      case Kind::Mul: return use(*e.as<ir::Mul>()), true;
      case Kind::Div: return use(*e.as<ir::Div>()), true;
      case Kind::Mod: return use(*e.as<ir::Mod>()), true;
      case Kind::Min: return use(*e.as<ir::Min>()), true;
      case Kind::Max: return use(*e.as<ir::Max>()), true;
      case Kind::EQ: return use(*e.as<ir::EQ>()), true;
      case Kind::NE: return use(*e.as<ir::NE>()), true;
      case Kind::LT: return use(*e.as<ir::LT>()), true;
      case Kind::LE: return use(*e.as<ir::LE>()), true;
      case Kind::GT: return use(*e.as<ir::GT>()), true;
      case Kind::GE: return use(*e.as<ir::GE>()), true;
      case Kind::And: return use(*e.as<ir::And>()), true;
      case Kind::Or: return use(*e.as<ir::Or>()), true;
      default: return false;
    }
    // clang-format on
  }

  static std::size_t arity(const Expr& e) {
    if (if_binary(e, [](const auto& /*node*/) {})) return 2;
    return head(e) == Kind::Select ? 3 : head(e) == Kind::Not ? 1 : 0;
  }
  static const Expr& child(const Expr& e, std::size_t i) {
    if (const auto* select = e.as<Select>()) {
      return i == 0 ? select->condition : i == 1 ? select->true_value : select->false_value;
    }
    if (const auto* negation = e.as<Not>()) return negation->a;
    const Expr* found = &e;
    if_binary(e, [&](const auto& node) { found = i == 0 ? &node.a : &node.b; });
    return *found;
  }
  static Expr rebuild(const Expr& e, std::span<Expr> children) {
    if (head(e) == Kind::Select) return Select::make(children[0], children[1], children[2]);
    if (head(e) == Kind::Not) return Not::make(children[0]);
    Expr made = e;
    if_binary(e, [&]<class Node>(const Node& /*node*/) { made = Node::make(children[0], children[1]); });
    return made;
  }

  static const void* identity(const Expr& e) { return e.get(); }
  static Kind head(const Expr& e) { return e.node_type(); }
  static bool equal(const Expr& a, const Expr& b) {
    return a.same_as(b) || (head(a) == head(b) && Halide::Internal::equal(a, b));
  }
  static std::string print(const Expr& e) { return (std::ostringstream() << e).str(); }
};
