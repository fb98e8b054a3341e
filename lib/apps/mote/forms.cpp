// How a trace shows the nodes of a program: much as the source does.

#include "expression_parser.hpp"
#include "hoist/support/c_literal.hpp"
#include "hoist/support/numbers.hpp"

namespace hoist::mote::detail {
namespace {

using trace::Form;

std::uint32_t printed_precedence(std::string_view sign) {
  return static_cast<std::uint32_t>(operator_level(sign));
}

Form listed(std::string label, const Node& node, const std::string& open, const char* between,
            const char* close) {
  if (node.children.empty()) return {.label = std::move(label), .text = {open + close}};
  return {.label = std::move(label), .text = {open, between, close}};
}

Form expression_form(const Node& node) {
  switch (node.kind) {
    case Kind::integer:
      return {std::to_string(node.integer)};
    case Kind::real:
      return {node.type.element == "float" ? support::shortest_text(static_cast<float>(node.real))
                                           : support::shortest_text(node.real)};
    case Kind::string:
      return {support::c_string_literal(node.text)};
    case Kind::list:
      return listed("list", node, "[", ", ", "]");
    case Kind::variable:
      return {node.symbol->name};
    case Kind::member:
      return {.label = "member", .text = {"", "." + node.text}};
    case Kind::index:
      return {.label = "index", .text = {"", "[", "]"}, .operands = {Form::tightest, 0}};
    case Kind::unary:
      return Form::prefix(node.text, node.text, printed_precedence("**"));
    case Kind::binary:
      return Form::infix(node.text, node.text == "*" && node.type.is_array() ? "(*)" : node.text,
                         printed_precedence(node.text));
    case Kind::product:
      return Form::infix("product", "*", printed_precedence("*"));
    case Kind::cast:
      return {node.type.element};
    case Kind::select:
      return {"select"};
    case Kind::transpose:
      return {"transpose"};
    case Kind::address:
      return {"address"};
    case Kind::call:
      return listed(node.symbol->name, node, node.symbol->name + "(", ", ", ")");
    case Kind::foreign_call:
      if (node.children.size() == 1) return {.label = "call", .text = {"", "()"}};
      return {.label = "call", .text = {"", "(", ", ", ")"}};
    case Kind::with:
      return {.label = "with", .text = {"(", "; ", ")"}};
    default:
      return {node.text};
  }
}

Form node_form(const Node& node) {
  switch (node.kind) {
    case Kind::block:
      return listed("block", node, "{", "; ", "}");
    case Kind::assign:
      return {.label = "assign", .text = {"", " = ", ""}};
    case Kind::evaluate:
      return {.label = "evaluate", .text = {"", ""}};
    case Kind::branch:
      return {.label = "if", .text = {"if ", ": ", " else: ", ""}};
    case Kind::while_loop:
      return {.label = "while", .text = {"while ", ": ", ""}};
    case Kind::for_loop:
      return {.label = "for", .text = {"for " + node.symbol->name + " in range(", ", ", ", ", "): ", ""}};
    case Kind::break_loop:
      return {"break"};
    case Kind::continue_loop:
      return {"continue"};
    case Kind::return_value:
      return {"return"};
    case Kind::next:
      return listed("next", node, "next(", ", ", ")");
    case Kind::advance:
      return {"advance"};
    case Kind::straighten:
      return {"straighten"};
    case Kind::overwrite:
      return {.label = "overwrite", .text = {"overwrite ", ": ", ""}};
    case Kind::function:
      return {.label = "def", .text = {"def " + node.symbol->full_name() + ": ", ""}};
    case Kind::program:
      return listed("program", node, "", "; ", "");
    default:
      return expression_form(node);
  }
}

}  // namespace
}  // namespace hoist::mote::detail

hoist::trace::Form hoist::trace::Codec<hoist::mote::Tree>::describe(const mote::Tree& tree) {
  return mote::detail::node_form(*tree);
}
