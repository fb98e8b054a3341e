#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "check/library.hpp"
#include "check/scope.hpp"
#include "runtime/arithmetic.hpp"

namespace hoist::tym {
namespace {

Tree short_circuit(bool is_and, Type type, Trees sides) {
  for (Tree& side : sides) side = type == bool_type ? truth_of(side) : convert(side, type);
  return make({is_and ? Kind::and_also : Kind::or_else, type, "", std::move(sides)});
}

/// Whether a value is an array by its nature, unlike a sum or a slice, which may well be 1x1.
bool is_plainly_array(const Tree& value) {
  if (!value->type.is_array) return false;
  if (value->kind == Kind::matrix) return value->children.size() != 1;
  if (value->kind == Kind::variable) return value->is_declared;
  const bool is_elementwise = value->kind == Kind::operation || value->kind == Kind::convert;
  return is_elementwise && std::any_of(value->children.begin(), value->children.end(), is_plainly_array);
}

/// The operand as an int, if it is one or a whole literal.
Tree as_int_operand(const Tree& operand) {
  if (operand->kind == Kind::number && tymrt::fits_int(operand->number))
    return number(operand->number, int_type);
  return operand->type == int_type ? operand : nullptr;
}

Tree wrapping_operation(const std::string& name, const Trees& operands) {
  const std::string plain = name == "mtimes" ? "times" : name;
  if ((plain != "plus" && plain != "minus" && plain != "times") || dominant(operands) != Element::integer)
    return nullptr;
  const Tree left = as_int_operand(operands[0]);
  const Tree right = as_int_operand(operands[1]);
  return left && right ? operation("wrapping_" + plain, int_type, {left, right}) : nullptr;
}

}  // namespace

Tree truth_of(const Tree& value) {
  if (value->type.is_scalar()) return convert(value, bool_type);
  return runtime_call("is_true", {convert(value, untyped)}, bool_type);
}

Tree convert_to_declared(const Tree& value, Type type, const std::string& what, const support::Place& place) {
  if (value->kind == Kind::string && !type.is_untyped()) {
    throw support::InputError(
        place, fmt::format("type error: {} is {}, but this is a string", what, type_name(type)));
  }
  if (type.is_scalar() && is_plainly_array(value)) {
    throw support::InputError(place, fmt::format("type error: {} is {}, but this is {}", what,
                                                 type_name(type), type_name(value->type)));
  }
  return convert(value, type, what);
}

Variable* Checker::find_variable(const std::string& name) const {
  const auto found = function_.variables.find(name);
  return found == function_.variables.end() ? nullptr : &found->second;
}

/// `i`, `j`, `I` or `J`, where nothing can have given it another meaning yet.
bool Checker::is_imaginary_unit(const Expression& source) const {
  const std::string& name = source.text;
  if (name.size() != 1 || name.find_first_of("ijIJ") != 0 || !source.operands.empty()) return false;
  const Variable* known = find_variable(name);
  return known != nullptr ? known->first_statement > outer_statement_ : !file_.functions.contains(name);
}

Tree Checker::read(const std::string& name, const support::Place& place) {
  const Variable& known = function_.variables.at(name);
  const bool may_be_set = known.is_declared || loop_depth_ > 0 || defined_.contains(name);
  if (!known.type.is_known() || (is_final_ && !may_be_set)) throw NotInferred{name, place};
  return make({.kind = Kind::variable, .type = known.type, .name = name, .is_declared = known.is_declared});
}

Trees Checker::expressions(const std::vector<Expression>& sources) {
  Trees checked;
  for (const Expression& source : sources) checked.push_back(expression(source));
  return checked;
}

Tree Checker::expression(const Expression& source) {
  switch (source.kind) {
    case Expression::Kind::number:
      return number(source.number);
    case Expression::Kind::string:
      return make({Kind::string, untyped, source.text, {}, source.number});
    case Expression::Kind::colon:
      return make({Kind::colon, untyped});
    case Expression::Kind::end:
      return end_of_subscript(source);
    case Expression::Kind::name:
    case Expression::Kind::apply: {
      if (is_imaginary_unit(source)) return apply_operator("complex", {number(0), number(1)});
      if (find_variable(source.text) == nullptr) {
        const Call made = call(source, 1);
        return convert(made.tree, made.results[0], "the result of " + source.text);
      }
      const Tree value = read(source.text, source.place);
      return source.kind == Expression::Kind::name ? value
                                                   : indexed(convert(value, value->type.array()), source);
    }
    case Expression::Kind::operator_:
      if (source.text == "&&" || source.text == "||") {
        return short_circuit(source.text == "&&", bool_type, expressions(source.operands));
      }
      return apply_operator(source.text, expressions(source.operands));
    case Expression::Kind::range: {
      Trees bounds = expressions(source.operands);
      const Type type = Type{dominant(dominant(bounds), Element::real)}.array();
      return octave_call("colon", std::move(bounds), type);
    }
    case Expression::Kind::matrix:
      return matrix(source);
    default:
      throw support::InputError(source.place, "'~' can only stand for a result that is not wanted");
  }
}

Tree Checker::apply_operator(const std::string& name, Trees operands) const {
  if (directives_.no_saturation) {
    if (Tree wrapping = wrapping_operation(name, operands)) return wrapping;
  }
  if (Tree native = native_call(name, operands)) return native;
  const Type type = library_result(name, operands).value_or(untyped);
  return octave_call(name, std::move(operands), type);
}

Tree Checker::condition(const Expression& source) { return truth_of(tested_value(source)); }

/// In the test of an `if` or a `while`, Octave takes `|` and `&` for `||` and `&&` if the left side is 1x1.
Tree Checker::tested_value(const Expression& source) {
  if (source.kind != Expression::Kind::operator_ || (source.text != "and" && source.text != "or"))
    return expression(source);
  const Trees sides = {tested_value(source.operands[0]), tested_value(source.operands[1])};
  return short_circuit(source.text == "and", sides[0]->type.is_scalar() ? bool_type : untyped, sides);
}

Tree Checker::indexed(const Tree& array, const Expression& source) {
  Node node{Kind::element, array->type.scalar(), source.text, {array}};
  node.origin = directives_.zero_based_arrays ? 0 : 1;
  node.access = directives_.no_check_ranges ? Access::unchecked : Access::checked;
  const std::size_t count = source.operands.size();
  bool is_one_element = !array->type.is_untyped() && count >= 1;
  for (std::size_t position = 0; position < count; ++position) {
    const Subscript outer = std::exchange(subscript_, {array, position, count});
    Tree subscript = expression(source.operands[position]);
    subscript_ = outer;
    if (subscript->type == Type{Element::single}) subscript = convert(subscript, real_type);
    is_one_element = is_one_element && (subscript->type == int_type || subscript->type == real_type);
    node.children.push_back(std::move(subscript));
  }
  if (!is_one_element) node.type = array->type;
  if (!is_one_element || count > most_element_subscripts) node.kind = Kind::slice;
  return make(std::move(node));
}

Tree Checker::end_of_subscript(const Expression& source) {
  const auto& [array, position, count] = subscript_;
  if (!array) throw support::InputError(source.place, "'end' is not in the subscript of a variable");
  const Tree last = array->type.is_untyped() || count > most_element_subscripts
                        ? runtime_call("last_index",
                                       {convert(array, untyped), number(static_cast<double>(position)),
                                        number(static_cast<double>(count))},
                                       real_type)
                        : make({Kind::extent, real_type, extent_name(position, count), {array}});
  return directives_.zero_based_arrays ? native_call("minus", {last, number(1)}) : last;
}

Tree Checker::matrix(const Expression& source) {
  Trees rows;
  Trees elements;
  for (const Expression& row : source.operands) {
    const Trees values = expressions(row.operands);
    elements.insert(elements.end(), values.begin(), values.end());
    rows.push_back(values.size() == 1 ? values[0] : octave_call("horzcat", values));
  }
  const Type type = Type{elements.empty() ? Element::real : dominant(elements)}.array();
  if (!all_scalar(elements)) {
    return rows.size() == 1 ? convert(rows[0], type) : octave_call("vertcat", std::move(rows), type);
  }
  for (const Expression& row : source.operands) {
    if (row.operands.size() == source.operands[0].operands.size()) continue;
    throw support::InputError(row.place, "the rows of this matrix differ in length");
  }
  if (elements.size() == 1) return elements[0];
  for (Tree& element : elements) element = convert(element, type.scalar());
  return make({Kind::matrix, type, "", std::move(elements), static_cast<double>(rows.size())});
}

}  // namespace hoist::tym
