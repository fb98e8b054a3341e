// The work that `norm` does on shared terms, and with rules that may read the context.
#include <doctest/doctest.h>

#include "tree.hpp"

namespace core_test {
namespace {

TEST_CASE("norm is linear in the distinct nodes, though an ancestor sees every step") {
  const auto same = hoist::rule<Tree>("same", Pattern("s(X,X)", "o")).pure().on('s');
  const auto rules = pure_rule("twice", "n(n(X))", "X") | same | pure_rule("zero", "x(X,o)", "X");
  for (const bool steps_at_each_level : {false, true}) {
    Tree shared = tree("n(n(a))");
    for (int level = 0; level < 60; ++level) {
      shared = node('x', {shared, node('l', {shared})});
      if (steps_at_each_level) shared = node('n', {node('n', {shared})});
    }
    const Tree input = steps_at_each_level ? shared : node('s', {shared, node('a')});
    const Result result = hoist::run(hoist::norm(rules), input, {.fuel = 2000});
    REQUIRE(result);
    Tree part = steps_at_each_level ? *result : (*result)->children[0];
    for (int level = 0; level < 60; ++level, part = part->children[0]) {
      REQUIRE(part->head == 'x');
      REQUIRE(part->children[0] == part->children[1]->children[0]);
    }
    CHECK(show(part) == "a");
  }
}

TEST_CASE("an ancestor sees the result of a shared subterm whose steps are not made again") {
  Tree shared = tree("n(n(a))");
  Tree normal = tree("a");
  for (int level = 0; level < 10; ++level) {
    shared = node('x', {shared, shared});
    normal = node('x', {normal, normal});
  }
  const auto same = hoist::rule<Tree>("same", Pattern("s(X,X)", "o")).pure().on('s');
  Mirror mirror;
  const auto rules = pure_rule("twice", "n(n(X))", "X") | same;
  CHECK(show(hoist::run(hoist::norm(rules), node('s', {shared, normal}), {.observers = {&mirror}})) == "o");
  CHECK(mirror.consistent);
  CHECK(mirror.log.find("reuse") != std::string::npos);
}

TEST_CASE("norm works in place until a rule reads the context, and that costs no fuel") {
  const auto deep = hoist::rule<Tree>("deep", [](const Tree& term, hoist::Context& context) {
    return term->head == 'b' && context.depth() > 0 ? std::optional(node('c')) : std::nullopt;
  });
  Tree input = tree("b");
  for (int level = 0; level < 500; ++level) input = node('g', {input});
  Pattern::tried = 0;
  CHECK(
      hoist::run(hoist::norm(pure_rule("gh", "g(X)", "h(X)") | deep.pure().depth(1)), input, {.fuel = 501}));
  CHECK(Pattern::tried < 10 * 500);
}

TEST_CASE("a driver can have limits and observers without a run") {
  hoist::Limits limits({.fuel = 2});
  Mirror mirror;
  hoist::ObserverBase* const listener = &mirror;
  hoist::Observers observers({&listener, 1});
  const Tree program = tree("a");
  observers.start(program, "mine");
  while (limits.fire(hoist::Name("again"))) observers.step(hoist::Name("again"), program, program);
  observers.undo(1);
  CHECK(mirror.log == "again@ again@ undo1 ");
  CHECK(limits.why_stopped()->message() == "out of fuel; rules firing: again");

  const std::atomic<bool> cancel = true;
  CHECK_FALSE(hoist::Limits({.cancel = &cancel}).poll());
}

}  // namespace
}  // namespace core_test
