// Rules, random programs and runs for the tests of graphs.
#pragma once

#include <doctest/doctest.h>

#include <random>

#include <hoist/graph/pass.hpp>
#include <hoist/graph/rule.hpp>
#include <hoist/pack/library.hpp>

#include "loop_ir.hpp"

namespace hoist::test {

inline constexpr const char* algebra = R"(
  operator add, mul: comm
  analysis isEven(?c:int) = true where $(?c % 2 == 0)
  analysis isEven(mul(?x, ?)) = true where isEven(?x)
  analysis isEven(add(?x, ?y)) = true where isEven(?x), isEven(?y)
  rule addZero: add(?x, 0) => ?x
  rule mulOne: mul(?x, 1) => ?x
  rule mulZero: mul(?, 0) => 0
  rule subSelf: sub(?x, ?x) => 0
  rule subAdded: sub(add(?x, ?y), ?y) => ?x
  rule addConstants: add(add(?x, ?a:int), ?b:int) => add(?x, $(?a + ?b))
  rule factor: add(?p @ mul(?x, ?a), mul{useCount: 1}(?x, ?b)) => mul(?x, add(?a, ?b)) where useCount(?p) == 1
  rule phiSame: phi(?x, ?x) => ?x
  rule shareDifference: [sub(?a, ?b), sub(?b, ?a)] => [sub(?a, ?b), mul(sub(?a, ?b), -1)]
)";

inline pack::Library library_of(const std::string& text, pack::Registry base = {}) {
  pack::Library library(graph::registry(std::move(base)));
  library.load_text("rules.hoist", text);
  return library;
}

/// The program after the strategy, or else why there is none.
inline std::string after(const std::string& rules, const std::string& strategy, const std::string& program,
                         const RunOptions& options = {}) {
  LoopIr ir(program);
  const std::string before = ir.text();
  try {
    const auto result = graph::Pass(library_of(rules), strategy).run(ir, options);
    if (result.stopped()) return result.stop().message();
    return result ? ir.text() : ir.text() == before ? "fails" : "fails, leaving " + ir.text();
  } catch (const support::InputError& error) {
    CHECK(ir.text() == before);
    return error.what();
  }
}

inline std::string random_loop(std::mt19937& random) {
  constexpr unsigned first_phi = 6;
  constexpr unsigned count = 30;
  const auto pick = [&](unsigned defined) {
    if (random() % 4 == 0) return std::to_string(random() % 3);
    return "x" + std::to_string(defined - 1 - random() % std::min(defined, 4U));
  };
  std::string text = "x0 = read";
  for (unsigned i = 1; i < count; ++i) {
    text += (i == first_phi ? "; loop; x" : "; x") + std::to_string(i) + " = ";
    if (i >= first_phi && i < first_phi + 3) {
      text += "phi " + pick(first_phi) + ' ';
      text += pick(first_phi + random() % (count - first_phi));
      continue;
    }
    text += std::array{"add ", "add ", "sub ", "mul "}[random() % 4];
    text += pick(i) + ' ';
    text += pick(i);
    if (random() % 5 == 0) text += "; print " + pick(i + 1);
  }
  return text + "; print x29";
}

}  // namespace hoist::test
