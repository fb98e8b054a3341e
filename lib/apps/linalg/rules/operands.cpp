// Rules that treat all the operands of one node alike, whichever of many operations it is.

#include "rules/rules.hpp"

namespace hoist::linalg::detail {
namespace {

/// The node with each operand replaced for which `replacement` is not null; nothing if there is none.
template <class Replacement>
std::optional<Term> with_operands(const Term& term, const Replacement& replacement) {
  std::optional<Term> result;
  for (std::size_t i = 0; i < term.arity(); ++i) {
    if (Term operand = replacement(term[i])) result = result.value_or(term).with_child(i, std::move(operand));
  }
  return result;
}

std::optional<Term> read_in_place(const Term& term, bool (*applies)(Operation)) {
  const Operation operation = operation_of(term);
  if (is_leaf(operation) || operation >= Operation::once) return std::nullopt;
  return with_operands(term, [&](const Term& operand) {
    return applies(operation_of(operand)) ? make_term(Operation::view, {operand}) : Term();
  });
}

}  // namespace

std::optional<Term> select_elementwise(const Term& term) {
  if (!is_selection(operation_of(term)) || !is_elementwise(operation_of(last_operand(term)))) {
    return std::nullopt;
  }
  return with_operands(last_operand(term), [&](const Term& operand) {
    return is_scalar(operand) ? Term() : term.with_child(term.arity() - 1, operand);
  });
}

std::optional<Term> fuse_elementwise(const Term& term) {
  const Operation operation = operation_of(term);
  if (!is_elementwise(operation) && operation != Operation::sum) return std::nullopt;
  const std::optional<Term> fused = with_operands(term, [](const Term& operand) {
    const Term& body = operation_of(operand) == Operation::pass ? operand[0] : operand;
    return is_elementwise(operation_of(body)) ? body : Term();
  });
  return fused ? std::optional(make_term(Operation::pass, {*fused})) : std::nullopt;
}

std::optional<Term> fold_transpose(const Term& term) {
  return read_in_place(term, [](Operation operation) { return operation == Operation::transpose; });
}

std::optional<Term> fold_selection(const Term& term) { return read_in_place(term, is_selection); }

}  // namespace hoist::linalg::detail
