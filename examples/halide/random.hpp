#pragma once

// Random index expressions, and their values by Halide's own simplifier.

#include <Halide.h>

#include <cstdint>
#include <random>
#include <vector>

namespace on_halide {

using Halide::Expr;
namespace ir = Halide::Internal;

inline Expr variable(const char* name) { return ir::Variable::make(Halide::Int(32), name); }

/// Operands are often the same, so that rules with a repeated variable fire. No value leaves 32 bits.
inline Expr random_expr(std::mt19937& random, int depth) {
  const auto small = [&] { return Expr(static_cast<int>(random() % 7) - 2); };
  if (depth == 0) return random() % 2 == 0 ? small() : variable(random() % 2 == 0 ? "i" : "j");
  const Expr left = random_expr(random, depth - 1);
  const Expr right = random() % 4 == 0
                         ? left
                         : random_expr(random, static_cast<int>(random() % static_cast<unsigned>(depth)));
  const Expr constant = small();
  const std::vector<Expr> choices{
      ir::Add::make(left, right),    ir::Add::make(left, constant),
      ir::Sub::make(left, right),    ir::Mul::make(left, constant),
      ir::Mul::make(constant, left), ir::Div::make(left, constant),
      ir::Mod::make(left, constant), ir::Min::make(left, right),
      ir::Max::make(left, right),    ir::Select::make(ir::LT::make(left, right), left, right)};
  return choices[random() % choices.size()];
}

inline std::int64_t value_at(const Expr& e, int i, int j) {
  return *ir::as_const_int(ir::simplify(ir::substitute("i", i, ir::substitute("j", j, e))));
}

}  // namespace on_halide
