#include "hoist/core/parallel.hpp"

#include <doctest/doctest.h>

#include <random>
#include <stdexcept>

#include "tree.hpp"

namespace core_test {
namespace {

constexpr hoist::ParallelOptions eagerly{.threads = 4, .least_size = 1};

Tree random_forest(std::mt19937& random, int depth) {
  if (depth == 0) return node("aaabc"[random() % 5]);
  std::vector<Tree> children{random_forest(random, depth - 1)};
  while (random() % 4 != 0 && children.size() < 4) {
    children.push_back(random() % 6 == 0 ? children.back() : random_forest(random, depth - 1));
  }
  const char head = children.size() == 1 ? 'g' : 'w';
  return node(head, std::move(children));
}

std::string story(const Strategy& strategy, const Tree& input, std::uint64_t fuel) {
  Mirror mirror;
  const Result result = hoist::run(strategy, input, {.fuel = fuel, .observers = {&mirror}});
  CHECK(mirror.consistent);
  CHECK(show(hoist::run(strategy, input, {.fuel = fuel})) == show(result));
  return mirror.log + (result.failed() ? result.failure().message() : show(result));
}

TEST_CASE("parallel_all gives the result, the events and the stop of all") {
  const Strategy rules = pure_rule("ab", "a", "b") | pure_rule("unwrap", "g(b)", "c");
  const Strategy pass =
      hoist::named("pass", hoist::somebu(rules) >> hoist::try_(hoist::topdown(rules) >> hoist::fail));
  const Strategy serial = hoist::all(hoist::all(pass));
  const Strategy parallel = hoist::parallel_all(hoist::parallel_all(pass, eagerly), eagerly);
  for (unsigned seed = 0; seed < 40; ++seed) {
    std::mt19937 random(seed);
    const Tree input = random_forest(random, 4);
    const std::uint64_t fuel = seed % 3 == 0 ? random() % 40 : hoist::unlimited;
    CHECK(story(parallel, input, fuel) == story(serial, input, fuel));
  }
}

TEST_CASE("parallel_all does use another thread, and passes on what a rule throws there") {
  std::atomic<bool> helper_came = false;
  const std::thread::id caller = std::this_thread::get_id();
  const auto meet = hoist::rule<Tree>("meet", [&](const Tree& term) -> std::optional<Tree> {
    if (std::this_thread::get_id() != caller) {
      helper_came = true;
      helper_came.notify_one();
    }
    helper_came.wait(false);
    if (term->head == 'x') throw std::runtime_error("x");
    return tree("b");
  });
  const Strategy both = hoist::parallel_all(meet.pure(), eagerly);
  CHECK(show(both(tree("f(a,a)"))) == "f(b,b)");
  helper_came = false;
  CHECK_THROWS_AS(static_cast<void>(both(tree("f(a,x)"))), std::runtime_error);
}

TEST_CASE("a child that fails ends the endless work on a later one") {
  const Strategy endless =
      pure_rule("start", "b", "g(a)") >> hoist::repeat(pure_rule("grow", "g(X)", "g(h(X))"));
  CHECK(hoist::parallel_all(endless, eagerly)(tree("f(a,b)")).failed());
}

TEST_CASE("threads may share a strategy and its input") {
  const Strategy shared =
      hoist::named("n", hoist::norm(pure_rule("ab", "a", "b"))) >> hoist::fix([](auto self) {
        return hoist::parallel_all(self, eagerly) >> hoist::try_(pure_rule("bc", "b", "c"));
      });
  std::mt19937 random(1);
  const Tree input = random_forest(random, 5);
  std::array<std::string, 3> results;
  std::vector<std::thread> threads;
  threads.reserve(results.size());
  for (std::string& result : results) threads.emplace_back([&] { result = show(shared(input)); });
  for (std::thread& thread : threads) thread.join();
  for (const std::string& result : results) {
    CHECK(result.size() == show(input).size());
    CHECK(result.find_first_of("ab") == std::string::npos);
  }
}

}  // namespace
}  // namespace core_test
