#include "hoist/graph/graph.hpp"

#include <algorithm>

#include "hoist/term/printer.hpp"

namespace hoist::graph {

Term Ir::attribute(Value value, term::Symbol name) {
  const Op op = definition(value);
  for (const Term& entry : op ? attributes(op) : std::vector<Term>()) {
    if (entry.is(name)) return entry[0];
  }
  return {};
}

bool Ir::are_equal_constants(Value left, Value right) {
  const Term constant = literal(left);
  return constant && !constant.is_symbol() && constant == literal(right) && type(left) == type(right);
}

Term Ir::operand_type(const Draft& user, std::size_t /*index*/) {
  for (const Value known : user.operands) {
    if (known) return type(known);
  }
  return user.type;
}

bool Ir::dominates(Value value, Op place) {
  const Op op = definition(value);
  if (!op) return true;
  const std::vector<Op> all = operations();
  return std::ranges::find(all, op) < std::ranges::find(all, place);
}

void Ir::replace(Value from, Value to) {
  std::vector<Use> all;
  uses(from, all, SIZE_MAX);
  for (const Use use : all) set_operand(use, to);
}

std::string Ir::print(Value value) {
  if (const Term constant = definition(value) ? Term() : literal(value)) return term::print(constant);
  return '%' + std::to_string(numbers_.try_emplace(value.id, numbers_.size()).first->second);
}

std::string Ir::print(Op op) {
  std::string operands;
  for (std::size_t i = 0; i < operand_count(op); ++i)
    operands += (i == 0 ? " " : ", ") + print(operand(op, i));
  std::string text;
  for (std::size_t i = 0; i < result_count(op); ++i) text += (i == 0 ? "" : ", ") + print(result(op, i));
  const Term constant = result_count(op) == 1 ? literal(result(op, 0)) : Term();
  const Term label = constant ? constant : Term::call(name(op)).with_attributes(attributes(op));
  return text + (text.empty() ? "" : " = ") + term::print(label) + operands;
}

}  // namespace hoist::graph
