// The values of terms under a pack's meanings. It follows the evaluator of `--sound`.

#include <algorithm>

#include "execution.hpp"
#include "hoist/core/context.hpp"

namespace hoist::pack::proving {

using matching::Dialect;
using matching::ScalarOperation;

Node* Execution::value_of(Node* term) {
  term = resolved(term);
  if (term->value) return *term->value;
  const hoist::detail::Override<std::size_t> in_program(meaning_depth_, 0);
  const hoist::detail::Override<bool> may_fail(must_match_, false);
  Node* value = term;
  if (term->kind == Node::Kind::unknown) {
    value = value_of_unknown(term);
  } else if (term->number && term->number->sort == Sort::fraction) {
    const Number& number = *term->number;
    value =
        value_of(call_of(term::Symbol("div"), {literal(Number{Sort::integer, number.value, number.is_whole}),
                                               literal(*number.denominator)}));
  } else if (term->number) {
    return term;
  } else if (term->label.is(term::Kind::list)) {
    throw Undecided{"arrays have no translation"};
  } else if (term->label.name() == "if" && term->children.size() == 3 && term->attributes.empty()) {
    const std::optional<bool> answer = decide(value_of(term->children[0]));
    value = answer ? value_of(term->children[*answer ? 1 : 2]) : nullptr;
  } else if (term->label.is(term::Kind::call)) {
    std::vector<Node*> arguments;
    for (Node* child : term->children) {
      if (arguments.emplace_back(value_of(child)) == nullptr) return *(term->value = nullptr);
    }
    value = mean(*term, std::move(arguments), false);
  }
  term->value = value;
  return value;
}

std::optional<bool> Execution::decide(Node* value) {
  if (value == nullptr || !value->number) return std::nullopt;
  demand(*value->number, Sort::truth);
  return value->number->sort == Sort::truth ? std::optional(path_.branch(value->number->value))
                                            : std::nullopt;
}

/// An attribute or a fact, as the value of a parameter.
Node* Execution::as_data(Node* node) {
  node = resolved(node);
  if (node->kind != Node::Kind::unknown) return node;
  const Sample* sample = meanings_.sample_for(node->variable);
  if (sample != nullptr && !sample->is_range) throw NeedsSample{node->variable, node->sample_key};
  if (node->position.empty()) throw Undecided{"it depends on a term that is not known"};
  return value_of(node);
}

Node* Execution::mean(const Node& call, std::vector<Node*> arguments, bool standard) {
  const term::Symbol symbol = call.label.symbol();
  const std::string name(symbol.name());
  const soundness::Sense* sense =
      call.attributes.empty() ? meanings_.find(symbol, arguments.size(), standard) : nullptr;
  for (const soundness::Sense& candidate :
       call.attributes.empty() ? std::span<const soundness::Sense>() : meanings_.own(symbol)) {
    const auto is_met = [&](const Term& wanted) {
      const auto given = call.attributes.find(std::string(wanted.name()));
      if (given == call.attributes.end() || wanted[0].is(term::Kind::meta))
        return given != call.attributes.end();
      const Rule none;
      Frame frame{none};
      return equal(as_data(given->second), build(wanted[0], frame, Place::data));
    };
    if (sense == nullptr && candidate.arity == arguments.size() &&
        std::ranges::all_of(candidate.attributes, is_met))
      sense = &candidate;
  }
  if (sense == nullptr) throw Undecided{"`" + name + "` has no meaning"};
  if (sense->arity != arguments.size())
    throw Undecided{"`" + name + "` is a function here, and functions have no translation"};
  if (sense->is_syntax()) throw Undecided{"`" + name + "` is syntax, and has no value"};
  if (sense->operation != nullptr) return compute(*sense->operation, arguments.front(), arguments.back());
  if (sense->primitive != nullptr) throw Undecided{"`" + name + "` has no translation"};
  for (const Term& attribute : sense->attributes) {
    if (attribute[0].is(term::Kind::meta))
      arguments.push_back(as_data(call.attributes.at(std::string(attribute.name()))));
  }
  const Nesting nesting(depth_, name);
  const hoist::detail::Override<std::size_t> inside(meaning_depth_,
                                                    meaning_depth_ + (sense->standard ? 0 : 1));
  return evaluate(sense->body, arguments, sense->standard);
}

Node* Execution::compute(const ScalarOperation& operation, Node* a, Node* b) {
  const bool is_equality = operation.sort == ScalarOperation::Sort::equality;
  if (!a->number || !b->number) {
    if (a->label && a->label.is(term::Kind::list)) throw Undecided{"arrays have no translation"};
    if (b->label && b->label.is(term::Kind::list)) throw Undecided{"arrays have no translation"};
    return is_equality ? literal(equal(a, b) == (operation.name == "eq")) : nullptr;
  }
  const Number& x = *a->number;
  const Number& y = *b->number;
  Dialect dialect = Dialect::conditions;
  if (!operation.difference.empty() && meaning_depth_ == 0) {
    // The rule must hold in programs too, where a few symbols mean something else.
    const bool has_float = x.sort > Sort::fraction || y.sort > Sort::fraction;
    const bool is_extreme = operation.name == "min" || operation.name == "max";
    if (!is_extreme && has_float == (operation.name == "mod"))
      throw Undecided{"in programs, " + std::string(operation.difference)};
    if (is_extreme && (x.sort == Sort::floating || y.sort == Sort::floating)) {
      if (!dialect_) dialect_ = path_.choose(2) == 0 ? Dialect::conditions : Dialect::programs;
      dialect = *dialect_;
    }
  }
  Node* result = literal(arithmetic_.apply(operation, x, y, dialect));
  if (result != nullptr) return result;
  const bool wants_truths = operation.sort == ScalarOperation::Sort::logic ||
                            (is_equality && (x.sort == Sort::truth || y.sort == Sort::truth));
  const bool wants_integers = operation.in(Dialect::conditions).on_floats == nullptr;
  for (const Number& operand : {x, y}) {
    if (wants_truths || wants_integers || operand.sort == Sort::truth)
      demand(operand, wants_truths ? Sort::truth : Sort::integer);
  }
  return nullptr;
}

Node* Execution::evaluate(const Term& body, Scope& scope, bool standard) {
  if (body.is(term::Kind::variable)) return scope[scope.size() - 1 - body.index()];
  if (const std::optional<Number> number = arithmetic_.literal(body)) return literal(number);
  if (body.is(term::Kind::string)) return tree(body, {});
  if (body.is(term::Kind::call)) return evaluate_call(body, scope, standard);
  if (body.is(term::Kind::let)) {
    Scope inner = scope;
    return inner.emplace_back(evaluate(body[0], scope, standard)) == nullptr
               ? nullptr
               : evaluate(body[1], inner, standard);
  }
  const soundness::Computation* computation = meanings_.computation(body);
  if (computation == nullptr) throw Undecided{"a meaning has arrays or functions, which have no translation"};
  std::vector<Node*> arguments;
  for (const std::uint32_t index : computation->variables)
    arguments.push_back(scope[scope.size() - 1 - index]);
  Node* result = apply(computation->matcher.rule(), list(std::move(arguments)));
  return result == nullptr ? nullptr : as_data(result);
}

Node* Execution::evaluate_call(const Term& call, Scope& scope, bool standard) {
  const std::string_view name = call.name();
  const bool is_lazy = (name == "and" || name == "or") && call.arity() == 2 && meaning_depth_ > 0 &&
                       meanings_.own(call.symbol()).empty();
  if (is_lazy || (name == "if" && call.arity() == 3)) {
    const std::optional<bool> answer = decide(evaluate(call[0], scope, standard));
    if (!answer) return nullptr;
    if (!is_lazy) return evaluate(call[*answer ? 1 : 2], scope, standard);
    if (*answer == (name == "or")) return literal(*answer);
    Node* second = evaluate(call[1], scope, standard);
    return second == nullptr
               ? nullptr
               : compute(*matching::find_scalar_operation(call.symbol()), literal(*answer), second);
  }
  Node label{.kind = Node::Kind::tree, .label = call};
  for (const Term& attribute : call.attributes()) {
    const Term& text = attribute[0];
    Node* value =
        text.is_symbol() && !arithmetic_.literal(text) ? tree(text, {}) : evaluate(text, scope, standard);
    if (value == nullptr) return nullptr;
    label.attributes[std::string(attribute.name())] = value;
  }
  std::vector<Node*> arguments;
  for (const Term& child : call.children()) {
    if (arguments.emplace_back(evaluate(child, scope, standard)) == nullptr) return nullptr;
  }
  return mean(label, std::move(arguments), standard);
}

z3::expr Execution::same_value(Node* a, Node* b) {
  if (!a->number || !b->number) return path_.context().bool_val(equal(a, b));
  if (a->number->sort == Sort::truth) demand(*b->number, Sort::truth);
  if (b->number->sort == Sort::truth) demand(*a->number, Sort::truth);
  return arithmetic_.same_value(*a->number, *b->number);
}

}  // namespace hoist::pack::proving
