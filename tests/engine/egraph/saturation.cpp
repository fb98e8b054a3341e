#include <atomic>
#include <chrono>

#include "explained.hpp"
#include "hoist/match/functions.hpp"

namespace hoist::test {
namespace {

const std::string shifts = R"(
rule double: ?a * 2 => shl(?a, 1)
rule regroup: (?a * ?b) / ?c => ?a * (?b / ?c)
rule cancel: ?a / ?a => 1
rule timesOne: ?a * 1 => ?a
)";

const std::string sums = R"(
rule swap: ?a + ?b => ?b + ?a
rule regroup: ?a + (?b + ?c) => (?a + ?b) + ?c
)";

const std::string long_sum = "a + (b + (c + (d + (e + (f + (g + (h + (i + (j + (k + (l + (m + n))))))))))))";

std::string result_of(const std::string& pack, const std::string& input,
                      const std::string& strategy = "saturate(rules)") {
  return saturated(pack, strategy, input).text;
}

std::string refusal(const std::string& pack, const std::string& strategy, pack::Registry registry = {}) {
  return errors_from([&] { return library_of(pack, std::move(registry)).strategy(strategy); });
}

TEST_CASE("saturate finds what greedy rules miss, and composes with other strategies") {
  CHECK(rewritten(library_of(shifts), "innermost(rules)", "(a * 2) / 2") == "shl(a, 1) / 2");
  const Saturated found = saturated(shifts, "saturate(rules)", "(a * 2) / 2");
  CHECK(found.text == "a");
  CHECK(found.steps == std::vector<std::string>{"regroup", "cancel", "timesOne"});
  CHECK(found.report.ending == egraph::Ending::saturated);
  CHECK(result_of(shifts, "f((a * 2) / 2, b * 1)", "child(0, saturate(rules))") == "f(a, b * 1)");
  CHECK(result_of(shifts + "strategy s(r, n) = try(saturate{iterations: n + 1}(r))", "(a * 2) / 2",
                  "s(rules, 2)") == "a");
  CHECK(result_of(shifts + "strategy s(r, n) = try(saturate{iterations: n + 1}(r))", "(a * 2) / 2",
                  "s(rules, 0)") == "a * 2 / 2");
  // An equal that costs the same is no change, so repeating ends.
  CHECK(run(library_of(sums).strategy("saturate(rules)"), term::parse("a + b")).status() ==
        Status::unchanged);
}

TEST_CASE("an explanation may go by a rule backwards") {
  const Saturated found = saturated("rule one: a => b\nrule two: c => b\nrule same: ?x - ?x => 0",
                                    "saturate(rules)", "f(a) - f(c)");
  CHECK(found.text == "0");
  CHECK(std::ranges::count_if(found.steps, [](const std::string& name) { return name.starts_with('~'); }) ==
        1);
}

TEST_CASE("an explanation does not undo work to meet a rule as the e-graph met it") {
  const std::string pack = sums + R"(
rule one: ?a * 1 => ?a
rule zero: ?a + 0 => ?a
rule factor: ?a * ?b + ?a * ?c => ?a * (?b + ?c)
rule swapProduct: ?a * ?b => ?b * ?a
)";
  const Saturated found = saturated(pack, "saturate(rules)", "f(x * 1 + 0) * y + z * f(x)");
  CHECK(found.term.size() == 6);
  CHECK(found.steps.size() <= 6);
}

TEST_CASE("all the ways to write a sum are as many as they should be") {
  const egraph::Report report = saturated(sums, "saturate(rules)", "a + (b + (c + (d + (e + f))))").report;
  CHECK(report.classes == 63);
  CHECK(report.nodes == 729 - 2 * 64 + 1 + 6);
  // Most new nodes turn out to be others, so wide nodes and computed constants get new ids too.
  const Saturated wide =
      saturated(R"(
rule swap: s(?a, ?b, ?k) => s(?b, ?a, ?k)
rule regroup: s(?a, s(?b, ?c, ?k), ?k) => s(s(?a, ?b, ?k), ?c, ?k)
rule fold: s(?a:int, ?b:int, ?) => $(?a + ?b)
)",
                "saturate(rules)", "s(1, s(2, s(4, s(8, s(16, s(32, x, k), k), k), k), k), k)");
  CHECK(wide.term.size() == 4);
  CHECK(wide.report.classes == 127 + 1);
  CHECK(wide.report.nodes == 2187 - 2 * 128 + 1 + 63 + 2);
}

