// Runs whose term grows for ever.
#include <doctest/doctest.h>

#include <atomic>
#include <cstddef>
#include <optional>

#include "hoist/core.hpp"

namespace growth_tests {

/// Stands for a tree of so many nodes.
struct Bulk {
  std::size_t nodes;
};

std::size_t nodes_compared = 0;

}  // namespace growth_tests

template <>
struct hoist::Traversal<growth_tests::Bulk> {
  using Bulk = growth_tests::Bulk;

  static std::size_t size(const Bulk& bulk) { return bulk.nodes; }
  static std::size_t hash(const Bulk& /*bulk*/) { return 0; }
  static bool equal(const Bulk& left, const Bulk& right) {
    growth_tests::nodes_compared += left.nodes;
    return left.nodes == right.nodes;
  }
};

namespace growth_tests {

TEST_CASE("hashes that collide do not make the search for cycles quadratic") {
  const auto grow =
      hoist::rule<Bulk>("grow", [](const Bulk& bulk) { return std::optional(Bulk{bulk.nodes + 1}); });
  nodes_compared = 0;
  const auto result = hoist::run(hoist::repeat(grow.pure()), Bulk{1}, {.fuel = 20'000});
  REQUIRE(result.stopped());
  CHECK(result.stop().reason == hoist::StopReason::fuel);
  CHECK(nodes_compared < 300 * 20'000);
}

TEST_CASE("nor do they hide a cycle of large terms") {
  const auto turn = hoist::rule<Bulk>(
      "turn", [](const Bulk& bulk) { return std::optional(Bulk{10'000 + (bulk.nodes + 1) % 10}); });
  const auto result = hoist::run(hoist::repeat(turn.pure()), Bulk{1}, {.fuel = 20'000});
  REQUIRE(result.stopped());
  CHECK(result.stop().reason == hoist::StopReason::cycle);
}

TEST_CASE("a cancellation is heeded before a large term doubles again") {
  std::atomic<bool> cancel = false;
  std::size_t largest = 0;
  const auto twice = hoist::rule<Bulk>("twice", [&](const Bulk& bulk) {
    largest = 2 * bulk.nodes;
    cancel = largest >= 1U << 20U;
    return std::optional(Bulk{largest});
  });
  CHECK(hoist::run(hoist::repeat(twice), Bulk{1}, {.cancel = &cancel}).stopped());
  CHECK(largest == 1U << 20U);
}

}  // namespace growth_tests
