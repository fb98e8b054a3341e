#include "rules/rules.hpp"

namespace hoist::tym::rules {

Tree elementwise_loop(const Tree& tree) {
  const Node& node = *tree;
  const bool is_elementwise =
      node.kind == Kind::operation || (node.kind == Kind::convert && node[0]->type.is_array);
  if (!is_elementwise || !node.type.is_array) return nullptr;
  Trees operands;
  for (const Tree& child : node.children) operands.push_back(make({Kind::operand, child->type, "", {child}}));
  return make({Kind::map, node.type, "", {with_children(tree, std::move(operands))}});
}

Tree fuse_elementwise(const Tree& tree) {
  const Node& node = *tree;
  return node.kind == Kind::operand && node[0]->kind == Kind::map ? node[0]->children[0] : nullptr;
}

}  // namespace hoist::tym::rules
