#include <doctest/doctest.h>

#include "hoist/lint/check.hpp"
#include "hoist/lint/document.hpp"
#include "hoist/lint/explain.hpp"
#include "language/lint/findings.hpp"

namespace hoist::test {

TEST_CASE("a good pack has no findings") {
  CHECK_EQ(findings_of("", R"(
    rule addZero: ?x + 0 => ?x
    rule mulZero: ?_x * 0 => 0
    rule small: size(?x) => 1 where simple(?x) == 0
    rule inCondition: nothing => 0
    strategy simple = inCondition
    strategy simplify = norm(addZero <+ mulZero <+ small)
    test simplify: (a * 0 + 0) + size(nothing) => 0 + 1
    test addZero: 0 + a fails
  )"),
           "");
}

TEST_CASE("on request, a check says which rules are not compiled, and why") {
  pack::Library library;
  const pack::Pack& checked = library.load_text("tested", R"(operator add: assoc comm
operator mul: comm
function first([?x, ?...]) = ?x
rule fold(n): ?a:int * f(?b) => $(?a * first(?b) + n) where ?a > 0
rule cancel: ?x + neg(?x) => 0
rule name: new => $(fresh("t")))");
  std::string said;
  for (const pack::Finding& finding : pack::check(library, checked, {.fast_path = true}).findings) {
    if (finding.code == "slow-rule") said += finding.diagnostic.message + "\n";
  }
  CHECK_EQ(
      said,
      "this clause of 'first' is not compiled: its pattern has a run\n"
      "the rule 'cancel' is compiled only in part: its associative operator may meet more than two operands\n"
      "the rule 'name' is not compiled: it calls 'fresh', which may have effects\n");
}

TEST_CASE("a test that does not hold says how") {
  const std::string rules = "rule r: f(?x, ?x) => ?x\nrule loop: l(?x) => l(l(?x))\n";
  CHECK_EQ(findings_of("failed-test", rules + "test r: f(a, a) => b"),
           "3:1: this test does not hold: the result is another term\n  expected: b\n  got:      a");
  CHECK_EQ(findings_of("failed-test", rules + "test r: f(a, a) fails"),
           "3:1: this test does not hold: the strategy should fail, but gives a");
  CHECK(contains(findings_of("failed-test", rules + "test r: f(a, b) => a"),
                 "r failed\n  nearest miss: r at the root: ?x was"));
  CHECK(
      contains(findings_of("failed-test", rules + "test repeatN(2000000, loop): l(a) fails"), "out of fuel"));
}

TEST_CASE("a check builds every strategy, also one that no test runs") {
  CHECK_EQ(errors_from([] { return findings_of("", "strategy s = child(-1, id)\nstrategy t = s ; s"); }),
           "1:14: 'child' takes a number that is 0 or more");
}

TEST_CASE("a test's result may differ by the file's assoc and comm, but not by its unit") {
  const std::string laws = "operator add: assoc comm unit(0)\n";
  CHECK_EQ(findings_of("failed-test", laws + "test id: f(a + (b + c)) => f(c + a + b)"), "");
  CHECK_NE(findings_of("failed-test", laws + "test id: a + 0 => a"), "");
  CHECK_NE(findings_of("failed-test", laws + "test id: a * b => b * a"), "");
  CHECK_NE(findings_of("failed-test", "operator add: assoc\ntest id: a + b => b + a"), "");
}

TEST_CASE("a shadowed rule is shown with the one that shadows it") {
  CHECK_EQ(
      findings_of("shadowed-rule",
                  "rule any: f(?x) => a\nrule one: f(1) => b\nstrategy t = any\nstrategy s = norm(t <+ one)"),
      "2:6: the rule 'one' never fires: 'any' applies wherever it does [1] [4]");
  CHECK(is_shadowed("f(?x, ?y) => 0", "f(?z, ?z) => 1"));
  CHECK(is_shadowed("f(?xs...) => 0", "f(1, ?ys...) => 1"));
  CHECK(is_shadowed("?f(?x) => 0", "g(1) => 1"));
  CHECK(is_shadowed("fun x => ?b[x] => 0", "fun y => ?c => 1"));
  CHECK(is_shadowed("f(?x) => 0 where isInt(?x)", "f(?y) => 1 where isInt(?y), ?y > 0"));
  CHECK(is_shadowed("?x + 0 => 0", "0 + ?y => 1", "operator add: comm"));
  CHECK_FALSE(is_shadowed("?x + 0 => 0", "0 + ?y => 1"));
  CHECK(is_shadowed("?f(?x) => 0", "?g(h(?y)) => 1"));
  CHECK(is_shadowed("fun x => ?b[x] => 0 where isInt(?b[1])", "fun y => ?c[y] => 1 where isInt(?c[1])"));
  CHECK_FALSE(is_shadowed("k(?f(?xs...)) => 0", "k(?y) => 1"));
  CHECK_FALSE(is_shadowed("fun x => ?f(x) => 0", "fun x => ?b[x] => 1"));
  CHECK_FALSE(is_shadowed("f(1) => 0", "f(?x) => 1"));
  CHECK_FALSE(is_shadowed("f(?z, ?z) => 0", "f(?x, ?y) => 1"));
  CHECK_FALSE(is_shadowed("f(?x) => 0", "f(?ys...) => 1"));
  CHECK_FALSE(is_shadowed("fun y => ?c => 0", "fun x => ?b[x] => 1"));
  CHECK_FALSE(is_shadowed("f(?x) => 0 where not(isInt(?x))", "f(?y) => 1"));
}

TEST_CASE("rules that keep a loop going are found") {
  CHECK_EQ(findings_of("looping-rule", "rule swap: ?a + ?b => ?b + ?a\nstrategy s = norm(swap)"),
           "1:6: the result of 'swap' matches it again, so 'norm' does not end on ?a + ?b [2]");
  CHECK_EQ(findings_of("looping-rules", "rule ab: a => b\nrule ba: b => a\nstrategy s = repeat(ab <+ ba)"),
           "1:6: 'ab' and 'ba' undo each other, so 'repeat' does not end on a [2] [3]");
  const std::string grow = "rule grow: f(?x) => g(f(?x))\n";
  CHECK_NE(findings_of("looping-rule", grow + "strategy go(s) = innermost(s)\nstrategy s = go(grow)"), "");
  CHECK_EQ(findings_of("looping-rule", grow + "strategy s = repeat(grow) ; tryAll(grow)"), "");
  CHECK_EQ(findings_of("looping-rule",
                       "rule sort: ?a + ?b => ?b + ?a where precedes(?b, ?a)\nstrategy s = norm(sort)"),
           "");
  CHECK_EQ(findings_of("looping-rule",
                       "rule go: go => n(1000)\nrule down: n(?k) => n(?j) where ?k > 0, ?j = eval(?k - 1)\n"
                       "strategy s = norm(rules)"),
           "");
}

TEST_CASE("what cannot fail is found under norm and in a choice") {
  const std::string rule = "rule r: a => b\n";
  CHECK_EQ(findings_of("cannot-fail", rule + "strategy s = norm(try(r))"),
           "2:14: 'norm' of a strategy that cannot fail never looks below the root");
  CHECK_NE(findings_of("cannot-fail", rule + "strategy t(s) = all(s)\nstrategy s = norm(t(repeat(r)))"), "");
  CHECK_EQ(findings_of("cannot-fail", rule + "strategy t(s) = all(s)\nstrategy s = norm(t(r) <+ try(r) ; r)"),
           "");
  CHECK_EQ(findings_of("dead-choice", rule + "strategy s(t) = try(t) <+ r"),
           "2:27: this side of the choice never runs [2]");
  CHECK_EQ(findings_of("dead-choice", rule + "strategy s = r <+ one(r) <+ r"),
           "2:29: this side of the choice has been tried already [2]");
  CHECK_EQ(findings_of("dead-choice", rule + "strategy s = r <+ one(s) <+ id"), "");
}

TEST_CASE("what is unused or untested is found") {
  CHECK_EQ(findings_of("unused-variable", "rule r: f(?x, ?y, ?_z, ?w, ?w) => ?x"),
           "1:15: '?y' is never used");
  CHECK_EQ(findings_of("unused-parameter", "rule r(n, m): a => m\nstrategy s(t, k) = r(1, k + 1)"),
           "1:8: the parameter 'n' is never used\n2:12: the parameter 't' is never used");
  const std::string rules =
      "rule a: a => b\nrule b: b => c\n## For others.\nrule c: c => d\ntest c: c => d\n";
  CHECK_EQ(findings_of("unused-rule", rules + "strategy s = a"), "2:6: no strategy uses the rule 'b'");
  CHECK_EQ(findings_of("unused-rule", rules), "");
  CHECK_EQ(findings_of("untested-rule", rules + "test rules: a => b\ntest b: a fails"),
           "2:6: no test fires the rule 'b'");
}

TEST_CASE("slips of the pen are found") {
  CHECK_EQ(findings_of("similar-symbol", "rule r: transpose(transpse(?x)) => ?x\ntest r: transpose(a) fails"),
           "1:19: 'transpse' occurs only here, and is one letter away from 'transpose'");
  CHECK_NE(findings_of("similar-symbol", "rule r: mpa(?f, ?x) => ?x\ntest r: map(f, a) fails"), "");
  CHECK_EQ(findings_of("similar-symbol", "rule r: max(?f, ?x) => pad3(?x)\ntest r: map(f, pad2(a)) fails"),
           "");
  CHECK_NE(findings_of("unevaluated-comparison", "rule r: f(?n) => a where ?n % 2 == 0"), "");
  CHECK_EQ(findings_of("unevaluated-comparison", "rule r: f(?n) => a where eval(?n % 2) == 0"), "");
}

TEST_CASE("arithmetic is compared without eval only where a shape may be meant") {
  CHECK_EQ(findings_of("unevaluated-comparison", "rule r: f(?n) => a where isInt(?n), ?n % 2 != 0"),
           "1:37: '!=' compares terms as they are written, and does not evaluate arithmetic");
  const auto fix_for = [](const std::string& conditions) {
    pack::Library library;
    const pack::Pack& loaded = library.load_text(
        "p", "strategy run = id\nstrategy floor = id\nrule r(k): f(?a, ?b, ?c) => a where " + conditions);
    std::string fixes;
    for (const pack::Finding& finding : pack::check(library, loaded).findings) {
      if (finding.code == "unevaluated-comparison") fixes += finding.diagnostic.fix;
    }
    return fixes;
  };
  CHECK_EQ(fix_for("?a % k == 0"), "write eval(mod(?a, k)) == 0");
  CHECK_EQ(fix_for("or(isList(?a), not(1 != abs(?a)))"), "write 1 != eval(abs(?a))");
  CHECK_EQ(fix_for("0 = floorMod(?a, 2)"), "write 0 = eval(floorMod(?a, 2))");
  CHECK_EQ(fix_for("?a + ?b == ?c, isInt(?c)"), "write eval(?a + ?b) == ?c");
  CHECK_EQ(fix_for("?n = sizeOf(?a), ?b == ?n + 1"), "write ?b == eval(?n + 1)");
  CHECK_EQ(fix_for("?a % 2 == ?b % 2"), "write eval(mod(?a, 2)) == eval(mod(?b, 2))");
  for (const char* conditions :
       {"?a == ?b + 1", "?a != 1 + 1", "?a + ?b == ?b + ?c", "isInt(?a), ?a + 1 = ?b", "run(?a + 1) == 2",
        "run(?a + 1 == 2) == true", "floor(?a) == 2"}) {
    CAPTURE(conditions);
    CHECK_EQ(fix_for(conditions), "");
  }
}

TEST_CASE("a failure is explained on the term that the failing part met") {
  const pack::Library library =
      library_of("rule ab: a => b\nrule same: f(?x, ?x) => ?x\nstrategy s = one(ab) ; same");
  const auto why = [&](const char* strategy, const char* input) {
    return pack::explain_failure(library, *library.plan(strategy), term::parse(input));
  };
  CHECK(why("s", "f(a, a)").starts_with("by then the term was f(b, a)\nnearest miss: same at the root"));
  CHECK_EQ(why("ab", "g(g(a))"),
           "ab applies at 0.0, in a; a rule is tried only at the root, and topdown(ab) looks further");
  CHECK_EQ(why("same", "z"), "");
}

TEST_CASE("a pack's reference holds its comments, definitions and tests") {
  pack::Library library;
  CHECK_EQ(pack::document(
               library.load_text("p",
                                 "## About.\n\noperator add: comm\n## Why.\nrule r(n): a => n for reals\n"
                                 "strategy s = r(1)\ntest r(2): a => 2\ntest s: a => 1\ntest id: a => a")),
           "# p\n\nAbout.\n\n```hoist\noperator add: comm\n```\n\n"
           "## `r(n)`\n\nWhy.\n\nHolds for real numbers: it may change a floating-point result.\n\n"
           "```hoist\nrule r(n): a => n for reals\n\ntest r(2): a => 2\n```\n\n"
           "## `s`\n\n```hoist\nstrategy s = r(1)\n\ntest s: a => 1\n```\n\n"
           "## Other tests\n\n```hoist\ntest id: a => a\n```\n");
}

}  // namespace hoist::test
