// How a trace shows the nodes of a program: much as the source does.
#include <map>

#include <hoist/support/c_literal.hpp>
#include <hoist/support/numbers.hpp>

#include "node.hpp"
#include "operations.hpp"

namespace hoist::tym {
namespace {

using trace::Form;

Form operation_form(const Node& node) {
  static const std::map<std::string_view, std::uint32_t> precedences = {{"||", 1}, {"&&", 2}, {"+", 4},
                                                                        {"-", 4},  {"*", 5},  {"/", 5}};
  const std::string_view sign = find_operation(node.name)->sign;
  if (sign.empty()) return {node.name};
  if (node.children.size() == 1) return Form::prefix(node.name, sign, 6);
  return Form::infix(node.name, sign, precedences.contains(sign) ? precedences.at(sign) : 3);
}

Form access_form(const Node& node) {
  if (node.kind == Kind::element && node.access == Access::proved)
    return {"proved", "", {"", "[", ", ", "]"}};
  return {node.kind == Kind::slice ? "slice" : "element", "", {"", "(", ", ", ")"}};
}

Form statement_form(const Node& node) {
  static const std::map<Kind, Form> forms = {
      {Kind::colon, {":"}},
      {Kind::matrix, {"matrix", "", {"[", ", ", "]"}}},
      {Kind::and_also, Form::infix("andAlso", "&&", 2)},
      {Kind::or_else, Form::infix("orElse", "||", 1)},
      {Kind::map, {"map"}},
      {Kind::operand, {"each"}},
      {Kind::block, {"block", "", {"{ ", "; ", " }"}}},
      {Kind::assign, {"assign", "", {"", " = ", ""}}},
      {Kind::store, {"store", "", {"", " = ", ""}}},
      {Kind::store_slice, {"storeSlice", "", {"", " = ", ""}}},
      {Kind::assign_results, {"results", "", {"", " -> ", ", ", ""}}},
      {Kind::evaluate, {"evaluate", "", {"", ""}}},
      {Kind::if_, {"if", "", {"if ", " ", " else ", ""}}},
      {Kind::while_, {"while", "", {"while ", " ", ""}}},
      {Kind::do_until, {"do", "", {"do ", " until ", ""}}},
      {Kind::for_columns, {"forColumns", "", {"for ", " = ", " ", ""}}},
      {Kind::for_range, {"for", "", {"for ", " = ", ":", ":", " ", ""}}},
      {Kind::break_, {"break"}},
      {Kind::continue_, {"continue"}},
      {Kind::return_, {"return"}},
      {Kind::guarded, {"guarded", "", {"given ", " ", " otherwise ", ""}}},
      {Kind::claim, {"own"}},
      {Kind::fallback, {"checkedLoop"}},
      {Kind::program, {"program", "", {"", "; ", ""}}}};
  return forms.at(node.kind);
}

/// Names that the compiler makes start with a digit.
std::string shown_name(const std::string& name) { return name.front() <= '9' ? "$" + name : name; }

Form form_of(const Node& node) {
  switch (node.kind) {
    case Kind::number:
      return {support::shortest_text(node.number)};
    case Kind::string:
      return {support::c_string_literal(node.name)};
    case Kind::variable:
      return {shown_name(node.name)};
    case Kind::operation:
      return operation_form(node);
    case Kind::convert:
      return {type_name(node.type)};
    case Kind::element:
    case Kind::slice:
      return access_form(node);
    case Kind::extent:
    case Kind::call:
    case Kind::octave_call:
    case Kind::runtime_call:
      return {node.name};
    case Kind::counted:
      return {"counted", "", {"for ", " as " + shown_name(node.name) + " = ", ":", ":", " ", ""}};
    case Kind::counter_span:
      return {"span", "", {shown_name(node.name) + " in ", ":", ":", ""}};
    case Kind::bounds_check:
      return {"check", "", {node.name + "(", ") > ", " >= 0"}};
    case Kind::function:
      return {"function", "", {"function " + node.name + " ", " -> ", " ", ""}};
    default:
      return statement_form(node);
  }
}

}  // namespace
}  // namespace hoist::tym

hoist::trace::Form hoist::trace::Codec<hoist::tym::Tree>::describe(const tym::Tree& tree) {
  return tym::form_of(*tree);
}
