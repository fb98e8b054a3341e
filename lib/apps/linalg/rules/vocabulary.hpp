#pragma once

// Matrix expressions as terms. Nothing here recurses, and any term may be given.

#include <initializer_list>
#include <optional>
#include <span>
#include <unordered_set>
#include <utility>
#include <vector>

#include "hoist/term/term.hpp"
#include "operation.hpp"

namespace hoist::linalg::detail {

/// `unknown` also for a known symbol with the wrong number of arguments.
[[nodiscard]] Operation operation_of(const Term& term);
[[nodiscard]] Term make_term(Operation operation, std::initializer_list<Term> arguments);

/// A number, or a 1x1 matrix that stands for one.
[[nodiscard]] bool is_scalar(const Term& term);
/// `k * a`, for a literal `k`.
[[nodiscard]] bool is_scaling(const Term& term);
[[nodiscard]] double number_of(const Term& literal);
/// The matrix of a selection, a marker or a function.
[[nodiscard]] inline const Term& last_operand(const Term& term) { return term[term.arity() - 1]; }

/// Nothing if a leaf that decides it has no shape. Linear in the depth.
[[nodiscard]] std::optional<Shape> shape_of(const Term& term);

/// The distinct nodes that `operands_of(node)` leads to, each after its operands, left to right.
template <class Operands>
[[nodiscard]] std::vector<const Term*> operands_first(const Term& root, const Operands& operands_of) {
  std::vector<const Term*> order;
  std::unordered_set<const void*> seen;
  std::vector<std::pair<const Term*, bool>> waiting{{&root, false}};
  while (!waiting.empty()) {
    const auto [node, opened] = waiting.back();
    waiting.pop_back();
    if (opened) {
      order.push_back(node);
    } else if (seen.insert(node->identity()).second) {
      waiting.emplace_back(node, true);
      const std::span<const Term> operands = operands_of(*node);
      for (std::size_t i = operands.size(); i-- > 0;) waiting.emplace_back(&operands[i], false);
    }
  }
  return order;
}

/// A node's children, unless it is a leaf or of another language.
[[nodiscard]] inline std::span<const Term> matrix_operands(const Term& term) {
  return is_leaf(operation_of(term)) ? std::span<const Term>() : term.children();
}

}  // namespace hoist::linalg::detail
