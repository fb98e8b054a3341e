// What rules do in their conditions.
#ifdef HOIST_HAS_BUILTIN

#include <doctest/doctest.h>

#include <sstream>

#include <hoist/trace.hpp>

#include "session.hpp"

namespace trace_test {
namespace {

constexpr std::string_view stepping_pack = R"(
rule ab: a => b
rule inside: f(?x) => f(?y) where ?y = step(?x)
strategy step = ab <+ inside
)";

constexpr std::string_view typing_pack = R"(
function lookup(?k, [bind(?k, ?t), ?...]) = ?t
function lookup(?k, [?, ?rest...]) = lookup(?k, [?rest...])
function known(?k) = $(fail("unknown constant ", ?k))
rule tNumber: check(?, ?:int) => int
rule tString: check(?, ?:string) => str
rule tConstant: check(?, constant(?k)) => $(known(?k))
rule tVariable: check(?env, var(?x)) => ?t where ?t = lookup(?x, ?env)
rule tFresh: check(?env, new(?x)) => int where !(? = lookup(?x, ?env)), ?x != reserved
rule tSum: check(?env, ?a + ?b) => int where int = typeOf(check(?env, ?a)), int = typeOf(check(?env, ?b))
strategy typeOf = tNumber <+ tString <+ tConstant <+ tVariable <+ tFresh <+ tSum

analysis low(?c:int) = ?c
analysis low(?a + ?b) = $(low(?a) + low(?b))
rule neverNegative: ?x < 0 => false where low(?x) >= 0
)";

TEST_CASE("a rule that fires in a condition is shown, counted and found") {
  const Session session(stepping_pack);
  REQUIRE(session.rewrite("step", "f(f(a))").succeeded());
  CHECK(session.hoist({"trace", "show", "t", "--all", "--rule", "ab"}).out == R"(step
  step 1: inside at root
    - f(f(a))
    + f(f(b))
    step(f(a)) = f(b)
      inside: f(a) => f(b)
        step(a) = b
          ab: a => b
)");
  const std::string stats = session.hoist({"trace", "stats", "t", "--json"}).out;
  CHECK(contains(stats, R"("never_fired":[],"details":{"ab":{"tried":3,"fired":0,"undone":0,"nested":1})"));
  CHECK(contains(stats, R"("called":{"step":{"calls":2,"failed":0}})"));
  CHECK(session.why_not("ab").starts_with("ab: tried 3, fired 1,"));
  CHECK(contains(session.why_not("ab"), "ab: a => b\n     inside step 1: inside at root"));
  CHECK(session.hoist({"trace", "verify", "t"}).out == "1 step verified\n");
}

TEST_CASE("a trace of the steps alone has no calls, and still verifies") {
  const Session session(stepping_pack);
  REQUIRE(
      session
          .hoist({"rewrite", "-p", "my.hoist", "-s", "step", "-e", "f(f(a))", "--trace", "t", "--steps-only"})
          .succeeded());
  CHECK(session.hoist({"trace", "show", "t", "--all"}).out ==
        "step\n  step 1: inside at root\n    - f(f(a))\n    + f(f(b))\n");
  CHECK(session.hoist({"trace", "verify", "t"}).out == "1 step verified\n");
  CHECK(contains(session.hoist({"rewrite", "-s", "id", "-e", "a", "--steps-only"}).err,
                 "--steps-only needs --trace"));
}

TEST_CASE("why-not explains a rule that lost to another inside a condition") {
  const Session session(
      "rule positive: sign(?n) => 1 where ?n > 0\nrule other: sign(?) => 0\n"
      "rule top: f(?x) => ?y where ?y = go(sign(?x))\nstrategy go = top <+ positive <+ other\n");
  REQUIRE(session.rewrite("go", "f(0)").succeeded());
  CHECK(
      contains(session.why_not("positive"), "1. go(sign(0)) = 0\n     at root: sign(0)\n     the condition"));
}

