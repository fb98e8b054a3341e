#include <algorithm>
#include <utility>

#include "index_arithmetic.hpp"
#include "rules.hpp"

namespace hoist::loops::detail {
namespace {

/// A nest of constant loops counts as one tile if no statement in it runs more often than this.
constexpr std::int64_t max_tile_trips = 8192;

bool is_tile(const Node& node, std::int64_t trips_left) {
  if (node.is(Kind::while_loop) || node.label().schedule == Schedule::parallel ||
      node.label().schedule == Schedule::collapsed || node.label().schedule == Schedule::stream ||
      node.label().storage == Storage::heap) {
    return false;
  }
  if (node.is(Kind::for_loop)) {
    const std::int64_t trips = trip_count(node).value_or(0);
    return trips > 0 && trips <= trips_left && is_tile(node[4], trips_left / trips);
  }
  return std::ranges::all_of(node.children(), [&](const Node& child) { return is_tile(child, trips_left); });
}

/// Finds what must hold outside a tile for the tests inside it to have their usual results.
class Interior {
 public:
  explicit Interior(const Node& tile) {
    any_node(tile, [&](const Node& node) {
      if (node.is(Kind::for_loop)) loops_.push_back(node);
      return false;
    });
  }

  /// `node`, if all the margins are at least 0. A test that is worth a new margin adds one.
  Node assume(const Node& node) {
    const std::optional<Test> test = as_test(node);
    if (!test) return node;
    const std::optional<Polynomial> least = least_margin(test->margin);
    if (!least) return node;
    for (Polynomial& known : margins_) {
      const Polynomial slack = Polynomial(*least).add(known, -1);
      if (!slack.products().empty()) continue;
      if (slack.constant() >= 0) return test->result;
      if (!is_worth_a_margin(node)) return node;
      known = *least;
      return test->result;
    }
    if (!is_worth_a_margin(node)) return node;
    margins_.push_back(*least);
    return test->result;
  }

  /// Nothing if there is no margin, or one that cannot hold.
  [[nodiscard]] Rewritten condition() const {
    Rewritten all;
    for (const Polynomial& margin : margins_) {
      if (margin.range().high < 0) return std::nullopt;
      Polynomial smaller;
      Polynomial larger;
      for (const Polynomial::Product& product : margin.products()) {
        if (product.coefficient > 0) larger.add(product);
      }
      if (margin.constant() > 0) larger.add({margin.constant(), {}});
      const Node holds = binary("<=", smaller.add(larger).add(margin, -1).to_node(), larger.to_node());
      all = all ? binary("&&", *all, holds) : holds;
    }
    return all;
  }

 private:
  /// A clamp on unrolled counters alone costs nothing in the inner loops: the C compiler moves it out.
  [[nodiscard]] bool is_worth_a_margin(const Node& test) const {
    return std::ranges::any_of(loops_, [&](const Node& loop) {
      return mentions(test, loop[0]) && (!is_index(test) || loop.label().schedule != Schedule::unrolled);
    });
  }

  /// The least value of `margin` over the tile, in terms of what is known outside it.
  [[nodiscard]] std::optional<Polynomial> least_margin(const Polynomial& margin) const {
    const auto loop_of = [&](const Node& name) {
      return std::ranges::find_if(loops_, [&](const Node& loop) { return loop[0] == name; });
    };
    const auto varies = [&](const Node& atom) {
      return any_node(atom, [&](const Node& part) {
        return part.is(Kind::variable) || part.is(Kind::call) || loop_of(part) != loops_.end();
      });
    };
    Polynomial least;
    for (const Polynomial::Product& product : margin.products()) {
      const auto loop = product.atoms.size() == 1 ? loop_of(product.atoms[0]) : loops_.end();
      if (loop != loops_.end()) {
        if (product.coefficient < 0)
          least.add(Polynomial(binary("-", (*loop)[2], integer(1))), product.coefficient);
      } else if (std::ranges::any_of(product.atoms, varies)) {
        return std::nullopt;
      } else {
        least.add(product);
      }
    }
    return least.add({margin.constant(), {}});
  }

  std::vector<Node> loops_;
  std::vector<Polynomial> margins_;
};

}  // namespace

Rewritten specialize_interior(const Node& node) {
  if (!node.is(Kind::for_loop) || !is_tile(node, max_tile_trips)) return std::nullopt;
  Interior interior(node);
  const auto assume = [&](const Node& part) { return interior.assume(part); };
  // Twice, since a margin that is found late may settle a test that came early.
  const Node fast = transform(transform(node, assume), assume);
  const Rewritten condition = interior.condition();
  if (!condition) return std::nullopt;
  // The edges are seldom run, so they stay small.
  const Node edge = transform(node, [](const Node& part) {
    return part.is(Kind::for_loop) ? with_schedule(part, Schedule::sequential) : part;
  });
  return branch(*condition, fast, edge);
}

}  // namespace hoist::loops::detail
