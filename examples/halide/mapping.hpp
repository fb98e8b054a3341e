#pragma once

// What packs call Halide's nodes. Only scalar `Int(32)`, which may not overflow, has the arithmetic of the
// pack `integers`; an operation on any other type has no name, and so is an unknown to the rules.

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <utility>

#include <hoist/match/mapping.hpp>

#include "traversal.hpp"

namespace on_halide {

using Halide::Expr;
namespace ir = Halide::Internal;
using NewNode = hoist::pack::NewNode<Expr>;

inline bool is_integer(const Expr& e) { return e.type() == Halide::Int(32); }
inline bool is_truth(const Expr& e) { return e.type() == Halide::Bool(); }

/// `Node` over two operands that pass `Fits`.
template <class Node, bool (&Fits)(const Expr&)>
void add_binary(hoist::pack::Mapping<Expr>& mapping, const char* name) {
  const auto make = [](std::span<Expr> parts, const NewNode& /*node*/) -> std::optional<Expr> {
    if (!Fits(parts[0]) || !Fits(parts[1])) return std::nullopt;
    return Node::make(std::move(parts[0]), std::move(parts[1]));
  };
  mapping.symbol(name, Node::_node_type, 2, make, [](const Expr& e) { return Fits(e.as<Node>()->a); });
}

inline hoist::pack::Mapping<Expr> mapping() {
  hoist::pack::Mapping<Expr> words;
  add_binary<ir::Add, is_integer>(words, "add");
  add_binary<ir::Sub, is_integer>(words, "sub");
  add_binary<ir::Mul, is_integer>(words, "mul");
  add_binary<ir::Div, is_integer>(words, "div");
  add_binary<ir::Mod, is_integer>(words, "mod");
  add_binary<ir::Min, is_integer>(words, "min");
  add_binary<ir::Max, is_integer>(words, "max");
  add_binary<ir::EQ, is_integer>(words, "eq");
  add_binary<ir::NE, is_integer>(words, "ne");
  add_binary<ir::LT, is_integer>(words, "lt");
  add_binary<ir::LE, is_integer>(words, "le");
  add_binary<ir::GT, is_integer>(words, "gt");
  add_binary<ir::GE, is_integer>(words, "ge");
  add_binary<ir::And, is_truth>(words, "and");
  add_binary<ir::Or, is_truth>(words, "or");

  const auto make_not = [](std::span<Expr> parts, const NewNode& /*node*/) {
    return is_truth(parts[0]) ? std::optional(ir::Not::make(parts[0])) : std::nullopt;
  };
  words.symbol("not", ir::IRNodeType::Not, 1, make_not, is_truth);

  const auto make_select = [](std::span<Expr> parts, const NewNode& /*node*/) -> std::optional<Expr> {
    if (!is_truth(parts[0]) || parts[1].type() != parts[2].type()) return std::nullopt;
    return ir::Select::make(parts[0], parts[1], parts[2]);
  };
  words.symbol("select", ir::IRNodeType::Select, 3, make_select,
               [](const Expr& e) { return is_integer(e) || is_truth(e); });

  words.integers(
      ir::IRNodeType::IntImm,
      [](const Expr& e) { return is_integer(e) ? std::optional(e.as<ir::IntImm>()->value) : std::nullopt; },
      [](std::int64_t value) {
        return std::in_range<int>(value) ? std::optional(Expr(static_cast<int>(value))) : std::nullopt;
      });
  words.truths(
      ir::IRNodeType::UIntImm,
      [](const Expr& e) {
        return is_truth(e) ? std::optional(e.as<ir::UIntImm>()->value != 0) : std::nullopt;
      },
      [](bool value) { return ir::make_bool(value); });
  words.names(
      ir::IRNodeType::Variable, [](const Expr& e) { return e.as<ir::Variable>()->name; },
      [](const std::string& name) { return ir::Variable::make(Halide::Int(32), name); });

  // The rules sort the terms of a sum, so they must see what tells one call or load from another.
  static constexpr std::array others{ir::IRNodeType::Call,    ir::IRNodeType::Load,
                                     ir::IRNodeType::Cast,    ir::IRNodeType::Let,
                                     ir::IRNodeType::Shuffle, ir::IRNodeType::VectorReduce};
  for (const ir::IRNodeType kind : others)
    words.symbol("opaque", kind, 0, [](std::span<Expr>, const NewNode&) { return std::optional<Expr>(); });
  words.attribute("text", [](const Expr& e) {
    return std::ranges::count(others, e.node_type()) != 0 ? std::optional(hoist::Traversal<Expr>::print(e))
                                                          : std::nullopt;
  });
  return words.transparent();
}

}  // namespace on_halide
