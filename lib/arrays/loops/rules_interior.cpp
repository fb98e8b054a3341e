#include <algorithm>
#include <optional>
#include <utility>

#include "index_arithmetic.hpp"
#include "lane_ramps.hpp"
#include "rules.hpp"

namespace hoist::loops::detail {
namespace {

/// A nest of constant loops counts as one tile if no statement in it runs more often than this.
constexpr std::int64_t max_tile_trips = 8192;

/// The lanes of a vector are a tile whatever loops they run: then `trips_left` is absent.
bool is_tile(const Node& node, std::optional<std::int64_t> trips_left) {
  if (node.is(Kind::while_loop) || node.label().schedule == Schedule::parallel ||
      node.label().schedule == Schedule::collapsed || node.label().schedule == Schedule::stream ||
      node.label().storage == Storage::heap) {
    return false;
  }
  if (node.is(Kind::for_loop) && !trips_left) {
    return node[0].is(Kind::counter) && constant_of(node[1]) == 0 && constant_of(node[3]) == 1 &&
           is_tile(node[4], {});
  }
  if (node.is(Kind::for_loop)) {
    const std::int64_t trips = trip_count(node).value_or(0);
    return trips > 0 && trips <= *trips_left && is_tile(node[4], *trips_left / trips);
  }
  return std::ranges::all_of(node.children(), [&](const Node& child) { return is_tile(child, trips_left); });
}

/// An edge is seldom run, so it stays small: it keeps its vectors only if they need not be made lane by lane.
/// The loops of a single lane keep their schedules, since unrolling those makes constants of their
/// subscripts.
Node as_edge(const Node& node) {
  if (node.label().schedule == Schedule::vector) {
    std::string obstacle;
    const bool keeps_vectors = has_only_ramps(node) && vectorize_loop(node, 64, obstacle);
    return keeps_vectors ? node : with_schedule(node, Schedule::sequential);
  }
  std::vector<Node> parts = node.children();
  for (Node& part : parts) part = part.kind() >= Kind::block ? as_edge(part) : part;
  const Node edge = node.with_children(std::move(parts));
  return edge.is(Kind::for_loop) ? with_schedule(edge, Schedule::sequential) : edge;
}

/// Finds what must hold outside a tile for the tests inside it to have their usual results.
class Interior {
 public:
  explicit Interior(const Node& tile) {
    any_node(tile, [&](const Node& node) {
      if (node.is(Kind::for_loop)) loops_.push_back(node);
      return false;
    });
    has_shared_loads_ = any_node(tile, [&](const Node& node) {
      return node.is(Kind::element) && std::ranges::count_if(loops_, [&](const Node& loop) {
                                         return loop.label().schedule == Schedule::unrolled &&
                                                mentions(node, loop[0]);
                                       }) > 1;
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
      const Node holds =
          operation(Operator::le, {smaller.add(larger).add(margin, -1).to_node(), larger.to_node()});
      all = all ? operation(Operator::and_, {*all, holds}) : holds;
    }
    return all;
  }

  /// Whether the tile has vectors, and no test in it tells their lanes apart.
  [[nodiscard]] bool has_even_lanes() const {
    const auto is_vector = [](const Node& loop) { return loop.label().schedule == Schedule::vector; };
    return std::ranges::any_of(loops_, is_vector) && std::ranges::none_of(loops_, [&](const Node& loop) {
             return is_vector(loop) && any_node(loop, [&](const Node& part) {
                      return as_test(part) && mentions(part, loop[0]);
                    });
           });
  }

 private:
  /// A clamp on unrolled counters alone costs nothing in the inner loops: the C compiler moves it out. But it
  /// hides that two of their steps load the same element.
  [[nodiscard]] bool is_worth_a_margin(const Node& test) const {
    return std::ranges::any_of(loops_, [&](const Node& loop) {
      return mentions(test, loop[0]) &&
             (!is_index(test) || has_shared_loads_ || loop.label().schedule != Schedule::unrolled);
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
      if (std::ranges::none_of(product.atoms, varies)) {
        least.add(product);
      } else if (loop != loops_.end() && !varies((*loop)[2])) {
        if (product.coefficient < 0)
          least.add(Polynomial(operation(Operator::sub, {(*loop)[2], integer(1)})), product.coefficient);
      } else if (const std::optional<Polynomial> bound = least_product(product)) {
        least.add(*bound);
      } else {
        return std::nullopt;
      }
    }
    return least.add({margin.constant(), {}});
  }

  /// The same for the quotients and remainders with which a flattened loop finds its subscripts.
  [[nodiscard]] std::optional<Polynomial> least_product(const Polynomial::Product& product) const {
    const Node& atom = product.atoms[0];
    if (product.atoms.size() != 1 || !is_division(atom)) return std::nullopt;
    const std::int64_t divisor = constant_of(atom[1]).value_or(0);
    if (divisor <= 0) return std::nullopt;
    if (atom.is(Operator::mod)) {
      const std::int64_t low = Polynomial().add(product).range().low;
      return low == Range().low ? std::nullopt : std::optional(Polynomial(integer(low)));
    }
    const std::int64_t sign = product.coefficient < 0 ? -1 : 1;
    const std::optional<Polynomial> least = least_margin(Polynomial().add(Polynomial(atom[0]), sign));
    if (!least) return std::nullopt;
    const Node extreme = Polynomial().add(*least, sign).to_node();
    const std::optional<std::int64_t> constant = constant_of(extreme);
    return Polynomial().add(Polynomial(constant ? integer(*constant / divisor) : atom.with_child(0, extreme)),
                            product.coefficient);
  }

  std::vector<Node> loops_;
  std::vector<Polynomial> margins_;
  bool has_shared_loads_ = false;
};

}  // namespace

Rewritten specialize_interior(const Node& node) {
  const bool is_vector = node.label().schedule == Schedule::vector && trip_count(node) > 0;
  if (!node.is(Kind::for_loop) || !is_tile(node, is_vector ? std::nullopt : std::optional(max_tile_trips)))
    return std::nullopt;
  Interior interior(node);
  const auto assume = [&](const Node& part) { return interior.assume(part); };
  // Twice, since a margin that is found late may settle a test that came early.
  const Node fast = transform(transform(node, assume), assume);
  const Rewritten condition = interior.condition();
  if (!condition) return std::nullopt;
  if (interior.has_even_lanes()) return branch(*condition, fast, node);
  return branch(*condition, fast, as_edge(node));
}

}  // namespace hoist::loops::detail
