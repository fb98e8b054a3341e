#include "widener.hpp"

#include <algorithm>
#include <utility>

#include "helpers.hpp"
#include "index_arithmetic.hpp"

namespace hoist::loops::detail {
namespace {

/// Beyond this, the loads and shuffles of a strided read cost more than its lanes one by one.
constexpr std::int64_t max_shuffled_stride = 4;

constexpr const char* different_branches =
    "its lanes take different branches, which do more than choose a value";

bool is_truth(const Type& type) { return type.number() == Number::truth; }
bool is_lane_type(const Type& type) { return type.number() != Number::none; }

Node converted(const Type& type, const Node& vector) {
  if (vector.type() == type) return vector;
  // Machines convert between floats and integers of 32 bits or more.
  const Number from = vector.number();
  const bool takes_two_steps =
      (is_real(from) && is_narrow(type.number())) || (is_narrow(from) && is_real(type.number()));
  return cast(type, takes_two_steps ? cast(type_of(Number::i32, type.lanes), vector) : vector);
}

/// A mask goes straight from the width at which it was made to the one at which it is used.
Node resized_mask(const Type& type, const Node& mask) {
  const bool was_resized = mask.is(Kind::cast) && mask[0].is(Kind::cast) && is_comparison(mask[0][0].op());
  return converted(type, was_resized ? mask[0] : mask);
}

/// The operator of a call to C's library, such as `sqrtf`, that was not made by `operation`.
Operator operator_called(const Node& call) {
  if (!is_real(call.number())) return Operator::none;
  for (const OperatorTraits& known : operators()) {
    if (known.arity == call.children().size() && known.op != Operator::saturate &&
        function_of(operation(known.op, call.children())) == call.text())
      return known.op;
  }
  return Operator::none;
}

/// Whether `branch` is harmless where `condition`, which has been computed, does not choose it.
bool may_compute_anyway(const Node& branch, const Node& condition) {
  if (mentions(condition, branch) &&
      !any_node(condition, [](const Node& part) { return part.is(Kind::select); }))
    return true;
  const bool divides = is_division(branch) && !is_real(branch.number());
  return !divides && !branch.is(Kind::element) &&
         std::ranges::all_of(branch.children(),
                             [&](const Node& part) { return may_compute_anyway(part, condition); });
}

/// The one assignment of a block, with the constants before it put in. Absent if the block is anything else.
Node only_assignment(const Node& block) {
  if (block.children().empty()) return {};
  Node last = block.children().back();
  if (!last.is(Kind::assign) || last.op() != Operator::none) return {};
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

Widener::Widener(Node lane, std::int64_t first, std::int64_t lanes, Number mask)
    : lane_(std::move(lane)), first_(first), lanes_(static_cast<int>(lanes)), mask_(mask) {}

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
  if (any_node(node, is_promoted)) return refuse("it computes in C's 'int' with narrower numbers");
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
  if (any_node(node, is_promoted)) return refuse("it computes in C's 'int' with narrower numbers");
  if (storing_lanes_ && (!target.is(Kind::variable) || outer_variables_.contains(target.text()))) {
    if (stride_of(target) != 1 || node.op() != Operator::none) return refuse(different_branches);
    return evaluate(Node({Kind::store_lanes, {}, wide(target.type())},
                         {target[0], vector_at(target, 0)[1], vector(node[1]), storing_lanes_}));
  }
  if (target.is(Kind::variable)) return assign(vector(target), vector(node[1]), node.text());
  if (stride_of(target) == 1) return assign(vector_at(target, 0), vector(node[1]), node.text());
  const std::string name = "hoist_lanes";
  std::vector<Node> stores = {declare(name, wide(target.type()), vector(node[1]))};
  for (int lane = 0; lane < lanes_; ++lane)
    stores.push_back(assign(in_lane(target, lane), lane_of(name, target.type(), lane), node.text()));
  return block(std::move(stores));
}

Rewritten Widener::choice(const Node& branch) {
  const Node chosen = as_assignment(branch);
  if (chosen) return assignment(chosen);
  if (!is_eager(branch) || !branch[2].children().empty()) return refuse(different_branches);
  return for_first_lanes(branch[0], branch[1]);
}

Rewritten Widener::for_first_lanes(const Node& condition, const Node& body) {
  if (condition.is(Operator::and_))
    return statement(eager(branch(condition[0], eager(branch(condition[1], body)))));
  const std::optional<LaneTest> test = lane_test(condition);
  if (!test || !test->holds_first) return refuse(different_branches);
  const Node count = lanes_before_change(*test);
  const Node lanes_outside = std::exchange(
      storing_lanes_, storing_lanes_ ? operation(Operator::min, {storing_lanes_, count}) : count);
  std::set<std::string> variables_outside = std::exchange(outer_variables_, widened_);
  const Rewritten widened = statement(body);
  storing_lanes_ = lanes_outside;
  outer_variables_ = std::move(variables_outside);
  return widened ? Rewritten(branch(in_lane(condition, 0), *widened)) : std::nullopt;
}

std::optional<LaneTest> Widener::lane_test(const Node& node) const {
  return as_lane_test(node, lane_, [&](const Node& part) { return varies(part); });
}

Node Widener::lanes_before_change(const LaneTest& test) const {
  Node count = Polynomial().add(Polynomial(in_lane(test.unclamped, 0)), -1).to_node();
  if (Polynomial(test.rising).to_node() == Polynomial(test.unclamped).to_node()) return count;
  const auto is_negative = [&](int lane) {
    return operation(Operator::lt, {in_lane(test.rising, lane), integer(0)});
  };
  return select(is_negative(lanes_ - 1), integer(lanes_), select(is_negative(0), count, integer(0)));
}

Rewritten Widener::clamped(const Node& element) const {
  if (varies(element[0]) || is_truth(element.type())) return std::nullopt;
  const Rewritten plain = unclamped(element[1], lane_, [&](const Node& part) { return varies(part); });
  // A C compiler would warn of a whole vector from a local array or a table that is shorter.
  const std::int64_t local_elements = element[0].label().integer;
  const bool is_table = element[0].type().pointers == 0 && element[0].type().is_const;
  if (!plain || is_table || (local_elements > 0 && local_elements < lanes_)) return std::nullopt;
  return Node({Kind::clamped_at, {}, wide(element.type())},
              {element[0], in_lane(*plain, 0), in_lane(element[1], 0), in_lane(element[1], lanes_ - 1)});
}

Type Widener::wide(const Type& scalar) const {
  return type_of(is_truth(scalar) ? mask_ : scalar.number(), lanes_);
}

bool Widener::varies(const Node& node) const {
  return any_node(node, [&](const Node& part) {
    return part == lane_ || (part.is(Kind::variable) && widened_.contains(part.text()));
  });
}

Node Widener::vector(const Node& node) const {
  const Type type = wide(node.type());
  const auto as_lane = [&](const Node& value) {
    return is_truth(node.type()) ? select(value, integer(-1, type_of(mask_)), integer(0, type_of(mask_)))
                                 : value;
  };
  if (!varies(node)) return Node({Kind::broadcast, {}, type}, {as_lane(node)});
  if (const Rewritten whole = whole_vector(node)) return *whole;
  std::vector<Node> lanes;
  lanes.reserve(static_cast<std::size_t>(lanes_));
  for (int lane = 0; lane < lanes_; ++lane) lanes.push_back(as_lane(in_lane(node, lane)));
  return Node({Kind::list, {}, type}, std::move(lanes));
}

/// C mixes vectors with scalars, so an operand that is the same in all lanes stays as it is.
Node Widener::operand(const Node& node) const {
  return varies(node) || is_narrow(node.number()) ? vector(node) : node;
}

std::vector<Node> Widener::vectors(const Node& parent) const {
  std::vector<Node> all;
  all.reserve(parent.children().size());
  for (const Node& child : parent.children()) all.push_back(vector(child));
  return all;
}

std::optional<std::int64_t> Widener::stride_of(const Node& element) const {
  if (!element.is(Kind::element) || varies(element[0]) || is_truth(element.type())) return std::nullopt;
  std::int64_t stride = 0;
  const Polynomial subscript(element[1]);
  for (const Polynomial::Product& product : subscript.products()) {
    if (product.atoms == std::vector{lane_}) {
      stride = product.coefficient;
    } else if (std::ranges::any_of(product.atoms, [&](const Node& atom) { return varies(atom); })) {
      return std::nullopt;
    }
  }
  return stride;
}

Node Widener::vector_at(const Node& element, std::int64_t offset) const {
  const Node start = Polynomial(in_lane(element[1], 0)).add({offset, {}}).to_node();
  return Node({Kind::vector_at, {}, wide(element.type())}, {element[0], start});
}

/// Loads all that lies from the first lane's element to the last's, and nothing beyond, and picks the lanes.
Node Widener::strided(const Node& element, std::int64_t stride) const {
  const std::int64_t lowest = std::min<std::int64_t>(stride * (lanes_ - 1), 0);
  const std::int64_t last_load = lowest + (std::abs(stride) - 1) * (lanes_ - 1);
  Node picked = vector_at(element, lowest);
  std::int64_t load = lowest;
  do {
    const bool is_first = load == lowest;
    load = std::min(load + lanes_, last_load);
    std::vector<Node> parts = {picked, vector_at(element, load)};
    for (int lane = 0; lane < lanes_; ++lane) {
      const std::int64_t place = stride * lane;
      const bool is_loaded_now = place >= load && place < load + lanes_;
      const bool was_loaded_first = is_first && place < load;
      parts.push_back(integer(is_loaded_now      ? lanes_ + place - load
                              : was_loaded_first ? place - lowest
                                                 : lane));
    }
    picked = Node({Kind::permute, {}, picked.type()}, std::move(parts));
  } while (load < last_load);
  return picked;
}

Rewritten Widener::whole_vector(const Node& node) const {
  const Type type = wide(node.type());
  if (node.is(Kind::variable)) return variable(node.text(), type);
  if (node.is(Kind::element)) {
    const std::int64_t stride = stride_of(node).value_or(0);
    if (stride == 0) return clamped(node);
    if (stride < -max_shuffled_stride || stride > max_shuffled_stride) return std::nullopt;
    return stride == 1 ? vector_at(node, 0) : strided(node, stride);
  }
  if (const std::optional<LaneTest> test = lane_test(node)) {
    const Node mask({Kind::first_lanes, {}, type}, {lanes_before_change(*test)});
    return test->holds_first ? mask : operation(Operator::bit_not, {mask});
  }
  if (node.is(Operator::and_)) return whole_operation(node);
  // Arithmetic on counters alone comes to a constant in each lane, or nearly.
  const auto is_data = [](const Node& part) { return part.is(Kind::variable) || part.is(Kind::element); };
  const auto has_lanes = [](const Node& part) { return is_lane_type(part.type()); };
  if (!any_node(node, is_data) || !std::ranges::all_of(node.children(), has_lanes)) return std::nullopt;
  switch (node.kind()) {
    case Kind::cast:
      if (!is_truth(node[0].type())) return converted(type, vector(node[0]));
      return converted(type, operation(Operator::neg, {vector(node[0])}));
    case Kind::select:
      return whole_select(node);
    case Kind::call: {
      const Operator op = operator_called(node);
      return op == Operator::none ? std::nullopt : whole_operation(operation(op, node.children()));
    }
    default:
      return whole_operation(node);
  }
}

Rewritten Widener::whole_operation(const Node& node) const {
  const Operator op = node.op();
  if (op == Operator::none || !has_vector_form(op, node.number()) ||
      node[0].number() != node.children().back().number())
    return std::nullopt;
  if (op == Operator::saturate) return saturated(node.number(), vector(node[0]));
  if (op == Operator::not_) return operation(Operator::bit_not, vectors(node));
  if (op == Operator::and_) return operation(Operator::bit_and, vectors(node));
  if (op == Operator::or_) return operation(Operator::bit_or, vectors(node));
  if (is_comparison(op)) {
    // The cast names the type of the result, on which compilers differ.
    const Type mask = mask_type(wide(node[0].type()));
    return converted(wide(node.type()), cast(mask, Node({Kind::binary, node.text(), mask}, vectors(node))));
  }
  // A machine has no such division, and that of the least narrow number by -1 would trap.
  if (is_division(node) && is_narrow(node.number()) && traits(node.number()).is_signed &&
      !(node[1].is(Kind::sized_integer) && node[1].label().integer > 0))
    return std::nullopt;
  if (node.is(Kind::binary) && !is_clamp(node)) return operation(op, {operand(node[0]), operand(node[1])});
  std::vector<Node> operands = vectors(node);
  // A literal on the right saves the test for a NaN.
  if ((op == Operator::min || op == Operator::max) && node[0].is(Kind::real))
    std::swap(operands[0], operands[1]);
  return operation(op, std::move(operands));
}

Rewritten Widener::whole_select(const Node& node) const {
  if (!varies(node[0])) return select(node[0], vector(node[1]), vector(node[2]));
  if (!is_eager(node) && !(may_compute_anyway(node[1], node[0]) && may_compute_anyway(node[2], node[0])))
    return std::nullopt;
  const Type type = wide(node.type());
  std::vector<Node> arguments = vectors(node);
  arguments[0] = resized_mask(mask_type(type), arguments[0]);
  return operation(Operator::blend, std::move(arguments));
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
  return is_truth(scalar) ? operation(Operator::ne, {value, integer(0)}) : value;
}

}  // namespace hoist::loops::detail
