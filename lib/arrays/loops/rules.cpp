#include "rules.hpp"

#include <utility>

#include "index_arithmetic.hpp"

namespace hoist::loops::detail {

Node transform(const Node& node, const std::function<Node(const Node&)>& change) {
  std::vector<Node> children;
  children.reserve(node.children().size());
  bool changed = false;
  for (const Node& child : node.children()) {
    children.push_back(transform(child, change));
    changed = changed || children.back().identity() != child.identity();
  }
  return change(changed ? node.with_children(std::move(children)) : node);
}

Node substitute(const Node& node, const Node& name, const Node& value) {
  return transform(node, [&](const Node& part) { return part == name ? value : part; });
}

bool mentions(const Node& node, const Node& name) {
  return any_node(node, [&](const Node& part) { return part == name; });
}

bool has_effect(const Node& node) {
  return any_node(node, [](const Node& part) { return part.is(Kind::call); });
}

std::optional<std::int64_t> trip_count(const Node& node) {
  if (!node.is(Kind::for_loop) || !node[0].is(Kind::counter)) return std::nullopt;
  return constant_of(node[1]) == 0 && constant_of(node[3]) == 1 ? constant_of(node[2]) : std::nullopt;
}

Node with_schedule(const Node& loop, Schedule schedule) {
  return for_loop(loop[0], loop[1], loop[2], loop[3], loop[4], schedule);
}

}  // namespace hoist::loops::detail
