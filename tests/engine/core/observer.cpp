#include <doctest/doctest.h>

#include "tree.hpp"

namespace core_test {
namespace {

std::string events(const Strategy& strategy, const Tree& input) {
  Mirror mirror;
  const Result result = hoist::run(strategy, input, {.observers = {&mirror}});
  CHECK(mirror.consistent);
  CHECK(show(mirror.history.back()) == show(result.value_or(input)));
  return mirror.log;
}

TEST_CASE("observers hear steps, named strategies, undoing and reuse") {
  const Strategy ab = pure_rule("ab", "a", "b");
  const Strategy ag = pure_rule("ag", "a", "g(a)");
  CHECK(events(hoist::named("pass", hoist::norm(ab)), tree("f(a,g(a))")) == "pass{ ab@0 ab@10 } ");
  CHECK(events((ab >> hoist::fail) | ag, tree("a")) == "ab@ undo1 ag@ ");
  CHECK(events(hoist::all(ab), tree("w(a,a,c)")) == "ab@0 ab@1 undo2 ");
  CHECK(events(hoist::probe(ab), tree("a")) == "ab@ undo1 ");
  const auto size = [](const Tree& term) { return show(term).size(); };
  CHECK(events(hoist::child(0, hoist::best(size, ab, ag)), tree("h(a)")) == "ag@0 undo1 ab@0 ");
  const Tree shared = tree("g(a)");
  CHECK(events(hoist::try_all(ab), node('f', {shared, shared})) == "ab@00 reuse@1 ");
}

TEST_CASE("strategies that user code calls are heard at their place, or aside") {
  const Strategy ab = pure_rule("ab", "a", "b");
  const auto on_second = [=](const Tree& term) -> Result {
    return node(term->head, {term->children[0], *ab(term->children[1])});
  };
  CHECK(events(on_second, tree("f(c,a)")) == "ab@1 ");
  CHECK(events([](const Tree&) { return hoist::changed(tree("c")); }, tree("a")) == "<callable>@ ");
  CHECK(events([=](const Tree&) { return ab(tree("a")); }, tree("c")) == "aside:ab <callable>@ ");

  const auto asking = hoist::rule<Tree>("asking", [=](const Tree& term) { return ab(term); });
  CHECK(events(asking, tree("a")) == "aside:ab asking@ ");
  const auto muted = hoist::rule<Tree>("muted", [=](const Tree& term, hoist::Context& context) {
    const hoist::Mute mute(context);
    return ab(term);
  });
  CHECK(events(muted, tree("a")) == "muted@ ");
  CHECK(hoist::run(muted, tree("a"), {.fuel = 1}).stopped());
}

TEST_CASE("an observer can ask where rules were tried in vain") {
  struct Misses : hoist::Observer<Tree> {
    std::string heard;
    [[nodiscard]] bool wants_misses() const override { return true; }
    void on_miss(hoist::Name rule, hoist::Path path, const Tree& term) override {
      heard += std::string(rule.text()) + ":" + term->head + std::to_string(path.size()) + " ";
    }
  } misses;
  CHECK(hoist::run(hoist::topdown(pure_rule("ab", "a", "b")), tree("w(c,a,c)"), {.observers = {&misses}})
            .changed());
  CHECK(misses.heard == "ab:w0 ab:c1 ");
}

TEST_CASE("a rule sees its path, its ancestors, its scope and the user's state") {
  const auto look =
      hoist::rule<Tree>("look", [](const Tree& term, hoist::Context& context) -> std::optional<Tree> {
        if (term->head != 'a') return std::nullopt;
        std::string seen = context.fresh("t", [](const std::string& name) { return name == "t_1"; }) + " ";
        for (std::size_t level = 0; level < context.depth(); ++level) {
          seen += context.ancestor<Tree>(level).node->head + std::to_string(context.path()[level]);
        }
        context.state<std::vector<std::string>>().push_back(seen + " " + context.scope<Tree>());
        return tree("b");
      });
  std::vector<std::string> seen;
  const auto nested = hoist::child(1, hoist::all(hoist::try_all(look)));
  CHECK(hoist::run(nested, tree("L(x,f(g(a),L(y,a)))"), {.state = {seen}}).changed());
  CHECK(seen == std::vector<std::string>{"t_2 L1f0g0 x", "t_3 L1f1L1 xy"});
}

}  // namespace
}  // namespace core_test
