// Where `once` goes. No rule looks through it, so what it marks is computed in one place and stored.

#include <algorithm>
#include <limits>
#include <unordered_map>

#include "rules/rules.hpp"

namespace hoist::linalg::detail {
namespace {

constexpr double needed_whole = std::numeric_limits<double>::infinity();

/// Each distinct subexpression once, after its operands, without the markers that it had.
class Subexpressions {
 public:
  explicit Subexpressions(const Term& root) {
    std::unordered_map<const void*, std::size_t> by_identity;
    std::unordered_map<Term, std::size_t> by_value;
    for (const Term* node : operands_first(root, matrix_operands)) {
      Entry entry{*node};
      for (const Term& operand : matrix_operands(*node)) {
        entry.operands.push_back(by_identity.at(operand.identity()));
      }
      if (operation_of(*node) == Operation::once) {
        by_identity[node->identity()] = entry.operands[0];
        continue;
      }
      entry.term = over_current_operands(entry);
      const auto [place, is_new] = by_value.emplace(entry.term, entries_.size());
      by_identity[node->identity()] = place->second;
      if (is_new) entries_.push_back(std::move(entry));
    }
  }

  Term marked() {
    entries_.back().uses = 1;
    for (std::size_t i = entries_.size(); i-- > 0;) decide(entries_[i]);
    for (Entry& entry : entries_) {
      entry.term = over_current_operands(entry);
      if (entry.stored) entry.term = make_term(Operation::once, {entry.term});
    }
    return entries_.back().term;
  }

 private:
  struct Entry {
    Term term;
    std::vector<std::size_t> operands = {};
    double uses = 0;
    /// The flops of the products that it is a factor of; a selection adds none, and any other use all.
    double demand = 0;
    bool stored = false;
  };

  [[nodiscard]] Term over_current_operands(const Entry& entry) const {
    if (entry.operands.empty()) return entry.term;
    std::vector<Term> operands;
    for (const std::size_t operand : entry.operands) operands.push_back(entries_[operand].term);
    return entry.term.rebuild(operands);
  }

  static double flops_of(const Term& product) {
    const std::optional<Shape> left = shape_of(product[0]);
    const std::optional<Shape> right = shape_of(product[1]);
    return left && right ? product_flops({left->rows, right->columns}, left->columns) : needed_whole;
  }

  /// Whether its users do better to take it apart than to read its value.
  static bool is_absorbed(const Entry& entry, Operation operation, double flops) {
    constexpr double most_copies = 16;
    if (is_leaf(operation) || operation == Operation::transpose || operation == Operation::scalar)
      return true;
    if (operation == Operation::inverse || operation == Operation::lu_inverse) {
      return entry.demand < needed_whole;
    }
    return operation == Operation::matmul && entry.uses <= most_copies && 2 * entry.demand < flops;
  }

  void decide(Entry& entry) {
    const Operation operation = operation_of(entry.term);
    const double flops = operation == Operation::matmul ? flops_of(entry.term) : needed_whole;
    entry.stored = entry.uses > 1 && !is_absorbed(entry, operation, flops);
    // Finite even for a product of unknown shape, which can still solve with an inverse.
    constexpr double most_flops = 1e200;
    double demand = operation == Operation::matmul ? std::min(flops, most_flops) : needed_whole;
    if (operation == Operation::transpose) demand = entry.demand;
    if (is_selection(operation)) demand = 0;
    for (const std::size_t operand : entry.operands) {
      entries_[operand].uses += entry.stored ? 1 : entry.uses;
      entries_[operand].demand += demand;
    }
  }

  std::vector<Entry> entries_;
};

struct Dependence {
  Term term;
  /// A bit for each placeholder. Beyond 64 they share bits, which only costs a marker.
  std::uint64_t placeholders = 0;
  /// Of the work that fusion would move into its user.
  unsigned effort = 0;
};

}  // namespace

std::optional<Term> share_common(const Term& root) {
  Term marked = Subexpressions(root).marked();
  return marked == root ? std::nullopt : std::optional(std::move(marked));
}

std::optional<Term> keep_invariants(const Term& root) {
  std::unordered_map<Term, std::size_t> numbers;
  std::unordered_map<const void*, Dependence> known;
  bool changed = false;
  for (const Term* node : operands_first(root, matrix_operands)) {
    const Operation operation = operation_of(*node);
    Dependence own{*node};
    if (operation == Operation::placeholder) {
      own.placeholders = std::uint64_t{1} << (numbers.emplace(*node, numbers.size()).first->second % 64);
    }
    if (is_elementwise(operation) || operation == Operation::matmul) own.effort = effort(operation);
    for (const Term& operand : matrix_operands(*node))
      own.placeholders |= known[operand.identity()].placeholders;

    std::vector<Term> operands;
    for (const Term& operand : matrix_operands(*node)) {
      const Dependence& part = known[operand.identity()];
      const bool keep = is_elementwise(operation) && part.placeholders != own.placeholders &&
                        part.effort >= (part.placeholders == 0 ? 1 : worth_storing);
      operands.push_back(keep ? make_term(Operation::once, {part.term}) : part.term);
      changed = changed || keep;
      if (!keep && is_elementwise(operation)) own.effort = std::min(own.effort + part.effort, worth_storing);
    }
    if (changed && !operands.empty()) own.term = node->rebuild(operands);
    known[node->identity()] = std::move(own);
  }
  return changed ? std::optional(known[root.identity()].term) : std::nullopt;
}

}  // namespace hoist::linalg::detail
