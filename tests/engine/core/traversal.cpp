// The least that a program type can offer, and a traversal that holds state.

#include <doctest/doctest.h>

#include "hoist/core.hpp"

namespace arena {

/// No default constructor, no comparison, no hash.
struct Index {
  explicit Index(std::size_t given) : value(given) {}
  std::size_t value;
};

}  // namespace arena

template <>
struct hoist::Traversal<arena::Index> {
  using Index = arena::Index;
  struct Cell {
    int label;
    std::vector<Index> children;
  };

  explicit Traversal(std::vector<Cell> given) : cells(std::move(given)) {}

  Index add(int label, std::vector<Index> children = {}) {
    cells.push_back({label, std::move(children)});
    return Index(cells.size() - 1);
  }
  [[nodiscard]] std::size_t arity(Index node) const { return cells[node.value].children.size(); }
  [[nodiscard]] Index child(Index node, std::size_t i) const { return cells[node.value].children[i]; }
  Index rebuild(Index node, std::span<Index> children) {
    return add(cells[node.value].label, {children.begin(), children.end()});
  }
  void enter(Index /*parent*/, std::size_t /*i*/) { ++depth; }
  void leave(Index /*parent*/, std::size_t /*i*/) { --depth; }

  std::vector<Cell> cells;
  int depth = 0;
};

namespace arena {
namespace {

TEST_CASE("a traversal may hold an arena and keep the scope itself") {
  hoist::Traversal<Index> cells({});
  const Index root = cells.add(9, {cells.add(0), cells.add(9, {cells.add(0)})});
  const auto number = hoist::rule<Index>("number", [&](Index node) -> std::optional<Index> {
    if (cells.cells[node.value].label != 0) return std::nullopt;
    return cells.add(cells.depth);
  });
  const auto result = hoist::run(hoist::norm(number), root, {.state = {cells}});
  REQUIRE(result.changed());
  CHECK(cells.cells[cells.child(*result, 0).value].label == 1);
  CHECK(cells.cells[cells.child(cells.child(*result, 1), 0).value].label == 2);
  CHECK(cells.depth == 0);
  CHECK(hoist::try_all(number)(root).failure().message() ==
        "stopped by an error: pass the Traversal and its Scope to hoist::run in RunOptions::state");
}

TEST_CASE("rules and their combinators need no traversal") {
  const auto halve =
      hoist::rule<int>("halve", [](int n) { return n % 2 == 0 ? std::optional(n / 2) : std::nullopt; });
  CHECK(*hoist::repeat(halve)(48) == 3);
  CHECK(hoist::repeat_n(5, halve)(48).failed());
}

}  // namespace
}  // namespace arena
