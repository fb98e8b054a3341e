#include <doctest/doctest.h>

#include <hoist/core/run.hpp>
#include <hoist/trace/recorder.hpp>
#include <hoist/trace/stats.hpp>

#include "harness/harness.hpp"
#include "translation.hpp"

namespace {

struct RuleCase {
  std::string rule;
  std::string body;
};

/// Whether the rule is among the steps of the optimiser's trace.
bool fires(const RuleCase& example) {
  const hoist::test::TemporaryDirectory folder;
  const auto program =
      hoist::test::read_tym("function f(realArray a, realArray b, real x, int n)\n" + example.body + "\nend");
  REQUIRE(hoist::trace::record(folder.file("t.jsonl"), hoist::tym::optimiser(), program.tree));
  return hoist::trace::read_stats(folder.file("t.jsonl")).rules[example.rule].fired > 0;
}

std::string nest(const std::string& body) { return "for i = 2:n, for j = 2:n\n" + body + "\nend, end"; }

}  // namespace

TEST_CASE("each rule of tym fires where it should") {
  const std::vector<RuleCase> cases = {
      {"foldConstants", "x = 2 * pi"},
      {"dropIdentity", "n = n + 0"},
      {"foldBranch", "if 1 > 2, x = 1; end"},
      {"narrowToInt", "n = n + 1"},
      {"squarePower", "x = x ^ 2"},
      {"elementwiseLoop", "a = a + b"},
      {"fuseElementwise", "a = 2 * a + sin(b)"},
      {"hoistRangeChecks", "for i = 1:n, x = x + a(2 * i + n); end"},
      {"hoistRangeChecks", "for i = 1:n, for j = i:n, a(i, j) = 0; end, end"},
      {"proveRangeChecks", "for i = 1:numel(a), x = x + a(i); end"},
      {"hoistInvariants", "while n > 0, n -= sin(x); end"},
      {"interchangeLoops", nest("a(i, j) = b(i, j) * x")},
      {"interchangeLoops", nest("t = a(i - 1, j - 1); a(i, j) = t + a(i, j - 1)")},
      {"interchangeLoops", nest("a(i) = a(i) + b(i, j)")},
      {"distributeLoop", "for i = 1:n, a(i) = 0; for j = 1:n, a(i) += b(i, j); end, end"},
  };
  for (const RuleCase& example : cases) CHECK_MESSAGE(fires(example), example.rule, " on ", example.body);
}

TEST_CASE("each rule of tym leaves its near misses alone") {
  const std::vector<RuleCase> cases = {
      {"foldConstants", "x = ~NaN"},  // raises an error
      {"dropIdentity", "x = x + 0"},  // -0 + 0 is 0
      {"foldBranch", "if x > 2, x = 1; end"},
      {"narrowToInt", "n = n + 0.5"},
      {"squarePower", "x = x ^ 3"},
      {"elementwiseLoop", "a = a * b"},
      {"fuseElementwise", "a = 1 + (a + b)'"},
      {"hoistRangeChecks", "for i = 1:n, i = i + 1; a(i) = 0; end"},
      {"hoistRangeChecks", "for i = 1:n, b = a; a(i) = 0; end"},  // b shares a's storage
      {"hoistRangeChecks", "for i = 1:n, if i > 1, x = a(i - 1); end, end"},
      {"proveRangeChecks", "for i = 1:numel(a), x = x + a(i + 1) + b(i); end"},
      {"proveRangeChecks", "for i = 0:numel(a) - 1, x = x + a(i); end"},
      {"hoistInvariants", "while n > 0, n -= sqrt(x); end"},    // may raise an error
      {"interchangeLoops", nest("a(j, i) = b(j, i)")},          // already down the columns
      {"interchangeLoops", nest("a(i, j) = a(i + 1, j - 1)")},  // against a dependence
      {"interchangeLoops", nest("x = x + a(i, j)")},            // would round differently
      {"interchangeLoops", nest("b(1) = b(1) + a(i, j)")},
      {"interchangeLoops", nest("a(i, j) = rand")},
      {"distributeLoop", "for i = 2:n, a(i) = a(i - 1); for j = 1:n, a(i) += b(i, j); end, end"},
      {"distributeLoop", "for i = 1:n, t = a(i); for j = 1:n, b(i, j) = t; end, end"},
  };
  for (const RuleCase& example : cases)
    CHECK_FALSE_MESSAGE(fires(example), example.rule, " on ", example.body);
}
