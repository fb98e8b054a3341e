#include <doctest/doctest.h>

#include <algorithm>
#include <string>

#include "harness/harness.hpp"

namespace hoist::test {

TEST_CASE("rewrite --each gives each line its own limits and a line of its own") {
  const TemporaryDirectory folder;
  const std::string pack = folder.write("p.hoist",
                                        "rule down: f(?n:int) => f($(?n - 1)) where ?n > 0\n"
                                        "rule grow: g(?x) => g([?x, h(?x), k(?x)])");
  const auto each = [&](const std::string& lines, const char* limit, const char* amount) {
    return run_hoist(
        {"rewrite", "-p", pack, "-s", "(down <+ grow) ; repeat(down <+ grow)", limit, amount, "--each", "-"},
        lines);
  };
  const auto mixed = each("f(8)\r\nf(8)\r\n\r\nf(a b\r\nf(50)\r\nx\r\nf(1)\r\n\r\n", "--fuel", "10");
  CHECK_EQ(mixed.status, 3);
  CHECK(mixed.out.starts_with("f(0)\nf(0)\n# no term\n# <stdin>:4:5: expected ',' or ')', found 'b'\n# "));
  CHECK(mixed.out.ends_with(" failed\nf(0)\n"));
  CHECK_EQ(std::ranges::count(mixed.out, '\n'), 7);
  CHECK_EQ(each("x\nf(1)", "--fuel", "10").status, 1);
  CHECK_EQ(each("", "--fuel", "10").status, 0);
  const auto hungry = each("g(a)\nf(20000)", "--memory", "30");
  CHECK(contains(hungry.out, "30 MiB"));
  CHECK(hungry.out.ends_with("\nf(0)\n"));
  CHECK_EQ(each("f(1)", "--trace", folder.file("t").c_str()).status, 2);
}

TEST_CASE("a trace keeps attributes and big integers") {
  const TemporaryDirectory folder;
  const std::string pack = folder.write("p.hoist", "rule next: ?n:int{type: ?t} => $(?n + 1){type: ?t}");
  const std::string trace = folder.file("t.jsonl");
  const auto around = [](const std::string& number) {
    return "add{nsw: true}([a]{k: \"\\n\"}, (fun x => `a b`{`c d`: 1}(x{k: 1}, " + number +
           "{type: u128})){k: []})";
  };
  const auto result = run_hoist(
      {"rewrite", "-p", pack, "-s", "topdown(next)", "-e", around("0xFFFFFFFFFFFFFFFF"), "--trace", trace});
  CHECK_EQ(result.out, around("18446744073709551616") + "\n");
  CHECK_EQ(run_hoist({"trace", "verify", trace}).status, 0);
  CHECK(contains(run_hoist({"trace", "show", trace}).out, "18446744073709551616{type: u128}"));
}

TEST_CASE("the machine agrees with the plain engine on attributes and big integers") {
  const TemporaryDirectory folder;
  const std::string pack = folder.write(
      "p.hoist",
      "rule same: eq(?x, ?x) => yes\nrule big: f(18446744073709551616) => -18446744073709551617\n"
      "rule call: g(?f) => ?f\nrule one: f(1) => one");
  const std::string lines =
      "[f(0x10000000000000000), f(0x10000000000000001), f(0), eq(f(0x10000000000000000), "
      "-0x10000000000000001)]\n"
      "[eq(h{k: 1}(f(1)), h{k: 1}(one)), eq(h{k: 1}(a), h{k: 2}(a)), eq(h{k: 1}(a), h(a)), 2{k: f(1)}]\n"
      "[f(1), f{k: 1}(1), f(1{k: 1})]\n[g(f{k: 1})(1), (fun x => f(1)){k: 1}]\n";
  const auto by = [&](const char* strategy) {
    return run_hoist({"rewrite", "-p", pack, "-s", strategy, "--each", "-"}, lines).out;
  };
  CHECK_EQ(by("innermost(rules)"), by("norm(rules)"));
  CHECK(contains(by("innermost(rules)"),
                 "[yes, eq(h{k: 1}(a), h{k: 2}(a)), eq(h{k: 1}(a), h(a)), 2{k: f(1)}]"));
}

TEST_CASE("the prompt declares functions and computes values") {
  const auto session =
      run_hoist({"repl"},
                "function fact(0) = 2\nfunction fact(?n:int) = $(?n * fact(?n - 1))\nfunction fact(0) = 1\n"
                "$(fact(21))\nterm 3\n$(fact(?it) / 4)\n$(fact(x))\nforget fact\n$(fact(1))\n");
  CHECK_EQ(session.out, "51090942171709440000\n3\n3 / 2\n");
  CHECK(contains(session.err, "this has no value"));
  CHECK(contains(session.err, "<term>:1:3: error"));
}

}  // namespace hoist::test
