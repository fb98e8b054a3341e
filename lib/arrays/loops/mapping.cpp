#include "mapping.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "helpers.hpp"
#include "rules.hpp"

namespace hoist::loops::detail {
namespace {

using Made = std::optional<Node>;
using NewNode = pack::NewNode<Node>;
using Children = std::span<Node>;

constexpr std::array schedule_names = {"sequential", "unrolled",  "vector", "stream",
                                       "parallel",   "collapsed", "scan"};

int head_of(Kind kind) { return -1 - static_cast<int>(kind); }

std::optional<Term> symbol_term(std::string_view name) {
  return name.empty() ? std::nullopt : std::optional(Term::call(name));
}

/// An attribute of a new node that is a bare symbol. Empty if it has none.
std::string_view symbol_of(const NewNode& node, std::string_view attribute) {
  const std::optional<Term> value = node.attribute<Term>(attribute);
  return value && value->is_symbol() ? value->name() : std::string_view();
}

Number number_of(const NewNode& node) {
  const auto found = std::ranges::find(numbers(), symbol_of(node, "type"), &NumberTraits::name);
  return found == numbers().end() ? Number::none : found->number;
}

std::optional<std::int64_t> whole_value(const Node& node) {
  const bool is_whole = node.is(Kind::integer) || node.is(Kind::sized_integer);
  return is_whole ? std::optional(node.label().integer) : std::nullopt;
}

/// Gives the literals among the operands the type of the others. False if they then have no one type.
bool unify(Children operands) {
  const auto is_constant = [](const Node& node) { return node.is(Kind::real) || whole_value(node); };
  const auto model = std::ranges::find_if_not(operands, is_constant);
  const Type type = (model == operands.end() ? operands.front() : *model).type();
  const Number number = type.number();
  for (Node& operand : operands) {
    if (!is_constant(operand)) continue;
    if (const std::optional<std::int64_t> value = whole_value(operand)) {
      operand = literal(*value, number);
    } else if (is_real(number)) {
      operand = real(operand.label().real, type_of(number));
    }
    if (type.lanes > 1)
      operand = Node({Kind::broadcast, {}, type_of(operand.number(), type.lanes)}, {operand});
  }
  return number != Number::none &&
         std::ranges::all_of(operands, [&](const Node& operand) { return operand.number() == number; });
}

Made make_operation(Operator op, Children operands, const NewNode& node) {
  if (!unify(operands.subspan(op == Operator::blend ? 1 : 0))) return std::nullopt;
  const Number number = operands.back().number();
  const bool has_vectors =
      std::ranges::any_of(operands, [](const Node& one) { return one.type().lanes > 1; });
  const bool needs_floats = op >= Operator::floor && op <= Operator::saturate;
  const bool needs_integers =
      (op >= Operator::bit_and && op <= Operator::shift_right) || op == Operator::bit_not;
  if ((needs_floats && !is_real(number)) || (needs_integers && is_real(number))) return std::nullopt;
  if (has_vectors ? !has_vector_form(op, number) : op == Operator::blend) return std::nullopt;
  if (op != Operator::saturate) {
    Node made = operation(op, {operands.begin(), operands.end()});
    return has_vectors && made.number() == Number::truth ? std::nullopt : Made(std::move(made));
  }
  const Number wanted = number_of(node);
  return wanted >= Number::i8 && !is_real(wanted) ? Made(saturated(wanted, operands[0])) : std::nullopt;
}

Made make_update(Children parts, const NewNode& node) {
  const Operator op = operator_named(symbol_of(node, "by"));
  // `*=` would compute narrow numbers in `int`, which may overflow.
  const bool has_sign = op >= Operator::add && op <= Operator::div && !is_narrow(parts[0].number());
  return has_sign ? Made(update(parts[0], op, parts[1])) : std::nullopt;
}

Made make_loop(Children parts, const NewNode& node) {
  const auto* found = std::ranges::find(schedule_names, symbol_of(node, "schedule"));
  const auto schedule =
      static_cast<Schedule>(found == schedule_names.end() ? 0 : found - schedule_names.begin());
  return for_loop(parts[0], parts[1], parts[2], parts[3], parts[4], schedule);
}

void add_expressions(pack::Mapping<Node>& mapping) {
  for (const OperatorTraits& known : operators()) {
    mapping.symbol(known.name, static_cast<int>(known.op), known.arity,
                   [op = known.op](Children operands, const NewNode& node) {
                     return make_operation(op, operands, node);
                   });
  }
  for (const Kind kind : {Kind::integer, Kind::sized_integer}) {
    mapping.integers(head_of(kind), whole_value, [](const std::int64_t& value, const NewNode& node) {
      return Made(literal(value, number_of(node)));
    });
  }
  mapping.reals(
      head_of(Kind::real), [](const Node& node) { return std::optional(node.label().real); },
      [](const double& value, const NewNode& node) {
        return Made(real(value, type_of(number_of(node) == Number::f32 ? Number::f32 : Number::f64)));
      });
  mapping.symbol("cast", head_of(Kind::cast), 1, [](Children parts, const NewNode& node) {
    const Number number = number_of(node);
    return number == Number::none ? std::nullopt
                                  : Made(cast(type_of(number, parts[0].type().lanes), parts[0]));
  });
  mapping.symbol("if", head_of(Kind::select), 3, [](Children parts, const NewNode& /*node*/) {
    return unify(parts.subspan(1)) ? Made(select(parts[0], parts[1], parts[2])) : std::nullopt;
  });
  mapping.symbol("element", head_of(Kind::element), 2,
                 [](Children parts) { return element(parts[0], parts[1]); });
}

void add_statements(pack::Mapping<Node>& mapping) {
  const auto is_plain = [](const Node& node) { return node.op() == Operator::none; };
  mapping.symbol(
      "assign", head_of(Kind::assign), 2, [](Children parts) { return assign(parts[0], parts[1]); },
      is_plain);
  mapping.symbol("update", head_of(Kind::assign), 2, make_update, std::not_fn(is_plain));
  mapping.symbol("block", head_of(Kind::block), pack::any_arity, [](Children parts) {
    return block({parts.begin(), parts.end()});
  });
  mapping.symbol("branch", head_of(Kind::branch), 3,
                 [](Children parts) { return branch(parts[0], parts[1], parts[2]); });
  mapping.symbol("for", head_of(Kind::for_loop), 5, make_loop);
}

void add_attributes(pack::Mapping<Node>& mapping) {
  mapping.attribute("type", [](const Node& node) { return symbol_term(traits(node.number()).name); });
  mapping.attribute("lanes", [](const Node& node) { return node.type().lanes; });
  mapping.attribute("pure", [](const Node& node) { return !has_effect(node); });
  mapping.attribute("by", [](const Node& node) {
    return symbol_term(node.is(Kind::assign) ? traits(node.op()).name : "");
  });
  mapping.attribute("schedule", [](const Node& node) {
    return symbol_term(
        node.is(Kind::for_loop) ? schedule_names.at(static_cast<std::size_t>(node.label().schedule)) : "");
  });
  mapping.attribute("name", [](const Node& node) {
    const bool is_named = node.is(Kind::variable) || node.is(Kind::counter) || node.is(Kind::declare);
    return is_named ? std::optional(node.text()) : std::nullopt;
  });
}

}  // namespace

const pack::Mapping<Node>& node_mapping() {
  static const pack::Mapping<Node> mapping = [] {
    pack::Mapping<Node> made;
    add_expressions(made);
    add_statements(made);
    add_attributes(made);
    return made;
  }();
  return mapping;
}

}  // namespace hoist::loops::detail
