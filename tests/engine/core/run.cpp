#include <doctest/doctest.h>

#include <atomic>
#include <chrono>
#include <stdexcept>
#include <thread>

#include "tree.hpp"

namespace core_test {
namespace {

using Rules = std::vector<std::string>;

Strategy grow() { return plain_rule("grow", "g(X)", "g(h(X))"); }

TEST_CASE("fuel counts rule applications, and the stop names the rules") {
  const Strategy twice = plain_rule("ab", "a", "b") >> plain_rule("bc", "b", "c");
  CHECK(show(hoist::run(twice, tree("a"), {.fuel = 2})) == "c");
  const Result result = hoist::run(twice, tree("a"), {.fuel = 1});
  REQUIRE(result.stopped());
  CHECK(!result.failed());
  CHECK(result.stop().rules == Rules{"ab", "bc"});
  CHECK(result.failure().message() == "out of fuel; rules firing: ab, bc");
}

TEST_CASE("no combinator swallows a stop") {
  const Strategy endless = hoist::repeat(grow());
  const auto size = [](const Tree& term) { return term->children.size(); };
  const std::vector<Strategy> wrappers{hoist::try_(endless),
                                       endless | hoist::id,
                                       hoist::not_(endless),
                                       hoist::probe(endless),
                                       hoist::some(endless),
                                       hoist::stoptd(endless),
                                       hoist::try_all(endless),
                                       hoist::norm(endless),
                                       hoist::innermost(endless),
                                       hoist::child(0, endless),
                                       hoist::best(size, hoist::id, endless),
                                       hoist::if_then_else(endless, hoist::id, hoist::id)};
  for (const Strategy& wrapper : wrappers) {
    INFO(hoist::to_string(wrapper));
    CHECK(show(hoist::run(wrapper, tree("g(g(a))"), {.fuel = 20})) == "stopped: fuel");
  }
}

TEST_CASE("user code cannot hide a stop") {
  const Strategy endless = hoist::repeat(grow());
  int later_calls = 0;
  const auto later = hoist::predicate<Tree>("later", [&](const Tree&) { return ++later_calls > 0; });
  const auto callable = [&](const Tree& term) { return hoist::unchanged(endless(term).value_or(term)); };
  const auto hiding = hoist::rule<Tree>("hiding", [&](const Tree& term) -> std::optional<Tree> {
    static_cast<void>(endless(term));
    return std::nullopt;
  });
  CHECK(show(hoist::run(callable >> later, tree("g(a)"), {.fuel = 5})) == "stopped: fuel");
  CHECK(show(hoist::run(hiding | later, tree("g(a)"), {.fuel = 5})) == "stopped: fuel");
  CHECK(later_calls == 0);
}

TEST_CASE("a stop names the rules that were waiting for a strategy, and no others") {
  Strategy rules;
  const auto asking = [&](const char* name, char head, const char* question) {
    return hoist::rule<Tree>(name, [&rules, head, question](const Tree& term) -> std::optional<Tree> {
      if (term->head != head || !rules(tree(question))) return std::nullopt;
      return term;
    });
  };
  const Strategy idle = plain_rule("idle", "x", "y");
  rules = idle | asking("odd", 'a', "b") | asking("even", 'b', "a");
  CHECK(hoist::run(rules, tree("a"), {.stack_bytes = 100'000}).stop().rules == Rules{"even", "odd"});

  rules = hoist::repeat(grow());
  const Strategy outer = idle | asking("asking", 'a', "g(a)");
  CHECK(hoist::run(outer, tree("a"), {.fuel = 5}).stop().rules == Rules{"asking", "grow"});

  // `best` tells observers of a candidate's misses once it has ended.
  struct Misses : hoist::Observer<Tree> {
    [[nodiscard]] bool wants_misses() const override { return true; }
  } misses;
  const Strategy only = hoist::best([](const Tree&) { return 0; }, outer);
  CHECK(hoist::run(only, tree("a"), {.fuel = 5, .observers = {&misses}}).stop().rules ==
        Rules{"asking", "grow"});
}

TEST_CASE("a run inside another spends the outer's fuel, and its own limit stops it alone") {
  const auto bounded = [](const Tree& term) {
    CHECK(hoist::run(hoist::repeat(grow()), term, {.fuel = 3}).stopped());
    return grow()(term);
  };
  CHECK(show(hoist::run(bounded, tree("g(a)"), {.fuel = 4})) == "g(h(a))");
  CHECK(show(hoist::run(bounded, tree("g(a)"), {.fuel = 3})) == "stopped: fuel");
}

TEST_CASE("a limit of depth stops the run that set it, and an inner run cannot lift it") {
  const Strategy recursion = hoist::fix([](auto self) { return hoist::try_(self); });
  const Strategy descent = hoist::norm(pure_rule("sink", "a", "g(a)"));
  const auto nested = [](const Strategy& endless, const hoist::RunOptions& outer,
                         const hoist::RunOptions& inner) {
    const auto go_on = [&](const Tree& term) {
      CHECK(show(hoist::run(endless, term, inner)) == "stopped: depth");
      return hoist::changed(tree("b"));
    };
    return show(hoist::run(go_on, tree("a"), outer));
  };
  CHECK(nested(recursion, {}, {.stack_bytes = 100'000}) == "b");
  CHECK(nested(recursion, {.stack_bytes = 100'000}, {.stack_bytes = 500'000}) == "stopped: depth");
  CHECK(nested(recursion, {.stack_bytes = 100'000}, {.max_depth = 50}) == "stopped: depth");
  CHECK(nested(descent, {}, {.max_depth = 50}) == "b");
  CHECK(nested(descent, {.max_depth = 50}, {.stack_bytes = 100'000}) == "stopped: depth");
}

TEST_CASE("a deadline and a cancellation stop a run that makes no steps") {
  Tree exponential = tree("a");
  for (int i = 0; i < 60; ++i) exponential = node('f', {exponential, exponential});
  const Strategy search = hoist::topdown(plain_rule("never", "b", "c"));
  const auto soon = std::chrono::steady_clock::now() + std::chrono::milliseconds(2);
  CHECK(show(hoist::run(search, exponential, {.deadline = soon})) == "stopped: deadline");

  std::atomic<bool> cancel = false;
  std::thread other([&] { cancel = true; });
  CHECK(show(hoist::run(search, exponential, {.cancel = &cancel})) == "stopped: cancelled");
  other.join();
}

TEST_CASE("success without change ends repeat and norm") {
  const Strategy ab = pure_rule("ab", "a", "b");
  CHECK(show(hoist::repeat(hoist::try_(ab))(tree("a"))) == "b");
  CHECK(show(hoist::norm(hoist::try_(ab))(tree("f(a,a)"))) == "f(a,a)");
  CHECK(!hoist::innermost(hoist::id)(tree("f(a,a)")).changed());
}

TEST_CASE("rules that undo each other are found at once, and named") {
  for (const auto make : {pure_rule, plain_rule}) {
    const Strategy start = make("start", "c", "a");
    const Strategy flip = start | make("ab", "a", "b") | make("ba", "b", "a");
    const Strategy across = start | make("ab", "a", "b") | make("ba", "g(b)", "g(a)");
    const std::vector<std::pair<Strategy, const char*>> loops{{hoist::repeat(flip), "c"},
                                                              {hoist::norm(flip), "f(d,g(c))"},
                                                              {hoist::innermost(flip), "f(d,g(c))"},
                                                              {hoist::norm(across), "f(d,g(c))"},
                                                              {hoist::innermost(across), "f(d,g(c))"}};
    for (const auto& loop : loops) {
      INFO(hoist::to_string(loop.first));
      const Result result = hoist::run(loop.first, tree(loop.second), {.fuel = 150});
      REQUIRE(show(result) == "stopped: cycle");
      CHECK(result.stop().rules == Rules{"ab", "ba"});
    }
  }
}

TEST_CASE("an impure rule may come back to a term a few times") {
  int laps = 0;
  const auto counting = hoist::rule<Tree>("counting", [&](const Tree& term) -> std::optional<Tree> {
    if (++laps > 10) return std::nullopt;
    return term;
  });
  CHECK(hoist::repeat(counting)(tree("a")).changed());
}

TEST_CASE("a term that grows downwards for ever meets the depth limit") {
  const Strategy sink = pure_rule("sink", "a", "g(a)");
  for (const Strategy& loop : {Strategy(hoist::norm(sink)), Strategy(hoist::innermost(sink)),
                               Strategy(hoist::alltd(hoist::try_(sink)))}) {
    const Result result = hoist::run(loop, tree("a"), {.max_depth = 500});
    REQUIRE(show(result) == "stopped: depth");
    CHECK(result.stop().rules == Rules{"sink"});
  }
}

TEST_CASE("recursion in C++ stops before the stack ends") {
  Strategy by_hand;
  by_hand = [&](const Tree& term) { return by_hand(term); };
  const Strategy fixed = hoist::fix([](auto self) { return hoist::try_(self); });
  CHECK(show(by_hand(tree("a"))) == "stopped: depth");
  CHECK(show(fixed(tree("a"))) == "stopped: depth");
  CHECK(show(hoist::run(fixed, tree("a"), {.stack_bytes = 100'000})) == "stopped: depth");
  CHECK(show(hoist::run(fixed, tree("a"), {.fuel = 10})) == "stopped: fuel");
  std::thread([&] { CHECK(show(fixed(tree("a"))) == "stopped: depth"); }).join();
}

TEST_CASE("an exception leaves the input whole, the scope balanced and the observers told") {
  const auto throwing = hoist::rule<Tree>("throwing", [](const Tree& term) -> std::optional<Tree> {
    if (term->head == 'x') throw std::runtime_error("x");
    return std::nullopt;
  });
  const Strategy rules = plain_rule("ab", "a", "b") | throwing;
  const Tree input = tree("f(a,L(y,g(x)))");
  Mirror mirror;
  std::string scope;
  const hoist::RunOptions options{.observers = {&mirror}, .state = {scope}};
  CHECK_THROWS_AS(static_cast<void>(hoist::run(hoist::named("pass", hoist::try_all(rules)), input, options)),
                  std::runtime_error);
  CHECK(show(input) == "f(a,L(y,g(x)))");
  CHECK(scope.empty());
  CHECK(mirror.log == "pass{ ab@0 } abandoned");
  CHECK(hoist::Context::current() == nullptr);
  CHECK_THROWS_AS(static_cast<void>(hoist::try_all(rules)(input)), std::runtime_error);
}

}  // namespace
}  // namespace core_test