TEST_CASE("conditions and computed values see the smallest term of a class") {
  const std::string fold = sums + "rule fold: ?a:int + ?b:int => $(?a + ?b)\nrule zero: ?a + 0 => ?a\n";
  CHECK(result_of(fold, "(1 + x) + (2 + -3)", "saturate{nodes: 500}(rules)") == "x");
  CHECK(result_of(fold + "rule big: f(?n) => large where ?n > 2", "[f(1 + 2), f(1 + 1)]") == "[large, f(2)]");
  CHECK(result_of(fold + "rule flat: slope(?x, ?e) => 0 where !occurs(?x, ?e)",
                  "[slope(x, y + z), slope(x, y + x)]") == "[0, slope(x, y + x)]");
  CHECK(result_of("rule a: g(?x) => h(?x, ?x)\nrule b: f(?x) => ?y where h(?y, ?) = ?x", "f(g(c))") == "c");
  CHECK(result_of("rule open: g(?x) => [?x]\nrule count: f(?xs:list) => $(arityOf(?xs))", "f([a, b, c])") ==
        "3");
  // A function that recurses must not be led round the cycle that `zero` makes.
  CHECK(result_of(fold + "function leaves(?a + ?b) = $(leaves(?a) + leaves(?b))\nfunction leaves(?) = "
                         "1\nrule n: count(?x) => n(?k) where ?k = leaves(?x), ?k < 2",
                  "count(x + 0)", "reach(rules, n(?))") == "n(1)");
}

TEST_CASE("attributes, runs, choices, names and laws match on classes") {
  CHECK(result_of("rule a: id(?x) => ?x\nrule b: conv{stride: ?s}(conv{stride: ?t}(?x)) => conv{stride: $(?s "
                  "* ?t)}(?x)",
                  "conv{stride: 2}(id(conv{stride: 3}(x)))") == "conv{stride: 6}(x)");
  CHECK(result_of("rule a: f(?x) => ?x\nrule same: ?x - ?x => 0",
                  "[f{k: 1}(x) - x, g{k: 1}(x) - g{k: 2}(x)]") == "[0, g{k: 1}(x) - g{k: 2}(x)]");
  CHECK(result_of("rule a: z => nil(0)\nrule b: seq(?p..., nil(?), ?q...) => seq(?p..., ?q...)",
                  "seq(a, z, b, z, c)") == "seq(a, b, c)");
  CHECK(
      result_of("rule a: m => max(p, q)\nrule b: f(?all @ (min(?a, ?) | max(?a, ?))) => ?a where ?all != ?a",
                "f(m)") == "p");
  CHECK(
      result_of("operator add: assoc comm unit(0)\nrule a: minusB => neg(b)\nrule cancel: ?x + neg(?x) => 0",
                "(a + b) + (c + minusB)") == "a + c");
  CHECK(result_of("rule twice: ?f(?f(?x)) => ?x\nrule a: h(?x) => g(?x)", "g(h(y))") == "y");
}

