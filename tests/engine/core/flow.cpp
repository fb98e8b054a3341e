#include "hoist/core/flow.hpp"

#include <doctest/doctest.h>

#include <map>
#include <random>

#include "tree.hpp"

// Programs: `;(…)` is a block, `=(x,e)` assigns, `?(c,a,b)` and `?(c,a)` branch, `W(c,body)` and `D(body,c)`
// loop, `P(e)` prints. Digits are constants, `+` adds modulo 10, and a small letter is a variable.
namespace core_test::with_flow {

struct Program {
  Tree tree;
};
using Constants = std::map<char, char>;

inline bool is_digit(const Tree& tree) { return tree->head >= '0' && tree->head <= '9'; }

inline bool keep_common(Constants& known, const Constants& other) {
  return std::erase_if(known, [&](const auto& entry) {
           return !other.contains(entry.first) || other.at(entry.first) != entry.second;
         }) != 0;
}

inline void assign(Constants& known, const Tree& name, const Tree& value) {
  known.erase(name->head);
  if (is_digit(value)) known[name->head] = value->head;
}

}  // namespace core_test::with_flow

template <>
struct hoist::Traversal<core_test::with_flow::Program> {
  using Program = core_test::with_flow::Program;
  using Scope = core_test::with_flow::Constants;

  static std::size_t arity(const Program& node) { return node.tree->children.size(); }
  static Program child(const Program& node, std::size_t i) { return {node.tree->children[i]}; }
  static Program rebuild(const Program& node, std::span<Program> children) {
    std::vector<core_test::Tree> trees;
    for (const Program& each : children) trees.push_back(each.tree);
    return {core_test::node(node.tree->head, std::move(trees))};
  }

  static void learn(const Program& node, std::span<const Program> done, Scope& known) {
    if (node.tree->head == '=' && done.size() == 2)
      core_test::with_flow::assign(known, done[0].tree, done[1].tree);
  }
  static Runs runs(const Program& node, std::span<const Program> done) {
    const char head = node.tree->head;
    if (head == '=' && done.empty()) return Runs::never;
    if (head == 'D') return Runs::once_or_more;
    if (head == 'W') return done.empty() ? Runs::once_or_more : Runs::zero_or_more;
    if (head != '?' || done.empty()) return Runs::once;
    if (!core_test::with_flow::is_digit(done[0].tree)) return arity(node) == 3 ? Runs::either : Runs::maybe;
    return (done[0].tree->head != '0') == (done.size() == 1) ? Runs::once : Runs::never;
  }
  static bool join(Scope& known, const Scope& other) {
    return core_test::with_flow::keep_common(known, other);
  }
};

namespace core_test::with_flow {
namespace {

std::size_t nodes_tried = 0;

std::optional<Tree> evaluated(const Tree& tree, const Constants& known) {
  if (known.contains(tree->head)) return node(known.at(tree->head));
  if (tree->head != '+' || !std::ranges::all_of(tree->children, is_digit)) return std::nullopt;
  return node(static_cast<char>('0' + (tree->children[0]->head + tree->children[1]->head - 2 * '0') % 10));
}

hoist::Strategy<Program> propagation() {
  return hoist::flow(hoist::rule<Program>("evaluate", [](const Program& at, hoist::Context& context) {
    ++nodes_tried;
    const std::optional<Tree> value = evaluated(at.tree, context.scope<Program>());
    return value ? std::optional(Program{*value}) : std::nullopt;
  }));
}

std::string propagated(std::string_view text) { return show(propagation()(Program{tree(text)})->tree); }

/// Recurses, and solves each loop from nothing whenever it comes to it.
Tree reference(const Tree& at, Constants& known) {
  std::vector<Tree> parts = at->children;
  const auto visit = [&](std::size_t i, Constants& in) { parts[i] = reference(at->children[i], in); };
  if (at->head == '=') {
    visit(1, known);
    assign(known, parts[0], parts[1]);
  } else if (at->head == '?') {
    visit(0, known);
    Constants otherwise = known;
    if (parts[0]->head != '0') visit(1, known);
    if (parts.size() == 3 && (parts[0]->head == '0' || !is_digit(parts[0]))) visit(2, otherwise);
    if (parts[0]->head == '0') known = otherwise;
    if (!is_digit(parts[0])) keep_common(known, otherwise);
  } else if (at->head == 'W' || at->head == 'D') {
    Constants start = known;
    Constants end;
    do {
      known = start;
      visit(0, known);
      end = known;
      visit(1, end);
    } while (keep_common(start, end));
    if (at->head == 'D') known = end;
  } else {
    for (std::size_t i = 0; i < parts.size(); ++i) visit(i, known);
  }
  const Tree rebuilt = node(at->head, parts);
  return evaluated(rebuilt, known).value_or(rebuilt);
}

Tree random_value(std::mt19937& random) {
  if (random() % 4 == 0) return node('+', {random_value(random), random_value(random)});
  return node("001abc"[random() % 6]);
}

Tree random_statement(std::mt19937& random, int depth) {
  const auto inner = [&] { return random_statement(random, depth - 1); };
  switch (depth == 0 ? random() % 3 : random() % 10) {
    case 0:
      return node('P', {random_value(random)});
    case 1:
    case 2:
      return node('=', {node("abc"[random() % 3]), random_value(random)});
    case 3:
      return node('?', {random_value(random), inner()});
    case 4:
      return node('?', {random_value(random), inner(), inner()});
    case 5:
      return node('W', {random_value(random), inner()});
    case 6:
      return node('D', {inner(), random_value(random)});
    default:
      return node(';', {inner(), inner(), inner()});
  }
}

/// Applies the steps that it hears to a copy of the program.
struct Follower : hoist::Observer<Program> {
  Mirror mirror;

