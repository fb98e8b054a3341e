#include <cmath>

#include "programs.hpp"

using namespace programs;
using hoist::term::parse;
using hoist::test::contains;

namespace {

std::vector<std::string> obstacles_of(const std::string& strategy, const std::string& program) {
  std::vector<std::string> warnings;
  (void)hoist::lower::generate_c(lowered(strategy, parse(program)), {}, warnings);
  return warnings;
}

}  // namespace

TEST_CASE("vectors: every scalar operation agrees with the interpreter") {
  const char* const elements[] = {"max(x, 0.0) + min(x, y)",
                                  "abs(x) + sqrt(abs(y))",
                                  "select(x > y, x, y * 2)",
                                  "if(or(x < 0, not(y == 1)), x, -x)",
                                  "exp(x) + tanh(y) + floor(x / 3)",
                                  "x * k + i",
                                  "min(k, 1) + abs(k) % 3",
                                  "mulAdd(x, y, 1.0)",
                                  "(x < y) == (k > 0)",
                                  "if(k != 0, 12 / k, 0)",
                                  "if(i > 0, get(i - 1, xs), 0.0)",
                                  "get(abs(k), xs) + get(i / 2, xs)",
                                  "let big = x > 1 in select(big, 1.0, 2.0) + select(big, y, x)",
                                  "ifold(fun s j => select(x > j, s + y, s), 0.0, 3)"};
  std::string all = "0";
  for (const std::string element : elements) {
    all =
        "pair(join(map(fun io => mapVec(fun lane => let i = io * 8 + lane in let x = get(i, xs) in let y = "
        "get(i, ys) in"
        " let k = get(i, ks) in " +
        element + ", indices(8)), indices(2))), " + all + ")";
  }
  for (const std::string real : {"f32", "f64"}) {
    const std::string program = "fun (xs : [16]" + real + ") (ys : [16]f32) (ks : [16]i32) => " + all;
    CHECK(obstacles_of("id", program).empty());
    check_agreement("id", parse(program), {{{16}, {16}, {16}}});
  }
}

TEST_CASE("vectors: a maximum passes over a NaN, and exp is within two units in the last place") {
  Input input{"x", {{4096}, {NAN, INFINITY, -INFINITY, -200, 200, 0, -100, 88.7}}};
  while (input.tensor.values.size() < 4096)
    input.tensor.values.push_back(static_cast<double>(input.tensor.values.size()) * 0.0423 - 87);
  const Term program =
      parse("fun (a : [N]f32) => [map(exp, a), map(max(1.0), a), map(fun x => max(x, 1.0), a)]");
  const std::vector<double> found =
      hoist::lower::Executable(lowered("body(all(vectorize(8)))", program)).run({&input, 1}).values;
  int wrong = 0;
  for (std::size_t at = 0; at < 4096; ++at) {
    const auto x = static_cast<float>(input.tensor.values[at]);
    const auto wanted = static_cast<float>(std::exp(static_cast<double>(x)));
    const bool is_near = std::abs(found[at] - wanted) <= 2 * (std::nextafter(wanted, INFINITY) - wanted);
    wrong += std::isnan(x) ? !std::isnan(found[at]) : found[at] != wanted && !is_near;
    wrong += found[4096 + at] != std::fmax(x, 1.0F) || found[8192 + at] != std::fmax(x, 1.0F);
  }
  CHECK(wrong == 0);
}

TEST_CASE("vectors: the interior of a flattened, padded window is read as whole vectors") {
  const std::string code = c_text("normalize ; topdown(vectorize(8))",
                                  "fun (a : [H][W]f32) (k : [3][3]f32) => a |> pad2D(1) |> slide2D(3, 1)"
                                  " |> map2D(fun w => dot(join(k), join(w)))");
  CHECK(contains(code, "*(const hoist_floatx8*)&a["));
  CHECK(contains(c_text("topdown(vectorize(8))", "fun (a : [N]f32) => map(fun x => max(x, 0.0), a)"),
                 "hoist_max_floatx8(*"));
}

TEST_CASE("vectors: a loop that stays scalar says why") {
  const auto says = [](const std::string& body, const char* reason) {
    const std::vector<std::string> warnings = obstacles_of("id", "fun (a : [N]f32) => " + body);
    return warnings.size() == 1 && contains(warnings[0], reason);
  };
  CHECK(says("mapVec(neg, a)", "not a constant"));
  CHECK(says("mapVec(fun i => ifold(fun s j => s + get(j, a), 0.0, i), indices(4))", "a different count"));
  CHECK(says("mapVec(fun i => sum(toMem(map(fun x => x * i, take(3, a)))), indices(4))",
             "an array of its own"));
}

TEST_CASE("vectors: partial results at any length") {
  const Term program = parse(
      "fun (a : [N]f32) (b : [N]i32) => [dot(a, a), reduce(max, -inf, a), reduce(min, 2, a), sum(b), "
      "reduce(add, 5, a)]");
  const std::string strategy = "body(body(all(vectorizeReduction(4, 2))))";
  CHECK(contains(hoist::lower::generate_c(lowered(strategy, program)), "hoist_max_floatx8"));
  check_agreement(strategy, program, {{{1}, {1}}, {{8}, {8}}, {{100}, {100}}});
}

TEST_CASE("vectors: a parallel loop of scalar steps does not join the one around it") {
  const std::string start = "fun (a : [M][N]f32) => mapPar(";
  CHECK(c_text("id", start + "mapPar(add(1)), a)") == c_text("id", start + "mapSeq(add(1)), a)"));
}
