#include <doctest/doctest.h>

#include <map>
#include <string>

#include "harness/harness.hpp"
#include "hoist/builtin.hpp"
#include "hoist/term/parser.hpp"
#include "hoist/term/printer.hpp"
#include "hoist/verify/sound.hpp"

#ifdef HOIST_HAS_ARRAY
#include "hoist/array/interpreter.hpp"
#endif

namespace soundness_test {
namespace {

using hoist::Term;
using hoist::pack::Library;
using hoist::term::parse;

/// Returns the number of rules.
std::size_t check_every_rule(const Library& library, const hoist::pack::Pack& pack) {
  const auto verdicts = check_soundness(library, pack, {.trials = 30});
  for (const hoist::pack::RuleVerdict& verdict : verdicts) {
    if (verdict.rewrites_syntax) continue;
    // These rewrite no terms. The tests of `lower` compare the C with them and without.
    if (pack.name == "loops" && verdict.rule->native) continue;
    CHECK_MESSAGE(verdict.status == hoist::pack::RuleVerdict::Status::passed, pack.name, ": ",
                  verdict.message());
  }
  return verdicts.size();
}

Term rewritten(const char* strategy, const char* input) {
  Library library(hoist::builtin::registry());
  for (const char* pack : {"arith", "fusion", "transpose"}) library.load(pack);
  const auto result = library.strategy(strategy)(parse(input));
  return result ? *result : Term::call("fails");
}

}  // namespace

TEST_CASE("every rule of every built-in pack is sound") {
  const Library library(hoist::builtin::registry());
  std::size_t rules = 0;
  for (const hoist::pack::Pack* pack : library.packs()) {
    // ONNX's operators have no meanings here. The tests of its adapter evaluate models before and after.
    if (pack->name != "onnx") rules += check_every_rule(library, *pack);
  }
  CHECK(rules > 50);
}

TEST_CASE("the example packs pass their tests and the linter, and are sound") {
  const std::map<std::string, std::size_t> least_rules{{"bits", 60},        {"index", 60}, {"logic", 15},
                                                       {"polynomials", 15}, {"query", 15}, {"typed", 6}};
  for (const auto& [name, least] : least_rules) {
    const std::string path = hoist::test::source_path("examples/packs/" + name + ".hoist");
    const auto checked = hoist::test::run_hoist({"check", path});
    CHECK_MESSAGE(checked.status == 0, checked.err);
    CHECK_MESSAGE(!hoist::test::contains(checked.out + checked.err, "warning:"), checked.out, checked.err);
    Library library(hoist::builtin::registry());
    CHECK(check_every_rule(library, library.load(path)) >= least);
  }
}

TEST_CASE("inlining lets respects shadowing") {
  CHECK(rewritten("norm(inline) ; simplify", "let y = 1 in let y = y + y + y + y in y + y") ==
        Term::integer(8));
  CHECK(rewritten("innermost(inline)", "let x = y in fun y => x + y") == parse("fun z => y + z"));
}

TEST_CASE("simplify keeps floating-point results") {
  CHECK(rewritten("child(1, simplify) ; inline ; simplify", "let x = inf in x * 0.0") == parse("nan"));
  CHECK(rewritten("child(1, simplify) ; inline ; simplify", "let x = inf in x - x") == parse("nan"));
  CHECK(rewritten("child(1, simplify) ; inline ; simplify", "let x = 1 in (1e20 + x) - 1e20") ==
        parse("0.0"));
}

TEST_CASE("rules tell the zeros apart, and take a NaN for itself") {
  CHECK(rewritten("zipSame", "zip([0.0], [-0.0])") == parse("fails"));
  CHECK(rewritten("zipSame", "zip([nan], [nan])") == parse("map(fun x => pair(x, x), [nan])"));
}

TEST_CASE("fusion under traversals") {
  CHECK(rewritten("topdown(mapFusion)", "map(g, map(f, xs))") == parse("map(fun x => g(f(x)), xs)"));
  CHECK(rewritten("norm(mapFusion) ; BENF", "map(f, map(g, map(h, x)))") ==
        parse("map(fun a => f(g(h(a))), x)"));
  CHECK(rewritten("tryAll(mapFusion)", "join(map(f, map(g, x)))") == parse("join(map(fun a => f(g(a)), x))"));
  CHECK(rewritten("alltd(mapFusion)", "join(map(f, map(g, x)))") == parse("fails"));
  CHECK(rewritten("topdown(mapFusion)", "fun g x => map(g, map(fun y => x + y, x))") ==
        parse("fun g x => map(fun a => g((fun y => x + y)(a)), x)"));
}

#ifdef HOIST_HAS_ARRAY
TEST_CASE("the standard meanings agree with the array interpreter") {
  const Term programs =
      parse(R"(let xs = [3, 1, 4, 1, 5, 9] in let m = [[1, 2, 3], [4, 5, 6], [7, 8, 10]] in [
    split(2, xs), join(m), transpose(split(3, xs)), slide(2, 2, xs), slide(3, 1, xs), pad(2, 1, xs),
    padConst(1, 2, 7, xs), extend(8, xs), take(2, xs), drop(2, xs), zip(xs, xs), unzip(zip(xs, xs)),
    reduce(sub, 1, xs), ifold(fun s i => 2 * s + i, 1, 4), build(3, fun i => i * i), sum(xs), dot(xs, xs),
    map2D(neg, m), pad2D(1, m), pad2D(1, 2, m), pad2D(0, 1, 2, 1, m), padConst2D(1, 0, m),
    padConst2D(0, 1, 2, 1, 9, m), slide2D(2, m), slide2D(1, 2, m), slide2D(2, 1, 3, 1, m),
    circularBuffer(3, xs), rotateValues(2, xs), asScalar(asVector(2, xs)), toMem(xs), ceilDiv(7, 2),
    -7 / 2, -7 % 2, get(4, xs), length(m)])");
  const Term& cases = programs[1][1];
  std::string pack;
  for (std::size_t i = 0; i < cases.arity(); ++i) {
    const Term program = programs.with_child(1, programs[1].with_child(1, cases[i]));
    pack += "rule case" + std::to_string(i) + ": " + hoist::term::print(program) + " => " +
            hoist::term::print(hoist::array::evaluate(program)) + "\n";
  }
  Library library;
  CHECK(check_every_rule(library, library.load_text("agreement", pack)) == cases.arity());
}
#endif

}  // namespace soundness_test
