// `--trace` and `hoist trace`, on terms and packs.
#ifdef HOIST_HAS_BUILTIN

#include <doctest/doctest.h>

#include <filesystem>

#include "expression.hpp"
#include "session.hpp"

namespace trace_test {
namespace {

TEST_CASE("one fusion leaves a trace of one step") {
  const Session session;
  REQUIRE(session.hoist({"rewrite", "-s", "topdown(mapFusion)", "-e", "map(g, map(f, xs))", "--trace", "t"})
              .succeeded());
  CHECK(session.hoist({"trace", "stats", "t", "--json"})
            .out.starts_with(R"({"steps":1,"rules":{"mapFusion":1},)"));
  CHECK(session.hoist({"trace", "show", "t", "--at", "1"}).out == "map(fun x => g(f(x)), xs)\n");
  CHECK(session.hoist({"trace", "verify", "t"}).out == "1 step verified\n");
  CHECK(session.hoist({"trace", "show", "t", "--at", "2"}).status == 2);
  CHECK(session.hoist({"trace", "show", "t", "--steps", "x"}).status == 2);
  CHECK(session.hoist({"trace", "show", "t", "--path", "1..2"}).status == 2);
}

TEST_CASE("a trace of format version 1 opens, and verifies with the pack that it carries") {
  const Session session;
  const std::string fixture = hoist::test::source_path("tests/engine/trace/fixtures/version-1.jsonl");
  CHECK(session.hoist({"trace", "verify", fixture}).out == "3 steps verified\n");
  CHECK(session.hoist({"trace", "stats", fixture, "--json"})
            .out.starts_with(R"({"steps":3,"rules":{"dropZero":1,"expand":1,"fuse":1},"undone":1,)"));
  CHECK(session.hoist({"trace", "show", fixture, "--at", "3"}).out ==
        "pair(a + 0, fun (ys : [N]f32) => let y = -1.5 in [y * 2, \"text\", map(fun x => g(f(x)), ys)])\n");
}

TEST_CASE("so does one with reuses, edits and times") {
  const std::string fixture = hoist::test::source_path("tests/engine/trace/fixtures/version-1-shared.jsonl");
  CHECK(hoist::test::run_hoist({"trace", "verify", fixture}).out == "3 steps verified\n");
  const hoist::trace::Stats stats = hoist::trace::read_stats(fixture);
  CHECK(stats.reuses == 1);
  CHECK(stats.edits == 1);
  CHECK(stats.rules.at("dropZero").nanoseconds > 0);
}

TEST_CASE("every kind of term comes back from a trace as it went in") {
  const Session session;
  for (const char* term :
       {"[1, -2, -0.0, nan, -inf, 1e300, \"a\\n\\\"é\", [], f(x)(y, z)]", "-x - -1 * (a - (b - c)) / -(1)",
        "fun (a : [M][K]f32) (p : (f32, [4]f32)) x => let x = x in fun x => a(x)", "add(a, b, c) + add"}) {
    const ProcessResult printed = session.rewrite("id", term);
    REQUIRE_MESSAGE(printed.succeeded(), printed.err);
    CHECK(session.hoist({"trace", "show", "t", "--at", "0"}).out == printed.out);
  }
}

TEST_CASE("a subterm is shown with the bound names of its scope") {
  const Session session;
  session.rewrite("norm(dropZero)", "fun a => let b = a in fun a => f(a, b) + 0");
  CHECK(contains(session.hoist({"trace", "show", "t"}).out,
                 "step 1: dropZero at 0.1.0\n    - f(a1, b) + 0\n    + f(a1, b)\n"));
}

TEST_CASE("an application whose head becomes a symbol replays") {
  const Session session("import lambda\nrule dropZero: ?x + 0 => ?x\n");
  for (const char* strategy :
       {"norm(eta <+ dropZero)", "tryAll(eta <+ dropZero)", "innermost(eta <+ dropZero)",
        "topdown(eta) ; bottomup(dropZero)", "try(norm(eta <+ dropZero) ; fail) ; topdown(eta)"}) {
    INFO(strategy);
    const ProcessResult result = session.rewrite(strategy, "h((fun x => f(x))(a + 0, a + 0, a + 0) + 0)");
    REQUIRE(result.succeeded());
    const ProcessResult verdict = session.hoist({"trace", "verify", "t"});
    CHECK_MESSAGE(verdict.succeeded(), verdict.err);
    const std::string steps = std::to_string(count(session.read("t")).steps);
    CHECK(session.hoist({"trace", "show", "t", "--at", steps}).out == result.out);
  }
}

TEST_CASE("verify needs no file but the trace, and exits with 1 at a wrong step") {
  const Session session("import \"other.hoist\"\nrule dropOne: ?x * 1 => ?x\n");
  session.folder.write("other.hoist", "rule dropZero: ?x + 0 => ?x\n");
  REQUIRE(session.rewrite("norm(dropZero <+ dropOne)", "f(a + 0, b * 1)").succeeded());
  const Session elsewhere;
  elsewhere.folder.write("t", session.read("t"));
  CHECK(elsewhere.hoist({"trace", "verify", "t"}).out == "2 steps verified\n");
  elsewhere.folder.write("t", replaced(session.read("t"), "?x * 1 => ?x", "?x * 1 => 1"));
  const ProcessResult verdict = elsewhere.hoist({"trace", "verify", "t"});
  CHECK(verdict.status == 1);
  CHECK(verdict.err ==
        "t:5: step 2: dropOne at 1: the rule gives another result\n  on:       b * 1\n  recorded: b\n  it "
        "gives: 1\n");
}

TEST_CASE("why-not shows the bindings that clashed, the part that failed and the false condition") {
  const Session session(
      "rule factor: ?a * ?v + ?b * ?v => (?a + ?b) * ?v\nrule small(n): f(?x) => ?x where isInt(?x), ?x < n\n"
      "rule wrap: g(?x) => h(?x)\nrule rival: g(?x) => k(?x)\n");
  CHECK(session.rewrite("topdown(factor)", "2 * x + x * 3").status == 1);
  CHECK(contains(session.why_not("factor"), "1. at root: 2 * x + x * 3\n     ?v was `x` and then `3`\n"));

  session.rewrite("tryAll(factor)", "[a + b, 2 * x + y]");
  CHECK(contains(session.why_not("factor"), "1. at 1: 2 * x + y\n"));

  session.rewrite("tryAll(small(5))", "f(7)");
  CHECK(contains(session.why_not("small"), "small(5): tried"));
  CHECK(contains(session.why_not("small"), "1. at root: f(7)\n     the condition"));

  session.rewrite("child(0, rival <+ wrap)", "[g(1), g(2)]");
  CHECK(contains(session.why_not("wrap"), "it matches at 1: g(2)\n     the strategy never looked there"));
  CHECK(contains(session.why_not("wrap"), "another rule fired first:\n  step 1: rival at 0\n"));

  session.rewrite("rival ; child(0, rival)", "g(g(1))");
  CHECK(contains(session.why_not("wrap"),
                 "at 0: g(1)\n     the strategy did not try it there before step 1: rival at root"));

  session.rewrite("try(wrap ; fail)", "g(1)");
  CHECK(contains(session.why_not("wrap"), "that branch of the strategy was undone"));

  session.rewrite("wrap ; factor", "g(2 * x + x * 3)");
  CHECK(contains(session.why_not("factor"), "in the last program before the strategy failed"));

  const ProcessResult unknown = session.hoist({"trace", "why-not", "t", "facter"});
  CHECK(unknown.status == 2);
  CHECK(contains(unknown.err, "did you mean 'factor'"));
}

TEST_CASE("diff ignores bound names, and exits with 1 if the runs differ") {
  const Session session;
  session.rewrite("norm(dropZero)", "fun x => x * 1 + 0", "a");
  session.rewrite("norm(dropZero)", "fun y => y * 1 + 0", "b");
  session.rewrite("norm(dropZero <+ dropOne)", "fun y => y * 1 + 0", "c");
  CHECK(session.hoist({"trace", "diff", "a", "b"}).status == 0);
  const ProcessResult different = session.hoist({"trace", "diff", "a", "c"});
  CHECK(different.status == 1);
  CHECK(contains(different.out, "the results differ at 0\n  A: x * 1\n  B: y\n"));
}

TEST_CASE("bisect gives the test a file and its input, and never the program as shell text") {
  const Session session;
  session.rewrite("norm(dropZero)", "[a + 0, b + 0, c + 0, d + 0, \"'; touch x; $(touch x) `touch x` {}\"]");
  for (const char* test : {"grep -q 'c + 0'", "grep -q 'c + 0' {}", "grep -q 'c + 0' '{}'",
                           "grep -q 'c + 0' \"{}\"", "grep -q 'c + 0' \"$1\""}) {
    const ProcessResult found = session.hoist({"trace", "bisect", "t", "--test", test});
    CHECK(found.status == 0);
    CHECK(found.out.starts_with("the test first fails after step 3 (4 runs)\n"));
  }
  CHECK_FALSE(std::filesystem::exists(session.folder.file("x")));
  CHECK(session.hoist({"trace", "bisect", "t", "--test", "true"}).status == 1);
  CHECK(session.hoist({"trace", "bisect", "t", "--test", "sleep 60", "--timeout", "0.05"}).out ==
        "the test fails on the input already\n");
  CHECK(session.hoist({"trace", "bisect", "t", "--test", "./missing"}).status == 2);
}

TEST_CASE("limits and Ctrl-C give status 3, name the rules, and leave a whole trace") {
  const Session session("rule count: n(?x) => n(?y) where ?y = eval(?x + 1)\n");
  const std::string run = "\"$0\" rewrite -p my.hoist -s 'repeat(count)' -e 'n(0)' --trace t";
  const std::string interrupted =
      run + " & until grep -qs '\"step\"' t; do sleep 0.01; done; kill -INT $!; wait $!";
  for (const std::string& script :
       {run + " --fuel 50", run + " --deadline 0.3", "set -m; rm t; " + interrupted}) {
    INFO(script);
    const ProcessResult stopped =
        hoist::support::run_process({"bash", "-c", script, hoist::test::command_path()},
                                    {.directory = session.folder.path(), .timeout_seconds = 60});
    CHECK(stopped.status == 3);
    CHECK(count(session.read("t")).ending.outcome == hoist::trace::RunOutcome::stopped);
    if (!contains(script, "deadline")) CHECK(contains(stopped.err, "rules firing: count"));
  }
}

TEST_CASE("the commands warn of a torn trace, refuse what is none, and report a full disk") {
  const Session session;
  session.rewrite("norm(dropZero)", "f(a + 0, b + 0)");
  session.folder.write("torn", session.read("t").substr(0, session.read("t").rfind("\"after\"")));
  const ProcessResult torn = session.hoist({"trace", "stats", "torn", "--json"});
  CHECK(torn.out.starts_with(R"({"steps":1,)"));
  CHECK(torn.err == "warning: torn:5: the trace is incomplete: its last line is torn, and was dropped\n");

  const ProcessResult refused = session.hoist({"trace", "show", "my.hoist"});
  CHECK(refused.status == 2);
  CHECK(contains(refused.err, "my.hoist:1:1: not a hoist trace"));

  const ProcessResult full = session.rewrite("norm(dropZero)", "a + 0", "/dev/full");
  CHECK(full.status == 2);
  CHECK(contains(full.err, "No space left on device"));
}

}  // namespace
}  // namespace trace_test

#endif
