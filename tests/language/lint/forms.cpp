#include <doctest/doctest.h>

#include <string>
#include <vector>

#include "hoist/lint/document.hpp"
#include "hoist/lint/meanings.hpp"
#include "language/lint/findings.hpp"

namespace hoist::test {

TEST_CASE("a good pack in all the forms has no findings") {
  CHECK_EQ(findings_of("", R"pack(
    function mask(?w:int) = $(shiftLeft(1, ?w) - 1)
    function isSmall(?n) = $(?n < 10)
    function tidied(?x) = $(unwrap(?x))
    function tidied(?x) = ?x
    analysis low(?c:int) = ?c
    analysis low((?a + ?b | sum{exact: true}(?a, ?b))) = $(low(?a) + low(?b))
    merge low(?p, ?q) = $(max(?p, ?q))
    claim low(?t): low(?t) <= ?t
    rule unwrap: box(?x) => ?x
    rule sign: ?m @ (?x < 0) => never{of: ?m} where low(?x) >= 0, !(f(?...) = ?x)
    rule ones(w): inc(?:isSmall, ?x) => inc{width: w}($(mask(w)), $(tidied(?x)))
    rule value: ?x => $(?x + 1)
    strategy both = @pair(sign, value <+ ones(8)) <+ fail
    test both: pair(1 + 2 < 0, inc(1, box(y))) => pair(never{of: 1 + 2 < 0}, inc{width: 8}(255, y))
    test value: 1 => 2
    test $(mask(64)) => 0xFFFFFFFFFFFFFFFF
    test $(low(x)) fails
  )pack"),
           "");
}

TEST_CASE("a test of a value says what it found") {
  const std::string half =
      "function half(?n:int) = $(?n / 2)\nfunction half(?x) = $(fail(\"no number: \", ?x))\n";
  CHECK_EQ(findings_of("failed-test", half + "test $(half(1)) fails"),
           "3:1: this test does not hold: it should have no value, but gives 1 / 2");
  CHECK_EQ(findings_of("failed-test", half + "test $(half(x)) => 1"),
           "3:1: this test does not hold: it has no value: no number: x");
  CHECK(contains(findings_of("failed-test", "function f(?n) = $(f(?n + 1))\ntest $(f(0)) fails"),
                 "does not hold"));
}

TEST_CASE("shadowing knows tests, alternatives, aliases, attributes and values") {
  CHECK(is_shadowed("f(?, ?) => 1", "f(?x, ?x) => 2"));
  CHECK(is_shadowed("f(?c:int) => 1", "f(3) => 2"));
  CHECK(is_shadowed("f(?c:int) => 1", "f(?:int) => 2"));
  CHECK(is_shadowed("(f(?x) | g(?x)) => 1", "?m @ g(a) => ?m"));
  CHECK(is_shadowed("f(?x) => 1", "f{k: ?v}(?x) => 2"));
  CHECK(is_shadowed("f(?x) => 1 where $(?x + 1) > 2", "f(?y) => 2 where $(?y + 1) > 2"));
  CHECK_FALSE(is_shadowed("f(?x, ?x) => 1", "f(?, ?) => 2"));
  CHECK_FALSE(is_shadowed("f(?c:int) => 1", "f(?x) => 2"));
  CHECK_FALSE(is_shadowed("f(?c:symbol) => 1", "f(?x:int) => 2"));
  CHECK_FALSE(is_shadowed("f(?x) => 1", "(f(?x) | g(?x)) => 2"));
  CHECK_FALSE(is_shadowed("f(?x:symbol | ?x:list) => 1", "f(?x) => 2"));
  CHECK_FALSE(is_shadowed("f{k: 1}(?x) => 1", "f{k: ?v}(?x) => 2"));
  CHECK_FALSE(is_shadowed("f(?x) => $(?x + 1)", "f(?x) => 2"));
  CHECK_FALSE(is_shadowed("f(?x) => 1 where !(g(?) = ?x)", "f(?x) => 2"));
}

TEST_CASE("a clause is shadowed only by one that always has a value") {
  CHECK_EQ(findings_of("shadowed-clause", "function f(?n) = 1\nfunction f(0) = 0"),
           "2:10: this clause of 'f' is never reached: an earlier one has a value wherever it matches [1]");
  CHECK_EQ(findings_of("shadowed-clause", "function f(?n) = $(1 / ?n)\nfunction f(0) = 0"), "");
  CHECK_EQ(findings_of("shadowed-clause", "function g(1) = 1\nfunction f(?n) = [g(?n)]\nfunction f(0) = 0"),
           "");
  CHECK_EQ(findings_of("shadowed-clause", "analysis a(?) = 1\nmerge a(?p, ?) = ?p"), "");
}

TEST_CASE("a function that only calls itself is unused") {
  const std::string loop = "function f(s(?n)) = f(?n)\nfunction f(z) = 0\n";
  CHECK_EQ(findings_of("unused-function", loop + "rule r: a => b"), "1:10: nothing calls the function 'f'");
  CHECK_EQ(findings_of("unused-function", loop), "");
  CHECK_EQ(findings_of("unused-function", "## For others.\n" + loop + "rule r: a => b\ntest $(f(z)) => 0"),
           "");
}

TEST_CASE("a loop is found through a test") {
  CHECK_NE(findings_of("looping-rule", "rule up: f(?n:int) => f($(?n + 1))\nstrategy s = repeat(up)"), "");
}

TEST_CASE("a call that builds a term says what to write") {
  const std::string known =
      "rule step: a => b\nstrategy deep(s) = topdown(s)\nstrategy tidy = step\nfunction two(?) = 2\n";
  const auto fix = [&](const std::string& rule) { return fixes_of("uncalled", known + "rule r: " + rule); };
  CHECK_EQ(fix("f(?x) => ?y where ?y = step(?x)"), "write $(step(?x))");
  CHECK_EQ(fix("f(?x) => ?y where ?y = deep(step)(?x)"), "write $(deep(step)(?x))");
  CHECK_EQ(fix("f(?x) => ?y where ?y = deep(step, ?x)"), "write $(deep(step)(?x))");
  CHECK_EQ(fix("f(?x) => ?x where try(step)(?x) == b"), "write $(try(step)(?x))");
  CHECK_EQ(fix("f(?x) => g(eval(?x + 1))"), "write $(?x + 1)");
  CHECK_EQ(fix("f(?x) => g{k: two(?x)}(sizeOf(?x), tidy(?x))"),
           "write $(two(?x))\nwrite $(sizeOf(?x))\nwrite $(tidy(?x))");
  CHECK_EQ(fix("f(?x) => ?y where ?y = tidy(?x)"), "");
  CHECK_EQ(fix("f(?x) => step(?x) < not(?x)"), "");
  CHECK_EQ(fix("step(?x) => ?y where ?y = step(step(?x))"), "");
  CHECK_EQ(fix("eval(?a + ?b) => eval(?a) + eval(?b)"), "");
}

TEST_CASE("an unknown function is found where only a number or a truth value will do") {
  const auto fix = [](const std::string& condition) {
    return fixes_of("unknown-function", "strategy s = id\nrule r(k): f(?a) => 1 where " + condition);
  };
  CHECK_EQ(fix("eval(1 + unknown(?a)) > 0"), "define it: function unknown(...) = ...");
  CHECK_EQ(fix("not(isInteger(?a) && isAtm(?a))").ends_with("did you mean 'isAtom'?"), true);
  CHECK_EQ(fix("sizeof(?a) == 3"), "did you mean 'sizeOf'?");
  CHECK_EQ(fix("bitAnd(?a, 1) < 1"), "write $(bitAnd(?a, 1))");
  CHECK_EQ(fix("a > 0"), "for a pattern variable, write '?a'");
  CHECK_EQ(fix("eval(min(k, sizeOf(g(?a)))) > $(?a), ?a != g(1), ?b = s(not(g(?a))), not(?b) || true"), "");
  CHECK_EQ(fixes_of("unevaluated-comparison", "rule r: f(?a:int, ?b) => 1 where bitAnd(?a, 1) == ?b"),
           "write $(bitAnd(?a, 1)) == ?b");
}

TEST_CASE("a pattern that matches less than it seems to is found") {
  CHECK_EQ(findings_of("not-a-wildcard", "rule r: f(_) => 1"),
           "1:11: '_' is a symbol, and matches only itself");
  CHECK_EQ(findings_of("not-a-wildcard", "rule r: f(_) => 1\ntest r: f(_) => 1"), "");
  CHECK_EQ(fixes_of("not-a-wildcard", "rule r: f(?_, ?x) => 1 where g(?_) = ?x"), "write '?' for any term");
  CHECK_EQ(fixes_of("not-a-wildcard", "rule r: (f(?_) | g(?_)) => 1"), "");
  CHECK_EQ(findings_of("narrow-alias", "rule r: ?m @ ?a + ?b => ?m"), "1:9: '?m' names only '?a'");
  CHECK_EQ(findings_of("law-arity", "operator f: comm\nrule r: f(?a, 0, ?b) => f(?a, ?b)"),
           "2:9: the laws of 'f' apply to calls with two arguments, and this one has 3 [1]");
}

TEST_CASE("a comment silences a warning in a declaration or a file") {
  CHECK_EQ(findings_of("untested-rule", R"(## Documented.
# hoist: allow unused-rule, untested-rule  # why
rule a: 1 => 2
rule b: "# hoist: allow untested-rule" => 2
rule c: 3 => 4  # hoist: allow untested-rule
rule d: 4 => 5
rule e: 5  # hoist: allow untested-rule
  => 6)"),
           "4:6: no test fires the rule 'b'\n6:6: no test fires the rule 'd'");
  CHECK_EQ(findings_of("", "rule a: f(?x) => 2\nrule b: 1 => 2\n# hoist: allow-file untested-rule"),
           "1:11: '?x' is never used");
  CHECK_EQ(fixes_of("bad-allowance", "# hoist: allow-file untested-rules"), "did you mean 'untested-rule'?");
  CHECK_NE(findings_of("bad-allowance", "rule a: 1 => 2\n# hoist: allow untested-rule"), "");
  CHECK_NE(findings_of("failed-test", "test id: 1 => 2  # hoist: allow failed-test"), "");
}

TEST_CASE("a reference has each function once, with its clauses and its tests") {
  pack::Library library;
  const pack::Pack& loaded = library.load_text("p",
                                               "## Doubles.\nfunction f(0) = 0\nrule r: a => b\n## "
                                               "Else.\nfunction f(?n) = $(2 * ?n)\ntest $(f(1)) => 2");
  CHECK_EQ(pack::document(loaded),
           "# p\n\n## function `f`\n\nDoubles.\n\n```hoist\nfunction f(0) = 0\n## Else.\nfunction f(?n) = "
           "$(2 * ?n)\n\n"
           "test $(f(1)) => 2\n```\n\n## `r`\n\n```hoist\nrule r: a => b\n```\n");
}

TEST_CASE("a meaning of a standard symbol is reported where a rule and a program both use it") {
  const pack::Library library = library_of(
      "meaning div(?a, ?b) = floorDiv(?a, ?b)\nrule half: (2 * ?x + 1) / 2 => ?x\nrule zero: ?x + 0 => ?x");
  const auto warnings = [&](const char* strategy, const char* program) {
    return pack::other_meanings(library, strategy, std::vector{term::parse(program)});
  };
  REQUIRE_EQ(warnings("norm(rules)", "fun x => x / 2").size(), 1U);
  CHECK(contains(summary_of(warnings("half", "x / 2")[0]), "1:1: the pack 'p' gives '/' another meaning"));
  CHECK(warnings("norm(rules)", "x + 0").empty());
  CHECK(warnings("norm(zero)", "x / 2").empty());
}

}  // namespace hoist::test
