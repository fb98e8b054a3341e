#include <doctest/doctest.h>

#include <algorithm>

#include "expression.hpp"

namespace trace_test {
namespace {

using hoist::test::contains;

std::string refusal_of(const std::string& text) {
  try {
    static_cast<void>(load(text));
  } catch (const hoist::support::InputError& error) {
    return error.what();
  }
  return "accepted";
}

TEST_CASE("a trace cut at any byte opens up to its last whole step, and says that it is incomplete") {
  const std::string whole = recorded(simplify(), sample());
  for (std::size_t length = 1; length + 1 < whole.size(); ++length) {
    INFO(length);
    std::size_t whole_steps = 0;
    for (std::size_t at = whole.find("{\"event\":\"step\""); at != std::string::npos;
         at = whole.find("{\"event\":\"step\"", at + 1)) {
      if (whole.find('\n', at) <= length) ++whole_steps;
    }
    hoist::trace::Trace trace = load(whole.substr(0, length));
    CHECK(trace.steps.size() == whole_steps);
    CHECK(contains(trace.warning, "incomplete"));
    CHECK(count(whole.substr(0, length)).steps == whole_steps);
    CHECK(hoist::trace::verify(trace).problem == "");
  }
  CHECK(load(whole.substr(0, whole.size() - 1)).warning == "");
}

TEST_CASE("what is no trace, or a later one, is refused with the line") {
  const std::string good = recorded(simplify(), sample());
  CHECK(contains(refusal_of(""), "t.jsonl:1:1: not a hoist trace: the file is empty"));
  CHECK(contains(refusal_of("hello\n"), "t.jsonl:1:1: not a hoist trace"));
  CHECK(contains(refusal_of("\n{\"a\":1}\n"), "t.jsonl:2:1: not a hoist trace"));
  CHECK(contains(refusal_of(std::string(200'000, '[')), "t.jsonl:1:1: not a hoist trace"));
  CHECK(contains(refusal_of(replaced(good, "\"version\":1", "\"version\":3")),
                 "t.jsonl:1:1: the trace is of format version 3"));
  CHECK(contains(refusal_of(replaced(good, "\"start\"", "start")),
                 "t.jsonl:3:1: this line is not a JSON object"));
  CHECK(contains(refusal_of(replaced(good, "\"before\":", "\"before\":99")),
                 "t.jsonl:4:1: \"before\" is out of range"));
  CHECK(contains(refusal_of(replaced(good, "\"before\":", "\"before\":-")),
                 "t.jsonl:4:1: \"before\" must be a whole number"));
  CHECK(contains(refusal_of(replaced(good, "\"down\"", "\"up\":1,\"down\"")),
                 "t.jsonl:4:1: \"up\" is out of range"));
  CHECK(contains(refusal_of(replaced(good, "\"step\"", "\"leap\"")), "t.jsonl:4:1: unknown event \"leap\""));
  CHECK(contains(refusal_of(replaced(good, "\"step\"", "\"undo\",\"count\":1")),
                 "t.jsonl:4:1: \"count\" is out of range"));
  CHECK(contains(refusal_of(good + good), "text after the end record"));
}

TEST_CASE("a trace reads the same with a byte order mark, CRLF, blank lines, or in UTF-16") {
  const std::string plain = recorded(simplify(), sample());
  std::string windows = "\xEF\xBB\xBF";
  std::string wide = "\xFF\xFE";
  for (const char byte : plain) {
    windows += byte == '\n' ? std::string("\r\n\r\n") : std::string(1, byte);
    wide += {byte, '\0'};
  }
  CHECK(count(windows).to_json() == count(plain).to_json());
  std::string returns = plain;
  std::replace(returns.begin(), returns.end(), '\n', '\r');
  CHECK(count(returns).to_json() == count(plain).to_json());
  CHECK(count(wide).to_json() == count(plain).to_json());
}

TEST_CASE("statistics count tries, steps, rules that never fired, and sizes") {
  const Strategy strategy = hoist::try_(hoist::child(0, add_zero()) >> mul_one()) >> hoist::all(add_zero());
  const hoist::trace::Stats stats = count(recorded(strategy, sample(), {}, {.rules = {"idle(2)"}}));
  CHECK(stats.steps == 2);
  CHECK(stats.rules.at("addZero").tried == 3);
  CHECK(stats.rules.at("addZero").fired == 3);
  CHECK(stats.rules.at("addZero").undone == 1);
  CHECK(stats.rules.at("mulOne").tried == 1);
  CHECK(stats.never_fired() == std::vector<std::string>{"idle", "mulOne"});
  CHECK(stats.sizes == std::vector<std::uint64_t>{9, 7, 9, 7, 5});
  CHECK(stats.to_json().starts_with(R"({"steps":2,"rules":{"addZero":2},"undone":1,)"));
  CHECK(contains(stats.to_text(), "never fired: idle (tried 0), mulOne (tried 1)"));
}

TEST_CASE("statistics keep a bounded number of sizes, from the first to the last") {
  std::vector<Expr> sums;
  sums.reserve(301);
  for (int index = 0; index < 301; ++index) sums.push_back(add(make("a"), number(0)));
  const hoist::trace::Stats stats = count(recorded(hoist::all(add_zero()), make("f", sums)));
  CHECK(stats.sizes.size() <= 65);
  CHECK(stats.sizes.front() == 904);
  CHECK(stats.sizes.back() == 302);
  CHECK(std::is_sorted(stats.sizes.rbegin(), stats.sizes.rend()));
}

TEST_CASE("a player reaches any moment from any other, undone ones too") {
  hoist::trace::Trace trace = load(recorded((simplify() >> Strategy()) | rename("fToG", "f", "g"), sample()));
  const std::vector<std::string> programs = {"f(a + 0, b * 1 + 0)", "f(a, b * 1 + 0)", "f(a, b * 1)",
                                             "f(a, b)", "g(a + 0, b * 1 + 0)"};
  hoist::trace::Player player(trace);
  for (hoist::trace::Moment from = 0; from < programs.size(); ++from) {
    for (hoist::trace::Moment to = 0; to < programs.size(); ++to) {
      player.go_to(from);
      player.go_to(to);
      CHECK(trace.nodes.print(player.program()) == programs[to]);
    }
  }
  CHECK_THROWS_WITH(static_cast<void>(trace.after_step(2)), "error: t.jsonl has no step 2: the last is 1");
}

TEST_CASE("nodes print with distinct bound names, abridged when large, at any depth") {
  using hoist::trace::Form;
  using hoist::trace::NodeId;
  hoist::trace::Nodes nodes;
  const auto node = [&](const Form& form, const std::vector<NodeId>& children = {}) {
    return nodes.add(nodes.add_form(form), children);
  };
  const Form lambda{
      .label = "fun", .text = {" => ", ""}, .precedence = 0, .binder = Form::Binder{"fun ", "x", 0}};
  const NodeId body =
      node({.label = "f"}, {node({.label = "$", .variable = 0}), node({.label = "$", .variable = 1})});
  CHECK(nodes.print(node(lambda, {node(lambda, {body})})) == "fun x => fun x1 => f(x1, x)");
  const std::vector<hoist::trace::FormId> scope = {nodes.add_form(lambda)};
  CHECK(nodes.print(body, {.scope = scope}) == "f(x, $0)");
  const std::vector<hoist::trace::FormId> long_scope(1000, scope[0]);
  CHECK(nodes.print(node({.label = "$", .variable = 992}), {.scope = long_scope}) == "x@7");
  NodeId deep = node({.label = "x"});
  CHECK(nodes.print(node(lambda, {body})) == "fun x1 => f(x1, $0)");

  for (int level = 0; level < 100'000; ++level) deep = node({.label = "g"}, {deep});
  CHECK(nodes.print(deep).size() == 300'001);
  CHECK(nodes.print(deep, {.max_nodes = 3}) == "g(g(…))");
}

}  // namespace
}  // namespace trace_test
