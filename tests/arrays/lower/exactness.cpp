// Where compiled code once differed from the interpreter, or refused what the interpreter takes.

#include "programs.hpp"

using namespace programs;
using hoist::term::parse;
using hoist::test::contains;
using hoist::test::run_hoist;

namespace {

std::string printed_value(const std::string& program) {
  return hoist::term::print(hoist::array::evaluate(parse(program)));
}

std::string run_on(const std::string& program, const std::string& csv) {
  const auto result = run_hoist({"run", "-e", program, "-i", "-"}, csv);
  return result.succeeded() ? result.out : result.err;
}

}  // namespace

TEST_CASE("exactness: hoist run keeps integers exact, and hoist compile warns that it does not") {
  const std::string counting = "fun (a : [N]f32) => build(N, fun i => 16777217 + i)";
  CHECK(run_on(counting, "0,0\n") == "16777217\n16777218\n");
  CHECK(run_on("fun (a : [N]f32) => zip(a, build(N, fun i => 16777217 + i))", "0.5\n") == "0.5,16777217\n");
  CHECK(run_on("fun (a : [N]f32) => zip(a, indices(N))", "0.1\n") == "0.1,0\n");
  CHECK(run_on("fun (a : [N]int) => a", "-9007199254740993.0,9.007199254740993E+15,1e17\n") ==
        "-9007199254740993\n9007199254740993\n100000000000000000\n");
  const auto compiled = run_hoist({"compile", "-e", counting});
  CHECK(contains(compiled.out, "(float* restrict out"));
  CHECK(contains(compiled.err, "rounds large integers"));

  const hoist::test::TemporaryDirectory folder;
  const std::string next = "fun (a : [N]int) => map(add(1), a)";
  REQUIRE(run_hoist({"run", "-e", next, "-i", "-", "-o", folder.file("a.npy")},
                    "9007199254740993,9223372036854775805\n")
              .succeeded());
  CHECK(run_hoist({"run", "-e", next, "-i", folder.file("a.npy")}).out ==
        "9007199254740995\n9223372036854775807\n");
}

TEST_CASE("exactness: a cell that only its double makes an integer is refused as one") {
  for (const std::string cell : {"-9223372036854775809", "9007199254740992.5"}) {
    CHECK(contains(run_on("fun (a : [N]int) => a", "1," + cell + "\n"), "but the parameter 'a' has type"));
    CHECK(run_on("fun (a : [N]f64) => map(fun x => x - x, a)", "1," + cell + "\n") == "0\n0\n");
  }
  CHECK(run_on("fun (a : [N]int) => a", "-9223372036854775808\n") == "-9223372036854775808\n");
}

TEST_CASE("exactness: the C compiler fuses no product") {
  CHECK(run_on("fun (a : [2]f64) => let x = get(0, a) in let y = get(1, a) in sqrt(x * x - y * y)",
               "0.1,0.1\n") == "0\n");
  const std::string sums = "fun (a : [N]f32) => dot(a, a)";
  CHECK_FALSE(contains(c_text("id", sums), "hoist_fma"));
  CHECK(contains(c_text("normalize ; fuseSums", sums), "hoist_fma"));
}

TEST_CASE("exactness: an empty array keeps its inner lengths") {
  const std::string empty = "take(0, [[1.0, 2.0, 3.0]])";
  CHECK(printed_value("map(sum, transpose(" + empty + "))") == "[0, 0, 0]");
  CHECK(printed_value("length(transpose(map(fun r => pad(1, 1, r), " + empty + ")))") == "5");
  CHECK(printed_value("length(transpose(build(0, fun i => [1 / i, get(i + 7, [1])])))") == "2");
  CHECK(printed_value("padConst(1, 0, 7, " + empty + ")") == "[[7, 7, 7]]");
  CHECK(printed_value("transpose(transpose([[], []]))") == "[[], []]");
}

TEST_CASE("exactness: a name may be one that C's headers have") {
  check_agreement(
      "id",
      parse(
          "fun (SIZE_MAX : [BYTE_ORDER]i32) (llround : [WNOHANG]f32) (math_errhandling : f32) =>"
          " pair(SIZE_MAX, map(fun FP_NAN => exp(FP_NAN) * FP_NAN + math_errhandling, pad(1, 1, llround)))"),
      {{{2}, {3}, {}}});
}

TEST_CASE("exactness: windows and chunks need not end with their array") {
  CHECK(printed_value("slide(3, 2, indices(6))") == "[[0, 1, 2], [2, 3, 4]]");
  check_agreement("id", parse("fun (a : [N]f32) => map(sum, slide(3, 2, a))"), {{{114}}, {{3}}, {{4}}});
  check_agreement("id", parse("fun (a : [N]f32) => zip(map(sum, slide(2, 2, a)), map(sum, split(2, a)))"),
                  {{{6}}});
  check_agreement("topdown(splitReduce(32))", parse("fun (a : [N]f32) => reduce(add, 0.0, a)"),
                  {{{100}}, {{64}}});
}

TEST_CASE("exactness: derivatives at a base of zero, through layouts, and for a matrix") {
  const auto derived = [](const std::string& program) {
    std::string plain =
        hoist::term::print(hoist::array::evaluate(rewritten("differentiate", parse(program))));
    CHECK(hoist::term::print(hoist::array::evaluate(rewritten("fastGradient", parse(program)))) == plain);
    return plain;
  };
  CHECK(derived("derivative(fun e => pow(0.0, e), 1.0)") == "0.0");
  CHECK(derived("derivative(fun e => pow(0.0, e), 0.5)") == "0.0");
  CHECK(derived("derivative(fun x => pow(x, 0.0), 0.0)") == "0.0");
  CHECK(derived("gradient(fun v => sum(map(fun x => f32(x) * x + x * u8(x), v)), [1.5, 2.0])") ==
        "[4.0, 6.0]");
  CHECK(derived("gradient(fun v => sqrt(get(0, v)) + get(1, v), [0.0, 1.0])") == "[inf, 1.0]");
  CHECK(derived("gradient(fun v => sum(map(fun x => select(x > 1.0, x * x, x), v)), [1.0, 3.0])") ==
        "[1.0, 6.0]");
  CHECK(
      derived(
          "gradient(fun v => sum(map(fun r => get(0, r) * get(1, r), split(2, v))), [1.0, 2.0, 3.0, 4.0])") ==
      "[2.0, 1.0, 4.0, 3.0]");
  CHECK(derived("gradient(fun v => sum(join(slide(2, 1, padConst(1, 0, 0.0, pad(0, 1, v))))), [1.0, 2.0])") ==
        "[2.0, 3.0]");
  CHECK(derived("gradient(fun m => sum(join(map2D(fun x => x * x, m))), [[1.0, 2.0], [3.0, 4.0]])") ==
        "[[2.0, 4.0], [6.0, 8.0]]");
  CHECK(run_hoist({"run", "-s", "fastGradient", "-e",
                   "fun (a : [M][N]f64) => gradient(fun m => dot(get(0, m), get(1, m)), a)", "-i", "-"},
                  "1,2\n3,4\n")
            .out == "3,4\n1,2\n");
}
