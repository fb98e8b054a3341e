// Shows the plan of a matrix expression, and plans another with a rule of its own.
// Run it in the folder of mine.hoist; it writes plan.jsonl there.

#include <cmath>
#include <hoist/builtin/replay.hpp>
#include <hoist/linalg.hpp>
#include <hoist/linalg/strategy.hpp>
#include <iostream>

namespace la = hoist::linalg;

namespace {

constexpr const char* expected_plan = R"(t1 = lu(A)           # 20x20, 5333 flops, kept
t2 = gemv(B, x)      # 20x1, 800 flops
t3 = solve(t1, t2)   # 20x1, 800 flops
t4 = pass(tanh(t3))  # 20x1, 20 flops
result t4: 6953 flops (as written: 32820)
)";

bool solves_without_inverting() {
  const la::Matrix a = la::random(20, 20).named("A");
  const la::Matrix b = la::random(20, 20).named("B");
  la::Placeholder x("x", 20, 1);
  const la::Matrix y = tanh(matmul(matmul(inverse(a), b), x));  // computes nothing

  std::cout << y.explain();
  const bool as_expected = y.explain() == expected_plan;

  x.bind(la::ones(20, 1));
  std::cout << y;  // runs the plan
  x.bind(y);
  const double first = y(0, 0);  // runs it again, but for the factors of A

  return as_expected && std::abs(first) <= 1;
}

bool uses_a_rule_of_its_own() {
  hoist::pack::Library library(la::registry());
  library.load("mine.hoist");
  const char* text = "planMatricesWith(logExp)";
  hoist::trace::Recorder<hoist::Term> recorder("plan.jsonl", hoist::builtin::record_options(library, text));
  const la::UseStrategy mine(library.strategy(text), {.fuel = 100'000, .observers = {&recorder}});

  // Without the rule, the exponential overflows.
  const la::Matrix large = log(exp(1000.0 * la::ones(2, 2)));
  return large(0, 0) == 1000;
}

}  // namespace

int main() {
  try {
    return solves_without_inverting() && uses_a_rule_of_its_own() ? 0 : 1;
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 2;
  }
}
