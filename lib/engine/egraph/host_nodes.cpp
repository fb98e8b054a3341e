#include "host_nodes.hpp"

namespace hoist::egraph {

auto HostNodes::of(Id owner) -> std::optional<Node> {
  entries_.resize(snapshot_.size());
  std::vector<std::optional<Node>> children;
  const auto below = [this](Id id) { return snapshot_.children(representatives_.member(id)); };
  in_post_order(
      owner, [this](Id id) { return entries_[id].is_made; }, below,
      [&](Id id) {
        children.clear();
        for (const Id child : below(id)) children.push_back(entries_[child].node);
        entries_[id] = {true, make_like(representatives_.member(id).op, children)};
      });
  return entries_[owner].node;
}

void HostNodes::replace(Id owner) {
  if (const std::optional<Node> node = host_.replacing ? of(owner) : std::nullopt) host_.replacing(*node);
}

auto HostNodes::make_like(Op op, std::span<const std::optional<Node>> children) -> std::optional<Node> {
  if (children.empty()) return host_.views.import(operators_.form(op));
  std::vector<Node> nodes;
  for (const std::optional<Node>& child : children) {
    if (!child) return std::nullopt;
    nodes.push_back(*child);
  }
  return host_.views.make(operators_.form(op), nodes);
}

auto HostNodes::make(Op& op, std::span<const std::optional<Node>> children) -> std::optional<Node> {
  // A leaf that a rule has written is not yet the view of any node, though it may look like one.
  const bool is_new_leaf = children.empty() && !pack::Views::is_boundary(operators_.form(op));
  const std::optional<Node> made =
      is_new_leaf ? host_.views.make(operators_.form(op), {}) : make_like(op, children);
  // If the program has built something else, it will do so again for the result.
  if (!made || host_.views.subject().arity(*made) != children.size()) return made;
  if (children.empty()) {
    op = operators_.adopt(host_.views.view(*made));
  } else if (const Term label = host_.views.label(*made); label.head() == operators_.form(op).head()) {
    op = operators_.of(label, children.size());
  }
  return made;
}

}  // namespace hoist::egraph