TEST_CASE("rules with binders capture nothing") {
  const std::string lambda = R"(
rule beta: (fun x => ?body[x])(?a) => ?body[?a]
rule eta: fun x => ?f(?same[x]) => ?f where (fun x => ?same[x]) == (fun x => x)
rule fuse: map(?g, map(?f, ?xs)) => map(fun x => ?g(?f(x)), ?xs)
rule same: map(fun x => ?same[x], ?xs) => ?xs where (fun x => ?same[x]) == (fun x => x)
rule twice: neg(neg(?x)) => ?x
rule unused: let x = ? in ?body => ?body
)";
  CHECK(result_of(lambda, "map(fun u => neg(u), map(fun v => neg(v), xs))") == "xs");
  CHECK(result_of(lambda, "fun b => (fun a => fun b => a + b)(f(b))") == "fun b b1 => f(b) + b1");
  CHECK(result_of(lambda, "fun p => let t = f(p) in let u = g(t) in pair(p, t)") ==
        "fun p => let t = f(p) in pair(p, t)");
  CHECK(result_of(lambda, "(fun x => f(x))(neg(neg(a)))", "saturate(eta <+ twice)") == "f(a)");
}

TEST_CASE("an analysis merges the facts of a class, and the explanation goes by the term that has the fact") {
  const std::string bounds = R"(
analysis low(?c:int) = ?c
analysis low(?a + ?b) = $(low(?a) + low(?b))
analysis low(? % ?c:int) = 0 where ?c > 0
merge low(?p, ?q) = $(max(?p, ?q))
rule neverNegative: ?x < 0 => false where low(?x) >= 0
rule define: y => z % 8 + 3
rule zero: ?x + 0 => ?x
)";
  CHECK(result_of(bounds, "y + -3 < 0") == "false");
  CHECK(result_of(bounds, "y + -4 < 0") == "lt(y + -4, 0)");
  CHECK(result_of(bounds, "(y + 0) + 0 < 0") == "false");
}

TEST_CASE(
    "a step that needs facts from several terms of a class comes with the lemmas that make those equal") {
  const std::string bounds = R"(
analysis low(atLeast(?c:int)) = ?c
analysis low(?a + ?c:int) = $(low(?a) + ?c)
analysis high(atMost(?c:int)) = ?c
analysis high(?a + ?c:int) = $(high(?a) + ?c)
analysis width(?t) = $(high(?t) - low(?t))
merge low(?p, ?q) = $(max(?p, ?q))
merge high(?p, ?q) = $(min(?p, ?q))
merge width(?p, ?q) = $(min(?p, ?q))
rule above: y => atLeast(0)
rule below: y => atMost(5)
rule inRange: ?x % ?n:int => ?x where low(?x) >= 0, high(?x) < ?n
rule positive: abs(?x) => ?x where low(?x) >= 0
rule narrow: span(?x) => $(width(?x))
)";
  const Saturated both = saturated(bounds, "saturate(rules)", "(y + 2) % 8");
  CHECK(both.text == "y + 2");
  CHECK(both.lemmas == 2);
  CHECK(result_of(bounds, "(y + 3) % 8") == "mod(y + 3, 8)");
  CHECK(result_of(bounds, "span(y + 1)") == "5");
  CHECK(saturated(bounds, "saturate(rules)", "abs(y + 2)").lemmas == 0);
}

TEST_CASE("a fact that improves for ever round a cycle holds nothing up") {
  const std::string pack = R"(
analysis depth(f(?x)) = $(depth(?x) + 1)
analysis depth(?) = 0
merge depth(?p, ?q) = $(max(?p, ?q))
rule wrap: a => f(a)
rule deep: g(?x) => done where depth(?x) > 40
)";
  const Saturated found = saturated(pack, "saturate{iterations: 5}(rules)", "g(a)");
  CHECK(found.text == "done");
  CHECK(found.report.ending == egraph::Ending::iterations);
}

TEST_CASE("every match of a condition's pattern counts") {
  const std::string pack =
      "rule a: u => h(big(big(p)))\nrule b: u => h(q)\nrule c: u => h(big(r))\nrule pick: f(?x) => "
      "g(?y) where h(?y) = ?x";
  for (const std::string inner : {"big(big(p))", "q", "big(r)"})
    CHECK(result_of(pack, "f(u)", "reach(rules, g(" + inner + "))") == "g(" + inner + ")");
  // No one term has both shapes.
  const Saturated both =
      saturated("rule a: u => g(p)\nrule b: u => h(q)\nrule c: f(f(?x)) => k(?y) where g(?y) = ?x, h(?) = ?x",
                "saturate(rules)", "f(f(u))");
  CHECK(both.text == "k(p)");
  CHECK(both.lemmas == 2);
}

