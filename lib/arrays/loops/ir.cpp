#include "hoist/loops/ir.hpp"

#include <algorithm>
#include <bit>
#include <stdexcept>
#include <string_view>
#include <utility>

#include "hoist/match/detail/sized.hpp"

namespace hoist::loops {
namespace {

bool same_label(const Label& left, const Label& right) {
  return left.kind == right.kind && left.text == right.text && left.type == right.type &&
         left.integer == right.integer &&
         std::bit_cast<std::uint64_t>(left.real) == std::bit_cast<std::uint64_t>(right.real) &&
         left.range == right.range && left.schedule == right.schedule && left.storage == right.storage;
}

Node as_block(Node statement) {
  if (statement.is(Kind::block)) return statement;
  return statement ? block({std::move(statement)}) : block({});
}

Operator operator_of(std::string_view sign, std::size_t arity) {
  const auto found = std::ranges::find_if(
      operators(), [&](const OperatorTraits& one) { return one.arity == arity && one.sign == sign; });
  return sign.empty() || found == operators().end() ? Operator::none : found->op;
}

Operator operator_of(const Label& label) {
  const std::string_view text = label.text;
  switch (label.kind) {
    case Kind::unary:
      return operator_of(text, 1);
    case Kind::binary:
      return operator_of(text, 2);
    case Kind::assign:
      return operator_of(text.substr(0, text.size() - 1), 2);
    case Kind::operation:
      return operator_named(text);
    default:
      return Operator::none;
  }
}

bool gives_truth(Operator op) {
  return is_comparison(op) || op == Operator::and_ || op == Operator::or_ || op == Operator::not_;
}

/// Whether C's sign for the operator computes it in this type.
bool has_sign(Operator op, const Type& type) {
  if (traits(op).sign.empty()) return false;
  if (op == Operator::min || op == Operator::max) return type == index_type();
  if (op == Operator::mod && is_real(type.number())) return false;
  return gives_truth(op) || !is_narrow(type.number());
}

Type binary_result(std::string_view op, const Type& left, const Type& right) {
  if (gives_truth(operator_of(op, 2))) return type_of(Number::truth);
  if (left.name != right.name || left.pointers != 0 || right.pointers != 0) return {};
  return {.name = left.name, .lanes = std::max(left.lanes, right.lanes)};
}

}  // namespace

Number Type::number() const {
  if (pointers != 0 || name.empty()) return Number::none;
  const auto found = std::ranges::find(numbers(), std::string_view(name), &NumberTraits::in_c);
  return found == numbers().end() ? Number::none : found->number;
}

Type type_of(Number number, int lanes) { return {.name = std::string(traits(number).in_c), .lanes = lanes}; }

Type index_type() { return type_of(Number::index); }

Node::Node() {
  static const auto absent = std::make_shared<const Data>();
  data_ = absent;
}

Node::Node(Label label, std::vector<Node> children) {
  Data data{std::move(label), std::move(children)};
  data.hash = std::hash<std::string>()(data.label.text) + static_cast<std::size_t>(data.label.kind) +
              31 * static_cast<std::size_t>(data.label.integer);
  data.op = operator_of(data.label);
  data.number = data.label.type.number();
  std::uint64_t size = 1;
  for (const Node& child : data.children) {
    data.hash = data.hash * 1'000'003 + child.data_->hash;
    data.depth = std::max(data.depth, child.data_->depth + 1);
    size += child.size();
  }
  if (data.depth > max_depth) {
    throw std::length_error("the generated code nests more than " + std::to_string(max_depth) + " deep");
  }
  data.size = static_cast<std::uint32_t>(std::min<std::uint64_t>(size, UINT32_MAX));
  data_ = std::make_shared<const Data>(std::move(data));
}

Node Node::with_children(std::vector<Node> children) const { return Node(label(), std::move(children)); }

Node Node::with_child(std::size_t index, Node child) const {
  std::vector<Node> changed = children();
  changed.at(index) = std::move(child);
  return with_children(std::move(changed));
}

bool operator==(const Node& left, const Node& right) {
  if (left.data_ == right.data_) return true;
  return left.data_->hash == right.data_->hash && same_label(left.label(), right.label()) &&
         left.children() == right.children();
}

bool any_node(const Node& node, const std::function<bool(const Node&)>& test) {
  if (test(node)) return true;
  for (const Node& child : node.children()) {
    if (any_node(child, test)) return true;
  }
  return false;
}

Node integer(std::int64_t value, Type type) {
  return Node({.kind = Kind::integer, .type = std::move(type), .integer = value});
}

Node literal(std::int64_t value, Number number) {
  if (is_real(number)) {
    return real(number == Number::f32 ? static_cast<float>(value) : static_cast<double>(value),
                type_of(number));
  }
  const auto* sized = pack::matching::find_sized_type(traits(number).name);
  if (sized == nullptr) return integer(value, type_of(number == Number::truth ? number : Number::index));
  return Node({.kind = Kind::sized_integer, .type = type_of(number), .integer = sized->wrapped(value)});
}

Node real(double value, Type type) {
  return Node({.kind = Kind::real, .type = std::move(type), .real = value});
}

Node string(std::string bytes) { return Node({Kind::string, std::move(bytes), {"char", 1, true}}); }

Node variable(std::string name, Type type) {
  return Node({Kind::variable, std::move(name), std::move(type)});
}

Node counter(std::string name, Range range) {
  return Node({.kind = Kind::counter, .text = std::move(name), .type = index_type(), .range = range});
}

Node element(Node array, Node subscript) {
  Type type{array.type().name, std::max(array.type().pointers - 1, 0)};
  return Node({Kind::element, {}, std::move(type)}, {std::move(array), std::move(subscript)});
}

Node operation(Operator op, std::vector<Node> operands) {
  const OperatorTraits& known = traits(op);
  if (operands.empty() || operands.size() != known.arity)
    throw std::invalid_argument("'" + std::string(known.name) + "' is given a wrong number of operands");
  Type type{operands.back().type().name};
  for (const Node& operand : operands) type.lanes = std::max(type.lanes, operand.type().lanes);
  if (!has_sign(op, type))
    return Node({Kind::operation, std::string(known.name), std::move(type)}, std::move(operands));
  return known.arity == 1 ? unary(std::string(known.sign), std::move(operands[0]))
                          : binary(std::string(known.sign), std::move(operands[0]), std::move(operands[1]));
}

Node saturated(Number integer, Node operand) {
  Type type = type_of(integer, operand.type().lanes);
  return Node({Kind::operation, std::string(traits(Operator::saturate).name), std::move(type)},
              {std::move(operand)});
}

Node unary(std::string op, Node operand) {
  Type type = op == "!" ? type_of(Number::truth) : op == "&" || op == "*" ? Type{} : operand.type();
  return Node({Kind::unary, std::move(op), std::move(type)}, {std::move(operand)});
}

Node binary(std::string op, Node left, Node right) {
  Type type = binary_result(op, left.type(), right.type());
  return Node({Kind::binary, std::move(op), std::move(type)}, {std::move(left), std::move(right)});
}

Node call(std::string function, std::vector<Node> arguments, Type result) {
  return Node({Kind::call, std::move(function), std::move(result)}, std::move(arguments));
}

Node cast(Type type, Node operand) { return Node({Kind::cast, {}, std::move(type)}, {std::move(operand)}); }

Node select(Node condition, Node then, Node otherwise) {
  Type type = then.type() == otherwise.type() ? then.type() : Type{};
  return Node({Kind::select, {}, std::move(type)},
              {std::move(condition), std::move(then), std::move(otherwise)});
}

Node multiply_add(Node left, Node right, Node addend) {
  return operation(Operator::mul_add, {std::move(left), std::move(right), std::move(addend)});
}

Node eager(const Node& choice) {
  Label label = choice.label();
  label.integer = 1;
  return Node(std::move(label), choice.children());
}

bool is_eager(const Node& choice) { return choice.label().integer == 1; }

Node list(std::vector<Node> elements) { return Node({Kind::list}, std::move(elements)); }

Node block(std::vector<Node> statements) { return Node({Kind::block}, std::move(statements)); }

Node declare(std::string name, Type type, Node initial, std::vector<Node> dimensions, Storage storage) {
  dimensions.insert(dimensions.begin(), std::move(initial));
  return Node({.kind = Kind::declare, .text = std::move(name), .type = std::move(type), .storage = storage},
              std::move(dimensions));
}

Node assign(Node target, Node value, std::string op) {
  return Node({Kind::assign, std::move(op)}, {std::move(target), std::move(value)});
}

Node update(Node target, Operator op, Node value) {
  return assign(std::move(target), std::move(value), std::string(traits(op).sign) + "=");
}

Node evaluate(Node expression) { return Node({Kind::evaluate}, {std::move(expression)}); }

Node branch(Node condition, Node then, Node otherwise) {
  return Node({Kind::branch},
              {std::move(condition), as_block(std::move(then)), as_block(std::move(otherwise))});
}

Node while_loop(Node condition, Node body) {
  return Node({Kind::while_loop}, {std::move(condition), as_block(std::move(body))});
}

Node for_loop(Node name, Node begin, Node end, Node step, Node body, Schedule schedule) {
  return Node(
      {.kind = Kind::for_loop, .schedule = schedule},
      {std::move(name), std::move(begin), std::move(end), std::move(step), as_block(std::move(body))});
}

Node break_loop() { return Node({Kind::break_loop}); }
Node continue_loop() { return Node({Kind::continue_loop}); }
Node return_value(Node value) { return Node({Kind::return_value}, {std::move(value)}); }
Node comment(std::string text) { return Node({Kind::comment, std::move(text)}); }
Node verbatim(std::string lines) { return Node({Kind::verbatim, std::move(lines)}); }

Node function(std::string name, Type result, std::vector<Node> parameters, Node body, Storage storage) {
  parameters.insert(parameters.begin(), body ? as_block(std::move(body)) : Node());
  return Node(
      {.kind = Kind::function, .text = std::move(name), .type = std::move(result), .storage = storage},
      std::move(parameters));
}

Node file(std::vector<Node> items) { return Node({Kind::file}, std::move(items)); }

}  // namespace hoist::loops
