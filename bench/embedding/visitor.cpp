// One bottom-up pass of five rewrites: strategies against hand-written visitors.

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <functional>
#include <random>
#include <vector>

#include "ast.hpp"
#include "hoist/core/patterns.hpp"

namespace bench {
namespace {

/// Null if no rewrite applies.
Expr rewrite_root(const Expr& e) {
  switch (e->kind) {
    case Kind::add:
      if (is_number(e->right, 0)) return e->left;
      return both_numbers(e) ? leaf(Kind::number, e->left->value + e->right->value) : nullptr;
    case Kind::multiply:
      if (is_number(e->right, 1)) return e->left;
      return both_numbers(e) ? leaf(Kind::number, e->left->value * e->right->value) : nullptr;
    case Kind::negate:
      return e->left->kind == Kind::negate ? e->left->left : nullptr;
    default:
      return nullptr;
  }
}

/// The usual mutator: it returns the node itself if nothing changed, and rebuilds only what did.
Expr mutate(const Expr& e) {
  if (!e->left) return e;
  Expr left = mutate(e->left);
  Expr right = e->right ? mutate(e->right) : nullptr;
  Expr node = left == e->left && right == e->right ? e : branch(e->kind, std::move(left), std::move(right));
  Expr rewritten = rewrite_root(node);
  return rewritten ? std::move(rewritten) : std::move(node);
}

/// A tuned one: null stands for "unchanged", so it touches no count of a node that stays.
Expr mutate_or_null(const Expr& e) {
  if (!e->left) return nullptr;
  Expr left = mutate_or_null(e->left);
  Expr right = e->right ? mutate_or_null(e->right) : nullptr;
  if (!left && !right) return rewrite_root(e);
  if (!left) left = e->left;
  if (!right) right = e->right;
  Expr node = branch(e->kind, std::move(left), std::move(right));
  Expr rewritten = rewrite_root(node);
  return rewritten ? std::move(rewritten) : std::move(node);
}

auto as_patterns() {
  using namespace hoist::patterns;
  constexpr auto add = op<Kind::add>([](const Expr& l, const Expr& r) { return branch(Kind::add, l, r); });
  constexpr auto mul =
      op<Kind::multiply>([](const Expr& l, const Expr& r) { return branch(Kind::multiply, l, r); });
  constexpr auto neg = op<Kind::negate>([](const Expr& e) { return branch(Kind::negate, e); });
  constexpr auto number = literal<Kind::number>([](const Expr& e) { return e->value; },
                                                [](std::uint64_t n) { return leaf(Kind::number, n); });
  return hoist::rule_set(rewrite<Expr>("addZero", add(x, number(0)), x),
                         rewrite<Expr>("mulOne", mul(x, number(1)), x),
                         rewrite<Expr>("foldAdd", add(number(a), number(b)), number(a + b)),
                         rewrite<Expr>("foldMul", mul(number(a), number(b)), number(a * b)),
                         rewrite<Expr>("negNeg", neg(neg(x)), x));
}

Expr random_tree(std::mt19937& random, std::size_t size, unsigned percent_numbers) {
  if (size == 1) return leaf(random() % 100 < percent_numbers ? Kind::number : Kind::variable, random() % 4);
  if (size == 2) return branch(Kind::negate, random_tree(random, 1, percent_numbers));
  const std::size_t left_size = 1 + random() % (size - 2);
  Expr left = random_tree(random, left_size, percent_numbers);
  Expr right = random_tree(random, size - 1 - left_size, percent_numbers);
  return branch(random() % 2 == 0 ? Kind::add : Kind::multiply, std::move(left), std::move(right));
}

bool same(const Expr& a, const Expr& b) {
  if (!a || !b) return a == b;
  return a->kind == b->kind && a->value == b->value && same(a->left, b->left) && same(a->right, b->right);
}

struct Contender {
  const char* name;
  std::function<Expr(const Expr&)> pass;
};

template <class S>
Contender contender(const char* name, S strategy) {
  return {name, [strategy](const Expr& e) { return *strategy(e); }};
}

bool race(const std::vector<Contender>& contenders, std::size_t size, unsigned percent_numbers, int rounds) {
  const auto make_input = [&] {
    std::mt19937 random(1);
    return random_tree(random, size, percent_numbers);
  };
  const Expr input = make_input();
  const Expr expected = mutate(make_input());
  std::vector<double> best(contenders.size(), 1e9);
  for (int round = 0; round < rounds; ++round) {
    for (std::size_t i = 0; i < contenders.size(); ++i) {
      const auto start = std::chrono::steady_clock::now();
      const Expr output = contenders[i].pass(input);
      best[i] =
          std::min(best[i], std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
      if (round == 0 && !same(output, expected)) return false;
    }
  }
  std::printf("%zu nodes, %u%% of the leaves numbers\n", size, percent_numbers);
  for (std::size_t i = 0; i < contenders.size(); ++i) {
    std::printf("  %-28s %6.2f ns/node  %5.2fx visitor  %5.2fx tuned\n", contenders[i].name,
                best[i] * 1e9 / static_cast<double>(size), best[i] / best[0], best[i] / best[1]);
  }
  return true;
}

}  // namespace
}  // namespace bench

int main() {
  using namespace bench;
  using Erased = hoist::Strategy<Expr>;
  const auto rules = add_zero | multiply_one | fold_add | fold_multiply | negate_twice;
  const auto pure_rules =
      add_zero.pure() | multiply_one.pure() | fold_add.pure() | fold_multiply.pure() | negate_twice.pure();
  const Erased each_erased = Erased(add_zero) | Erased(multiply_one) | Erased(fold_add) |
                             Erased(fold_multiply) | Erased(negate_twice);
  const std::vector<Contender> contenders{
      {"visitor", mutate},
      {"tuned visitor", [](const Expr& e) { return mutate_or_null(e); }},
      contender("static", hoist::try_all(rules)),
      contender("static, keeping sharing", hoist::try_all(pure_rules)),
      contender("static, patterns", hoist::try_all(as_patterns())),
      contender("Strategy<P>", Erased(hoist::try_all(Erased(rules)))),
      contender("Strategy<P> for every rule", Erased(hoist::try_all(each_erased)))};
  const bool agreed = race(contenders, 20'000, 5, 150) && race(contenders, 20'000, 50, 150) &&
                      race(contenders, 1'000'000, 5, 7) && race(contenders, 1'000'000, 50, 7);
  if (!agreed) std::puts("the results differ");
  return agreed ? 0 : 1;
}