TEST_CASE("a cost is a function, an analysis, a strategy or C++") {
  const std::string costs = R"(
function cycles(?a * ?b) = $(4 + cycles(?a) + cycles(?b))
function cycles(shl(?a, ?)) = $(1/2 + cycles(?a))
function cycles(?) = 0
analysis products(?a * ?b) = $(1 + products(?a) + products(?b))
analysis products(shl(?a, ?)) = $(products(?a))
analysis products(?) = 0
analysis shrinking(wrap(?x)) = $(shrinking(?x) - 1)
analysis shrinking(?) = 0
rule price: ?x => $(cycles(?x))
rule double: ?a * 2 => shl(?a, 1)
rule grow: z => wrap(z)
)";
  CHECK(result_of(costs, "a * 2 * 2", "saturate(double)") == "a * 2 * 2");
  CHECK(result_of(costs, "a * 2 * 2", "saturate(double, size)") == "a * 2 * 2");
  for (const std::string cost : {"cycles", "products", "price"})
    CHECK(result_of(costs, "a * 2 * 2", "saturate(double, " + cost + ")") == "shl(shl(a, 1), 1)");
  CHECK(run(library_of(costs).strategy("saturate(grow, shrinking)"), term::parse("z")).changed());

  const egraph::Cost cost = [](const Term& term, std::span<const double> children) {
    return (term.name() == "mul" ? 4 : 1) + (children.empty() ? 0 : children[0]);
  };
  const egraph::Saturation saturation(library_of(costs).rules_in("double"), {.cost = cost});
  CHECK(term::print(*run(egraph::saturate(saturation), term::parse("a * 2"))) == "shl(a, 1)");
}

TEST_CASE("a shared subterm may be paid for once") {
  const std::string pack = "rule reuse: k(y, z) => p(g(h(x)))\nfunction weight(?t) = $(2 * sizeOf(?t))";
  CHECK(result_of(pack, "f(g(h(x)), k(y, z))") == "f(g(h(x)), k(y, z))");
  CHECK(result_of(pack, "f(g(h(x)), k(y, z))", "saturate{shared: true}(rules)") == "f(g(h(x)), p(g(h(x))))");
  CHECK(result_of(pack, "f(g(h(x)), k(y, z))", "saturate{shared: true}(rules, weight)") ==
        "f(g(h(x)), p(g(h(x))))");
  CHECK(result_of(pack, "f(x, k(y, z))", "saturate{shared: true}(rules)") == "f(x, k(y, z))");
}

TEST_CASE("reach gives the cheapest term that fits, as soon as there is one") {
  CHECK(result_of(shifts, "f(b * 1, a * 2)", "reach(rules, contains(shl(?, 1)))") == "f(b, shl(a, 1))");
  CHECK(result_of(shifts, "f(b * 1, a * 2)", "reach(rules, f(? * 1, (g(?) | shl(?x:symbol, ?))))") ==
        "f(b * 1, shl(a, 1))");
  CHECK(result_of(shifts, "f(a * 1, a)", "reach(rules, f(?x, ?x))") == "f(a, a)");
  CHECK(result_of(shifts, "fun v => g(v * 2)", "reach(rules, fun x => contains(shl(?, ?)))") ==
        "fun v => g(shl(v, 1))");
  CHECK(result_of(shifts + "strategy to(n) = reach(rules, shl(?, n))", "a * 2", "to(1)") == "shl(a, 1)");
  CHECK(result_of(shifts + "function odd(shl(?, ?)) = 0\nfunction odd(?) = 1", "f(a * 2, b * 1)",
                  "reach(rules, f(?, b), odd)") == "f(shl(a, 1), b)");
  CHECK(saturated(sums, "reach(rules, ? + a)", long_sum).report.iterations.size() == 1);
  CHECK(saturated(sums, "reach(rules, a + ?)", long_sum).report.iterations.empty());
  CHECK(result_of(shifts, "f(a, b)", "reach(rules, f(?x, ?x))") == "fails");
  const RewriteResult<Term> lost =
      run(library_of(sums).strategy("reach{nodes: 300}(rules, contains(z))"), term::parse(long_sum));
  CHECK(contains(lost.failure().message(), "no term fits the sketch: the limit on nodes was reached"));
  CHECK(contains(lost.failure().message(), "regroup ("));
}

