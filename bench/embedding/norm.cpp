// The time that `norm` takes for a redex, as their number grows.

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <vector>

#include "ast.hpp"

namespace bench {
namespace {

Expr redex(Expr inner) { return branch(Kind::add, std::move(inner), leaf(Kind::number, 0)); }

/// Each redex lies deeper than the last, under a node that stays.
Expr chain(std::size_t redexes) {
  Expr e = leaf(Kind::variable, 0);
  for (std::size_t i = 0; i < redexes; ++i)
    e = branch(Kind::multiply, redex(std::move(e)), leaf(Kind::variable, 1));
  return e;
}

Expr balanced(std::size_t redexes) {
  if (redexes == 1) return redex(leaf(Kind::variable, 0));
  Expr left = balanced(redexes / 2);
  return branch(Kind::multiply, std::move(left), balanced(redexes - redexes / 2));
}

/// Frees a tree without recursion, and counts its additions.
std::size_t dismantle(Expr root) {
  std::size_t additions = 0;
  std::vector<Expr> pending{std::move(root)};
  root = nullptr;
  while (!pending.empty()) {
    const Expr e = std::move(pending.back());
    pending.pop_back();
    additions += e->kind == Kind::add ? 1 : 0;
    if (e->left) pending.push_back(e->left);
    if (e->right) pending.push_back(e->right);
  }
  return additions;
}

}  // namespace
}  // namespace bench

int main() {
  using namespace bench;
  const auto simplify =
      hoist::norm(add_zero.pure().depth(2).on(Kind::add) | multiply_one.pure().depth(2).on(Kind::multiply));
  for (const bool is_chain : {true, false}) {
    for (std::size_t redexes = 1000; redexes <= 1'000'000; redexes *= 10) {
      Expr input = is_chain ? chain(redexes) : balanced(redexes);
      double best = 1e18;
      for (int round = 0; round < 3; ++round) {
        const auto start = std::chrono::steady_clock::now();
        Expr output = *simplify(input);
        best = std::min(
            best, std::chrono::duration<double, std::nano>(std::chrono::steady_clock::now() - start).count());
        if (dismantle(std::move(output)) != 0) return 1;
      }
      if (dismantle(std::move(input)) != redexes) return 1;
      std::printf("%-8s %8zu redexes  %6.1f ns each\n", is_chain ? "chain" : "balanced", redexes,
                  best / static_cast<double>(redexes));
    }
  }
}
