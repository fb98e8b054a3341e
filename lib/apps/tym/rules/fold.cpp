#include <map>
#include <optional>

#include "operations.hpp"
#include "rules/rules.hpp"
#include "runtime/arithmetic.hpp"

namespace hoist::tym::rules {
namespace {

/// An operation on reals, ints or bools, computed in reals.
std::optional<double> evaluate(const Node& node) {
  const double x = node[0]->number;
  const double y = node.children.back()->number;
  if (node.is_operation("range_bound")) return tymrt::fits_int(x) ? std::optional(x) : std::nullopt;
  // IEEE defines x / 0, but the sanitizers object to it.
  const double quotient = y == 0 ? x * std::copysign(tymrt::infinity, y) : x / y;
  const std::map<std::string_view, double> results = {{"plus", x + y},
                                                      {"minus", x - y},
                                                      {"times", x * y},
                                                      {"rdivide", quotient},
                                                      {"uminus", -x},
                                                      {"lt", x < y},
                                                      {"le", x <= y},
                                                      {"gt", x > y},
                                                      {"ge", x >= y},
                                                      {"eq", x == y},
                                                      {"ne", x != y},
                                                      {"not", x == 0},
                                                      {"and", x != 0 && y != 0},
                                                      {"or", x != 0 || y != 0}};
  const auto found = results.find(node.name);
  return found == results.end() ? std::nullopt : std::optional(found->second);
}

/// The int that a real operand was made from, if any.
Tree int_behind(const Tree& operand) {
  if (operand->type != real_type) return nullptr;
  if (operand->kind == Kind::convert && operand->children[0]->type == int_type) return operand->children[0];
  const bool is_whole = operand->kind == Kind::number && tymrt::fits_int(operand->number);
  return is_whole ? number(tymrt::to_int(operand->number), int_type) : nullptr;
}

}  // namespace

Tree fold_constants(const Tree& tree) {
  const Node& node = *tree;
  if (node.kind != Kind::operation && node.kind != Kind::convert) return nullptr;
  if (node.type != real_type && node.type != int_type && node.type != bool_type) return nullptr;
  for (const Tree& operand : node.children) {
    if (operand->kind != Kind::number) return nullptr;
  }
  const std::optional<double> value = node.kind == Kind::convert ? node[0]->number : evaluate(node);
  if (!value) return nullptr;
  if (node.type == bool_type) return std::isnan(*value) ? nullptr : number(*value != 0 ? 1 : 0, bool_type);
  return number(node.type == int_type ? tymrt::to_int(*value) : *value, node.type);
}

Tree drop_identity(const Tree& tree) {
  const Node& node = *tree;
  if (node.kind != Kind::operation || !node.type.is_scalar()) return nullptr;
  const bool is_sum = node.name == "plus" && node.type == int_type;
  if ((node.name == "times" && node[0]->is_number(1)) || (is_sum && node[0]->is_number(0))) return node[1];
  if ((node.name == "times" || node.name == "rdivide") && node[1]->is_number(1)) return node[0];
  if ((node.name == "minus" || is_sum) && node[1]->is_number(0) && !std::signbit(node[1]->number))
    return node[0];
  return nullptr;
}

Tree fold_branch(const Tree& tree) {
  const Node& node = *tree;
  if (node.kind != Kind::if_ || node[0]->kind != Kind::number) return nullptr;
  return node[node[0]->number != 0 ? 1 : 2];
}

Tree narrow_to_int(const Tree& tree) {
  if (tree->kind == Kind::convert && tree->type == int_type) {
    const Node& inner = *tree->children[0];
    if (inner.kind == Kind::convert) return int_behind(tree->children[0]);
    if (!inner.is_operation("plus") && !inner.is_operation("minus") && !inner.is_operation("times"))
      return nullptr;
  } else if (tree->kind != Kind::operation ||
             find_operation(tree->name)->typing != Operation::Typing::comparison) {
    return nullptr;
  }
  const Node& real = tree->kind == Kind::convert ? *tree->children[0] : *tree;
  const Tree left = int_behind(real[0]);
  const Tree right = int_behind(real[1]);
  return left && right ? operation(real.name, tree->type, {left, right}) : nullptr;
}

Tree square_power(const Tree& tree) {
  const Node& node = *tree;
  if (!node.is_operation("mpower") || node.type != real_type || !node[1]->is_number(2)) return nullptr;
  return operation("square", real_type, {node[0]});
}

}  // namespace hoist::tym::rules
