#include "translator.hpp"

namespace hoist::lower::detail {
namespace {

const char* c_operator(Primitive operation) {
  switch (operation) {
    // clang-format off
    case Primitive::add: return "+";
    case Primitive::sub: return "-";
    case Primitive::mul: return "*";
    case Primitive::div: return "/";
    case Primitive::mod: return "%";
    case Primitive::eq: return "==";
    case Primitive::ne: return "!=";
    case Primitive::lt: return "<";
    case Primitive::le: return "<=";
    case Primitive::gt: return ">";
    case Primitive::ge: return ">=";
    case Primitive::and_: return "&&";
    default: return "||";
      // clang-format on
  }
}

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
  const auto library = [&](const std::string& name) {
    return loops::call(type.name == "float" ? name + "f" : name, operands, type);
  };
  switch (operation.primitive) {
    case Primitive::neg:
      return loops::unary("-", left);
    case Primitive::not_:
      return loops::unary("!", left);
    case Primitive::math:
    case Primitive::pow:
      return library(operation.name);
    case Primitive::abs:
      return is_real ? library("fabs")
                     : Builder::convert(loops::call("labs", operands, loops::index_type()), type);
    case Primitive::min:
    case Primitive::max:
      if (is_real) return library("f" + operation.name);
      return Builder::convert(loops::binary(operation.name, Builder::convert(left, loops::index_type()),
                                            Builder::convert(right, loops::index_type())),
                              type);
    case Primitive::ceil_div:
      return quotient_rounded_up(left, right);
    case Primitive::mod:
      return is_real ? library("fmod") : loops::binary("%", left, right);
    default:
      return loops::binary(c_operator(operation.primitive), left, right);
  }
}

}  // namespace hoist::lower::detail
