#include <algorithm>
#include <bit>
#include <set>
#include <utility>

#include "index_arithmetic.hpp"
#include "rules.hpp"

namespace hoist::loops::detail {
namespace {

constexpr std::int64_t max_lanes = 256;
/// Only an array that fits in a few registers gains from shuffling.
constexpr std::int64_t max_window_elements = 64;

bool is_lane_type(const Type& type) {
  return type.pointers == 0 && type.lanes == 1 &&
         (type.name == "float" || type.name == "double" || type.name == "int32_t");
}

/// Turns the body of a loop into code for `lanes` iterations at once, from iteration `first` on.
class Widener {
 public:
  Widener(Node lane, std::int64_t first, std::int64_t lanes)
      : lane_(std::move(lane)), first_(first), lanes_(static_cast<int>(lanes)) {}

  Rewritten statement(const Node& node) {
    switch (node.kind()) {
      case Kind::block:
        return statements(node, 0);
      case Kind::branch:
        return varies(node[0]) ? std::nullopt : statements(node, 1);
      case Kind::for_loop:
        return varies(node[1]) || varies(node[2]) || varies(node[3]) ? std::nullopt : statements(node, 4);
      case Kind::declare:
        return declaration(node);
      case Kind::assign: {
        const Rewritten target = varies(node[0]) ? vector(node[0]) : std::nullopt;
        const Rewritten value = vector(node[1]);
        return target && value ? Rewritten(assign(*target, *value, node.text())) : std::nullopt;
      }
      default:
        return std::nullopt;
    }
  }

 private:
  Rewritten statements(const Node& node, std::size_t from) {
    std::vector<Node> children = node.children();
    for (std::size_t index = from; index < children.size(); ++index) {
      const Rewritten wide = statement(children[index]);
      if (!wide) return std::nullopt;
      children[index] = *wide;
    }
    return node.with_children(std::move(children));
  }

  Rewritten declaration(const Node& node) {
    if (node.children().size() > 1) return std::nullopt;
    if (node.type().is_const && !varies(node[0])) return node;
    if (!is_lane_type(node.type())) return std::nullopt;
    const Rewritten initial = node[0] ? vector(node[0]) : node[0];
    widened_.insert(node.text());
    return initial ? Rewritten(declare(node.text(), wide(node.type()), *initial)) : std::nullopt;
  }

  [[nodiscard]] Type wide(Type type) const {
    type.lanes = lanes_;
    return type;
  }

  [[nodiscard]] bool varies(const Node& node) const {
    return any_node(node, [&](const Node& part) {
      return part == lane_ || (part.is(Kind::variable) && widened_.contains(part.text()));
    });
  }

  /// C mixes vectors with scalars, so an operand that is the same in all lanes stays as it is.
  [[nodiscard]] Rewritten operand(const Node& node) const { return varies(node) ? vector(node) : node; }

  [[nodiscard]] Rewritten vector(const Node& node) const {
    if (!is_lane_type(node.type())) return std::nullopt;
    if (!varies(node)) return Node({Kind::broadcast, {}, wide(node.type())}, {node});
    if (node.is(Kind::variable)) return variable(node.text(), wide(node.type()));
    if (node.is(Kind::element)) {
      const Node start = difference(node[1], lane_).add({first_, {}}).to_node();
      if (varies(start) || varies(node[0])) return std::nullopt;
      return Node({Kind::vector_at, {}, wide(node.type())}, {node[0], start});
    }
    if (node.is(Kind::unary) && node.text() == "-") {
      const Rewritten inner = vector(node[0]);
      return inner ? Rewritten(unary("-", *inner)) : std::nullopt;
    }
    if (!node.is(Kind::binary)) return std::nullopt;
    const Rewritten left = operand(node[0]);
    const Rewritten right = operand(node[1]);
    return left && right ? Rewritten(binary(node.text(), *left, *right)) : std::nullopt;
  }

  Node lane_;
  std::int64_t first_;
  int lanes_;
  std::set<std::string> widened_;
};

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

Rewritten vectorize_loop(const Node& node, std::int64_t vector_bytes) {
  const std::int64_t trips = trip_count(node).value_or(0);
  if (node.label().schedule != Schedule::vector || trips < 2 || trips > max_lanes) return std::nullopt;
  const bool has_doubles = any_node(node, [](const Node& part) { return part.type().name == "double"; });
  const std::int64_t widest = std::max<std::int64_t>(vector_bytes / (has_doubles ? 8 : 4), 1);
  std::vector<Node> pieces;
  for (std::int64_t first = 0; first < trips;) {
    const auto lanes = static_cast<std::int64_t>(
        std::bit_floor(static_cast<std::uint64_t>(std::min(widest, trips - first))));
    const Rewritten piece = lanes == 1 ? substitute(node[4], node[0], integer(first))
                                       : Widener(node[0], first, lanes).statement(node[4]);
    if (!piece) return std::nullopt;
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
