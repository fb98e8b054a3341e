#include <doctest/doctest.h>

#include <hoist/support/source.hpp>

#include "harness/harness.hpp"

namespace hoist::test {
namespace {

TEST_CASE(
    "the trace of a saturation verifies, and a backward step that is no instance of its rule does not") {
  const TemporaryDirectory folder;
  const std::string pack = folder.write(
      "p.hoist",
      "rule one: a => b\nrule two: c => b\nrule same: ?x - ?x => 0\nrule pick: any(?..., ?x, ?...) => ?x\n");
  const std::string trace = folder.write("t.jsonl", "");
  const auto result = run_hoist({"rewrite", "-p", pack, "-s", "saturate(rules)", "-e",
                                 "any(g(a), f(a) - f(c))", "--trace", trace, "--stats"});
  CHECK(result.out == "0\n");
  CHECK(result.err.starts_with(R"({"enodes":9,"eclasses":4,"ending":"saturated",)"));
  const auto verified = run_hoist({"trace", "verify", trace});
  CHECK_MESSAGE(verified.status == 0, verified.err);

  std::string text = support::read_source(trace)->text;
  const std::size_t backward = text.find("\"~");
  REQUIRE(backward != std::string::npos);
  text.replace(backward, 5, text.substr(backward, 5) == "\"~one" ? "\"~two" : "\"~one");
  const auto forged = run_hoist({"trace", "verify", folder.write("forged.jsonl", text)});
  CHECK(forged.status == 1);
  CHECK(contains(forged.out + forged.err, "the rule does not lead back from the step's result"));
}

TEST_CASE("a limit that the user did not set is noted, with the rules that made the nodes") {
  const TemporaryDirectory folder;
  const std::string pack = folder.write("p.hoist", "rule grow: f(?x) => f(g(?x))\n");
  const auto noted = run_hoist({"rewrite", "-p", pack, "-s", "saturate(rules)", "-e", "f(a)"});
  CHECK(noted.status == 0);
  CHECK(noted.err ==
        "note: the limit on iterations was reached after 30 iterations, with 62 e-nodes; most were made by "
        "grow (100%)\n");
  CHECK(run_hoist({"rewrite", "-p", pack, "-s", "saturate{iterations: 5}(rules)", "-e", "f(a)"}).err.empty());
  CHECK(run_hoist({"rewrite", "-p", pack, "-s", "grow", "-e", "f(a)", "--stats"}).err ==
        "{\"enodes\":0,\"eclasses\":0}\n");
}

}  // namespace
}  // namespace hoist::test
