#include <cctype>
#include <string>

#include "translator.hpp"

namespace hoist::lower::detail {
namespace {

Node quotient_rounded_up(const Node& left, const Node& right) {
  const Node zero = loops::integer(0);
  const Node same_sign = loops::binary("==", loops::binary("<", left, zero), loops::binary("<", right, zero));
  const Node rounds_up =
      loops::binary("&&", loops::binary("!=", loops::binary("%", left, right), zero), same_sign);
  return loops::binary("+", loops::binary("/", left, right), loops::cast(left.type(), rounds_up));
}

}  // namespace

Node scalar_expression(const Expr& operation, const std::vector<Node>& operands) {
  const Node& left = operands.front();
  const Node& right = operands.back();
  const loops::Type& type = left.type();
  const bool is_real = type.name == "float" || type.name == "double";
  const std::string form(is_real ? operation.operation->in_c.on_floats
                                 : operation.operation->in_c.on_integers);
  if (std::isalpha(form.front()) == 0) {
    return operands.size() == 1 ? loops::unary(form, left) : loops::binary(form, left, right);
  }
  if (is_real) return loops::call(type.name == "float" ? form + "f" : form, operands, type);
  // C's library has no function of two integers, and the passes reason about these ones.
  if (operation.is(Primitive::ceil_div)) return quotient_rounded_up(left, right);
  const loops::Type wide = loops::index_type();
  return Builder::convert(
      operands.size() == 1 ? loops::call(form, operands, wide)
                           : loops::binary(form, Builder::convert(left, wide), Builder::convert(right, wide)),
      type);
}

}  // namespace hoist::lower::detail
