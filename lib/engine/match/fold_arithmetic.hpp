#pragma once

#include <optional>
#include <unordered_map>
#include <utility>
#include <vector>

#include "hoist/term/term.hpp"

namespace hoist::pack::matching {

/// The value of arithmetic over literals, with no recursion, and once for a shared subterm. It ends at the
/// first node for which `operation_at` gives null, or `of_leaf` or `apply` gives nothing.
template <class Number, class OperationAt, class OfLeaf, class Apply>
std::optional<Number> fold_arithmetic(const Term& root, const OperationAt& operation_at,
                                      const OfLeaf& of_leaf, const Apply& apply) {
  // One operation on literals is nearly all that rules ask for, and needs no stacks.
  if (root.arity() != 0 && root.size() == root.arity() + 1) {
    const auto* operation = operation_at(root);
    const std::optional<Number> first = operation != nullptr ? of_leaf(root[0]) : std::nullopt;
    const std::optional<Number> last = first ? of_leaf(root.children().back()) : std::nullopt;
    return last ? apply(*operation, *first, *last) : std::nullopt;
  }
  std::vector<std::pair<const Term*, bool>> tasks{{&root, false}};
  std::vector<Number> values;
  std::unordered_map<const void*, Number> known;
  while (!tasks.empty()) {
    const auto [node, operands_done] = tasks.back();
    tasks.pop_back();
    std::optional<Number> value;
    if (node->arity() == 0) {
      value = of_leaf(*node);
    } else if (const auto found = known.find(node->identity()); found != known.end()) {
      value = found->second;
    } else {
      const auto* operation = operation_at(*node);
      if (operation == nullptr) return std::nullopt;
      if (!operands_done) {
        // The last operand goes first: in a long sum, it is the one at hand.
        tasks.emplace_back(node, true);
        for (const Term& operand : node->children()) tasks.emplace_back(&operand, false);
        continue;
      }
      value = apply(*operation, values.back(), values[values.size() - node->arity()]);
      values.resize(values.size() - node->arity());
      if (value && node != &root && node->is_shared()) known.emplace(node->identity(), *value);
    }
    if (!value) return std::nullopt;
    values.push_back(std::move(*value));
  }
  return std::move(values.back());
}

}  // namespace hoist::pack::matching
