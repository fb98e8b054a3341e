#include <doctest/doctest.h>

#include "harness/harness.hpp"

namespace hoist::test {

TEST_CASE("rewrite takes its term from -e, a file or standard input") {
  const TemporaryDirectory folder;
  const std::string input = "map(g, map(f, xs))";
  const std::string fused = "map(fun x => g(f(x)), xs)\n";
  const auto traced =
      run_hoist({"rewrite", "-s", "topdown(mapFusion)", "-e", input, "--trace", folder.file("t.jsonl")});
  CHECK_EQ(traced.out, fused);
  CHECK(contains(support::read_bytes(folder.file("t.jsonl")), R"("event":"step","rule":"mapFusion")"));
  CHECK_EQ(run_hoist({"rewrite", "-p", "fusion", "-s", "fuse", folder.write("in put.term", input)}).out,
           fused);
  CHECK_EQ(run_hoist({"rewrite", "-s", "fuse", "-"}, input).out, fused);
}

TEST_CASE("rewrite's statuses tell a failure, bad input and a limit apart") {
  const TemporaryDirectory folder;
  const std::string pack = folder.write("p.hoist",
                                        "rule ab: a => b\nrule ba: b => a\nrule same: f(?v, ?v) => ?v\n"
                                        "rule grow: g(?x) => g([?x, h(?x), k(?x), l(?x), m(?x)])");
  const auto rewrite = [&](const char* strategy, const char* input, std::vector<std::string> more = {}) {
    more.insert(more.begin(), {"rewrite", "-p", pack, "-s", strategy, "-e", input});
    const support::ProcessResult result = run_hoist(more);
    CHECK_EQ(result.out, "");
    return std::to_string(result.status) + " " + result.err;
  };
  CHECK(rewrite("topdown(same)", "g(f(x, 3))")
            .starts_with("1 error: topdown(same) failed\nnote: nearest miss: same at 0"));
  CHECK_EQ(rewrite("norm(sme)", "a"),
           "2 <strategy>:1:6: error: unknown rule or strategy 'sme'\n  norm(sme)\n       ^~~\nhelp: did you "
           "mean 'same'?\n");
  CHECK(rewrite("id", "f(a").starts_with("2 <term>:1:4: error: expected"));
  CHECK(rewrite("id", "a", {"-p", "fuson"}).ends_with("help: did you mean 'fusion'?\n"));
  CHECK(rewrite("id", "a", {"file"}).starts_with("2 error: give either"));
  CHECK_EQ(rewrite("norm(ab <+ ba)", "a"), "3 error: the rules go round in a cycle; rules firing: ab, ba\n");
  CHECK(rewrite("repeat(grow)", "g(a)", {"--fuel", "10"})
            .starts_with("3 error: out of fuel; rules firing: grow"));
  for (const char* strategy : {"repeat(grow)", "innermost(grow)"}) {
    CHECK(contains(rewrite(strategy, "g(a)", {"--memory", "50"}),
                   "more than 50 MiB of memory; rules firing: grow"));
  }
}

TEST_CASE("check's status is that of its worst pack") {
  const TemporaryDirectory folder;
  folder.write("good.hoist", "rule r: a => b\ntest r: a => b");
  folder.write("warned.hoist", "rule r: a => b");
  folder.write("wrong.hoist", "rule r: a => b\ntest r: a => c");
  folder.write("broken.hoist", "rule r: a -> b");
  const auto check = [&](std::vector<std::string> arguments) {
    arguments.insert(arguments.begin(), "check");
    const support::ProcessResult result = run_hoist(arguments, "", folder.path());
    return std::to_string(result.status) + " " + result.out;
  };
  CHECK_EQ(check({"good.hoist", "--strict"}), "0 good.hoist: 1 test passed\n");
  CHECK_EQ(check({"warned.hoist"}), "0 warned.hoist: 0 tests passed; 1 warning\n");
  CHECK(check({"warned.hoist", "--strict"}).starts_with("1 "));
  CHECK(check({"wrong.hoist", "good"}).starts_with("1 wrong.hoist: 0 tests passed, 1 failed\ngood: 1"));
  CHECK_EQ(check({"broken.hoist", "good.hoist"}), "2 good.hoist: 1 test passed\n");

  std::string json = check({"broken.hoist", "--json"});
  std::erase_if(json, [](char one) { return one == ' ' || one == '\n'; });
  CHECK(json.starts_with(R"(2{"findings":[{"message":"expected)"));
  CHECK(contains(
      json, R"("file":"broken.hoist","line":1,"column":11,"endLine":1,"endColumn":13,"code":"bad-input")"));
}

TEST_CASE("check --sound refutes a wrong rule, and never passes one that it could not test") {
  const TemporaryDirectory folder;
  const auto result = run_hoist(
      {"check", "--sound", "--json",
       folder.write("p.hoist",
                    "rule right: ?x * 1 => ?x\nrule wrong: ?x / ?x => 1\nrule opaque: zork(?x) => ?x")});
  CHECK_EQ(result.status, 1);
  CHECK(contains(result.out, R"("right": "passed")"));
  CHECK(contains(result.out, R"("wrong": "refuted")"));
  CHECK(contains(result.out, R"("opaque": "untested")"));
}

TEST_CASE("the prompt defines, applies, searches and undoes") {
  const TemporaryDirectory folder;
  folder.write("p.hoist", "rule ab: a => b");
  const auto result = run_hoist({"repl"},
                                "load p.hoist\n"
                                "rule same: f(?v, ?v) => g(?v)\n"
                                "rule same: f(?v, ?v) \\\n => ?v\r\n"
                                "rule broken: a => ?x\n"
                                "strategy s = norm(same <+ ab <+ beta)\n"
                                ":term h(f(a, a), f(a, c))\n"
                                "matches same\n"
                                "why-not same\n"
                                "apply s\n"
                                "undo\n"
                                "aply s\n"
                                "save mine.hoist\n"
                                "save p.hoist\n"
                                "quit\n"
                                "show\n",
                                folder.path());
  CHECK(
      result.out.starts_with("h(f(a, a), f(a, c))\n"
                             "same applies at 0, in f(a, a), giving a\n"
                             "same applies at 0, in f(a, a), giving a\n"
                             "same misses at 1, in f(a, c): ?v was"));
  CHECK(result.out.ends_with("\nh(b, f(b, c))\nh(f(a, a), f(a, c))\n"));
  for (const char* part :
       {"'?x', which is unbound", "fired: ab x2, same\n", "did you mean 'apply'?", "'p.hoist' exists"}) {
    CHECK(contains(result.err, part));
  }
  CHECK_EQ(result.status, 2);
  CHECK_EQ(run_hoist({"rewrite", "-p", folder.file("mine.hoist"), "-s", "s", "-e", "f(a, a)"}).out, "b\n");
}

TEST_CASE("the prompt loads a pack that is named prompt") {
  const TemporaryDirectory folder;
  const auto result =
      run_hoist({"repl", "-p", folder.write("prompt.hoist", "rule r: a => b")}, "term a\napply prompt.r\n");
  CHECK_EQ(result.out, "a\nb\n");
}

TEST_CASE("the prompt reloads a pack, and keeps the old one if the new is broken") {
  const TemporaryDirectory folder;
  folder.write("p.hoist", "rule r: a => old");
  // Each edit waits for the answer that shows the lines before it to be done.
  const auto result = support::run_process({"bash", "-c", R"(
    coproc "$0" repl -p p.hoist 2>/dev/null
    ask() { printf '%s\n' "$@" >&"${COPROC[1]}"; read -r answer <&"${COPROC[0]}"; echo "$answer"; }
    ask 'term a'; echo 'rule r: a =>' > p.hoist; ask reload 'apply r'
    ask undo; echo 'rule r: a => new' > p.hoist; ask reload 'apply r')",
                                            command_path()},
                                           {.directory = folder.path(), .timeout_seconds = 60});
  CHECK_EQ(result.out, "a\nold\na\nnew\n");
}

}  // namespace hoist::test
