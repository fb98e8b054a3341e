// show, verify, diff, bisect and the exports, as a library.
#include <doctest/doctest.h>

#include "expression.hpp"

namespace trace_test {
namespace {

using hoist::test::contains;
using hoist::trace::Trace;

std::string shown(const std::string& text, const hoist::trace::ShowOptions& options = {}) {
  Trace trace = load(text);
  std::ostringstream out;
  hoist::trace::show(out, trace, options);
  return out.str();
}

std::string problem_of(const std::string& text) {
  Trace trace = load(text);
  return hoist::trace::verify<Expr>(trace, find_rule).problem;
}

TEST_CASE("show prints steps under their strategies, and filters them") {
  const std::string text = recorded(simplify(), sample());
  const std::string third = "  step 3: mulOne at 1\n    - b * 1\n    + b\n";
  CHECK(shown(text) ==
        "simplify\n  step 1: addZero at 0\n    - a + 0\n    + a\n  step 2: addZero at 1\n    - b * 1 + 0\n   "
        " + b * 1\n" +
            third);
  CHECK(shown(text, {.rules = {"mulOne"}}) == "simplify\n" + third);
  CHECK(shown(text, {.first_step = 3}) == "simplify\n" + third);
  CHECK(shown(text, {.path = {1}}) == shown(text, {.first_step = 2}));
  CHECK(shown(text, {.path = {1, 0}}) == "");
  CHECK(contains(shown(text, {.colour = true}), "\x1b[31m- a + 0\x1b[0m"));
}

TEST_CASE("show leaves out undone steps unless asked, and lets no control character through") {
  const std::string text = recorded(hoist::try_(simplify() >> Strategy()), sample());
  CHECK(shown(text) == "");
  CHECK(contains(shown(text, {.all = true}), "undone step (line 4): addZero at 0"));
  CHECK(contains(shown(recorded(simplify(), add(make("\x1b[2J"), number(0)))), "+ \\x1b[2J\n"));
}

TEST_CASE("verify names the first step that is not what its rule gives") {
  const std::string good = recorded(simplify(), sample());
  CHECK(problem_of(good) == "");
  CHECK(problem_of(replaced(good, R"("rule":"addZero")", R"("rule":"mulOne")")) ==
        "t.jsonl:4: step 1: mulOne at 0: the rule does not apply to a + 0");
  CHECK(contains(problem_of(replaced(good, R"("rule":"mulOne")", R"("rule":"other")")),
                 "step 3: other at 1: there is no such rule"));
  CHECK(contains(problem_of(replaced(good, R"("after":0)", R"("after":1)")), "recorded: 0\n  it gives: a"));
  CHECK(contains(problem_of(replaced(good, R"("down":[0])", R"("down":[7])")),
                 "step 1: addZero at 7: the program has another"));
  CHECK(contains(problem_of(replaced(good, R"("event":"step")", R"("event":"reuse")")),
                 "no earlier steps gave this result"));
  CHECK(contains(problem_of(replaced(good, R"("event":"step")", R"("event":"edit")")),
                 "changed without a rule"));
  CHECK(contains(problem_of(replaced(good, R"("step","rule":"mulOne")", R"("nested","rule":"mulOne")")),
                 "do not lead to the recorded result"));
}

TEST_CASE("verify gives a rule the ancestors and the fresh names that it had") {
  const Strategy label =
      hoist::rule<Expr>("label", [](const Expr& e, hoist::Context& context) -> std::optional<Expr> {
        const std::string fresh = context.fresh("t");
        const Expr* parent = context.parent<Expr>();
        if (parent == nullptr || e->name != "0") return std::nullopt;
        return make((*parent)->children[0]->name + fresh);
      });
  Trace trace = load(recorded(hoist::try_all(label), sample()));
  CHECK(trace.steps.size() == 2);
  CHECK(hoist::trace::verify<Expr>(trace, [&](const std::string&) { return std::optional(label); }).problem ==
        "");
}

TEST_CASE("the fresh names of a step are right under best, and after it") {
  const Strategy label = hoist::rule<Expr>("label", [](const Expr& e, hoist::Context& context) {
    return e->name == "0" ? std::optional(make(context.fresh("t"))) : std::nullopt;
  });
  const Strategy once = hoist::topdown(label);
  Trace trace =
      load(recorded(hoist::best([](const Expr&) { return 0; }, once, once >> once) >> once, sample()));
  CHECK(program_at(trace, 2) == "f(a + t_1, b * 1 + t_4)");
  CHECK(hoist::trace::verify<Expr>(trace, [&](const std::string&) { return std::optional(label); }).problem ==
        "");
}

TEST_CASE("diff finds where two runs part, and where their results differ") {
  Trace whole = load(recorded(simplify(), sample()));
  Trace again = load(recorded(hoist::try_(rename("fToG", "f", "g") >> Strategy()) >> simplify(), sample()));
  Trace partial = load(recorded(hoist::norm(add_zero()), sample()));
  Trace reordered = load(recorded(hoist::innermost(add_zero() | mul_one()), sample()));
  CHECK(hoist::trace::diff(whole, again).same());
  CHECK(hoist::trace::to_text(hoist::trace::diff(whole, partial), whole, partial) ==
        "A: t.jsonl\nB: t.jsonl\nthe runs part at step 3\n  A: step 3: mulOne at 1\n     - b * 1\n     + b\n"
        "  B: ends after step 2\nthe results differ at 1\n  A: b\n  B: b * 1\n");
  const std::string text = hoist::trace::to_text(hoist::trace::diff(whole, reordered), whole, reordered);
  CHECK(contains(text, "the runs part at step 2"));
  CHECK(contains(text, "the results are equal"));
}

TEST_CASE("bisect finds each step in a logarithmic number of runs") {
  std::vector<Expr> sums;
  sums.reserve(100);
  for (int index = 0; index < 100; ++index) sums.push_back(add(make("a"), number(0)));
  Trace trace = load(recorded(hoist::all(add_zero()), make("f", sums)));
  for (std::size_t culprit = 0; culprit <= 101; ++culprit) {
    const auto found = hoist::trace::bisect(trace, [&](hoist::trace::NodeId program, std::size_t) {
      return trace.nodes.size(program) > 301 - 2 * culprit;
    });
    CHECK(found.step == (culprit <= 100 ? std::optional(culprit) : std::nullopt));
    CHECK(found.runs <= 9);
  }
}

TEST_CASE("exports nest steps in their strategies, and keep labels as text") {
  const std::string chrome = hoist::trace::to_chrome_json(load(recorded(simplify(), sample())));
  CHECK(contains(chrome, R"({"name":"mulOne","ph":"X","pid":1,"tid":1,"ts":2.000,"dur":1.000,"cat":"step")"));
  CHECK(contains(chrome, R"({"name":"simplify","ph":"E","pid":1,"tid":1,"ts":3.000})"));

  const Trace trace = load(recorded(simplify(), make("f", {make("\"]&\\"), make("\"]&\\")})));
  const std::string graph = hoist::trace::to_graphviz(trace.nodes, trace.input.value_or(0));
  CHECK(contains(graph, R"(n0 [label="\"]&amp;\\"];)"));
  CHECK(contains(graph, "n1 -> n0 [label=0];\n  n1 -> n0 [label=1];"));
}

}  // namespace
}  // namespace trace_test
