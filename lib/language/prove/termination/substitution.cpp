#include <algorithm>

#include "system.hpp"

namespace hoist::pack::ordering {

const Tree& Substitution::followed(const Tree& tree) const {
  const auto found = tree.is_variable ? bound_.find(tree.id) : bound_.end();
  return found == bound_.end() ? tree : followed(*found->second);
}

bool Substitution::occurs(std::size_t variable, const Tree& tree) const {
  const Tree& node = followed(tree);
  return node.is_variable
             ? node.id == variable
             : std::ranges::any_of(node.arguments, [&](const Tree& part) { return occurs(variable, part); });
}

bool Substitution::unify(const Tree& a, const Tree& b) {
  const Tree& x = followed(a);
  const Tree& y = followed(b);
  if (!x.is_variable && y.is_variable) return unify(y, x);
  if (!x.is_variable)
    return x.id == y.id && std::ranges::equal(x.arguments, y.arguments,
                                              [&](const Tree& p, const Tree& q) { return unify(p, q); });
  if (y.is_variable && x.id == y.id) return true;
  if ((x.is_literal && !y.arguments.empty()) || occurs(x.id, y)) return false;
  bound_[x.id] = &y;
  return true;
}

bool Substitution::match(const Tree& pattern, const Tree& term) {
  if (pattern.is_variable) return *bound_.try_emplace(pattern.id, &term).first->second == term;
  return !term.is_variable && pattern.id == term.id &&
         std::ranges::equal(pattern.arguments, term.arguments,
                            [&](const Tree& p, const Tree& q) { return match(p, q); });
}

Tree Substitution::applied(const Tree& tree) const {
  const Tree& node = followed(tree);
  Tree result{node.id, node.is_variable, node.is_literal};
  for (const Tree& argument : node.arguments) result.arguments.push_back(applied(argument));
  return result;
}

Tree shifted(Tree tree, std::size_t distance) {
  if (tree.is_variable) tree.id += distance;
  for (Tree& argument : tree.arguments) argument = shifted(std::move(argument), distance);
  return tree;
}

bool is_subtree(const Tree& part, const Tree& whole) {
  return part == whole || std::ranges::any_of(whole.arguments, [&](const Tree& argument) {
           return is_subtree(part, argument);
         });
}

}  // namespace hoist::pack::ordering
