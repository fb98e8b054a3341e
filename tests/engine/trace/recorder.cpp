#include <doctest/doctest.h>

#include <random>
#include <stdexcept>

#include "expression.hpp"

namespace trace_test {

/// The same tree with a printer, but no codec and no identity.
struct Printed {
  Expr tree;
};

}  // namespace trace_test

template <>
struct hoist::Traversal<trace_test::Printed> {
  using Printed = trace_test::Printed;
  static std::size_t arity(const Printed& p) { return p.tree->children.size(); }
  static Printed child(const Printed& p, std::size_t i) { return {p.tree->children[i]}; }
  static Printed rebuild(const Printed& p, std::span<Printed> children) {
    std::vector<trace_test::Expr> trees;
    for (const Printed& each : children) trees.push_back(each.tree);
    return {trace_test::make(p.tree->name, trees)};
  }
  static std::string print(const Printed& p) { return trace_test::text_of(p.tree); }
};

namespace trace_test {
namespace {

using hoist::trace::EventKind;
using hoist::trace::RunOutcome;
using hoist::trace::Trace;

std::size_t pick(std::mt19937& random, std::size_t count) { return random() % count; }

TEST_CASE("a program with a cycle stops the run, and the trace can be read") {
  const auto last = std::make_shared<Node>(Node{"c", {}});
  const Expr ring = make("a", {number(0), make("b", {last})});
  last->children = {ring};
  const hoist::test::TemporaryDirectory folder;
  const auto check = [&](const auto& result) {
    REQUIRE(result.stopped());
    CHECK(result.stop().message().find("the program has a cycle") != std::string::npos);
    CHECK_NOTHROW(load(hoist::support::read_bytes(folder.file("t.jsonl"))));
  };
  const Strategy tie = hoist::rule<Expr>("tie", [&](const Expr& /*e*/) { return std::optional(ring); });
  check(hoist::trace::record(folder.file("t.jsonl"), hoist::innermost(add_zero()), make("f", {ring})));
  check(hoist::trace::record(folder.file("t.jsonl"), tie, number(1)));
  check(hoist::trace::record(folder.file("t.jsonl"), hoist::id, Printed{ring}, {.max_depth = 1000}));
  check(hoist::run(hoist::innermost(add_zero()), ring, {.max_depth = 1000}));
  last->children.clear();
}

/// Draws on the earlier subterms, so that some are shared.
Expr random_expression(std::mt19937& random) {
  std::vector<Expr> pool = {make("a"), make("b"), number(0), number(1)};
  for (std::size_t left = 1 + pick(random, 7); left > 0; --left) {
    const Expr first = pool[pool.size() - 1 - pick(random, 3)];
    const Expr second = pool[pick(random, pool.size())];
    const std::vector<Expr> choices = {add(first, number(0)), mul(first, number(1)), add(first, second),
                                       make("f", {first, second, first})};
    pool.push_back(choices[pick(random, choices.size())]);
  }
  return pool.back();
}

Strategy random_strategy(std::mt19937& random, int depth) {  // NOLINT(misc-no-recursion)
  const std::vector<Strategy> rules = {add_zero(), mul_one(), rename("aToB", "a", "b"),
                                       rename("fToG", "f", "g")};
  Strategy rule = rules[pick(random, rules.size())];
  if (depth == 0) return rule;
  const Strategy first = random_strategy(random, depth - 1);
  const Strategy second = random_strategy(random, depth - 1);
  const std::vector<Strategy> choices = {first >> second,
                                         first | second,
                                         hoist::try_(first),
                                         hoist::all(first),
                                         hoist::some(first),
                                         hoist::topdown(first),
                                         hoist::try_all(first),
                                         hoist::norm(rule),
                                         hoist::innermost(rule),
                                         hoist::probe(first),
                                         hoist::named(depth % 2 == 0 ? "even" : "odd", first)};
  return choices[pick(random, choices.size())];
}

Expr sums_with_zero(int count) {
  std::vector<Expr> sums;
  sums.reserve(count);
  for (int index = 0; index < count; ++index) sums.push_back(add(number(index + 2), number(0)));
  return make("f", sums);
}

TEST_CASE("a trace holds each step with its rule, path, strategies and subterms") {
  Trace trace = load(recorded(simplify(), sample()));
  CHECK(trace.header.strategy == "simplify");
  CHECK(trace.header.input == "f(a + 0, b * 1 + 0)");
  CHECK(trace.ending.outcome == RunOutcome::success);
  REQUIRE(trace.steps.size() == 3);
  const auto& step = trace.events[1];
  CHECK(trace.describe(step) == "step 2: addZero at 1");
  CHECK(trace.names[trace.stacks.last(step.strategies)] == "simplify");
  CHECK(trace.nodes.print(step.before) == "b * 1 + 0");
  CHECK(trace.nodes.print(step.after) == "b * 1");
  CHECK(program_at(trace, 1) == "f(a, b * 1 + 0)");
  CHECK(program_at(trace, 3) == "f(a, b)");
}

TEST_CASE("random runs replay to their result, verify, and count the same when streamed") {
  std::mt19937 random(4);  // NOLINT(cert-msc32-c,cert-msc51-cpp): a repeatable test
  std::size_t reuses = 0;
  std::size_t undone = 0;
  for (int round = 0; round < 400; ++round) {
    const Expr input = random_expression(random);
    const Strategy strategy = hoist::try_all(random_strategy(random, 2)) >> random_strategy(random, 2);
    const std::string text = recorded(strategy, input);
    INFO(hoist::to_string(strategy), " on ", text_of(input));
    Trace trace = load(text);
    hoist::trace::Player player(trace);
    player.go_to(trace.last);
    CHECK(trace.nodes.print(player.program()) == text_of(strategy(input).value_or(input)));
    CHECK(hoist::trace::verify<Expr>(trace, find_rule).problem == "");

    const hoist::trace::Stats stats = count(text);
    CHECK(stats.steps == trace.steps.size());
    CHECK(stats.edits == 0);
    CHECK(stats.final_size == trace.nodes.size(player.program()));
    reuses += stats.reuses;
    undone += stats.undone;
  }
  CHECK(reuses > 50);
  CHECK(undone > 50);
}

TEST_CASE("the same run gives the same bytes, and timings are opt-in") {
  CHECK(recorded(simplify(), sample()) == recorded(simplify(), sample()));
  CHECK_FALSE(hoist::test::contains(recorded(simplify(), sample()), "\"ns\""));
  CHECK(count(recorded(simplify(), sample(), {}, {.timings = true})).rules.at("addZero").nanoseconds > 0);
}

TEST_CASE("the steps of a failed branch are undone") {
  const std::string text = recorded((simplify() >> Strategy()) | rename("fToG", "f", "g"), sample());
  Trace trace = load(text);
  CHECK(trace.events.size() == 4);
  CHECK(trace.steps.size() == 1);
  CHECK(program_at(trace, 1) == "g(a + 0, b * 1 + 0)");
  CHECK(count(text).rules.at("addZero").undone == 2);
}

TEST_CASE("a shared subterm costs the trace its nodes, not its unfolded size") {
  Expr tower = add(make("x"), number(0));
  for (int level = 0; level < 60; ++level) tower = make("f", {tower, tower});
  const std::string text = recorded(hoist::allbu(hoist::try_(add_zero())), tower);
  CHECK(text.size() < 15'000);
  CHECK(count(text).steps == 1);
  CHECK(count(text).reuses == 60);
  Trace trace = load(text);
  CHECK(hoist::trace::verify<Expr>(trace, find_rule).problem == "");
}

TEST_CASE("a trace grows with the steps, on a wide program and on a deep one") {
  const auto chain = [](int length) {
    Expr expression = make("x");
    for (int index = 0; index < length; ++index) expression = make("g", {add(expression, number(0))});
    return expression;
  };
  CHECK(recorded(simplify(), sums_with_zero(2000)).size() <
        12 * recorded(simplify(), sums_with_zero(200)).size());
  CHECK(recorded(simplify(), chain(500)).size() < 12 * recorded(simplify(), chain(50)).size());
}

TEST_CASE("a type with only a printer is traced, and its programs print with the right parentheses") {
  const auto expand = hoist::rule<Printed>("expand", [](const Printed& p) -> std::optional<Printed> {
    return p.tree->name == "a" ? std::optional(Printed{add(make("x"), make("y"))}) : std::nullopt;
  });
  const hoist::test::TemporaryDirectory folder;
  const Printed input{make("add", {mul(make("a"), make("d")), make("add")})};
  REQUIRE(hoist::trace::record(folder.file("t"), hoist::topdown(expand), input));
  Trace trace = hoist::trace::read(folder.file("t"));
  CHECK(trace.events.size() == 1);
  CHECK(program_at(trace, 0) == "add(a * d, add)");
  CHECK(program_at(trace, 1) == "add((x + y) * d, add)");
}

TEST_CASE("a strategy that a rule runs on a term of its own makes nested steps") {
  const Strategy outer =
      hoist::rule<Expr>("outer", [](const Expr&) { return std::optional(*simplify()(sample())); });
  Trace trace = load(recorded(outer, make("x")));
  REQUIRE(trace.events.size() == 4);
  CHECK(trace.events[0].kind == EventKind::nested);
  CHECK(trace.steps.size() == 1);
  CHECK(program_at(trace, 1) == "f(a, b)");
}

TEST_CASE("a stopped run keeps its steps, and a failed one keeps none") {
  const Trace stopped = load(recorded(simplify(), sample(), {.fuel = 2}));
  CHECK(stopped.ending.outcome == RunOutcome::stopped);
  CHECK(hoist::test::contains(stopped.ending.message, "addZero"));
  CHECK_FALSE(stopped.steps.empty());
  const Trace failed = load(recorded(simplify() >> add_zero(), sample()));
  CHECK(failed.ending.outcome == RunOutcome::failure);
  CHECK(failed.steps.empty());
}

TEST_CASE("steps are on disk as the run goes, and an exception leaves a whole trace") {
  const hoist::test::TemporaryDirectory folder;
  const std::string file = folder.file("t");
  std::size_t steps_on_disk = 0;
  const Strategy crash = hoist::rule<Expr>("crash", [&](const Expr&) -> std::optional<Expr> {
    steps_on_disk = hoist::trace::read(file).steps.size();
    throw std::runtime_error("crash");
  });
  CHECK_THROWS_AS(static_cast<void>(hoist::trace::record(file, simplify() >> crash, sample())),
                  std::runtime_error);
  CHECK(steps_on_disk == 3);
  CHECK(hoist::trace::read(file).ending.outcome == RunOutcome::abandoned);
}

TEST_CASE("the first 4,096 events are written at once") {
  const hoist::test::TemporaryDirectory folder;
  const std::string file = folder.file("t");
  const auto all_on_disk = hoist::predicate<Expr>(
      "onDisk", [&](const Expr&) { return hoist::trace::read_stats(file).steps == 4096; });
  CHECK(hoist::trace::record(file, hoist::all(add_zero()) >> all_on_disk, sums_with_zero(4096)).succeeded());
}

TEST_CASE("a full disk is an error") {
  CHECK_THROWS_WITH(static_cast<void>(hoist::trace::record("/dev/full", simplify(), sample())),
                    "error: cannot write the trace '/dev/full': No space left on device");
  CHECK_THROWS_AS(hoist::trace::Recorder<Expr>("/no/such/folder/t"), hoist::support::InputError);
}

}  // namespace
}  // namespace trace_test