TEST_CASE("calls stay with their step when it is reported late, and keep the names of their scope") {
  const Session session(std::string(stepping_pack) +
                        "rule drop: g(?x, ?) => ?x\nstrategy deep = topdown(drop)\n" +
                        "rule outer: h(?x) => ?y where ?y = deep(?x)\n");
  REQUIRE(session.rewrite("body(best(size, id, outer))", "fun p => h(fun q => g(p, q))").succeeded());
  CHECK(contains(session.hoist({"trace", "show", "t", "--all"}).out, R"(
    + fun q => p
    deep(fun q => g(p, q)) = fun q => p
      drop: g(p, q) => p
)"));
}

TEST_CASE("a failure goes down to its innermost cause") {
  const Session session(typing_pack);
  const auto cause_of = [&](const std::string& program) {
    const std::string notes =
        session.rewrite("typeOf", "check([bind(x, int), bind(s, str)], 1 + (2 + " + program + "))").err;
    const std::size_t start = notes.find("the innermost cause: ");
    return start == std::string::npos ? notes
                                      : notes.substr(start + 21, notes.find('\n', start) - start - 21);
  };
  CHECK(contains(
      cause_of("var(s)"),
      "in tSum, the condition `int = typeOf(check(?env, ?b))` does not match: expected `int`, found `str`"));
  CHECK(cause_of("constant(pi)") == "`known(pi)` has no value: unknown constant pi");
  CHECK(contains(cause_of("new(reserved)"), "in tFresh, the condition `?x != reserved` is false"));
  CHECK(cause_of("var(y)") == "`lookup(y, [])` has no value: no clause matches");

  CHECK(contains(session.why_not("tVariable"), "the innermost cause: `lookup(y, [])` has no value"));
  CHECK(session.why_not("lookup").starts_with(
      "lookup: called 3, without a value 3\n  1. lookup(y, []) has no value"));
  CHECK(contains(session.hoist({"trace", "show", "t", "--all"}).out, "  lookup(y, []) has no value\n"));
}

TEST_CASE("an analysis of a deep term shows no failure but a real one") {
  const Session session(typing_pack);
  std::string terms;
  for (int count = 0; count < 60; ++count) terms += " + 1";
  REQUIRE(session.rewrite("neverNegative", "1" + terms + " < 0").succeeded());
  const std::string shown = session.hoist({"trace", "show", "t", "--all"}).out;
  CHECK(contains(shown, "low(1 + 1) = 2"));
  CHECK_FALSE(contains(shown, "no value"));
  CHECK(contains(session.rewrite("neverNegative", "q" + terms + " < 0").err,
                 "the innermost cause: `low(q)` has no value"));
}

TEST_CASE("a run that is stopped in a condition shows the calls that were open") {
  const Session session("function up(?n) = up($(?n + 1))\nrule climb: a => $(up(0))\n");
  CHECK(session.hoist({"rewrite", "-p", "my.hoist", "-s", "climb", "-e", "a", "--fuel", "50", "--trace", "t"})
            .status == 3);
  CHECK(contains(session.hoist({"trace", "show", "t", "--all"}).out, "up(40) was stopped"));
}

TEST_CASE("a trace of format version 2 opens and verifies, also when it is cut off anywhere") {
  const std::string fixture = hoist::test::source_path("tests/engine/trace/fixtures/version-2.jsonl");
  CHECK(Session().hoist({"trace", "verify", fixture}).out == "2 steps verified\n");
  const std::string whole = hoist::support::read_bytes(fixture);
  for (std::size_t end = whole.find("\"call\""); end < whole.size(); end += 37) {
    std::istringstream cut(whole.substr(0, end));
    hoist::trace::Trace trace = hoist::trace::read(cut, "cut");
    std::ostringstream shown;
    CHECK(hoist::trace::show(shown, trace, {.all = true}) >= trace.steps.size());
  }
  std::istringstream stray(whole.substr(0, whole.find(R"({"event":"call")")) +
                           R"({"event":"return","outcome":"failure"})"
                           "\n");
  CHECK_THROWS_WITH(static_cast<void>(hoist::trace::read(stray, "t")),
                    doctest::Contains("a return without a call"));
}

TEST_CASE("rules that call nothing leave a trace of version 1") {
  const Session session;
  REQUIRE(session.rewrite("dropZero", "a + 0").succeeded());
  CHECK(contains(session.read("t"), R"("version":1,)"));
}

}  // namespace
}  // namespace trace_test

#endif
