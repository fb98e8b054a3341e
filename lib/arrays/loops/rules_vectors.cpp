#include <algorithm>
#include <bit>
#include <string>
#include <utility>

#include "helper_functions.hpp"
#include "index_arithmetic.hpp"
#include "rules.hpp"
#include "widener.hpp"

namespace hoist::loops::detail {
namespace {

constexpr std::int64_t max_lanes = 256;
/// Only an array that fits in a few registers gains from shuffling.
constexpr std::int64_t max_window_elements = 64;

Node shuffled(const Node& load) {
  if (!load.is(Kind::vector_at)) return load;
  const std::int64_t lanes = load.type().lanes;
  const std::int64_t elements = load[0].label().integer;
  const std::int64_t offset = constant_of(load[1]).value_or(0);
  const std::int64_t low = offset - offset % lanes;
  if (offset <= low || low + 2 * lanes > elements || elements > max_window_elements) return load;
  return Node({Kind::shuffle, {}, load.type(), offset - low},
              {load.with_child(1, integer(low)), load.with_child(1, integer(low + lanes))});
}

}  // namespace

int widest_bits(const Node& loop) {
  int bits = 0;
  any_node(loop, [&](const Node& part) {
    if (part.number() >= Number::i8) bits = std::max(bits, traits(part.number()).bits);
    return false;
  });
  return bits == 0 ? 32 : bits;
}

Rewritten vectorize_loop(const Node& node, std::int64_t vector_bytes, std::string& obstacle) {
  if (node.label().schedule == Schedule::scan)
    obstacle = "its step is not the sum, product, minimum or maximum of its total and one number";
  if (node.label().schedule != Schedule::vector) return std::nullopt;
  const std::int64_t trips = trip_count(node).value_or(0);
  if (trips < 2 || trips > max_lanes) {
    obstacle = "its length is not a constant up to " + std::to_string(max_lanes) + "; split it first";
    return std::nullopt;
  }
  if (any_node(node, [](const Node& part) { return part.type().lanes > 1; })) {
    obstacle = "a loop inside it has vectors already";
    return std::nullopt;
  }
  const int bits = widest_bits(node);
  const std::int64_t widest = std::max<std::int64_t>(vector_bytes * 8 / bits, 1);
  std::vector<Node> pieces;
  for (std::int64_t first = 0; first < trips;) {
    const auto lanes = static_cast<std::int64_t>(
        std::bit_floor(static_cast<std::uint64_t>(std::min(widest, trips - first))));
    Widener widener(node[0], first, lanes, integer_number(bits, true));
    const Rewritten piece =
        lanes == 1 ? substitute(node[4], node[0], integer(first)) : widener.statement(node[4]);
    if (!piece) {
      obstacle = widener.obstacle();
      return std::nullopt;
    }
    pieces.push_back(*piece);
    first += lanes;
  }
  return block(std::move(pieces));
}

Rewritten shuffle_window(const Node& node) {
  if (!node.is(Kind::assign) && !node.is(Kind::declare)) return std::nullopt;
  const std::size_t position = node.is(Kind::assign) ? 1 : 0;
  const Node value = transform(node[position], shuffled);
  return value == node[position] ? std::nullopt : Rewritten(node.with_child(position, value));
}

}  // namespace hoist::loops::detail
