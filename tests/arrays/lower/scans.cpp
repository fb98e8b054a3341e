// `scan`, `scatter` and `scatterBy`.

#include <hoist/support/diagnostic.hpp>

#include "programs.hpp"

namespace scans_test {
namespace {

using namespace programs;
using hoist::term::parse;
using hoist::test::contains;

std::string value_of(const std::string& program) {
  return hoist::term::print(hoist::array::evaluate(parse(program)));
}

}  // namespace

TEST_CASE("scans: a scan gives every total, and a scatter combines in order what is inside its array") {
  CHECK(value_of("scan(sub, 10, [1, 2, 3])") == "[9, 7, 4]");
  CHECK(value_of("scan(add, 0, [])") == "[]");
  CHECK(value_of("scatter(fun s x => s * 10 + x, [0, 0, 7], [1, 3, 1, -1, 0], [1, 2, 3, 4, 5])") ==
        "[5, 13, 7]");
  CHECK(value_of("[0.5, 2.5, 0.25] |> scatterBy(i32, add, [0, 0, 0])") == "[0.75, 0, 2.5]");
  CHECK_THROWS_WITH_AS(value_of("scatter(add, [0], [0.5], [1])"),
                       doctest::Contains("a position must be an integer"), hoist::support::InputError);
  CHECK_THROWS_WITH_AS(value_of("scatter(add, [0], [0, 0], [1])"), doctest::Contains("arrays of one length"),
                       hoist::support::InputError);
}

TEST_CASE("scans: C gives what the interpreter gives") {
  const char* const parts[] = {
      "scan(add, 0, map(abs, ks))",
      "scan(fun s r => map(fun p => fst(p) + snd(p), zip(s, r)), get(0, a), map(scan(add, 0), a))",
      "scan(fun s r => build(4, fun i => get(3 - i, s) - get(i, r)), [0, 0, 0, 1], a)",
      "scan(fun s k => pair(snd(s), fst(s) + k), pair(0, 1), ks)",
      "take(1, scan(max, -inf, join(a)))",
      "transpose(mapVec(scan(add, 0), transpose(a)))",
      "scatter(add, [1, 2, 3], ks, map(sum, a))",
      "scatter(fun s r => build(4, fun i => get(3 - i, s) + get(i, r)), a, ks, a)",
      "scatterBy(id, fun s k => pair(snd(s) + get(k, [5, 6]), fst(s)), zip([1, 2], [0.5, 1.5]), ks)",
      "scatterBy(fun x => i8(x) + 2, max, build(N, fun i => -9), map(neg, join(a)))",
      "take(1, scatterBy(u8, add, get(0, a), ks))",
      "reduce(fun h r => scatterBy(i32, add, h, r), [0, 0, 0], a)",
      "reduce(fun h r => scatterBy(i32, fun s x => s + get(0, h), h, r), [1, 2, 3], a)",
      "mapPar(fun r => sum(scatterBy(i16, add, build(N, fun i => 0), r)), a)",
  };
  std::string all = "0.0";
  for (const char* part : parts) all = "pair(" + std::string(part) + ", " + all + ")";
  check_agreement("id", parse("fun (a : [N][4]f32) (ks : [N]i8) => " + all), {{{1, 4}, {1}}, {{9, 4}, {9}}});
}

TEST_CASE("scans: a scan by vectors is right at any length, and says why if it cannot be one") {
  const Term program = parse(
      "fun (xs : [N]f32) (ks : [N]i8) => pair(scan(add, 5, xs), pair(scan(max, -3, map(neg, ks)), "
      "pair(scan(add, 0, ks),"
      " pair(scan(fun s k => let t = u16(k) * 2 + 1 in (t + t * t + 1) * s, 3, ks), pair(drop(1, scan(min, "
      "2.0, pad(1, 2, xs))),"
      " take(N, scan(add, 0, indices(N + 1))))))))");
  const std::string strategy = "normalize ; tryAll(vectorizeScan)";
  std::vector<std::string> warnings;
  CHECK(contains(hoist::lower::generate_c(lowered(strategy, program), {}, warnings),
                 "__builtin_shufflevector"));
  CHECK(warnings.empty());
  check_agreement(strategy, program, {{{1}, {1}}, {{64}, {64}}, {{139}, {139}}});

  const Term differences = parse("fun (xs : [N]f32) => scanVec(sub, 0, xs)");
  (void)hoist::lower::generate_c(lowered("id", differences), {}, warnings);
  CHECK((warnings.size() == 1 && contains(warnings[0], "its step is not the sum")));
}

TEST_CASE("scans: a prefix sum and a histogram each take one pass, and store nothing else") {
  const std::string sums = hoist::lower::generate_c(lowered("id", example("prefix_sum")));
  CHECK(count_of(sums, "for (") == 1);
  const std::string counts = hoist::lower::generate_c(lowered("id", example("histogram")));
  CHECK(count_of(counts, "H * W") == 1);
  CHECK_FALSE(contains(counts, "if ("));  // every `u8` is a position
  CHECK_FALSE(contains(c_text("id", "fun (xs : [N]f32) => scatter(add, [0, 0], map(i32, xs), map(exp, xs))"),
                       "hoist_allocate"));
  CHECK_FALSE(contains(c_text("id", "fun (xs : [N]f32) => scan(add, 0, map(exp, xs))"), "hoist_allocate"));
}

}  // namespace scans_test
