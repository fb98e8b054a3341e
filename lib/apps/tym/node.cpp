#include "node.hpp"

#include <algorithm>
#include <bit>

namespace hoist::tym {

Tree make(Node node) { return std::make_shared<const Node>(std::move(node)); }

Tree with_children(const Tree& tree, Trees children) {
  return make({tree->kind, tree->type, tree->name, std::move(children), tree->number, tree->origin,
               tree->access, tree->line});
}

Tree with_child(const Tree& tree, std::size_t position, Tree child) {
  Node copy = *tree;
  copy.children[position] = std::move(child);
  return make(std::move(copy));
}

Tree number(double value, Type type) { return make({Kind::number, type, "", {}, value}); }

Tree variable(std::string name, Type type) { return make({Kind::variable, type, std::move(name)}); }

Tree operation(std::string name, Type type, Trees operands) {
  return make({Kind::operation, type, std::move(name), std::move(operands)});
}

Tree block(Trees statements) { return make({Kind::block, {}, "", std::move(statements)}); }

Tree convert(Tree value, Type type, std::string description) {
  if (value->type == type) return value;
  return make({Kind::convert, type, std::move(description), {std::move(value)}});
}

void visit(const Tree& tree, const std::function<void(const Tree&)>& visitor) {
  visitor(tree);
  for (const Tree& child : tree->children) visit(child, visitor);
}

bool any_node(const Tree& tree, const std::function<bool(const Node&)>& test) {
  if (test(*tree)) return true;
  for (const Tree& child : tree->children) {
    if (any_node(child, test)) return true;
  }
  return false;
}

bool same_expression(const Tree& first, const Tree& second) {
  return first->kind == second->kind && first->type == second->type && first->name == second->name &&
         std::bit_cast<std::uint64_t>(first->number) == std::bit_cast<std::uint64_t>(second->number) &&
         first->origin == second->origin && first->access == second->access &&
         std::equal(first->children.begin(), first->children.end(), second->children.begin(),
                    second->children.end(), same_expression);
}

std::string extent_name(std::size_t position, std::size_t count) {
  if (count == 1) return "count";
  if (position == 0) return "rows";
  if (count == 2) return "folded_columns";
  return position == 1 ? "columns" : "pages";
}

}  // namespace hoist::tym

namespace hoist {

std::size_t Traversal<tym::Tree>::arity(const tym::Tree& tree) {
  return tree->kind == tym::Kind::fallback ? 0 : tree->children.size();
}

const tym::Tree& Traversal<tym::Tree>::child(const tym::Tree& tree, std::size_t position) {
  return tree->children[position];
}

tym::Tree Traversal<tym::Tree>::rebuild(const tym::Tree& tree, std::span<tym::Tree> children) {
  return tym::with_children(tree, {children.begin(), children.end()});
}

}  // namespace hoist
