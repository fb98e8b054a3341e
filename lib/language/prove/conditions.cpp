// Conditions, right sides and `$( )`, on terms that are partly unknown.

#include <algorithm>
#include <limits>

#include "execution.hpp"
#include "hoist/core/context.hpp"
#include "hoist/match/detail/exact.hpp"

namespace hoist::pack::proving {

Node* Execution::build(const Term& part, Frame& frame, Place place) {
  Node* node = nullptr;
  if (part.is(term::Kind::meta) && part.arity() == 0) {
    const auto bound =
        std::ranges::find(frame.bindings, part.symbol(), &std::pair<term::Symbol, Node*>::first);
    if (bound == frame.bindings.end()) throw Undecided{"a variable is not bound"};
    node = resolved(bound->second);
  } else if (part.is(term::Form::computed)) {
    node = build(part[0], frame, Place::computed);
    if (node != nullptr && part[0].is(term::Kind::meta) && node->kind != Node::Kind::literal) {
      if (Node* number = literal(number_in(node, true))) node = number;
    }
  } else if (const auto parameter = parameters_.find(part.name());
             part.is_symbol() && parameter != parameters_.end()) {
    node = resolved(parameter->second);
  } else if (const std::optional<Number> number = arithmetic_.literal(part)) {
    node = literal(number);
  } else if (part.is(term::Kind::call) || part.is(term::Kind::list) || part.is(term::Kind::string)) {
    node = build_call(part, frame, place);
  } else if (part.is(term::Kind::apply) && part[0].is(term::Kind::meta)) {
    const Node* head = build(part[0], frame, place);
    if (!head->label || !head->label.is(term::Kind::call) || !head->children.empty())
      throw Undecided{"functions and binders have no translation"};
    node = tree(head->label, {});
    for (const Term& child : part.children().subspan(1)) {
      if (node->children.emplace_back(build(child, frame, place)) == nullptr) return nullptr;
    }
  } else {
    throw Undecided{part.is(term::Kind::meta_run) ? "a run of arguments has no translation"
                                                  : "functions and binders have no translation"};
  }
  if (node == nullptr || !part.has_attributes()) return node;
  if (node->kind == Node::Kind::unknown) throw Undecided{"it sets an attribute of a term that is not known"};
  node = &nodes_.emplace_back(*node);
  node->value.reset();
  node->is_part = false;
  for (const Term& attribute : part.attributes()) {
    Node* value = build(attribute[0], frame, place);
    if (value == nullptr) return nullptr;
    node->attributes[std::string(attribute.name())] = value;
  }
  return node;
}

Node* Execution::build_call(const Term& part, Frame& frame, Place place) {
  const Function* function = place == Place::computed ? frame.rule.computed_function_of(part)
                             : place == Place::data   ? nullptr
                                                      : frame.rule.function_of(part);
  const bool is_own = function != nullptr && function->clauses != nullptr;
  if (place == Place::clause && !is_own) function = nullptr;
  const matching::ExactOperation* operation = nullptr;
  if (place == Place::computed && !is_own && part.is(term::Kind::call)) {
    const std::string_view name = part.name();
    if ((name == "if" && part.arity() == 3) || ((name == "and" || name == "or") && part.arity() == 2))
      return build_branches(part, frame);
    operation = matching::find_exact_operation(part.symbol());
    if (operation != nullptr && operation->arity != part.arity()) operation = nullptr;
  }
  if (function != nullptr && operation == nullptr && function->innermost_of)
    throw Undecided{"a condition runs the strategy `" + std::string(part.name()) + "`"};
  const bool takes_term =
      place == Place::computed && operation == nullptr && function != nullptr &&
      (function->on_subject || (is_own ? function->clauses->is_analysis() : !function->only_computed));
  std::vector<Node*> operands;
  for (const Term& child : part.children()) {
    operands.push_back(build(child, frame, takes_term ? Place::condition : place));
    if (operands.back() == nullptr) return nullptr;
  }
  if (operation != nullptr) return operate(part.symbol(), operands.front(), operands.back());
  return function != nullptr ? call(*function, operands) : tree(part, std::move(operands));
}

Node* Execution::build_branches(const Term& part, Frame& frame) {
  const hoist::detail::Override<std::size_t> alternatives(alternatives_, alternatives_ + 1);
  const auto branch = [&](std::size_t index) { return build(part[index], frame, Place::computed); };
  Node* first = branch(0);
  if (part.arity() == 3)
    return is_truth(first, true) ? branch(1) : is_truth(first, false) ? branch(2) : nullptr;
  const bool decisive = part.name() == "or";
  if (is_truth(first, decisive)) return literal(decisive);
  Node* second = branch(1);
  if (is_truth(first, !decisive))
    return second != nullptr && is_literal(second, Sort::truth) ? second : nullptr;
  return is_truth(second, decisive) ? literal(decisive) : nullptr;
}

Node* Execution::operate(term::Symbol name, Node* a, Node* b) {
  const std::optional<Number> x = number_in(a, true);
  const std::optional<Number> y = x ? number_in(b, true) : std::nullopt;
  if (Node* result = y ? literal(arithmetic_.apply_exactly(name.name(), *x, *y)) : nullptr) return result;
  const matching::ScalarOperation* standard = matching::find_exact_operation(name)->standard;
  if (y && meaning_depth_ > 0 &&
      (standard == nullptr || standard->in(matching::Dialect::conditions).on_floats == nullptr)) {
    for (const Number& operand : {*x, *y})
      demand(operand, name.name() == "not" ? Sort::truth : Sort::integer);
  }
  if (name.name() != "eq" && name.name() != "ne") return nullptr;
  return literal(equal(a, b) == (name.name() == "eq"));
}

/// The value of arithmetic over literals, as `eval` or as `$( )` has it.
std::optional<Number> Execution::number_in(Node* node, bool exactly) {
  node = resolved(node);
  if (node->kind == Node::Kind::unknown && !is_number(node) && !is_literal(node, Sort::truth)) {
    // One term stands for all compound arithmetic: a quotient where that may differ from its meaning, else a
    // negation.
    const bool may_differ =
        exactly || !meanings_.own(term::Symbol("div")).empty() || !meanings_.own(term::Symbol("mod")).empty();
    const Term any = Term::integer(0);
    if (!has_label(node, may_differ ? Term::call("div", {any, any}) : Term::call("neg", {any})))
      return std::nullopt;
    if (!std::ranges::all_of(node->children, [&](Node* child) { return is_number(child); }))
      return std::nullopt;
    node->is_any_arithmetic = true;
  }
  if (node->kind == Node::Kind::literal) {
    const Number& number = *node->number;
    if (exactly || number.sort != Sort::fraction) return number;
    return integers_
        ->divide({Sort::integer, number.value, number.is_whole}, *number.denominator, Rounding::towards_zero)
        .quotient;
  }
  const matching::ScalarOperation* operation =
      node->label.is(term::Kind::call) ? matching::find_scalar_operation(node->label.symbol()) : nullptr;
  if (operation == nullptr || operation->arity != node->children.size()) return std::nullopt;
  const std::optional<Number> a = number_in(node->children.front(), exactly);
  const std::optional<Number> b = a ? number_in(node->children.back(), exactly) : std::nullopt;
  if (!b) return std::nullopt;
  if (exactly) return arithmetic_.apply_exactly(operation->name, *a, *b);
  std::optional<Number> result = arithmetic_.apply(*operation, *a, *b);
  // An overflow fails the rule, which is harmless unless something else is then tried.
  if (result && result->sort == Sort::integer && alternatives_ > 0) {
    using Limits = std::numeric_limits<std::int64_t>;
    for (const Number& number : {*a, *b, *result}) {
      if (path_.branch(integers_->less(number, integers_->of(Limits::min())) ||
                       integers_->less(integers_->of(Limits::max()), number)))
        return std::nullopt;
    }
  }
  return result;
}

Node* Execution::call(const Function& function, const std::vector<Node*>& arguments) {
  if (function.clauses != nullptr) {
    if (function.clauses->is_analysis()) return fact(*function.clauses, arguments.front());
    std::vector<const Clauses*> callers;
    if (!setting_.unfolds && meaning_depth_ == 0 && searches(*function.clauses, callers)) {
      grounds_.choices.emplace(function.name.name());
      return call_opaque(function, arguments);
    }
    return apply_first(function.clauses->rules(), call_of(function.name, arguments));
  }
  if (const std::optional<Node*> result =
          function.is_standard ? call_standard(function, arguments) : std::nullopt)
    return *result;
  grounds_.opaque.emplace(function.name.name());
  return call_opaque(function, arguments);
}

/// Whether it recurses, or asks about the form of a term in a way that has no translation.
bool Execution::searches(const Clauses& function, std::vector<const Clauses*>& callers) const {
  if (std::ranges::count(callers, &function) != 0) return true;
  callers.push_back(&function);
  for (const auto& clause : function.rules()) {
    for (const auto& called : clause->functions) {
      const std::string_view name = called->name.name();
      if (called->clauses != nullptr ? !called->clauses->is_analysis() && searches(*called->clauses, callers)
                                     : name == "sizeOf" || name == "precedes")
        return true;
    }
  }
  callers.pop_back();
  return false;
}

Node* Execution::call_opaque(const Function& function, const std::vector<Node*>& arguments) {
  std::vector<Node*> key = arguments;
  std::string position(function.name.name());
  for (Node*& argument : key) position += "(" + (argument = resolved(argument))->position + ")";
  if (const auto found = opaque_calls_.find({&function, key}); found != opaque_calls_.end())
    return found->second;
  const std::string_view name = function.is_standard ? function.name.name() : "";
  Node* result = nullptr;
  if (name == "sizeOf" || name == "arityOf") {
    result = literal(integers_->variable());
  } else if (name == "precedes" || name == "occurs" || (name.starts_with("is") && arguments.size() == 1)) {
    result = literal(arithmetic_.variable(Sort::truth));
  } else if (alternatives_ == 0 || path_.choose(2) == 0) {
    result = unknown(position);
    result->origin = function.name;
  }
  if (function.pure) opaque_calls_[{&function, key}] = result;
  return result;
}

std::optional<Node*> Execution::call_standard(const Function& function, const std::vector<Node*>& arguments) {
  const std::string_view name = function.name.name();
  Node* a = resolved(arguments.front());
  Node* b = resolved(arguments.back());
  if (name == "isInt") return literal(is_literal(a, Sort::integer));
  if (name == "isFloat") return literal(is_literal(a, arithmetic_.float_sort()));
  if (name == "isNumber") return literal(is_number(a));
  if (name == "eq" || name == "ne") return literal(equal(a, b) == (name == "eq"));
  if (name == "not" || name == "and" || name == "or") return connect(function.name, arguments);
  if (name == "eval") return literal(number_in(a, false));
  if (name == "fail") return nullptr;
  if (name == "lt" || name == "le" || name == "gt" || name == "ge") {
    const std::optional<Number> x = number_in(a, false);
    const std::optional<Number> y = x ? number_in(b, false) : std::nullopt;
    Node* answer =
        y ? literal(arithmetic_.apply(*matching::find_scalar_operation(function.name), *x, *y)) : nullptr;
    return answer != nullptr ? answer : call_of(function.name, arguments);
  }
  if (name == "divides") {
    if (!is_literal(a, Sort::integer) || !is_literal(b, Sort::integer)) return literal(false);
    const std::optional<Number> rest = arithmetic_.apply_exactly("floorMod", *b->number, *a->number);
    return rest ? literal(truth_of(integers_->equal(*rest, integers_->of(0)))) : literal(false);
  }
  if (name == "isMember" && b->kind == Node::Kind::tree && b->label.is(term::Kind::list)) {
    return literal(std::ranges::any_of(b->children, [&](Node* member) { return equal(a, member); }));
  }
  if (name == "isSymbol" || name == "isAtom" || name == "isList" || name == "isString") {
    if (a->kind == Node::Kind::unknown) {
      if (name != "isSymbol" || !is_number(a)) return std::nullopt;
    }
    const bool is_leaf = a->number ? a->number->sort != Sort::fraction : a->children.empty();
    if (name == "isAtom") return literal(is_leaf);
    if (a->number) return literal(name == "isSymbol" && a->number->sort == Sort::truth);
    return literal(name == "isSymbol"
                       ? is_leaf && a->label.is(term::Kind::call)
                       : a->label.is(name == "isList" ? term::Kind::list : term::Kind::string));
  }
  return std::nullopt;
}

/// What is not decided stays a term.
Node* Execution::connect(term::Symbol connective, const std::vector<Node*>& operands) {
  Node* a = operands.front();
  Node* b = operands.back();
  if (operands.size() == 1)
    return is_literal(a, Sort::truth) ? literal(truth_of(!resolved(a)->number->value))
                                      : call_of(connective, operands);
  const bool decisive = connective.name() == "or";
  if (is_truth(a, decisive)) return a;
  if (is_truth(a, !decisive)) return b;
  return is_truth(b, decisive) ? b : is_truth(b, !decisive) ? a : call_of(connective, operands);
}

}  // namespace hoist::pack::proving
