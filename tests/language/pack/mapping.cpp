#include <doctest/doctest.h>

#include <vector>

#include "hoist/pack/embed.hpp"

// A tree of numbers in an arena, whose heads have no hash.
namespace in_arena {

struct Kind {
  char sign;
  bool operator==(const Kind&) const = default;
};
struct Id {
  std::size_t index;
};
struct Cell {
  char sign;
  std::int64_t value;
  int width;
  std::vector<Id> children;
};

}  // namespace in_arena

template <>
struct hoist::Traversal<in_arena::Id> {
  using Id = in_arena::Id;
  std::vector<in_arena::Cell> cells;

  Id add(in_arena::Cell cell) {
    cells.push_back(std::move(cell));
    return {cells.size() - 1};
  }
  [[nodiscard]] std::size_t arity(Id id) const { return cells[id.index].children.size(); }
  [[nodiscard]] Id child(Id id, std::size_t i) const { return cells[id.index].children[i]; }
  Id rebuild(Id id, std::span<Id> children) {
    in_arena::Cell cell = cells[id.index];
    cell.children.assign(children.begin(), children.end());
    return add(cell);
  }
  static std::size_t identity(Id id) { return id.index; }
  [[nodiscard]] in_arena::Kind head(Id id) const { return {cells[id.index].sign}; }
  static bool equal(Id a, Id b) { return a.index == b.index; }
};

namespace in_arena {
namespace {

using Arena = hoist::Traversal<Id>;
using NewNode = hoist::pack::NewNode<Id>;

/// A new number has the width that the rule gives it; a new sum always has that of the replaced node.
hoist::pack::Mapping<Id> words_of(Arena& arena) {
  const auto make_sum = [&](std::span<Id> children, const NewNode& node) {
    return arena.add({'+', 0, arena.cells[node.replaced()->index].width, {children.begin(), children.end()}});
  };
  const auto make_number = [&](std::int64_t value, const NewNode& node) -> std::optional<Id> {
    const std::optional<int> width = node.attribute<int>("width");
    if (!width) return std::nullopt;
    return arena.add({'#', value, *width, {}});
  };
  hoist::pack::Mapping<Id> words;
  words.symbol("add", {'+'}, 2, make_sum)
      .integers(
          {'#'}, [&](Id id) { return arena.cells[id.index].value; }, make_number)
      .attribute("width", [&](Id id) { return arena.cells[id.index].width; });
  return words;
}

hoist::RewriteResult<Id> run_in(Arena& arena, const hoist::pack::Mapping<Id>& words, const std::string& text,
                                std::string_view strategy, Id input) {
  hoist::pack::Library library(hoist::pack::registry_for(words));
  library.load_text("own", text);
  return hoist::run(hoist::pack::embed(library, strategy, words), input, {.state = {arena}});
}

TEST_CASE("a maker sees the attributes that the rule gives, and the node that is replaced") {
  Arena arena;
  const Id one = arena.add({'#', 1, 8, {}});
  const Id sum = arena.add({'+', 0, 16, {one, one}});
  const auto width_after = [&](const std::string& right) {
    const auto result = run_in(arena, words_of(arena), "rule r: ?x + ?x => " + right, "r", sum);
    return result ? arena.cells[result->index].width : 0;
  };
  CHECK(width_after("2") == 16);
  CHECK(width_after("2{width: 32}") == 32);
  CHECK(width_after("2{width: wide}") == 0);
  CHECK(width_after("2{width: 0x100000000}") == 0);
  CHECK(width_after("?x + 1") == 16);
  CHECK(width_after("add{width: 16}(?x, 1)") == 16);
  CHECK(width_after("add{width: 32}(?x, 1)") == 0);
}

TEST_CASE("facts and sizes are kept for a traversal that holds state, and sizes are exact") {
  Arena arena;
  Id doubled = arena.add({'#', 1, 8, {}});
  for (int i = 0; i < 80; ++i) doubled = arena.add({'+', 0, 8, {doubled, doubled}});
  const std::string text = R"(
analysis value(?c:int) = ?c
analysis value(?x + ?y) = $(value(?x) + value(?y))
rule logarithm: ?m @ (? + ?) => $(log2(value(?m)))
rule grow: ?m @ (? + ?) => ?m + 0
)";
  CHECK(arena.cells.at(run_in(arena, words_of(arena), text, "logarithm", doubled)->index).value == 80);
  CHECK(run_in(arena, words_of(arena), text, "best(size, grow, id)", doubled)->index == doubled.index);
}

}  // namespace
}  // namespace in_arena
