// The operators and functions that become machine code.
#include <algorithm>
#include <cfloat>
#include <map>
#include <numbers>

#include "check/library.hpp"
#include "operations.hpp"
#include "runtime/arithmetic.hpp"

namespace hoist::tym {
namespace {

Tree elementwise(const std::string& name, Trees operands, Element computed, Element result) {
  const Type type{result, !all_scalar(operands)};
  for (Tree& operand : operands) operand = convert(operand, operand->type.with(computed));
  return operation(name, type, std::move(operands));
}

Tree typed_operation(const Operation& found, const Trees& operands) {
  const std::string name(found.name);
  const Element widest = dominant(operands);
  const Element numeric = dominant(widest, Element::real);
  const Element floating = numeric == Element::single ? numeric : Element::real;
  const bool all_ints = std::all_of(operands.begin(), operands.end(), [](const Tree& operand) {
    return operand->type.element == Element::integer;
  });
  switch (found.typing) {
    case Operation::Typing::arithmetic: {
      const Element computed = all_ints ? Element::integer : floating;
      const Tree result = elementwise(name, operands, computed, computed);
      return convert(result, result->type.with(numeric));
    }
    case Operation::Typing::comparison:
      return elementwise(name, operands, all_ints ? Element::integer : floating, Element::logical);
    case Operation::Typing::logic:
      return elementwise(name, operands, Element::logical, Element::logical);
    case Operation::Typing::rounding:
      return all_ints ? operands[0] : elementwise(name, operands, floating, floating);
    case Operation::Typing::floating:
      return elementwise(name, operands, floating, floating);
    case Operation::Typing::matched:
      return widest == Element::logical ? nullptr : elementwise(name, operands, widest, widest);
    case Operation::Typing::test:
      return elementwise(name, operands, floating, Element::logical);
    case Operation::Typing::internal:
      break;
  }
  return nullptr;
}

Tree native_power(const std::string& name, Trees operands) {
  const Element result = dominant(dominant(operands), Element::real);
  if (!all_scalar(operands)) {
    const bool is_square = name == "power" && result == Element::real && operands[1]->is_number(2);
    return is_square ? elementwise(name, operands, result, result) : nullptr;
  }
  if (result != Element::integer) return elementwise("mpower", operands, result, result);
  for (Tree& operand : operands) {
    if (operand->type != int_type) operand = convert(operand, real_type);
  }
  return operation("mpower", int_type, std::move(operands));
}

Tree native_constant(const std::string& name) {
  static const std::map<std::string, std::pair<double, Type>> constants = {
      {"pi", {std::numbers::pi, real_type}},
      {"e", {std::numbers::e, real_type}},
      {"Inf", {tymrt::infinity, real_type}},
      {"inf", {tymrt::infinity, real_type}},
      {"NaN", {tymrt::not_a_number, real_type}},
      {"nan", {tymrt::not_a_number, real_type}},
      {"eps", {DBL_EPSILON, real_type}},
      {"realmax", {DBL_MAX, real_type}},
      {"realmin", {DBL_MIN, real_type}},
      {"intmax", {tymrt::int_max, int_type}},
      {"intmin", {tymrt::int_min, int_type}},
      {"true", {1, bool_type}},
      {"false", {0, bool_type}}};
  if (name == "rand") return runtime_call("random_uniform", {}, real_type);
  const auto found = constants.find(name);
  return found == constants.end() ? nullptr : number(found->second.first, found->second.second);
}

Tree native_unary(const std::string& name, const Tree& operand) {
  static const std::map<std::string, Element> casts = {{"double", Element::real},
                                                       {"single", Element::single},
                                                       {"int32", Element::integer},
                                                       {"logical", Element::logical}};
  static const std::map<std::string, std::string> extents = {
      {"numel", "count"}, {"rows", "rows"}, {"columns", "columns"}, {"length", "length"}};
  const Type type = operand->type;
  if (casts.contains(name)) return convert(operand, type.with(casts.at(name)));
  if (name == "uplus") return convert(operand, type.with(dominant(type.element, Element::real)));
  if (type.is_scalar() && (name == "transpose" || name == "ctranspose")) return operand;
  if (extents.contains(name))
    return make({Kind::extent, real_type, extents.at(name), {convert(operand, type.array())}});
  if (name == "isempty") return native_call("eq", {native_unary("numel", operand), number(0)});
  return nullptr;
}

Tree native_binary(const std::string& name, const Tree& left, const Tree& right) {
  if (name == "mtimes" && (left->type.is_scalar() || right->type.is_scalar()))
    return native_call("times", {left, right});
  if (name == "mrdivide" && right->type.is_scalar()) return native_call("rdivide", {left, right});
  if (name == "ldivide" || (name == "mldivide" && left->type.is_scalar()))
    return native_call("rdivide", {right, left});
  if (name == "power" || name == "mpower") return native_power(name, {left, right});
  if (name == "size" && (right->is_number(1) || right->is_number(2))) {
    return native_unary(right->is_number(1) ? "rows" : "columns", left);
  }
  if (name == "bitshift" && (left->type == real_type || left->type == int_type) && right->type.is_scalar()) {
    // A count that is not whole is an error, which rounding it to an int would hide.
    return operation(name, left->type, {left, right->type == left->type ? right : convert(right, real_type)});
  }
  return nullptr;
}

}  // namespace

Element dominant(const Trees& values) {
  Element widest = Element::logical;
  for (const Tree& value : values) widest = dominant(widest, value->type.element);
  return widest;
}

bool all_scalar(std::span<const Tree> values) {
  return std::all_of(values.begin(), values.end(), [](const Tree& value) { return value->type.is_scalar(); });
}

Tree runtime_call(const std::string& name, Trees arguments, Type type) {
  return make({Kind::runtime_call, type, name, std::move(arguments)});
}

Tree native_call(const std::string& name, const Trees& arguments) {
  if (dominant(arguments) == Element::untyped) return nullptr;
  const Operation* found = find_operation(name);
  if (found != nullptr && found->arity == arguments.size() && found->typing != Operation::Typing::internal) {
    return typed_operation(*found, arguments);
  }
  if (arguments.empty()) return native_constant(name);
  if (arguments.size() == 1) return native_unary(name, arguments[0]);
  return arguments.size() == 2 ? native_binary(name, arguments[0], arguments[1]) : nullptr;
}

Trees range_bounds(const Trees& bounds) {
  for (const Tree& bound : bounds) {
    if (bound->type != int_type && bound->type != real_type) return {};
  }
  Trees converted = bounds;
  if (dominant(bounds) == Element::real) return converted;
  for (std::size_t position = 0; position < bounds.size(); ++position) {
    if (bounds[position]->type == int_type) continue;
    converted[position] =
        operation("range_bound", int_type, {bounds[position], number(static_cast<double>(position))});
  }
  return converted;
}

}  // namespace hoist::tym
