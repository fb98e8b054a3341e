// A simplifier over Halide's own Expr, for 32-bit integer index arithmetic. Halide evaluates random
// expressions before and after it, to check it.

#include <Halide.h>

#include <cstdint>
#include <iostream>
#include <random>

#include <hoist/core.hpp>
#include <hoist/core/patterns.hpp>
#include <hoist/trace/recorder.hpp>

#include "random.hpp"
#include "traversal.hpp"

using namespace on_halide;
using Type = ir::IRNodeType;

namespace {

/// Halide's division rounds down for a positive divisor, and its signed integers may not overflow.
hoist::Strategy<Expr> simplifier() {
  using namespace hoist::patterns;
  constexpr auto add = op<Type::Add>(ir::Add::make);
  constexpr auto sub = op<Type::Sub>(ir::Sub::make);
  constexpr auto mul = op<Type::Mul>(ir::Mul::make);
  constexpr auto div = op<Type::Div>(ir::Div::make);
  constexpr auto mod = op<Type::Mod>(ir::Mod::make);
  constexpr auto min = op<Type::Min>(ir::Min::make);
  constexpr auto max = op<Type::Max>(ir::Max::make);
  constexpr auto less = op<Type::LT>(ir::LT::make);
  constexpr auto select = op<Type::Select>(ir::Select::make);
  constexpr auto k = literal<Type::IntImm>([](const Expr& e) { return e.as<ir::IntImm>()->value; },
                                           [](std::int64_t value) { return Expr(static_cast<int>(value)); });
  const auto fits = [](auto value) {
    return call([](std::int64_t n) { return std::in_range<int>(n); }, value);
  };
  const auto is_constant = call([](const Expr& e) { return ir::is_const(e); }, x);

  return hoist::innermost(hoist::rule_set(
      rewrite<Expr>("foldAdd", add(k(a), k(b)), k(a + b), fits(a + b)),
      rewrite<Expr>("foldMul", mul(k(a), k(b)), k(a * b), fits(a * b)),
      rewrite<Expr>("addRight", add(k(a), x), add(x, k(a)), !is_constant),
      rewrite<Expr>("mulRight", mul(k(a), x), mul(x, k(a)), !is_constant),
      rewrite<Expr>("addZero", add(x, k(0)), x),
      rewrite<Expr>("addAdd", add(add(x, k(a)), k(b)), add(x, k(a + b)), fits(a + b)),
      rewrite<Expr>("subConstant", sub(x, k(a)), add(x, k(-a)), fits(-a)),
      rewrite<Expr>("subSelf", sub(x, x), k(0)), rewrite<Expr>("subAdd", sub(add(x, y), x), y),
      rewrite<Expr>("mulZero", mul(any, k(0)), k(0)), rewrite<Expr>("mulOne", mul(x, k(1)), x),
      rewrite<Expr>("divMul", div(mul(x, k(a)), k(b)), mul(x, k(a / b)), b > 0 && a % b == 0),
      rewrite<Expr>("modMul", mod(add(mul(any, k(a)), y), k(b)), mod(y, k(b)), b > 0 && a % b == 0),
      rewrite<Expr>("divMod", add(mul(div(x, k(a)), k(a)), mod(x, k(a))), x, a > 0),
      rewrite<Expr>("minSelf", min(x, x), x), rewrite<Expr>("minOffset", min(add(x, k(a)), x), x, a >= 0),
      rewrite<Expr>("maxMin", max(min(x, any), x), x), rewrite<Expr>("selectSame", select(any, x, x), x),
      rewrite<Expr>("selectMin", select(less(x, y), x, y), min(x, y))));
}

}  // namespace

int main(int argc, char** argv) {
  const hoist::Strategy<Expr> simplify = simplifier();
  const Expr i = variable("i");
  const Expr j = variable("j");
  const Expr index = ((i / 8 * 8 + i % 8) + 3 - 3) + (4 * j + i) % 2 * 1 + (Halide::min(j + 1, j) - j);
  const Expr simple = *hoist::trace::record(argc > 1 ? argv[1] : "halide.jsonl", simplify, index);
  std::cout << index << "\nbecomes " << simple << '\n';

  std::mt19937 random(1);
  int changed = 0;
  for (int trial = 0; trial < 1000; ++trial) {
    const Expr before = random_expr(random, 4);
    const hoist::RewriteResult<Expr> after = simplify(before);
    changed += after.changed() ? 1 : 0;
    for (const int point : {-7, 0, 5}) {
      if (after && value_at(before, point, trial % 9 - 4) == value_at(*after, point, trial % 9 - 4)) continue;
      std::cerr << "wrong for " << before << '\n';
      return 1;
    }
  }
  std::cout << changed << " of 1000 random expressions simplified, all to the same values\n";
  return ir::equal(simple, i + i % 2) && changed > 500 ? 0 : 1;
}
