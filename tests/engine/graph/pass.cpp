#include <doctest/doctest.h>

#include <hoist/graph/recorder.hpp>
#include <hoist/trace/verify.hpp>

#include "harness/harness.hpp"
#include "loops.hpp"

namespace hoist::test {
namespace {

TEST_CASE("random loops print the same after any strategy, and a failure leaves them as they were") {
  const pack::Library library = library_of(algebra);
  const graph::Pass greedy(library, "greedy(rules)");
  const graph::Pass anywhere(library, "contains(rules)");
  const graph::Pass failing(library, "sometd(rules) ; greedy(rules) ; fail");
  const std::vector<graph::Pass> others{
      {library, "repeat(topdown(rules))"},
      {library, "tryAll(rules ; rules) ; try(alltd(rules))"},
      {library, "greedy(rules ; try(rules ; fail)) ; not(bottomup(rules))"}};
  std::mt19937 random(17);
  int changed = 0;
  for (int round = 0; round < 120; ++round) {
    const std::string program = random_loop(random);
    CAPTURE(program);
    LoopIr ir(program);
    const std::string before = ir.text();
    const std::vector<std::uint64_t> printed = ir.execute();
    CHECK(failing.run(ir).failed());
    CHECK(ir.text() == before);
    changed += anywhere.run(ir).succeeded() ? 1 : 0;
    CHECK(greedy.run(ir).succeeded());
    CHECK(ir.execute() == printed);
    CHECK(anywhere.run(ir).failed());

    LoopIr again(program);
    CHECK(others[static_cast<std::size_t>(round) % others.size()].run(again).succeeded());
    CHECK(again.execute() == printed);
  }
  CHECK(changed > 100);
}

TEST_CASE("use counts are current") {
  const std::string products = "x = read; p = mul x 2; q = mul x 3; s = add p q; print s; ";
  CHECK(after(algebra, "greedy(rules)", products + "print q") == LoopIr(products + "print q").text());
  CHECK(after(algebra, "greedy(rules)", products + "z = sub q q; print z") ==
        "v0 = read; v1 = add 2 3; v2 = mul v0 v1; print v2; print 0");
  CHECK(after(algebra, "bottomup(subSelf) ; bottomup(factor)", products + "z = sub q q; print z") ==
        "v0 = read; v1 = add 2 3; v2 = mul v0 v1; print v2; print 0");
}

TEST_CASE("an operation with effects is never moved, copied or dropped") {
  CHECK(after(algebra, "greedy(rules)", "x = read; y = mul x 0; print y") == "v0 = read; print 0");
  CHECK(after("rule r: mul(read, 2) => add(read, read)", "greedy(r)", "x = read; y = mul x 2; print y") ==
        "v0 = read; v1 = add v0 v0; print v1");
  CHECK(after("rule r: mul(?x, 2) => add(?x, read)", "topdown(r)", "x = add 1 1; y = mul x 2; print y") ==
        "fails");
  CHECK(after("rule r: sub(read, read) => read", "topdown(r)", "x = read; y = read; z = sub x y; print z") ==
        "fails");
}

TEST_CASE("nothing is put where its operands do not dominate it, and the next rule is tried") {
  const std::string loop = "i = phi 0 n; d = mul i 2; print d; n = add i 1";
  const std::string rules =
      "rule late: mul(phi(?, ?next), 2) => ?next\nrule twice: mul(?x, 2) => add(?x, ?x)";
  CHECK(after(rules, "topdown(late)", loop) == "fails");
  CHECK(after(rules, "greedy(rules)", loop) == "v0 = phi 0 v2; v1 = add v0 v0; print v1; v2 = add v0 1");
  LoopIr ir(loop);
  CHECK(contains(graph::why_not(ir, library_of(rules), "late"),
                 "it matches, but its result uses a value that does not dominate"));
}

TEST_CASE("a dead cycle is erased") {
  CHECK(after(algebra, "greedy(rules)", "x = read; y = add x 1; i = phi y n; n = add i 1; print x") ==
        "v0 = read; print v0");
}

TEST_CASE("several roots and several results") {
  const std::string fuse =
      "rule fuse: [div(?a, ?b), mod(?a, ?b)] => [divmod{result: 0}(?a, ?b), divmod{result: 1}(?a, ?b)]";
  CHECK(after(fuse, "greedy(fuse)",
              "x = read; r = mod x 3; print r; q = div x 3; s = mod x 4; print q; print s") ==
        "v0 = read; v1 v2 = divmod v0 3; print v2; v3 = mod v0 4; print v1; print v3");
  CHECK(after("rule r: divmod{result: 1}(?, 1) => 0", "greedy(r)",
              "x = read; q r = divmod x 1; print q; print r") ==
        "v0 = read; v1 v2 = divmod v0 1; print v1; print 0");
}

TEST_CASE("one pass goes in either order, and visits nothing that it has made") {
  const std::string rule =
      "rule r: add(add(?x, ?a), ?b) => sub(?x, mul(?a, ?b))\nrule flip: add(?x, ?y) => add(?y, ?x)";
  const std::string chain = "x = read; a = add x 1; b = add a 2; c = add b 3; print c";
  CHECK(after(rule, "sometd(r)", chain) ==
        "v0 = read; v1 = add v0 1; v2 = mul 2 3; v3 = sub v1 v2; print v3");
  CHECK(after(rule, "somebu(r)", chain) ==
        "v0 = read; v1 = mul 1 2; v2 = sub v0 v1; v3 = add v2 3; print v3");
  CHECK(after(rule, "tryAll(flip)", chain) ==
        "v0 = read; v1 = add 1 v0; v2 = add 2 v1; v3 = add 3 v2; print v3");
  CHECK(after(rule, "alltd(flip)", chain) == "fails");
}

TEST_CASE("limits stop a run, and name the rules") {
  const std::string rules =
      "rule there: mul(?x, 2) => add(?x, ?x)\nrule back: add(?x, ?x) => mul(?x, 2)\nrule count: sub(?x, "
      "?n:int) => sub(?x, $(?n + 1))";
  for (const char* strategy : {"greedy(rules)", "repeat(topdown(rules))", "tryAll(repeat(rules))"})
    CHECK(after(rules, strategy, "x = read; y = mul x 2; print y") ==
          "the rules go round in a cycle; rules firing: back, there");
  CHECK(after(rules, "greedy(rules)", "x = read; y = sub x 2; print y", {.fuel = 1000}) ==
        "out of fuel; rules firing: count");
}

TEST_CASE("a fact is forgotten when a step changes what it came from") {
  const std::string rules =
      std::string(algebra) +
      "rule even: mod(?x, 2) => 0 where isEven(?x)\nrule halve: sub(?x, 1) => mul(?x, 4)";
  const std::string program = "x = read; y = sub x 1; z = add y 6; m = mod z 2; print m";
  CHECK(after(rules, "topdown(even)", program) == "fails");
  CHECK(after(rules, "try(topdown(even)) ; topdown(halve) ; topdown(even)", program) == "v0 = read; print 0");
  CHECK(after(rules, "probe(topdown(halve) ; topdown(even)) ; topdown(even)", program) == "fails");
}

TEST_CASE("a rule in C++ works beside those of packs") {
  pack::Registry registry;
  graph::add_rule(registry, "square", [](graph::Site& site) {
    graph::Ir& ir = site.ir();
    const graph::Op op = ir.definition(site.value());
    if (ir.name(op).name() != "pow") return graph::Value();
    return site.draft(Term::call("mul"), {ir.operand(op, 0), ir.operand(op, 0)});
  });
  LoopIr ir("x = read; y = add x 0; z = pow y 2; print z");
  CHECK(graph::Pass(library_of(algebra, registry), "greedy(square <+ rules)").run(ir).changed());
  CHECK(ir.text() == "v0 = read; v1 = mul v0 v0; print v1");
}

TEST_CASE("an operation that is there already is shared, unless it has effects") {
  CHECK(after("", "greedy(shareEqual)",
              "x = read; y = read; a = add x 1; b = add x 1; c = add y 1; p = mul a c; q = mul b c; print p; "
              "print q") ==
        "v0 = read; v1 = read; v2 = add v0 1; v3 = add v1 1; v4 = mul v2 v3; print v4; print v4");
}

TEST_CASE("bad input names the rule and the place") {
  const std::string program = "x = read; y = mul x 2; print y";
  const std::string error = after("\nrule bad: mul(?x, 2) => neg(add(?x, ?x))", "greedy(bad)", program);
  CHECK(contains(error, ":2:6: error"));
  CHECK(contains(error, "the rule 'bad' would make the graph ill-formed: it takes two operands"));
  CHECK(contains(after(algebra, "addZero", program), "greedy(addZero)"));
  CHECK(
      contains(after(algebra, "greedy(topdown(addZero))", program), "cannot stand inside another traversal"));
  CHECK(contains(after(algebra, "greedy(all(addZero))", program), "cannot be applied to a graph"));
}

TEST_CASE("a trace's listing is that of the graph, after undone steps too") {
  const graph::Pass pass(library_of(algebra), "try(sometd(rules) ; fail) ; greedy(rules)");
  const TemporaryDirectory folder;
  std::mt19937 random(3);
  for (int round = 0; round < 10; ++round) {
    LoopIr ir(random_loop(random));
    {
      trace::Recorder<graph::Change> recorder(folder.file("t.jsonl"));
      REQUIRE(pass.run(ir, {.observers = {&recorder}}).changed());
    }
    trace::Trace trace = trace::read(folder.file("t.jsonl"));
    CHECK(trace::verify(trace).problem == "");
    std::vector<std::string> listed;
    std::string listing = trace.nodes.print(trace.result.value_or(0));
    std::ranges::replace(listing, ';', '\n');
    std::istringstream lines(listing);
    for (std::string line; std::getline(lines >> std::ws, line);) listed.push_back(line);
    std::vector<std::string> real;
    for (const graph::Op op : ir.operations()) real.push_back(ir.print(op));
    CHECK(std::ranges::is_permutation(listed, real));
  }
}

}  // namespace
}  // namespace hoist::test
