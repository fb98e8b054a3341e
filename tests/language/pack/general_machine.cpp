// The limits and the corners of the general machine. one_engine.cpp holds it to the combinators at random.

#include <doctest/doctest.h>

#include "hoist/machine/native.hpp"
#include "hoist/pack.hpp"
#include "hoist/support/files.hpp"
#include "on_machine.hpp"

namespace general_machine {
namespace {

using hoist::StopReason;
using hoist::Term;
using hoist::term::parse;
using hoist::test::machine_result;

hoist::pack::Library loaded(const std::string& text, hoist::pack::LibraryOptions options = {}) {
  hoist::pack::Library library({}, std::move(options));
  library.load_text("tested", text);
  return library;
}

/// What the machine makes of a term by itself, as text; empty if it does not get there.
std::string normal(const std::string& pack, const std::string& term) {
  const Term result = machine_result(loaded(pack), "innermost(rules)", parse(term));
  return result ? hoist::term::print(result) : "";
}

const std::string folding =
    "rule sum: ?a:int + ?b:int => $(?a + ?b)\nrule product: ?a:int * ?b:int => $(?a * ?b)\n";

}  // namespace

TEST_CASE("the machine's integers have any size") {
  CHECK(normal(folding, "4611686018427387903 + 1") == "4611686018427387904");
  CHECK(normal(folding, "4611686018427387904 + -1 + -4611686018427387903") == "0");
  CHECK(normal(folding, "-4611686018427387904 + -1") == "-4611686018427387905");
  CHECK(normal(folding, "4294967296 * 4294967296 * 4294967296") == "79228162514264337593543950336");
  CHECK(normal(folding + "rule big: f(18446744073709551616) => a\nrule any: f(?:int) => b",
               "[f(4294967296 * 4294967296), f(18446744073709551617), f(1), f(1.5)]") == "[a, b, b, f(1.5)]");
}

TEST_CASE("the machine keeps the names of binders, and compares terms without them") {
  CHECK(normal(folding, "g(fun x => x + (1 + 1), fun y => y + (1 + 1))") ==
        "g(fun x => x + 2, fun y => y + 2)");
  CHECK(normal(folding + "rule same: g(?f, ?f) => yes", "g(fun x => x, fun y => y)") == "yes");
}

TEST_CASE("a rule that is not compiled leaves the others on the machine") {
  const std::string beta = folding + "rule beta: (fun x => ?b[x])(?a) => ?b[?a]\n";
  CHECK(normal(beta, "(fun x => x * x)(1 + 2) + 1") == "10");
  CHECK(normal("operator add: assoc comm\n" + folding, "1 + x + 2 * 3") == "7 + x");
  const std::string fresh = folding + "rule name: new(?) => $(fresh(\"t\"))\n";
  CHECK(normal(fresh, "f(1 + 2)") == "f(3)");
  CHECK(normal(fresh, "f(new(1), new(1))").empty());
  CHECK(*loaded(fresh).strategy("innermost(rules)")(parse("f(new(1), new(1))")) == parse("f(t_1, t_2)"));
}

TEST_CASE("a unit leaves the rules for other symbols compiled, and they still see through it") {
  const std::string pack = R"(
operator mul: assoc comm unit(1)
operator add: assoc comm
rule inner: f(g(?x:int)) => ?x
rule same: h(?x, ?x) => yes
rule cancel: ?x + neg(?x) => 0)";
  CHECK(normal(pack, "[f(g(2)), f(1 * g(2)), f(g(2) * (1 * 1)), f(2 * g(2)), f(a)]") ==
        "[2, 2, 2, f(2 * g(2)), f(a)]");
  CHECK(normal(pack, "[h(a, a * 1), h(k(a * 1), k(a)), h(k(a, b), k(b, a))]") ==
        "[yes, yes, h(k(a, b), k(b, a))]");
  CHECK(normal(pack, "[neg(a) + a, a + b + neg(a), 1 * (a + b) + neg(a), a + neg(b)]") ==
        "[0, 0 + b, 0 + b, a + -b]");
}

TEST_CASE("first-order rules keep their own machine on a term that leads to no other rule") {
  const hoist::pack::Library library = loaded(R"(
rule plusZ: plus(z, ?n) => ?n
rule plusS: plus(s(?m), ?n) => s(plus(?m, ?n))
rule twice: twice(?n) => plus(?n, ?n) where run(plus(?n, z)) != z
rule sum: ?a:int + ?b:int => $(?a + ?b)
rule next: next(?n) => ?n + 1
strategy run = innermost(rules))");
  const hoist::pack::RuleSet rules = library.rule_sets("run").front();
  CHECK(!rules.suits_machine());
  CHECK(rules.suits_machine_on(parse("twice(s(1))")));
  CHECK(!rules.suits_machine_on(parse("twice(s(next(1)))")));
  CHECK(*library.strategy("run")(parse("f(twice(s(z)), twice(z))")) == parse("f(s(s(z)), twice(z))"));
  CHECK(*library.strategy("run")(parse("f(twice(s(z)), next(1))")) == parse("f(s(s(z)), 2)"));
}

