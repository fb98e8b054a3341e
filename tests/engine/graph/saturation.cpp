#include <doctest/doctest.h>

#include <hoist/graph/recorder.hpp>
#include <hoist/trace/verify.hpp>

#include "harness/harness.hpp"
#include "loops.hpp"

namespace hoist::test {
namespace {

constexpr const char* halving = R"(
  rule toShift: mul(?x, 2) => shl(?x, 1)
  rule regroup: div(mul(?x, ?y), ?z) => mul(?x, div(?y, ?z))
  rule divSelf: div(?c:int, ?c) => 1 where ?c != 0
  rule mulOne: mul(?x, 1) => ?x
  analysis price(mul(?x, ?y)) = $(4 + price(?x) + price(?y))
  analysis price(?f(?x, ?y)) = $(1 + price(?x) + price(?y))
  analysis price(?) = 0
)";

TEST_CASE("a saturation finds what greedy rules miss") {
  const std::string program = "x = read; y = mul x 2; z = div y 2; print z";
  CHECK(after(halving, "greedy(rules)", program) == "v0 = read; v1 = shl v0 1; v2 = div v1 2; print v2");
  for (const char* strategy : {"saturate(rules)", "greedy(saturate(rules))"})
    CHECK(after(halving, strategy, program) == "v0 = read; print v0");
  CHECK(after(halving, "saturate{iterations: 1}(rules)", program) == LoopIr(program).text());
  CHECK(after(halving, "saturate(rules) ; fail", program) == "fails");
}

TEST_CASE("a saturation takes a cost or a sketch") {
  const std::string program = "x = read; y = mul x 2; print y";
  const std::string shifted = "v0 = read; v1 = shl v0 1; print v1";
  CHECK(after(halving, "saturate(rules)", program) == LoopIr(program).text());
  CHECK(after(halving, "saturate(rules, price)", program) == shifted);
  CHECK(after(halving, "reach(rules, shl(?, ?))", program) == shifted);
  CHECK(after(halving, "reach(rules, div(?, ?))", program) == "fails");
}

TEST_CASE("a saturation looks into a shared value, and does not copy it") {
  CHECK(after(halving, "saturate(rules)", "x = read; y = mul x 2; print y; z = div y 2; print z") ==
        "v0 = read; v1 = mul v0 2; print v1; print v0");
  const std::string products = "x = read; p = mul x 2; q = mul x 3; s = add p q; print s; print p; print q";
  CHECK(after("rule factor: add(mul(?x, ?a), mul(?x, ?b)) => mul(?x, add(?a, ?b))", "saturate(factor)",
              products) == LoopIr(products).text());
}

TEST_CASE("a saturation's trace has its rules, and bad rules are named") {
  const TemporaryDirectory folder;
  {
    trace::Recorder<graph::Change> recorder(folder.file("t.jsonl"));
    CHECK(after(halving, "saturate(rules)", "x = read; y = mul x 2; z = div y 2; print z",
                {.observers = {&recorder}}) == "v0 = read; print v0");
  }
  trace::Trace trace = trace::read(folder.file("t.jsonl"));
  CHECK(trace::verify(trace).problem == "");
  std::string rules;
  for (const trace::Event& event : trace.events)
    rules += event.kind == trace::EventKind::step ? trace.names[event.rule] + ' ' : "";
  CHECK(rules == "regroup divSelf mulOne ");
  CHECK(contains(
      after("rule bad: mul(?x, 2) => neg(add(?x, ?x))", "saturate(bad)", "x = read; y = mul x 2; print y"),
      "the rule 'bad' would make the graph ill-formed"));
}

TEST_CASE("random loops print the same after a saturation, and never grow") {
  const graph::Pass pass(library_of(std::string(algebra) + R"(
    rule rotate: add(add(?x, ?y), ?z) => add(?x, add(?y, ?z))
    rule expand: mul(?x, add(?y, ?z)) => add(mul(?x, ?y), mul(?x, ?z))
  )"),
                         "saturate{nodes: 40}(rules)");
  std::mt19937 random(5);
  int changed = 0;
  for (int round = 0; round < 25; ++round) {
    const std::string program = random_loop(random);
    CAPTURE(program);
    LoopIr ir(program);
    const std::vector<std::uint64_t> printed = ir.execute();
    const std::size_t size = ir.operations().size();
    const auto result = pass.run(ir);
    CHECK(result.succeeded());
    changed += result.changed() ? 1 : 0;
    CHECK(ir.execute() == printed);
    CHECK(ir.operations().size() <= size);
  }
  CHECK(changed > 12);
}

}  // namespace
}  // namespace hoist::test
