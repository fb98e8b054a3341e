// Patterns and rules, on terms that are partly unknown.

#include <algorithm>

#include "execution.hpp"
#include "hoist/core/context.hpp"
#include "hoist/term/printer.hpp"

namespace hoist::pack::proving {

using hoist::detail::Override;

Node* Execution::apply(const Rule& rule, Node* subject, bool is_statement) {
  const Nesting nesting(depth_, rule.name);
  const Override<std::span<const Laws>> laws(laws_, rule.laws);
  const Override<std::size_t> alternatives(alternatives_, alternatives_ + (is_statement ? 0 : 1));
  const Override<bool> must_match(must_match_, is_statement);
  Frame frame{rule};
  Node* result = nullptr;
  static_cast<void>(match(rule.left, subject, frame, [&] {
    const Override<bool> may_fail(must_match_, false);
    if (is_statement) evaluate_early(rule, rule.is_clause ? subject->children.front() : subject);
    return meet_conditions(0, frame, [&] {
      result = build(rule.right, frame, rule.is_clause ? Place::clause : Place::data);
      return result != nullptr;
    });
  }));
  return result;
}

/// A meaning may check that its operands have few bits, and all is simpler once that is known.
void Execution::evaluate_early(const Rule& rule, Node* subject) {
  const auto gives_width = [](const Condition& condition) {
    const Term& test = condition.value;
    return test.name() == "isMember" && test.arity() == 2 && test[1].arity() != 0 && test[1][0].is_integer();
  };
  if (setting_.bits == 0 || setting_.domain != Domain::integers || !assumes_claims_ ||
      std::ranges::any_of(rule.conditions, gives_width))
    return;
  if (value_of(subject) == nullptr) throw DeadEnd();
}

Node* Execution::apply_first(std::span<const std::shared_ptr<const Rule>> rules, Node* subject) {
  for (const auto& rule : rules) {
    if (Node* result = apply(*rule, subject)) return result;
  }
  return nullptr;
}

bool Execution::meet_conditions(std::size_t first, Frame& frame, const Next& next) {
  if (first == frame.rule.conditions.size()) return next();
  const Condition& condition = frame.rule.conditions[first];
  const Next rest = [&] { return meet_conditions(first + 1, frame, next); };
  if (condition.negated) {
    {
      const Override<std::size_t> alternatives(alternatives_, alternatives_ + 1);
      const std::size_t bound = frame.bindings.size();
      Node* value = build(condition.value, frame, Place::condition);
      const bool matches = value != nullptr && match(condition.pattern, value, frame, [] { return true; });
      frame.bindings.resize(bound);
      if (matches) return false;
    }
    return rest();
  }
  Node* value = build(condition.value, frame, Place::condition);
  if (value == nullptr) return false;
  return condition.pattern ? match(condition.pattern, value, frame, rest) : is_truth(value, true) && rest();
}

bool Execution::match(const Term& pattern, Node* node, Frame& frame, const Next& next) {
  if (!pattern.has_attributes()) return match_shape(pattern, node, frame, next);
  std::vector<Term> patterns;
  std::vector<Node*> values;
  node = resolved(node);
  for (const Term& attribute : pattern.attributes()) {
    const std::string name(attribute.name());
    if (!node->attributes.contains(name)) {
      // A node that a rule has built has just the attributes that it was given.
      if ((node->position.empty() && node->kind != Node::Kind::unknown) || !may_be(node, "{" + name + "}"))
        return false;
      node->attributes[name] = unknown(node->position + " {" + name + "}");
    }
    patterns.push_back(attribute[0]);
    values.push_back(node->attributes[name]);
  }
  return match_all(patterns, values, frame, [&] { return match_shape(pattern, node, frame, next); });
}

bool Execution::match_all(std::span<const Term> patterns, std::span<Node* const> nodes, Frame& frame,
                          const Next& next) {
  if (patterns.empty()) return next();
  return match(patterns.front(), nodes.front(), frame,
               [&] { return match_all(patterns.subspan(1), nodes.subspan(1), frame, next); });
}

bool Execution::match_shape(const Term& pattern, Node* node, Frame& frame, const Next& next) {
  node = resolved(node);
  if (pattern.is(term::Kind::meta) && pattern.arity() == 0)
    return match_variable(pattern.symbol(), node, frame, next);
  if (pattern.is(term::Form::test))
    return passes(pattern[1], node, frame) && match(pattern[0], node, frame, next);
  if (pattern.is(term::Form::alias))
    return match(pattern[1], node, frame, [&] { return match(pattern[0], node, frame, next); });
  if (pattern.is(term::Form::either)) {
    if (must_match_) return match(pattern[path_.choose(pattern.arity())], node, frame, next);
    return std::ranges::any_of(pattern.children(),
                               [&](const Term& one) { return match(one, node, frame, next); });
  }
  if (pattern.is(term::Form::computed) || (pattern.is_symbol() && parameters_.contains(pattern.name())) ||
      arithmetic_.literal(pattern)) {
    Node* wanted = build(pattern.with_attributes({}), frame, Place::data);
    if (wanted != nullptr && wanted->number) wanted->attributes = node->attributes;
    return wanted != nullptr && equal(node, wanted) && next();
  }
  if (std::ranges::count(pattern.children(), term::Kind::meta_run, &Term::kind) != 0)
    throw Undecided{"a run of arguments has no translation"};
  if (pattern.is(term::Kind::apply) && pattern[0].is(term::Kind::meta) && must_match_)
    return match_head(pattern, node, frame, next);
  if (!pattern.is(term::Kind::call) && !pattern.is(term::Kind::list) && !pattern.is(term::Kind::string))
    throw Undecided{"functions and binders have no translation"};
  if (const Laws* laws = pattern.is(term::Kind::call) && pattern.arity() == 2
                             ? frame.rule.laws_of(pattern.symbol())
                             : nullptr) {
    grounds_.laws.emplace(pattern.name());
    // Modulo laws it may match in other ways than as written. Each of them has the same value.
    const bool may_differ =
        laws->unit ? !must_match_ : node->kind == Node::Kind::tree && node->label.is(laws->symbol);
    if (may_differ) {
      Node* twin = unknown(node->position + " as " + std::string(pattern.name()));
      twin->value = value_of(node);
      twin->is_part = node->is_part || node == root_;
      node = twin;
    }
  }
  if (!has_label(node, pattern)) return false;
  for (std::size_t i = 0; must_match_ && i < pattern.arity(); ++i) {
    const term::Symbol name = meanings_.sampled_parameter(pattern, i);
    if (name != term::Symbol())
      apply_sample(name, "?" + std::to_string(++sampled_wildcards_), node->children[i], frame);
  }
  return match_all(pattern.children(), node->children, frame, next);
}

/// `?op(?x, ?y)`, where `isMember` or a sample lists the symbols.
bool Execution::match_head(const Term& pattern, Node* node, Frame& frame, const Next& next) {
  const Term& variable = pattern[0];
  const auto bound =
      std::ranges::find(frame.bindings, variable.symbol(), &std::pair<term::Symbol, Node*>::first);
  Term head = bound != frame.bindings.end() ? resolved(bound->second)->label : Term();
  if (bound == frame.bindings.end()) {
    Term symbols;
    for (const Condition& condition : frame.rule.conditions) {
      if (!condition.pattern && frame.rule.standard_name(condition.value) == "isMember" &&
          condition.value[0] == variable)
        symbols = condition.value[1];
    }
    if (const Sample* sample = meanings_.sample_for(variable.symbol()); !symbols && sample != nullptr) {
      symbols = sample->choices;
      grounds_.samples[std::string(variable.name())] = term::print(variable) + " in " + term::print(symbols);
    }
    if (symbols && symbols.is(term::Kind::list)) head = symbols[path_.choose(symbols.arity())];
  }
  if (!head || !head.is_symbol()) throw Undecided{"`" + term::print(variable) + "` may be any function"};
  const Term call = Term::call(head.symbol(), pattern.children().subspan(1));
  return match_variable(variable.symbol(), tree(head, {}), frame,
                        [&] { return match_shape(call, node, frame, next); });
}

bool Execution::match_variable(term::Symbol name, Node* node, Frame& frame, const Next& next) {
  if (name.name().empty()) return next();
  const auto bound = std::ranges::find(frame.bindings, name, &std::pair<term::Symbol, Node*>::first);
  if (bound != frame.bindings.end()) return equal(bound->second, node) && next();
  if (must_match_ && node->kind != Node::Kind::tree)
    apply_sample(name, std::string(name.name()), node, frame);
  const std::size_t count = frame.bindings.size();
  frame.bindings.emplace_back(name, node);
  if (next()) return true;
  frame.bindings.resize(count);
  return false;
}

void Execution::apply_sample(term::Symbol name, std::string key, Node* node, Frame& frame) {
  node->variable = name;
  node->sample_key = std::move(key);
  const Sample* sample = meanings_.sample_for(name);
  if (sample == nullptr) return;
  const std::string text(name.name());
  const auto fixed = setting_.fixed.find(node->sample_key);
  if (fixed == setting_.fixed.end() && !sample->is_range) return;
  const Term& choices = sample->choices;
  grounds_.samples[text] =
      "?" + text + " in " +
      (sample->is_range ? term::print(choices[0]) + ".." + term::print(choices[1]) : term::print(choices));
  if (fixed != setting_.fixed.end()) {
    Node* choice = build(fixed->second, frame, Place::data);
    if (node->kind == Node::Kind::literal && (!choice->number || choice->number->sort != node->number->sort))
      throw DeadEnd();
    choice->attributes.merge(node->attributes);
    node->same = choice;
    return;
  }
  const Sort sort =
      choices[0].is_integer() && choices[1].is_integer() ? Sort::integer : arithmetic_.float_sort();
  if (node->kind == Node::Kind::unknown && !node->value) {
    node->value = literal(arithmetic_.variable(sort));
    owners_.emplace((*node->value)->number->value.id(), node);
  }
  const Node* value = value_of(node);
  if (value == nullptr || !value->number || value->number->sort != sort) throw DeadEnd();
  path_.assume(arithmetic_.apply_exactly("le", *arithmetic_.literal(choices[0]), *value->number)->value);
  path_.assume(arithmetic_.apply_exactly("le", *value->number, *arithmetic_.literal(choices[1]))->value);
}

bool Execution::passes(const Term& test, Node* node, Frame& frame) {
  const std::string_view name = test.name();
  if (name == "int") return is_literal(node, Sort::integer);
  if (name == "float") return is_literal(node, arithmetic_.float_sort());
  const Override<bool> may_fail(must_match_, false);
  if (name == "number") return is_number(node);
  const Function* function = frame.rule.function_of(Term::call(test.symbol(), {test}));
  const Function standard{.name = term::Symbol(name == "symbol" ? "isSymbol"
                                               : name == "list" ? "isList"
                                                                : "isString"),
                          .pure = false,
                          .is_standard = true};
  if (function == nullptr && name != "symbol" && name != "list" && name != "string")
    throw Undecided{"the test `" + std::string(name) + "` has no translation"};
  return is_truth(call(name == "symbol" || name == "list" || name == "string" ? standard : *function, {node}),
                  true);
}

}  // namespace hoist::pack::proving