TEST_CASE("at its own limits a saturation gives the best so far, and the run's limits stop it") {
  const std::string pack = sums + "rule tidy: id(?x) => ?x";
  const Saturated full = saturated(pack, "saturate{nodes: 1000}(rules)", "id(" + long_sum + ")");
  CHECK(full.term.size() == 27);
  CHECK(full.report.ending == egraph::Ending::nodes);
  CHECK(full.report.nodes > 950);
  CHECK(full.report.nodes < 1005);
  CHECK(full.report.by_rule().front().rule.text() == "regroup");

  const Strategy<Term> endless =
      library_of(sums).strategy("saturate{iterations: 99, nodes: 99000000, backoff: false}(rules)");
  const Term input = term::parse(long_sum);
  const RewriteResult<Term> dry = run(endless, input, {.fuel = 500});
  CHECK(dry.stop().message() == "out of fuel; rules firing: regroup, swap");
  CHECK(run(endless, input, {.deadline = std::chrono::steady_clock::now() + std::chrono::milliseconds(20)})
            .stop()
            .reason == StopReason::deadline);
  const std::atomic<bool> cancel = true;
  CHECK(run(endless, input, {.cancel = &cancel}).stop().reason == StopReason::cancelled);
}

TEST_CASE("a deadline stops an iteration that would never end, whether or not its matches add anything") {
  std::string values = "0";
  for (int value = 1; value < 200; ++value) values += ", " + std::to_string(value);
  const Term input = term::parse("f(any(" + values + "), any(" + values + "), any(" + values + "), any(" +
                                 values + "), any(" + values + "))");
  for (const std::string right : {"h(?a, ?b, ?c, ?d, ?e)", "done", "done where ?a < 0", "fun x => ?a"}) {
    INFO(right);
    const pack::Library library = library_of(
        "rule pick: any(?..., ?x, ?...) => g(?x)\nrule all: f(g(?a), g(?b), g(?c), g(?d), g(?e)) => " +
        right);
    egraph::Log log;
    const RewriteResult<Term> result =
        run(library.strategy("saturate{iterations: 2, nodes: 900000000, backoff: false}(rules)"), input,
            {.deadline = std::chrono::steady_clock::now() + std::chrono::milliseconds(60), .state = {log}});
    CHECK(result.stop().reason == StopReason::deadline);
    CHECK(log.last.value().ending == egraph::Ending::stopped);
  }
}

TEST_CASE("backing off from a rule that floods lets a slow one finish") {
  const std::string pack =
      sums + "rule count: c(?n:int) => c($(?n - 1)) where ?n > 0\nrule done: pair(c(0), ?) => done";
  const pack::Library library = library_of(pack);
  const Term input = term::parse("pair(c(6), " + long_sum + ")");
  CHECK(run(library.strategy("reach{nodes: 8000}(rules, done)"), input).changed());
  CHECK(run(library.strategy("reach{nodes: 8000, backoff: false}(rules, done)"), input).failed());
}

TEST_CASE("a rule that makes two constants equal stops the run, with the steps") {
  CHECK(
      result_of("rule cancel: ?x / ?x => 1\nrule zero: 0 / ?_x => 0\nrule tidy: id(?x) => ?x", "id(0) / 0") ==
      "stopped by an error: a wrong rule makes 0 equal to 1:\n"
      "    0\n"
      "  = 0 / 0    # zero, backwards\n"
      "  = 1    # cancel\n"
      "one of these steps does not hold; rules firing: cancel, zero");
  CHECK(result_of("rule same: f(?x) => 1\nrule real: f(?x) => 1.0", "f(a)") == "1");
}

