// `hoist trace origin` and `hoist trace reduce`.
#ifdef HOIST_HAS_BUILTIN

#include <doctest/doctest.h>

#include "session.hpp"

namespace trace_test {
namespace {

TEST_CASE("a subterm is followed through the steps that made, moved and changed it") {
  const Session session(
      "rule double: twice(?x) => ?x + ?x\nrule swap: pair(?a, ?b) => swapped(?b, ?a)\nrule dropOne: ?x * 1 "
      "=> ?x\n");
  REQUIRE(session.rewrite("topdown(double) ; swap ; topdown(dropOne)", "pair(twice(g(a * 1)), b * 2)")
              .succeeded());
  CHECK(session.hoist({"trace", "origin", "t", "1"}).out == R"(at 1: g(a) + g(a * 1)
  changed by step 3: dropOne at 1.0.0
    - a * 1
    + a
  moved by step 2: swap at root
    - pair(g(a * 1) + g(a * 1), b * 2)
    + swapped(b * 2, g(a * 1) + g(a * 1))
  made by step 1: double at 0
    - twice(g(a * 1))
    + g(a * 1) + g(a * 1)
from the input at 0: twice(g(a * 1))
)");
  CHECK(session.hoist({"trace", "origin", "t", "1.0.0"}).out.ends_with("from the input at 0.0.0.0: a\n"));
  CHECK(session.hoist({"trace", "origin", "t", "1", "--at", "1"}).out ==
        "at 1: b * 2\nfrom the input at 1: b * 2\n");
  CHECK(contains(session.hoist({"trace", "origin", "t", "0.5"}).err, "there is no child 5 at 0: b * 2"));
  CHECK(session.hoist({"trace", "origin", "t", "x"}).status == 2);
}

TEST_CASE("an origin leads through a reuse, and past renumbered variables") {
  const Session session("rule copy: twice(?x) => [?x, ?x]\nrule wrap: a => w(b)\n");
  REQUIRE(session.rewrite("copy ; tryAll(wrap)", "twice(g(a))").succeeded());
  const std::string shared = session.hoist({"trace", "origin", "t", "1.0"}).out;
  CHECK(contains(shared, "made by step 2: wrap"));
  CHECK(shared.ends_with("from the input at 0.0: a\n"));

  REQUIRE(
      session
          .hoist({"rewrite", "-s", "body(beta)", "-e", "fun y => (fun x => f(x, g(y)))(1)", "--trace", "t"})
          .succeeded());
  CHECK(session.hoist({"trace", "origin", "t", "0.1"}).out.ends_with("from the input at 0.0.0.1: g(y)\n"));
}

TEST_CASE("reduce gives up a run that does not end without one of its rules") {
  const Session session("rule stop: f(g(g(?))) => oops\nrule grow: f(?x) => f(g(?x))\n");
  REQUIRE(session.rewrite("repeat(bottomup(stop <+ grow))", "f(a)").succeeded());
  const std::string test = "! grep -q oops {}";
  CHECK(contains(session.hoist({"trace", "reduce", "t", "--test", test}).out,
                 "input     f(a)\nresult    oops\n"));
}

TEST_CASE("reduce leaves the least input and the rules that it needs") {
  const Session session(
      "rule dropZero: ?x + 0 => ?x\nrule expand: square(?x) => ?x * ?x\nrule wrong: ?x * ?x => "
      "oops(?x)\nrule rename: g(?x) => k(?x)\n");
  REQUIRE(session.rewrite("norm(rules)", "[g(1), fun v => let y = v + 0 in h(3, square(g(y) + 0)), 4 + 0]")
              .succeeded());
  const ProcessResult reduced =
      session.hoist({"trace", "reduce", "t", "--test", "! grep -q oops {}", "-o", "small"});
  CHECK(reduced.out.starts_with("strategy  norm(rules)\ninput     square(0)\nresult    oops(0)\n"));
  CHECK(contains(reduced.out, "# my.hoist:3:6\nrule wrong: ?x * ?x => oops(?x)\n"));
  CHECK_FALSE(contains(reduced.out, "dropZero"));
  CHECK(session.hoist({"trace", "verify", "small"}).out == "2 steps verified\n");

  // The test wants a `g` in the input, which cannot go; the rule that renames it can.
  const std::string keeps_g = "! { grep -q oops {} && grep -q 'g(' $HOIST_INPUT; }";
  CHECK(contains(session.hoist({"trace", "reduce", "t", "--test", keeps_g}).out, "\nwithout   rename\n"));
  CHECK(contains(session.hoist({"trace", "reduce", "t", "--test", keeps_g, "--tries", "1"}).err,
                 "raise --tries"));
  CHECK(session.hoist({"trace", "reduce", "t", "--test", "true"}).out == "the test passes on the result\n");
  CHECK(session.hoist({"trace", "reduce", "t", "--test", "false"}).status == 1);
}

}  // namespace
}  // namespace trace_test

#endif
