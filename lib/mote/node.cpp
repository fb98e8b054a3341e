#include "node.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <iterator>

#include "hoist/support/c_literal.hpp"

namespace hoist::mote {

const Tree& Tree::operator[](std::size_t index) const { return node_->children[index]; }

namespace detail {

Tree make(Node node) {
  node.depth = 1;
  for (const Tree& child : node.children) {
    if (child) node.depth = std::max(node.depth, child->depth + 1);
  }
  return Tree(std::make_shared<const Node>(std::move(node)));
}

Tree with_children(const Tree& tree, Trees children) {
  return make({tree->kind, tree->place, std::move(children), tree->type, tree->text, tree->symbol,
               tree->integer, tree->real});
}

Tree with_child(const Tree& tree, std::size_t index, Tree child) {
  Trees children = tree->children;
  children[index] = std::move(child);
  return with_children(tree, std::move(children));
}

bool any_part(const Tree& tree, const std::function<bool(const Tree&)>& test) {
  if (test(tree)) return true;
  for (const Tree& child : tree->children) {
    if (child && any_part(child, test)) return true;
  }
  return false;
}

Tree integer_literal(std::int64_t value, const Place& place, std::string element) {
  return make({.kind = Kind::integer, .place = place, .type = {std::move(element)}, .integer = value});
}

Tree variable(const Symbol& symbol, const Place& place) {
  return make({.kind = Kind::variable, .place = place, .type = symbol.type, .symbol = &symbol});
}

Tree element_of(const Tree& array, Tree subscript) {
  return make({Kind::index, array->place, {array, std::move(subscript)}, array->type.row()});
}

Tree address_of(const Tree& operand) { return make({Kind::address, operand->place, {operand}}); }

Tree assignment(Tree target, Tree value) {
  const Place place = target->place;
  return make({Kind::assign, place, {std::move(target), std::move(value)}});
}

Tree block_of(Trees statements, const Place& place) {
  return make({Kind::block, place, std::move(statements)});
}

Tree branch_of(Tree condition, Tree then, Tree otherwise) {
  const Place place = condition->place;
  Tree second = block_of({}, place);
  if (otherwise) second = block_of({std::move(otherwise)}, place);
  return make(
      {Kind::branch, place, {std::move(condition), block_of({std::move(then)}, place), std::move(second)}});
}

Tree after(Tree statement, Tree value) {
  Node node{Kind::with, value->place, {}, value->type};
  node.children = {std::move(statement), std::move(value)};
  return make(std::move(node));
}

bool is_short_circuit(const Tree& tree) {
  return tree->kind == Kind::binary && (tree->text == "&&" || tree->text == "||");
}

const Symbol* base_of(const Tree& tree) {
  if (tree->kind == Kind::index) return base_of(tree[0]);
  return tree->kind == Kind::variable ? tree->symbol : nullptr;
}

namespace {

using trace::Form;

std::uint32_t printed_precedence(const std::string& sign) {
  if (sign == "*" || sign == "/" || sign == "%") return 6;
  if (sign == "+" || sign == "-") return 5;
  if (sign == "<<" || sign == ">>") return 4;
  if (sign == "&" || sign == "|" || sign == "^") return 3;
  return sign == "&&" || sign == "||" ? 1 : 2;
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
    case Kind::real: {
      std::array<char, 32> digits{};
      char* const end = node.type.element == "float"
                            ? std::to_chars(digits.begin(), digits.end(), static_cast<float>(node.real)).ptr
                            : std::to_chars(digits.begin(), digits.end(), node.real).ptr;
      return {std::string(digits.begin(), end)};
    }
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
      return Form::prefix(node.text, node.text, 7);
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
}  // namespace detail
}  // namespace hoist::mote

std::size_t hoist::Traversal<hoist::mote::Tree>::arity(const mote::Tree& tree) {
  return tree->children.size();
}

hoist::mote::Tree hoist::Traversal<hoist::mote::Tree>::rebuild(const mote::Tree& tree,
                                                               std::span<mote::Tree> children) {
  return mote::detail::with_children(tree, mote::detail::Trees(std::make_move_iterator(children.begin()),
                                                               std::make_move_iterator(children.end())));
}

hoist::trace::Form hoist::trace::Codec<hoist::mote::Tree>::describe(const mote::Tree& tree) {
  return mote::detail::node_form(*tree);
}
