// Runs the built-in pack `integers` directly on Halide's own Expr. Halide evaluates random expressions before
// and after it, to check it.

#include <iostream>
#include <random>

#include <hoist/builtin.hpp>
#include <hoist/pack/embed.hpp>

#include "mapping.hpp"
#include "random.hpp"

using namespace on_halide;

int main() {
  hoist::pack::Library library(hoist::builtin::registry());
  library.load("integers");
  const hoist::Strategy<Expr> simplify = hoist::pack::embed(library, "simplifyIntegers", mapping());

  bool right = true;
  const auto show = [&](const Expr& input, const Expr& expected) {
    const hoist::RewriteResult<Expr> output = simplify(input);
    if (!output) std::cerr << output.failure().message() << '\n';
    std::cout << input << " becomes " << (output ? *output : input) << '\n';
    right = right && output && ir::equal(*output, expected);
  };
  const Expr i = variable("i");
  const Expr j = variable("j");
  show(i / 8 * 8 + i % 8, i);
  show(Halide::min(i, 7) + j % 4 < 11, ir::const_true());
  show(i * 4 + 1 == j * 2, ir::const_false());

  // Bytes wrap around, so the rules leave them alone; as integers, they are unknowns.
  const Expr byte = ir::Variable::make(Halide::UInt(8), "b");
  show(byte < byte + 1, byte < byte + 1);
  const Expr wide = Halide::cast<int>(byte);
  const Expr next = Halide::cast<int>(byte + 1);
  show(wide + next + i - wide - next, i);

  std::mt19937 random(1);
  for (int trial = 0; trial < 200; ++trial) {
    const Expr before = random_expr(random, 4);
    const hoist::RewriteResult<Expr> after = simplify(before);
    for (const int point : {-7, 0, 5}) {
      if (after && value_at(before, point, trial % 9 - 4) == value_at(*after, point, trial % 9 - 4)) continue;
      std::cerr << "wrong for " << before << '\n';
      return 1;
    }
  }
  return right ? 0 : 1;
}
