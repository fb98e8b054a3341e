#include "analysis.hpp"

#include <algorithm>

#include "operations.hpp"

namespace hoist::tym {

Changes::Changes(const Tree& statement) {
  visit(statement, [this](const Tree& tree) {
    const Node& node = *tree;
    switch (node.kind) {
      case Kind::counted:
        assigned.insert(node.name);
        [[fallthrough]];
      case Kind::assign:
      case Kind::for_range:
      case Kind::for_columns:
        assigned.insert(node[0]->name);
        break;
      case Kind::assign_results:
        for (const Tree& result : node.after_first()) assigned.insert(result->name);
        break;
      case Kind::store_slice:
        assigned.insert(node[0]->children[0]->name);
        break;
      case Kind::store:
        stored.insert(node[0]->children[0]->name);
        break;
      default:
        break;
    }
  });
}

bool is_harmless(const Node& node) {
  switch (node.kind) {
    case Kind::number:
    case Kind::variable:
    case Kind::extent:
      return true;
    case Kind::and_also:
    case Kind::or_else:
      return node.type.is_scalar();
    case Kind::element:
      return node.access == Access::proved;
    case Kind::operation:
      return node.type.is_scalar() && !find_operation(node.name)->may_raise;
    case Kind::convert:  // a NaN is neither true nor false
      return node.type.is_scalar() && node[0]->type.is_scalar() &&
             (node.type != bool_type || node[0]->type == int_type);
    default:
      return false;
  }
}

bool is_harmless(const Tree& expression) {
  return !any_node(expression, [](const Node& node) { return !is_harmless(node); });
}

bool is_real_range(const Tree& expression) {
  if (expression->kind != Kind::convert || expression->type != real_type.array()) return false;
  const Node& call = *expression->children[0];
  return call.kind == Kind::octave_call && call.name == "colon" &&
         std::all_of(call.children.begin(), call.children.end(),
                     [](const Tree& bound) { return bound->type == real_type; });
}

bool mentions_any(const Tree& tree, const Names& variables) {
  return any_node(
      tree, [&](const Node& node) { return node.kind == Kind::variable && variables.contains(node.name); });
}

ShiftedCounter as_shifted_counter(const Tree& offset) {
  const Node& node = *offset;
  if (node.kind == Kind::variable) return {node.name};
  if (!node.is_operation("plus") && !node.is_operation("minus")) return {};
  const bool number_is_first = node.name == "plus" && node[0]->kind == Kind::number;
  const Tree& shift = node[number_is_first ? 0 : 1];
  if (shift->kind != Kind::number) return {};
  ShiftedCounter shifted = as_shifted_counter(node[number_is_first ? 1 : 0]);
  shifted.shift += node.name == "plus" ? shift->number : -shift->number;
  return shifted;
}

Trees proved_elements(const Tree& tree) {
  Trees found;
  visit(tree, [&](const Tree& node) {
    if (node->kind == Kind::element && node->access == Access::proved) found.push_back(node);
  });
  return found;
}

}  // namespace hoist::tym