TEST_CASE("a deep term and a term with very much sharing are no trouble") {
  const pack::Library library =
      library_of("rule a: f(?x) => g(?x)\nrule b: h(g(?x)) => k(?x)\nrule c: p(?x, ?x) => q(?x)");
  Term deep = Term::call("x");
  for (int level = 0; level < 5000; ++level) deep = Term::call("h", {Term::call("f", {deep})});
  CHECK(run(library.strategy("saturate{backoff: false}(rules)"), deep)->size() == 5001);
  Term doubled = Term::call("x");
  for (int level = 0; level < 200; ++level) doubled = Term::call("p", {doubled, doubled});
  CHECK(run(library.strategy("saturate(rules)"), doubled)->size() == 201);
}

TEST_CASE("what cannot run on an e-graph is refused by name, with the reason") {
  pack::Registry registry;
  const auto holds = [](std::span<const Term> /*arguments*/) { return pack::truth(true); };
  registry.add_function({.name = term::Symbol("isHere"), .reads_context = true, .call = holds});
  registry.add_rule("byHand", [](const Term& term) { return std::optional(term); });
  const std::string pack =
      "rule name: f(?x) => $(fresh(\"t\"))\nrule here: f(?x) => ?x where isHere(?x)\nrule fine: f(?x) => ?x";
  const std::string advice = " (apply it before or after the saturation)";
  CHECK(refusal(pack, "saturate(name)", registry) ==
        "1:6: the rule 'name' cannot run on an e-graph: it calls 'fresh', which is impure, and a rule may be "
        "tried there any number of times" +
            advice);
  CHECK(refusal(pack, "saturate(fine <+ here)", registry) ==
        "2:6: the rule 'here' cannot run on an e-graph: it calls 'isHere', which reads its position, and a "
        "class of terms has none" +
            advice);
  CHECK(contains(refusal(pack, "saturate(fine <+ byHand)", registry),
                 "1:1: the rule 'byHand' cannot run on an e-graph: it is written in C++"));
  CHECK(contains(refusal(pack, "saturate(topdown(fine))", registry),
                 "1:1: a saturation takes a choice of rules, and 'topdown(fine)' is none"));
}

TEST_CASE("wrong options and sketches are errors") {
  CHECK(refusal(sums + "strategy s = saturate{node: 5}(rules)", "s") ==
        "4:23: 'saturate' has no option 'node' (did you mean 'nodes'?)");
  CHECK(refusal(sums, "saturate{nodes: -1}(rules)") ==
        "1:1: the option 'nodes' takes a number that is 0 or more, but has '-1'");
  CHECK(refusal(sums, "saturate{backoff: 1}(rules)") ==
        "1:1: the option 'backoff' takes true or false, but has '1'");
  CHECK(refusal(sums, "try{nodes: 1}(rules)") == "1:1: 'try' takes no options");
  CHECK(refusal(sums, "saturate") == "1:1: 'saturate' takes 1 or 2 arguments, but has none");
  CHECK(contains(refusal(sums, "saturate(rules, price)"), "1:17: unknown rule or strategy 'price'"));
  CHECK(contains(refusal(sums, "reach(rules, f(?x, contains(?x)))"),
                 "'?x' stands both inside and outside one 'contains'"));
  CHECK(contains(refusal(sums, "reach(rules, fun x => contains(x))"),
                 "'contains' cannot name a variable that is bound outside it"));
}

TEST_CASE("a pack or a program that has these names keeps them") {
  CHECK(rewritten(library_of("rule r: a => b\nstrategy saturate(s) = s ; s\nrule reach: b => c"),
                  "saturate(try(r)) ; reach", "a") == "c");
  pack::Registry registry;
  registry.add_rule("saturate", [](const Term& term) { return std::optional(Term::call("clamp", {term})); });
  CHECK(rewritten(library_of("", registry), "saturate", "a") == "clamp(a)");
}

}  // namespace
}  // namespace hoist::test
