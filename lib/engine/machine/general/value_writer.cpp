#include "hoist/match/functions.hpp"
#include "rule_writer.hpp"

namespace hoist::pack::general {
namespace {

using Action = matching::Builder::Action;

struct ShortCut {
  std::string_view name;
  /// In `$( )`, and in a condition. `serve` is none.
  Instruction::Operation computed;
  Instruction::Operation called;
};

const ShortCut* find_short_cut(std::string_view name) {
  using enum Instruction::Operation;
  static constexpr auto all = std::to_array<ShortCut>({
      {"add", add, serve},
      {"sub", subtract, serve},
      {"mul", multiply, serve},
      {"neg", negate, serve},
      {"abs", magnitude, serve},
      {"min", least, serve},
      {"max", greatest, serve},
      {"lt", less, less},
      {"le", at_most, at_most},
      {"gt", greater, greater},
      {"ge", at_least, at_least},
      {"eq", same_number, same_term},
      {"ne", other_number, other_term},
      {"not", negation, negation},
      {"and", serve, both},
      {"or", serve, either},
      {"isInt", serve, is_integer},
      {"sizeOf", serve, size_of},
  });
  const auto* found = std::ranges::find(all, name, &ShortCut::name);
  return found != all.end() ? found : nullptr;
}

bool is_plain_node(const Term& term) {
  return (term.is(term::Kind::call) || term.is(term::Kind::list)) && !term.has_attributes();
}

}  // namespace

Slot ValueWriter::value(const matching::Builder& builder, Label otherwise) {
  std::vector<Slot> stack;
  std::vector<Slot> saved(builder.saved_count);
  for (const Step& step : builder.steps) {
    std::vector<Slot> operands(stack.end() - step.count, stack.end());
    stack.resize(stack.size() - step.count);
    stack.push_back(step.action == Action::saved ? saved[step.slot]
                                                 : combine(step, std::move(operands), otherwise));
    if (step.save != matching::no_slot) saved[step.save] = stack.back();
  }
  return stack.back();
}

void ValueWriter::expect(Slot value, bool truth, Label otherwise) {
  if (std::ranges::count(bare_, value) == 0)
    return out_.expect_shape(value, Shape::of(pack::truth(truth)), otherwise);
  out_.emit({.operation = Operation::expect_truth, .in = {value}, .index = truth, .otherwise = otherwise});
}

Slot ValueWriter::combine(const Step& step, std::vector<Slot> operands, Label otherwise) {
  switch (step.action) {
    case Action::variable:
      return bindings_[step.slot];
    case Action::constant:
    case Action::integer:
      return constant(step.source, otherwise);
    case Action::attributed:
      return out_.serve({.kind = Service::Kind::attributed, .step = &step}, std::move(operands), otherwise);
    case Action::function:
      return call(*step.function, std::move(operands), otherwise);
    case Action::operation:
      return standard(step.operation->name, {.kind = Service::Kind::operation, .step = &step},
                      std::move(operands), otherwise);
    case Action::settled:
      return out_.compute({.operation = Operation::settled,
                           .in = {operands[0], operands[0]},
                           .index = out_.add_service({.kind = Service::Kind::settled}),
                           .otherwise = otherwise});
    case Action::conditional:
      return conditional(step, otherwise);
    case Action::conjunction:
    case Action::disjunction:
      return connective(step, otherwise);
    default:
      return node(step, std::move(operands), otherwise);
  }
}

Slot ValueWriter::constant(const Term& term, Label otherwise) {
  if (term.is(term::Kind::integer) && !term.has_attributes()) {
    if (const Value number = cells::small_if_it_fits(term.as_integer()))
      return out_.compute({.operation = Operation::integer, .value = number});
  }
  if (term == truth(true) || term == truth(false))
    return bare_.emplace_back(out_.compute({.operation = Operation::truth, .index = term == truth(true)}));
  if (is_plain_node(term) && term.arity() == 0) return make(Shape::of(term), {}, otherwise);
  return out_.serve({.kind = Service::Kind::constant, .index = out_.program().constant_count++, .term = term},
                    {}, otherwise);
}

Slot ValueWriter::node(const Step& step, std::vector<Slot> operands, Label otherwise) {
  if (operands.empty()) return constant(step.source, otherwise);
  if (is_plain_node(step.source)) return make(Shape::of(step.source), std::move(operands), otherwise);
  return out_.serve({.kind = Service::Kind::node, .step = &step}, std::move(operands), otherwise);
}

Slot ValueWriter::make(const Shape& shape, std::vector<Slot> operands, Label otherwise) {
  Instruction instruction{.operation = Operation::make, .index = out_.program().shapes.add(shape)};
  if (operands.size() > cells::inline_children)
    return out_.serve({.kind = Service::Kind::wide_node, .index = instruction.index}, std::move(operands),
                      otherwise);
  std::ranges::copy(operands, instruction.in.begin());
  return out_.compute(std::move(instruction));
}

Slot ValueWriter::call(const Function& function, std::vector<Slot> operands, Label otherwise) {
  if (!is_self_contained(function)) return out_.serve({.kind = Service::Kind::leave}, {}, otherwise);
  if (function.clauses != nullptr) {
    const Linker::Callee callee = linker_.callee(function, operands.size());
    return out_.compute({.operation = callee.note != none ? Operation::fact : Operation::call,
                         .index = callee.procedure,
                         .otherwise = otherwise,
                         .value = callee.note,
                         .operands = std::move(operands)});
  }
  if (const RuleSet* rules = function.innermost_of ? function.innermost_of() : nullptr) {
    return out_.serve({.kind = Service::Kind::normalise, .index = linker_.normaliser(*rules)},
                      std::move(operands), otherwise);
  }
  const std::string_view name = function.is_standard ? function.name.name() : "";
  return standard(
      name,
      {.kind = name == "precedes" ? Service::Kind::precedes : Service::Kind::function, .function = &function},
      std::move(operands), otherwise);
}

Slot ValueWriter::standard(std::string_view name, Service service, std::vector<Slot> operands,
                           Label otherwise) {
  const ShortCut* short_cut = find_short_cut(name);
  const Operation operation = short_cut == nullptr                       ? Operation::serve
                              : service.kind == Service::Kind::operation ? short_cut->computed
                                                                         : short_cut->called;
  if (operation == Operation::serve) return out_.serve(std::move(service), std::move(operands), otherwise);
  service.count = static_cast<std::uint32_t>(operands.size());
  const Slot result = out_.compute({.operation = operation,
                                    .in = {operands.front(), operands.back()},
                                    .index = out_.add_service(std::move(service)),
                                    .otherwise = otherwise});
  // Those two may give back an operand.
  if (operation != Operation::both && operation != Operation::either) bare_.push_back(result);
  return result;
}

Slot ValueWriter::conditional(const Step& step, Label otherwise) {
  const Slot result = out_.new_slot();
  const Label if_not = out_.new_label();
  const Label end = out_.new_label();
  const Slot test = value(step.branches[0], otherwise);
  expect(test, true, if_not);
  move(result, value(step.branches[1], otherwise));
  out_.jump(end);
  out_.place(if_not);
  expect(test, false, otherwise);
  move(result, value(step.branches[2], otherwise));
  out_.place(end);
  return result;
}

/// Either operand decides, even where the other has no value.
Slot ValueWriter::connective(const Step& step, Label otherwise) {
  const bool decisive = step.action == Action::disjunction;
  const Label second = out_.new_label();
  const Label first_is_open = out_.new_label();
  const Label both_are_open = out_.new_label();
  const Label decided = out_.new_label();
  const Label end = out_.new_label();
  const Slot result = out_.new_slot();
  const Slot first = out_.compute({.operation = Operation::integer, .value = cells::small(0)});
  const Slot left = value(step.branches[0], second);
  expect(left, decisive, first_is_open);
  out_.jump(decided);
  out_.place(first_is_open);
  move(first, left);
  out_.place(second);
  const Slot right = value(step.branches[1], otherwise);
  expect(right, decisive, both_are_open);
  out_.place(decided);
  out_.emit({.operation = Operation::truth, .result = result, .index = decisive});
  out_.jump(end);
  out_.place(both_are_open);
  expect(first, !decisive, otherwise);
  expect(right, !decisive, otherwise);
  out_.emit({.operation = Operation::truth, .result = result, .index = !decisive});
  out_.place(end);
  return bare_.emplace_back(result);
}

}  // namespace hoist::pack::general
