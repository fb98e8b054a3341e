#include <algorithm>
#include <utility>

#include "translator.hpp"

namespace hoist::lower::detail {
namespace {

Node quotient_rounded_up(const Node& left, const Node& right) {
  using loops::operation;
  const Node zero = loops::integer(0);
  Node rounds_up =
      operation(Operator::ne, {operation(Operator::mod, {left, right}), Builder::convert(zero, left.type())});
  if (traits(left.number()).is_signed) {
    const Node same_sign = operation(
        Operator::eq, {operation(Operator::lt, {left, zero}), operation(Operator::lt, {right, zero})});
    rounds_up = operation(Operator::and_, {rounds_up, same_sign});
  }
  return operation(Operator::add,
                   {operation(Operator::div, {left, right}), loops::cast(left.type(), rounds_up)});
}

}  // namespace

array::Scalar working_type(const Expr& operation) {
  using array::Scalar;
  const bool is_arithmetic = operation.operation->sort == array::detail::ScalarOperation::Sort::arithmetic;
  const Scalar type =
      is_arithmetic ? operation.type.scalar()
                    : common_scalar(operation[0].type.scalar(), operation.operands.back()->type.scalar());
  const array::detail::SizedType* sized = array::detail::sized_integer(type);
  if (sized == nullptr || sized->is_u64()) return type;
  if (operation.is(Primitive::ceil_div)) return Scalar::integer;
  // The low bits of a sum or a product depend only on those of its operands.
  if (operation.is(Primitive::add) || operation.is(Primitive::sub) || operation.is(Primitive::mul))
    return type;
  const auto fits = [&](const Expr* operand) {
    return operand->type != Scalar::integer || sized->bits == 64 ||
           (operand->is(Primitive::constant) && sized->wrapped(operand->integer) == operand->integer);
  };
  return std::ranges::all_of(operation.operands, fits) ? type : Scalar::integer;
}

Node scalar_expression(const Expr& operation, std::vector<Node> operands) {
  if (operation.is(Primitive::ceil_div)) return quotient_rounded_up(operands[0], operands[1]);
  const Operator op = loops::operator_named(operation.operation->name);
  if (op == Operator::abs && !traits(operands[0].number()).is_signed) return operands[0];
  return loops::operation(op, std::move(operands));
}

}  // namespace hoist::lower::detail
