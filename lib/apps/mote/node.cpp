#include "node.hpp"

#include <algorithm>
#include <iterator>

namespace hoist::mote {

const Tree& Tree::operator[](std::size_t index) const { return node_->children[index]; }

namespace detail {

Tree make(Node node) {
  node.depth = 1;
  for (const Tree& child : node.children) {
    if (child) node.depth = std::max(node.depth, child->depth + 1);
  }
  return Tree(std::make_shared<const Node>(std::move(node)));
}

Tree with_children(const Tree& tree, Trees children) {
  return make({tree->kind, tree->place, std::move(children), tree->type, tree->text, tree->symbol,
               tree->integer, tree->real});
}

Tree with_child(const Tree& tree, std::size_t index, Tree child) {
  Trees children = tree->children;
  children[index] = std::move(child);
  return with_children(tree, std::move(children));
}

bool any_part(const Tree& tree, const std::function<bool(const Tree&)>& test) {
  if (test(tree)) return true;
  for (const Tree& child : tree->children) {
    if (child && any_part(child, test)) return true;
  }
  return false;
}

void for_each_part(const Tree& tree, const std::function<void(const Tree&)>& visit) {
  visit(tree);
  for (const Tree& child : tree->children) {
    if (child) for_each_part(child, visit);
  }
}

Tree integer_literal(std::int64_t value, const Place& place, std::string element) {
  return make({.kind = Kind::integer, .place = place, .type = {std::move(element)}, .integer = value});
}

Tree variable(const Symbol& symbol, const Place& place) {
  return make({.kind = Kind::variable, .place = place, .type = symbol.type, .symbol = &symbol});
}

Tree element_of(const Tree& array, Tree subscript) {
  return make({Kind::index, array->place, {array, std::move(subscript)}, array->type.row()});
}

Tree address_of(const Tree& operand) { return make({Kind::address, operand->place, {operand}}); }

Tree assignment(Tree target, Tree value) {
  const Place place = target->place;
  return make({Kind::assign, place, {std::move(target), std::move(value)}});
}

Tree block_of(Trees statements, const Place& place) {
  return make({Kind::block, place, std::move(statements)});
}

Tree branch_of(Tree condition, Tree then, Tree otherwise) {
  const Place place = condition->place;
  Tree second = block_of({}, place);
  if (otherwise) second = block_of({std::move(otherwise)}, place);
  return make(
      {Kind::branch, place, {std::move(condition), block_of({std::move(then)}, place), std::move(second)}});
}

Tree after(Tree statement, Tree value) {
  Node node{Kind::with, value->place, {}, value->type};
  node.children = {std::move(statement), std::move(value)};
  return make(std::move(node));
}

bool is_short_circuit(const Tree& tree) {
  return tree->kind == Kind::binary && (tree->text == "&&" || tree->text == "||");
}

const Symbol* base_of(const Tree& tree) {
  if (tree->kind == Kind::index) return base_of(tree[0]);
  return tree->kind == Kind::variable ? tree->symbol : nullptr;
}

}  // namespace detail
}  // namespace hoist::mote

std::size_t hoist::Traversal<hoist::mote::Tree>::arity(const mote::Tree& tree) {
  return tree->children.size();
}

hoist::mote::Tree hoist::Traversal<hoist::mote::Tree>::rebuild(const mote::Tree& tree,
                                                               std::span<mote::Tree> children) {
  return mote::detail::with_children(tree, mote::detail::Trees(std::make_move_iterator(children.begin()),
                                                               std::make_move_iterator(children.end())));
}
