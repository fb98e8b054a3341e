#include "widener.hpp"

#include <algorithm>
#include <utility>

#include "emit_helpers.hpp"
#include "index_arithmetic.hpp"

namespace hoist::loops::detail {
namespace {

bool is_truth(const Type& type) { return type.name == "int"; }
bool is_real(const Type& type) { return type.name == "float" || type.name == "double"; }

bool is_lane_type(const Type& type) {
  return type.pointers == 0 &&
         (is_real(type) || is_truth(type) || type.name == "int32_t" || type.name == "long");
}

Node converted(const Type& type, const Node& vector) {
  return vector.type() == type ? vector : cast(type, vector);
}

/// Whether `branch` is harmless where `condition`, which has been computed, does not choose it.
bool may_compute_anyway(const Node& branch, const Node& condition) {
  if (mentions(condition, branch) &&
      !any_node(condition, [](const Node& part) { return part.is(Kind::select); }))
    return true;
  const bool divides = (is_binary(branch, "/") || is_binary(branch, "%")) && !is_real(branch.type());
  return !divides && !branch.is(Kind::element) &&
         std::ranges::all_of(branch.children(),
                             [&](const Node& part) { return may_compute_anyway(part, condition); });
}

/// The one assignment of a block, with the constants before it put in. Absent if the block is anything else.
Node only_assignment(const Node& block) {
  if (block.children().empty()) return {};
  Node last = block.children().back();
  if (!last.is(Kind::assign) || last.text() != "=") return {};
  for (std::size_t index = block.children().size() - 1; index-- > 0;) {
    const Node& constant = block[index];
    if (!constant.is(Kind::declare) || !constant.type().is_const || last.size() > 1000) return {};
    last = substitute(last, variable(constant.text(), {constant.type().name}), constant[0]);
  }
  return last;
}

/// A branch whose two sides assign to one place, as an assignment of a `?:`. Absent if it is any other.
Node as_assignment(const Node& branch) {
  const auto side = [](const Node& block) {
    const bool ends_in_branch = !block.children().empty() && block.children().back().is(Kind::branch);
    const std::size_t last = block.children().size() - 1;
    return only_assignment(ends_in_branch ? block.with_child(last, as_assignment(block[last])) : block);
  };
  Node then = side(branch[1]);
  Node otherwise = side(branch[2]);
  // A missing side keeps a variable's value. An element with no value may lie outside its array.
  if (then && branch[2].children().empty() && then[0].is(Kind::variable))
    otherwise = assign(then[0], then[0]);
  if (otherwise && branch[1].children().empty() && otherwise[0].is(Kind::variable))
    then = assign(otherwise[0], otherwise[0]);
  if (!then || !otherwise || then[0] != otherwise[0]) return {};
  const Node chosen = select(branch[0], then[1], otherwise[1]);
  return assign(then[0], is_eager(branch) ? eager(chosen) : chosen);
}

}  // namespace

Widener::Widener(Node lane, std::int64_t first, std::int64_t lanes, std::string mask)
    : lane_(std::move(lane)), first_(first), lanes_(static_cast<int>(lanes)), mask_(std::move(mask)) {}

Rewritten Widener::refuse(std::string obstacle) {
  obstacle_ = std::move(obstacle);
  return std::nullopt;
}

Rewritten Widener::statement(const Node& node) {
  switch (node.kind()) {
    case Kind::block:
      return statements(node, 0);
    case Kind::branch:
      return varies(node[0]) ? choice(node) : statements(node, 1);
    case Kind::for_loop:
      if (varies(node[1]) || varies(node[2]) || varies(node[3]))
        return refuse("a loop inside it runs for a different count in each lane");
      return statements(node, 4);
    case Kind::declare:
      return declaration(node);
    case Kind::assign:
      return assignment(node);
    default:
      return refuse("it holds a statement that has no vector form");
  }
}

Rewritten Widener::statements(const Node& node, std::size_t from) {
  std::vector<Node> children = node.children();
  for (std::size_t index = from; index < children.size(); ++index) {
    const Rewritten widened = statement(children[index]);
    if (!widened) return std::nullopt;
    children[index] = *widened;
  }
  return node.with_children(std::move(children));
}

Rewritten Widener::declaration(const Node& node) {
  if (node.children().size() > 1) return refuse("each lane needs an array of its own, '" + node.text() + "'");
  if (node.type().is_const && !varies(node[0])) return node;
  if (!is_lane_type(node.type())) return refuse("there are no vectors of " + node.type().name);
  const Node initial = node[0] ? vector(node[0]) : node[0];
  widened_.insert(node.text());
  Type type = wide(node.type());
  type.is_const = node.type().is_const;
  return declare(node.text(), type, initial);
}

Rewritten Widener::assignment(const Node& node) {
  const Node& target = node[0];
  if (!varies(target)) return refuse("all its lanes write to one place");
  if (!is_lane_type(target.type()) || !is_lane_type(node[1].type()))
    return refuse("there are no vectors of " + target.type().name);
  if (const Rewritten whole = whole_vector(target)) return assign(*whole, vector(node[1]), node.text());
  const std::string name = "hoist_lanes";
  std::vector<Node> stores = {declare(name, wide(target.type()), vector(node[1]))};
  for (int lane = 0; lane < lanes_; ++lane)
    stores.push_back(assign(in_lane(target, lane), lane_of(name, target.type(), lane), node.text()));
  return block(std::move(stores));
}

Rewritten Widener::choice(const Node& branch) {
  const Node chosen = as_assignment(branch);
  if (!chosen) return refuse("its lanes take different branches, which do more than choose a value");
  return assignment(chosen);
}

Type Widener::wide(const Type& scalar) const {
  return {.name = is_truth(scalar) ? mask_ : scalar.name, .lanes = lanes_};
}

bool Widener::varies(const Node& node) const {
  return any_node(node, [&](const Node& part) {
    return part == lane_ || (part.is(Kind::variable) && widened_.contains(part.text()));
  });
}

Node Widener::vector(const Node& node) const {
  const Type type = wide(node.type());
  const auto as_lane = [&](const Node& value) {
    return is_truth(node.type()) ? select(value, integer(-1, {mask_}), integer(0, {mask_})) : value;
  };
  if (!varies(node)) return Node({Kind::broadcast, {}, type}, {as_lane(node)});
  if (const Rewritten whole = whole_vector(node)) return *whole;
  std::vector<Node> lanes;
  lanes.reserve(static_cast<std::size_t>(lanes_));
  for (int lane = 0; lane < lanes_; ++lane) lanes.push_back(as_lane(in_lane(node, lane)));
  return Node({Kind::list, {}, type}, std::move(lanes));
}

/// C mixes vectors with scalars, so an operand that is the same in all lanes stays as it is.
Node Widener::operand(const Node& node) const { return varies(node) ? vector(node) : node; }

std::vector<Node> Widener::vectors(const Node& parent) const {
  std::vector<Node> all;
  all.reserve(parent.children().size());
  for (const Node& child : parent.children()) all.push_back(vector(child));
  return all;
}

Rewritten Widener::whole_vector(const Node& node) const {
  const Type type = wide(node.type());
  if (node.is(Kind::variable)) return variable(node.text(), type);
  if (node.is(Kind::element)) {
    const Node start = difference(node[1], lane_).add({first_, {}}).to_node();
    if (varies(start) || varies(node[0]) || is_truth(node.type())) return std::nullopt;
    return Node({Kind::vector_at, {}, type}, {node[0], start});
  }
  // Arithmetic on counters alone comes to a constant in each lane, or nearly.
  const auto is_data = [](const Node& part) { return part.is(Kind::variable) || part.is(Kind::element); };
  const auto has_lanes = [](const Node& part) { return is_lane_type(part.type()); };
  if (!any_node(node, is_data) || !std::ranges::all_of(node.children(), has_lanes)) return std::nullopt;
  switch (node.kind()) {
    case Kind::unary:
      if (node.text() != "-" && node.text() != "!") return std::nullopt;
      return unary(node.text() == "!" ? "~" : "-", vector(node[0]));
    case Kind::cast:
      return converted(type, is_truth(node[0].type()) ? unary("-", vector(node[0])) : vector(node[0]));
    case Kind::binary:
      return whole_operation(node);
    case Kind::call:
      return whole_call(node);
    case Kind::select:
      return whole_select(node);
    default:
      return std::nullopt;
  }
}

Rewritten Widener::whole_operation(const Node& node) const {
  const std::string& op = node.text();
  if (node[0].type().name != node[1].type().name) return std::nullopt;
  if (op == "min" || op == "max") return helper_call(op, vectors(node), wide(node.type()));
  if (op == "&&" || op == "||") return binary(op.substr(1), vector(node[0]), vector(node[1]));
  if (!is_truth(node.type())) return binary(op, operand(node[0]), operand(node[1]));
  // The cast names the type of the result, on which compilers differ.
  return cast(wide(node.type()), Node({Kind::binary, op, mask_type(wide(node[0].type()))}, vectors(node)));
}

Rewritten Widener::whole_call(const Node& node) const {
  if (!is_real(node.type())) return std::nullopt;
  const Type type = wide(node.type());
  if (node.text().starts_with("hoist_fma_")) return helper_call("fma", vectors(node), type);
  const bool is_float = node.type().name == "float";
  const std::string name = node.text().substr(0, node.text().size() - (is_float ? 1 : 0));
  if (name == "fmin" || name == "fmax") return helper_call(name.substr(1), vectors(node), type);
  if (name == "fabs" || name == "sqrt" || (name == "exp" && is_float))
    return helper_call(name, vectors(node), type);
  return std::nullopt;
}

Rewritten Widener::whole_select(const Node& node) const {
  if (!varies(node[0])) return select(node[0], vector(node[1]), vector(node[2]));
  if (!is_eager(node) && !(may_compute_anyway(node[1], node[0]) && may_compute_anyway(node[2], node[0])))
    return std::nullopt;
  const Type type = wide(node.type());
  std::vector<Node> arguments = vectors(node);
  arguments[0] = converted(mask_type(type), arguments[0]);
  return helper_call("select", std::move(arguments), type);
}

Node Widener::in_lane(const Node& node, int lane) const {
  return transform(node, [&](const Node& part) {
    if (part == lane_) return integer(first_ + lane);
    const bool is_widened = part.is(Kind::variable) && widened_.contains(part.text());
    return is_widened ? lane_of(part.text(), part.type(), lane) : part;
  });
}

Node Widener::lane_of(const std::string& name, const Type& scalar, int lane) const {
  const Node value = element(variable(name, wide(scalar)), integer(lane));
  return is_truth(scalar) ? binary("!=", value, integer(0)) : value;
}

}  // namespace hoist::loops::detail
