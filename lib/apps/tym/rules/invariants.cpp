#include "analysis.hpp"
#include "rules/rules.hpp"

namespace hoist::tym::rules {

Tree hoist_invariants(const Tree& tree) {
  if (!tree->is_loop()) return nullptr;
  const Changes changes(tree);
  const auto must_stay = [&](const Node& node) {
    if (node.kind == Kind::variable) return changes.touches(node.name);
    // A guard inside the loop may be what proves an element; none is inside a counted loop.
    return !is_harmless(node) || (node.kind == Kind::element && tree->kind != Kind::counted);
  };
  Trees before;
  const Tree loop = substitute(tree, [&](const Tree& part) -> Tree {
    const bool is_work =
        (part->kind == Kind::operation || part->kind == Kind::element) && part->type != index_type;
    if (!is_work || any_node(part, must_stay)) return nullptr;
    before.push_back(make({.kind = Kind::assign,
                           .children = {variable(fresh_name("invariant"), part->type), part},
                           .line = tree->line}));
    return before.back()->children[0];
  });
  if (before.empty()) return nullptr;
  before.push_back(loop);
  return block(std::move(before));
}

}  // namespace hoist::tym::rules