  void on_start(const Program& input, std::string_view text) override { mirror.on_start(input.tree, text); }
  void on_step(const hoist::Step<Program>& step) override {
    mirror.on_step({step.rule, step.path, step.before.tree, step.after.tree});
  }
  void on_undo(std::uint64_t count) override { mirror.on_undo(count); }
};

TEST_CASE("flow carries what it learns past statements, through branches and round loops") {
  CHECK(propagated(";(=(a,+(1,2)),=(b,+(a,a)),P(b))") == ";(=(a,3),=(b,6),P(6))");
  CHECK(propagated(";(?(n,;(=(a,1),=(b,1)),;(=(a,1),=(b,2))),P(a),P(b))").ends_with("P(1),P(b))"));
  CHECK(propagated(";(=(a,1),?(n,=(a,2),P(a)),P(a))") == ";(=(a,1),?(n,=(a,2),P(1)),P(a))");
  CHECK(propagated(";(=(a,0),?(a,=(a,2)),P(a))") == ";(=(a,0),?(0,=(a,2)),P(0))");
  CHECK(propagated(";(=(a,1),=(b,1),W(n,;(=(a,+(a,0)),=(b,+(b,a)))),P(a),P(b))") ==
        ";(=(a,1),=(b,1),W(n,;(=(a,1),=(b,+(b,1)))),P(1),P(b))");
  CHECK(propagated(";(W(n,=(a,1)),P(a),D(=(a,1),n),P(a))") == ";(W(n,=(a,1)),P(a),D(=(a,1),n),P(1))");
  CHECK(!propagation()(Program{tree("W(n,=(a,+(a,1)))")}).changed());
  CHECK(hoist::to_string(propagation()) == "flow(evaluate)");
}

TEST_CASE("flow gives what a plain recursion gives, and its observers can follow it") {
  std::mt19937 random(1);
  for (int trial = 0; trial < 400; ++trial) {
    const Tree input = node(';', {tree(";(=(a,1),=(b,0))"), random_statement(random, 4), tree("P(a,b,c)")});
    INFO(show(input));
    Constants known;
    const std::string expected = show(reference(input, known));
    Follower follower;
    REQUIRE(show(hoist::run(propagation(), Program{input}, {.observers = {&follower}})->tree) == expected);
    REQUIRE(follower.mirror.consistent);
    REQUIRE(show(follower.mirror.history.back()) == expected);
  }
}

TEST_CASE("flow tries each node once, however long or deep the program") {
  constexpr std::size_t statements = 5'000;
  const Tree step = tree("?(n,=(a,+(a,1)),=(a,+(1,a)))");
  std::vector<Tree> row{tree("=(a,0)")};
  row.insert(row.end(), statements, step);
  row.push_back(tree("P(a)"));
  nodes_tried = 0;
  CHECK(show(propagation()(Program{node(';', row)})->tree->children.back()) == "P(0)");
  CHECK(nodes_tried == 10 * statements + 5);

  Tree deep = tree("=(a,0)");
  const Tree increment = tree("=(a,+(a,1))");
  for (std::size_t i = 0; i < 4 * statements + 3; ++i) deep = node(';', {deep, increment});
  CHECK(show(propagation()(Program{deep})->tree->children.back()) == "=(a,3)");
}

TEST_CASE("nested loops do not multiply their rounds") {
  // Each loop refutes what the one around it has just told it.
  constexpr std::size_t depth = 40;
  Tree loop = tree("P(a)");
  for (std::size_t i = 0; i < depth; ++i)
    loop = node(';', {tree("=(a,0)"), node('W', {node('n'), node(';', {loop, tree("=(a,1)")})})});
  nodes_tried = 0;
  CHECK(hoist::run(propagation(), Program{loop}, {.fuel = 1000}));
  CHECK(nodes_tried < 8 * depth * depth);
}

TEST_CASE("what flow learns does not outlast it, and a limit stops it") {
  Constants outer{{'b', '2'}};
  const Program input{tree(";(=(a,b),=(b,n),P(a))")};
  CHECK(show(hoist::run(propagation(), input, {.state = {outer}})->tree) == ";(=(a,2),=(b,n),P(2))");
  CHECK(outer == Constants{{'b', '2'}});
  CHECK(hoist::run(propagation(), input, {.fuel = 1, .state = {outer}}).stopped());
}

}  // namespace
}  // namespace core_test::with_flow