TEST_CASE("a large choice is split into procedures, and keeps its order") {
  std::string pack;
  for (int n = 0; n < 900; ++n) {
    const std::string number = std::to_string(n);
    pack +=
        "rule r" + number + ": f(g" + std::to_string(n % 30) + "(?a:int, h" + std::to_string(n / 30) + "))";
    pack += " => $(?a + " + number + ") where ?a > 0\n";
  }
  CHECK(normal(pack + "rule last: f(?) => none",
               "[f(g7(1000, h29)), f(g7(0, h29)), f(g7(x, h0)), f(g7(1, h))]") == "[1877, none, none, none]");
}

TEST_CASE("a long computation has its garbage collected, and a deep one moves to the large stack") {
  CHECK(normal(R"(
rule done: count(0, ?l) => ?l
rule next: count(?n:int, w(?a, ?b, ?c, ?d, ?s)) => count($(?n - 1), w(?b, ?c, ?d, ?a, $(?s + ?n))))",
               "count(40001, w(a, f(b), 1.5, \"d\", 0))") == "w(f(b), 1.5, \"d\", a, 800060001)");
  CHECK(normal(folding + "rule none: upTo(0) => 0\nrule more: upTo(?n:int) => ?n + upTo($(?n - 1))",
               "upTo(30000)") == "450015000");
}

TEST_CASE("a cycle of any length stops the run and names its rules, in native code too") {
  const hoist::support::TemporaryDirectory cache;
  const std::string pack =
      "rule up: f(?n:int) => f($(?n + 1)) where ?n < 20000\nrule back: f(20000) => f(0)\n"
      "rule inside: g(?n:int) => h(g(?n))";
  for (const auto& compiler : {std::shared_ptr<hoist::pack::NativeCode>(),
                               hoist::pack::compile_natively({.cache_directory = cache.path()})}) {
    const hoist::Strategy<Term> run = loaded(pack, {{compiler}}).strategy("innermost(rules)");
    const auto result = run(parse("f(0)"));
    REQUIRE(result.stopped());
    CHECK(result.stop().reason == StopReason::cycle);
    CHECK(std::ranges::count(result.stop().rules, "up") == 1);
    CHECK(hoist::run(run, parse("g(0)"), {.fuel = 20'000}).stopped());
  }
}

TEST_CASE("the machine heeds fuel and cancellation") {
  const hoist::Strategy<Term> run = loaded("rule up: f(?n:int) => f($(?n + 1))").strategy("innermost(rules)");
  const auto dry = hoist::run(run, parse("f(0)"), {.fuel = 20'000});
  REQUIRE(dry.stopped());
  CHECK(dry.stop().reason == StopReason::fuel);
  CHECK(dry.stop().rules == std::vector<std::string>{"up"});
  const std::atomic<bool> cancel = true;
  const auto cancelled = hoist::run(run, parse("f(0)"), {.cancel = &cancel});
  REQUIRE(cancelled.stopped());
  CHECK(cancelled.stop().reason == StopReason::cancelled);
}

TEST_CASE("what the machine shares does not change how a result is printed") {
  std::string text = "[0 + 0";
  for (int i = 0; i < 200; ++i) text += ", f(g(a, b, c, d, e), g(a, b, c, d, e), 1 + 1)";
  const std::string printed = normal(folding, text + "]");
  CHECK(printed.starts_with("[0, f(g("));
}

TEST_CASE("a traversal on the machine rewrites a shared subterm once") {
  const hoist::pack::Library library = loaded(R"(
analysis depth(g(?x, ?)) = $(depth(?x) + 1)
analysis depth(?) = 0
rule cut: g(?x, ?) => 0 where depth(?x) >= 58
strategy below = all(below) ; try(cut))");
  Term doubled = parse("a");
  for (int i = 0; i < 60; ++i) doubled = Term::call("g", {doubled, doubled});
  for (const char* expression : {"tryAll(cut)", "below", "innermost(cut)"})
    CHECK(machine_result(library, expression, doubled) == parse("g(0, 0)"));
}

}  // namespace general_machine
