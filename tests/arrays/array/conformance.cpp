#include <doctest/doctest.h>

#include <hoist/array/interpreter.hpp>
#include <hoist/builtin.hpp>
#include <hoist/pack/library.hpp>

#include "harness/harness.hpp"

namespace {

hoist::RewriteResult<hoist::Term> apply_builtin(const std::string& strategy, std::string_view input) {
  static const hoist::pack::Library library(hoist::builtin::registry());
  return library.strategy(strategy)(hoist::term::parse(input));
}

}  // namespace

TEST_CASE("the array rules give the known results, up to the beta-eta normal form") {
  struct Fact {
    const char* input;
    const char* strategy;
    const char* result;
  };
  const Fact facts[] = {
      {"map(f, map(g, x))", "mapFusion", "map(fun a => f(g(a)), x)"},
      {"map(f, map(g, map(h, x)))", "topdown(mapFusion)", "map(fun a => f(g(a)), map(h, x))"},
      {"map(f, map(g, map(h, x)))", "norm(mapFusion)", "map(fun a => f(g(h(a))), x)"},
      {"join(map(f, map(g, x)))", "tryAll(mapFusion)", "join(map(fun a => f(g(a)), x))"},
      {"(fun a => fun b => a + b)(b)", "beta", "fun c => b + c"},
      {"transpose(transpose(transpose(x)))", "norm(transposePair)", "transpose(x)"},
      {"map(f, x)", "splitJoin(4)", "join(map(fun c => map(f, c), split(4, x)))"},
      {"reduce(add, 0, map(f, x))", "reduceMapFusion", "reduceSeq(fun s a => add(s, f(a)), 0, x)"},
      {"dot(join([[-1, 0, 1], [-2, 0, 2], [-1, 0, 1]]), join(w))", "separateDot",
       "dot([1, 2, 1], map(fun r => dot([-1, 0, 1], r), w))"},
  };
  for (const Fact& fact : facts) {
    CAPTURE(fact.input);
    const auto result = apply_builtin(std::string(fact.strategy) + " ; BENF", fact.input);
    REQUIRE(result.succeeded());
    CHECK(*result == *apply_builtin("BENF", fact.result));
  }
}

TEST_CASE("the array rules fail where they must") {
  CHECK(apply_builtin("mapFusion", "map(f, x)").failed());
  CHECK(apply_builtin("alltd(mapFusion)", "join(map(f, map(g, x)))").failed());
  CHECK(apply_builtin("splitReduce(2)", "reduce(add, 1, [1, 2, 3, 4])").failed());
  CHECK(apply_builtin("splitJoin(2)", "map(f, [1, 2, 3])").failed());
  CHECK(hoist::test::contains(
      apply_builtin("separateDot", "dot(join([[0, 1, 0], [1, -4, 1], [0, 1, 0]]), join(w))")
          .failure()
          .message(),
      "rank 2"));
}

TEST_CASE("a split fold keeps its initial value") {
  CHECK(hoist::array::evaluate(*apply_builtin("splitFold(2)", "reduceSeq(add, 1, [1, 2, 3, 4])"))
            .as_integer() == 11);
}

TEST_CASE("a rule knows a length from the types around it") {
  CHECK(apply_builtin("topdown(splitJoin(4))", "fun (x : [6]f32) => map(neg, x)").failed());
  CHECK(apply_builtin("topdown(splitJoin(4))", "fun (x : [N]f32) => map(neg, x)").succeeded());
  CHECK(apply_builtin("bottomup(splitJoin(3))", "fun (x : [5][4]f32) => map(fun r => map(neg, r), x)")
            .failed());
  // Here the one `map` has two lengths, so it may be given neither.
  const auto both =
      apply_builtin("topdown(split(2))", "let f = fun x => map(neg, x) in pair(f([1, 2]), f([1, 2, 3]))");
  CHECK(hoist::array::evaluate(*both) == hoist::term::parse("pair([-1, -2], [-1, -2, -3])"));
}

TEST_CASE("a kernel's factors are exact where they can be") {
  const auto factors = [](const std::string& kernel) {
    const auto result = apply_builtin("separateDot", "dot(join(" + kernel + "), join(w))");
    return result ? hoist::term::print((*result)[0]) + " " + hoist::term::print((*result)[1][0][0][0])
                  : "none";
  };
  CHECK(factors("[[-6, 9], [4, -6]]") == "[3, -2] [-2, 3]");
  CHECK(factors("[[0.0, 0.0], [0.375, 0.25]]") == "[0.0, 0.125] [3.0, 2.0]");
  CHECK(factors("map2D(fun x => x / 9.0, [[1, 1], [1, 1]])") ==
        "[0.1111111111111111, 0.1111111111111111] [1.0, 1.0]");
  CHECK(factors("[[0, 0], [0, 0]]") == "none");
  CHECK(factors("[[1.0, 1.0], [1.0, 1.001]]") == "none");
  CHECK(factors("[[10000000, 10000000], [10000000, 10000001]]") == "none");
}
