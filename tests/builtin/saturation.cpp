#include <doctest/doctest.h>

#include <hoist/support/source.hpp>
#include <hoist/term/parser.hpp>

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
  CHECK(result.err.starts_with(R"({"enodes":8,"eclasses":3,"ending":"saturated",)"));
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

TEST_CASE("a step with facts from several terms verifies by its lemmas, and not without them") {
  const TemporaryDirectory folder;
  const std::string pack = folder.write("p.hoist", R"(
analysis low(atLeast(?c)) = ?c
analysis high(atMost(?c)) = ?c
rule above: y => atLeast(0)
rule below: y => atMost(5)
rule inRange: ?x % ?n => ?x where low(?x) >= 0, high(?x) < ?n
)");
  const std::string trace = folder.write("t.jsonl", "");
  CHECK(run_hoist({"rewrite", "-p", pack, "-s", "saturate(rules)", "-e", "y % 8", "--trace", trace}).out ==
        "y\n");
  const auto verified = run_hoist({"trace", "verify", trace});
  CHECK_MESSAGE(verified.status == 0, verified.out, verified.err);

  std::string text = support::read_source(trace)->text;
  const std::string lemma = R"("event":"nested","rule":"below")";
  REQUIRE(contains(text, lemma));
  text.replace(text.find(lemma), lemma.size(), R"("event":"nested","rule":"above")");
  CHECK(run_hoist({"trace", "verify", folder.write("forged.jsonl", text)}).status == 1);
}

TEST_CASE("a trace has the growth by rule and by iteration, and the same bytes each time") {
  const TemporaryDirectory folder;
  const std::string pack = folder.write("p.hoist", "rule grow: f(?x) => f(g(?x))\nrule idle: h(?x) => ?x\n");
  const auto record = [&](const std::string& name) {
    std::string trace = folder.write(name, "");
    CHECK(run_hoist(
              {"rewrite", "-p", pack, "-s", "saturate{iterations: 2}(rules)", "-e", "f(a)", "--trace", trace})
              .status == 0);
    return trace;
  };
  const std::string trace = record("t.jsonl");
  CHECK(support::read_source(trace)->text == support::read_source(record("u.jsonl"))->text);
  CHECK(run_hoist({"trace", "stats", trace}).out.ends_with(R"(
saturation 1: at the limit on iterations, with 6 e-nodes in 4 e-classes
rule         applied  new nodes
grow               2          4
iteration    e-nodes  e-classes  new nodes by rule
1                  4          3  grow 2
2                  6          4  grow 2

never fired: idle (tried 0)
)"));
  CHECK(contains(run_hoist({"trace", "stats", trace, "--json"}).out,
                 R"("growth":[{"enodes":4,"eclasses":3,"rules":{"grow":{"applications":1,"nodes":2}}},)"));
}

#ifdef HOIST_HAS_ARRAY
TEST_CASE("three sketches lead from the matrix product to what the schedule `blocking` gives") {
  const TemporaryDirectory folder;
  const std::string trace = folder.write("t.jsonl", "");
  const auto result_of = [&](const std::string& strategy) {
    const auto result =
        run_hoist({"rewrite", "-p", source_path("examples/saturation/blocking.hoist"), "-s", strategy,
                   source_path("examples/saturation/product.term"), "--trace", trace});
    REQUIRE_MESSAGE(result.status == 0, result.err);
    return term::parse(result.out);
  };
  const Term by_hand = result_of("blocking");
  CHECK(result_of("sketched") == by_hand);
  CHECK(run_hoist({"trace", "verify", trace}).status == 0);
}
#endif

TEST_CASE("a limit is noted, with the rules that made the nodes") {
  const TemporaryDirectory folder;
  const std::string pack = folder.write("p.hoist", "rule grow: f(?x) => f(g(?x))\n");
  const auto noted = run_hoist({"rewrite", "-p", pack, "-s", "saturate(rules)", "-e", "f(a)"});
  CHECK(noted.status == 0);
  CHECK(noted.err ==
        "note: the limit on iterations was reached after 30 iterations, with 62 e-nodes; most were made by "
        "grow (100%)\n");
  CHECK(run_hoist({"rewrite", "-p", pack, "-s", "saturate{nodes: 20}(rules) ; saturate(fail)", "-e", "f(a)"})
            .err.starts_with("note: the limit on nodes was reached"));
  CHECK(run_hoist({"rewrite", "-p", pack, "-s", "saturate(rules)", "-e", "a"}).err.empty());
  CHECK(run_hoist({"rewrite", "-p", pack, "-s", "grow", "-e", "f(a)", "--stats"}).err ==
        "{\"enodes\":0,\"eclasses\":0}\n");
}

}  // namespace
}  // namespace hoist::test
