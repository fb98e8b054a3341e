#include "hoist/pack/detail/planner.hpp"

#include <algorithm>
#include <array>
#include <unordered_set>
#include <utility>

#include "hoist/pack/detail/saturation.hpp"
#include "hoist/pack/detail/words.hpp"
#include "hoist/term/binders.hpp"
#include "hoist/term/printer.hpp"

namespace hoist::pack::detail {
namespace {

// Past either of these, a strategy is expanded only when a run reaches it.
constexpr std::size_t eager_depth = 200;
constexpr std::size_t eager_plans = 200'000;
// These end a recursion whose arguments never repeat.
constexpr std::size_t max_plan_height = 1000;
constexpr std::size_t max_deferrals = 10'000;
constexpr std::size_t max_plan_text = 2000;

void shorten(std::string& text) {
  if (text.size() <= max_plan_text) return;
  text.resize(std::min(text.rfind(' ', max_plan_text), max_plan_text));
  while (!text.empty() && static_cast<unsigned char>(text.back()) >= 0x80)
    text.pop_back();  // no half of a character
  text += " ...";
}

/// `n * 2` with 4 for `n` is 8.
Term fold_integers(const Term& term, std::size_t depth = 0) {
  if (!term.is(term::Kind::call) || term.arity() != 2 || depth > max_expression_depth) return term;
  const std::string_view name = term.name();
  if (name != "add" && name != "sub" && name != "mul" && name != "div") return term;
  const Term left = fold_integers(term[0], depth + 1);
  if (!left.is(term::Kind::integer)) return term;
  const Term right = fold_integers(term[1], depth + 1);
  if (!right.is(term::Kind::integer)) return term;
  const std::int64_t a = left.as_integer();
  const std::int64_t b = right.as_integer();
  if (name == "div") return b > 0 && a % b == 0 ? Term::integer(a / b) : term;
  std::int64_t result = 0;
  const bool overflows = name == "add"   ? __builtin_add_overflow(a, b, &result)
                         : name == "sub" ? __builtin_sub_overflow(a, b, &result)
                                         : __builtin_mul_overflow(a, b, &result);
  return overflows ? term : Term::integer(result);
}

template <class Scalar>
void append_bytes(std::string& key, Scalar value) {
  key.append(reinterpret_cast<const char*>(&value), sizeof value);  // NOLINT(bugprone-sizeof-expression)
}

/// Whether a strategy that is planned already must be called rather than built upon. Else a chain that is
/// planned from its far end would never meet `eager_depth`, and would grow without bound.
bool is_too_deep_to_extend(const Plan& plan) {
  return plan.height > max_plan_height / 2 ||
         std::ranges::any_of(
             plan.entries, [](const RuleSet::Entry& entry) { return entry.strategies.size() > eager_depth; });
}

/// Adds what is not there yet: a rule that has failed fails again.
void append_rules(Plan& merged, const Plan& more, std::unordered_set<const Rule*>& present) {
  for (std::size_t index = 0; index < more.entries.size(); ++index) {
    if (!present.insert(more.entries[index].rule.get()).second) continue;
    merged.entries.push_back(more.entries[index]);
    merged.origins.push_back(more.origins[index]);
  }
}

}  // namespace

const Plan& Planner::plan(const Expression& expression, const Pack* within) {
  checker_.require(expression, within);
  begin();
  return expand(expression, {within});
}

const Plan& Planner::plan(const Definition& definition, std::span<const Term> arguments) {
  std::vector<Value> values;
  for (const Term& argument : arguments) values.push_back({.term = argument.share()});
  begin();
  return instance(definition, values, definition.place);
}

void Planner::begin(std::shared_ptr<Deferrals> deferrals) {
  plans_at_start_ = plans_.size();
  deferrals_ = std::move(deferrals);
}

const Plan& Planner::instance(const Definition& definition, const std::vector<Value>& values,
                              const support::Place& place) {
  checker_.require(definition);
  if (definition.native) {
    return native({&definition, &catalog_.registry().natives().at(definition.name)}, definition.name, values,
                  place);
  }
  return definition.is_rule() ? rule(definition, values, place) : strategy(definition, values, place);
}

const Plan& Planner::expand(const Expression& expression, const Frame& frame) {
  const hoist::detail::Override<std::size_t> deeper(depth_, depth_ + 1);
  if (expression.form == Expression::Form::call) return expand_call(expression, frame);
  std::vector<const Plan*> operands;
  for (const Expression& operand : expression.operands) operands.push_back(&expand(operand, frame));
  if (expression.form == Expression::Form::congruence) return congruence(expression, operands);
  if (expression.form == Expression::Form::choice) return choice(operands, expression.place);
  return chain(Operation::sequence, operands, expression.place);
}

const Plan& Planner::expand_call(const Expression& call, const Frame& frame) {
  if (const auto index = parameter_index(call, frame.parameters)) return *frame.values[*index].plan;
  const Callee callee = catalog_.resolve(call, frame.pack);
  if (callee.definition != nullptr) checker_.require(*callee.definition);
  std::vector<Value> values(call.operands.size());
  for (std::size_t index = 0; index < values.size(); ++index) {
    const std::optional<ParameterKind> kind = checker_.kind_of(callee, index);
    const Clause* function = parameter_index(call.operands[index], frame.parameters)
                                 ? nullptr
                                 : catalog_.cost_function(callee, call, index, frame.pack);
    if (function != nullptr) {
      values[index].plan = &cost(*function, call.operands[index].place);
    } else if (kind == ParameterKind::strategy) {
      values[index].plan = &expand(call.operands[index], frame);
    } else if (kind) {
      values[index].term = evaluate(call.operands[index], call, *kind, frame);
    }
  }
  if (callee.native != nullptr) return native(callee, call.name, values, call.place);
  if (callee.combinator != nullptr) {
    if (callee.combinator->operation == Operation::rules) return all_rules(callee, call);
    if (is_saturation(callee.combinator->operation))
      return saturation(*callee.combinator, call, values, frame);
    return combinator(*callee.combinator, values, call.place);
  }
  const Definition& definition = *callee.definition;
  if (definition.is_rule()) return rule(definition, values, call.place);
  if (const Plan* done = known(key_of(Operation::named, &definition, values)))
    return is_too_deep_to_extend(*done) ? deferred(definition, values, call.place) : *done;
  const bool must_wait = std::ranges::count(open_, &definition) != 0 || depth_ > eager_depth ||
                         plans_.size() - plans_at_start_ > eager_plans;
  return must_wait ? deferred(definition, values, call.place) : strategy(definition, values, call.place);
}

Term Planner::evaluate(const Expression& argument, const Expression& call, ParameterKind kind,
                       const Frame& frame) {
  Term value = as_term(argument, frame.parameters);
  if (value.loose() != 0) {
    std::vector<Term> terms;
    for (const Value& outer : frame.values) terms.push_back(outer.term ? outer.term : Term::call("_"));
    value = fold_integers(term::instantiate(value, terms));
  }
  if (kind == ParameterKind::integer && !(value = fold_integers(value)).is(term::Kind::integer)) {
    throw support::InputError(argument.place, "'" + call.name + "' takes an integer here, but has '" +
                                                  term::print(value, {.limit = 80}) + "'");
  }
  return value.share();
}

const Plan& Planner::combinator(const Combinator& combinator, std::span<const Value> values,
                                const support::Place& place) {
  // This also closes a recursion such as `f(s) = all(f(try(s)))`.
  if (combinator.operation == Operation::try_ && values[0].plan->operation == Operation::try_)
    return *values[0].plan;
  std::string key = key_of(combinator.operation, nullptr, values);
  if (const Plan* done = known(key)) return *done;
  Plan made = start(combinator.operation, combinator.name, values, place);
  if (!made.terms.empty() && made.terms.front().as_integer() < 0) {
    throw support::InputError(place,
                              "'" + std::string(combinator.name) + "' takes a number that is 0 or more");
  }
  return keep(std::move(key), std::move(made));
}

const Plan& Planner::saturation(const Combinator& combinator, const Expression& call,
                                std::span<const Value> values, const Frame& frame) {
  std::vector<Term> options;
  std::vector<Value> all(values.begin(), values.end());
  for (const Term& option : call.attributes) {
    const Expression written{.form = Expression::Form::term, .term = option[0], .place = call.place};
    options.push_back(
        Term::call(option.symbol(), {fold_integers(evaluate(written, call, ParameterKind::term, frame))})
            .share());
    all.push_back({.term = options.back()});
  }
  std::string key = key_of(combinator.operation, nullptr, all);
  if (const Plan* done = known(key)) return *done;
  Plan made = start(combinator.operation, term::print(Term::call(combinator.name).with_attributes(options)),
                    values, call.place);
  made.options = std::move(options);
  return keep(std::move(key), std::move(made));
}

const Plan& Planner::cost(const Clause& function, const support::Place& place) {
  std::string key = key_of(Operation::cost, &function, {});
  if (const Plan* done = known(key)) return *done;
  Plan made = start(Operation::cost, function.name, {}, place);
  made.function = callables_.function_of(function);
  return keep(std::move(key), std::move(made));
}

const Plan& Planner::native(const Callee& callee, const std::string& name, std::span<const Value> values,
                            const support::Place& place) {
  std::string key = key_of(Operation::native, callee.native, values);
  append_bytes(key, callee.definition);
  if (const Plan* done = known(key)) return *done;
  Plan made =
      start(Operation::native, callee.definition != nullptr ? catalog_.name_of(*callee.definition) : name,
            values, place);
  made.definition = callee.definition;
  made.native = callee.native;
  return keep(std::move(key), std::move(made));
}

const Plan& Planner::rule(const Definition& definition, std::span<const Value> values,
                          const support::Place& place) {
  std::string key = key_of(Operation::rules, &definition, values);
  if (const Plan* done = known(key)) return *done;
  Plan made = start(Operation::rules, catalog_.name_of(definition), values, place);
  auto loaded = std::make_shared<Rule>(rule_of(definition, made.terms));
  loaded->name = made.text;
  loaded->functions = callables_.functions_of(body_of(definition));
  made.entries.push_back({std::move(loaded)});
  made.origins.push_back({&definition, made.terms});
  return keep(std::move(key), std::move(made));
}

/// `@f(a, b)` is a test of the node, and then `child(0, a) ; child(1, b)`.
const Plan& Planner::congruence(const Expression& expression, const std::vector<const Plan*>& operands) {
  const auto number = [](std::size_t value) {
    return Value{.term = Term::integer(static_cast<std::int64_t>(value)).share()};
  };
  std::vector<Value> values{{.term = Term::call(expression.name).share()}, number(operands.size())};
  const std::string name = "@" + term::print(values.front().term);
  std::string key = key_of(Operation::is_call, nullptr, values);
  const Plan* test = known(key);
  std::vector<const Plan*> steps{
      test != nullptr ? test : &keep(key, start(Operation::is_call, name, values, expression.place))};
  values.clear();
  for (std::size_t index = 0; index < operands.size(); ++index) {
    values.push_back({operands[index]});
    append_bytes(key, operands[index]);
    if (operands[index]->operation != Operation::id)
      steps.push_back(
          &combinator(*find_combinator("child"), std::array{number(index), values.back()}, expression.place));
  }
  if (const Plan* done = known(key + name)) return *done;
  Plan made = start(Operation::sequence, name, values, expression.place);
  made.operands = std::move(steps);
  return keep(key + name, std::move(made));
}

const Plan& Planner::strategy(const Definition& definition, const std::vector<Value>& values,
                              const support::Place& place) {
  std::string key = key_of(Operation::named, &definition, values);
  if (const Plan* done = known(key)) return *done;
  std::vector<const Definition*> open = open_;
  open.push_back(&definition);
  const hoist::detail::Override<std::vector<const Definition*>> expanding(open_, std::move(open));
  const Plan& body = expand(definition.body, {definition.pack, definition.parameters, values});

  Plan made = start(Operation::named, catalog_.name_of(definition), values, place);
  shorten(made.text);
  made.definition = &definition;
  made.operands = {&body};
  if (body.operation == Operation::rules) {
    made.operation = Operation::rules;
    made.operands.clear();
    made.entries = body.entries;
    made.origins = body.origins;
    for (RuleSet::Entry& entry : made.entries) entry.strategies.insert(entry.strategies.begin(), made.text);
  }
  return keep(std::move(key), std::move(made));
}

const Plan& Planner::deferred(const Definition& definition, const std::vector<Value>& values,
                              const support::Place& place) {
  std::string key = key_of(Operation::call, &definition, values);
  if (const Plan* done = known(key)) return *done;
  if (++(*deferrals_)[&definition] > max_deferrals) {
    throw support::InputError(place,
                              "'" + definition.name + "' calls itself with more than " +
                                  std::to_string(max_deferrals) + " different lists of arguments",
                              "pass the arguments on unchanged, or use repeat");
  }
  Plan made = start(Operation::call, catalog_.name_of(definition), values, place);
  made.definition = &definition;
  made.target = [this, &definition, values, place, deferrals = deferrals_]() -> const Plan& {
    const std::lock_guard lock(mutex_);
    begin(deferrals);
    return strategy(definition, values, place);
  };
  return keep(std::move(key), std::move(made));
}

const Plan& Planner::all_rules(const Callee& callee, const Expression& call) {
  std::vector<const Plan*> members;
  for (const Pack* pack : callee.packs) {
    for (const Definition& definition : pack->definitions) {
      if (!definition.is_rule() || !definition.parameters.empty()) continue;
      members.push_back(&instance(definition, {}, definition.place));
    }
  }
  if (members.empty()) return combinator(*find_combinator("fail"), {}, call.place);
  const Plan& whole = choice(members, call.place);
  if (whole.operation != Operation::rules) return whole;
  const std::string label = call.qualifier.empty() ? call.name : call.qualifier + "." + call.name;
  std::string key = key_of(Operation::rules, &whole, {}) + label;
  if (const Plan* done = known(key)) return *done;
  Plan made = whole;
  made.text = label;
  made.binding = Binding::none;
  return keep(std::move(key), std::move(made));
}

const Plan& Planner::choice(const std::vector<const Plan*>& operands, const support::Place& place) {
  std::vector<const Plan*> flat;
  for (const Plan* operand : operands) {
    if (operand->operation == Operation::choice && operand->operands.size() + flat.size() < eager_plans) {
      flat.insert(flat.end(), operand->operands.begin(), operand->operands.end());
    } else {
      flat.push_back(operand);
    }
  }
  std::vector<const Plan*> merged;
  const auto is_rules = [](const Plan* one) { return one->operation == Operation::rules; };
  for (auto first = flat.begin(); first != flat.end();) {
    const auto last = is_rules(*first) ? std::find_if_not(first, flat.end(), is_rules) : first + 1;
    merged.push_back(&chain(Operation::rules, {first, last}, place));
    first = last;
  }
  return chain(Operation::choice, merged, place);
}

const Plan& Planner::chain(Operation operation, const std::vector<const Plan*>& operands,
                           const support::Place& place) {
  if (operands.size() == 1) return *operands.front();
  std::string key = key_of(operation, nullptr, {});
  for (const Plan* operand : operands) append_bytes(key, operand);
  if (const Plan* done = known(key)) return *done;

  Plan made = start(operation, "", {}, place);
  made.binding = operation == Operation::sequence ? Binding::sequence : Binding::choice;
  for (const Plan* operand : operands) {
    if (made.text.size() > max_plan_text) break;
    if (!made.text.empty()) made.text += operation == Operation::sequence ? " ; " : " <+ ";
    const bool looser = operand->binding == Binding::choice && made.binding == Binding::sequence;
    made.text += looser ? "(" + operand->text + ")" : operand->text;
  }
  shorten(made.text);
  if (operation == Operation::rules) {
    std::unordered_set<const Rule*> present;
    for (const Plan* operand : operands) append_rules(made, *operand, present);
  } else {
    made.operands = operands;
  }
  return keep(std::move(key), std::move(made));
}

std::string Planner::key_of(Operation operation, const void* callee, std::span<const Value> values) {
  std::string key;
  append_bytes(key, operation);
  append_bytes(key, callee);
  for (const Value& value : values) {
    if (value.term) {
      append_bytes(key, term_numbers_.emplace(value.term, term_numbers_.size()).first->second);
    } else {
      append_bytes(key, value.plan);
    }
  }
  return key;
}

const Plan* Planner::known(const std::string& key) const {
  const auto found = known_.find(key);
  return found == known_.end() ? nullptr : found->second;
}

Plan Planner::start(Operation operation, std::string_view name, std::span<const Value> values,
                    const support::Place& place) {
  Plan made;
  made.operation = operation;
  made.place = place;
  // A rule's name is read back when a trace is replayed, so it is never cut.
  const bool whole = operation == Operation::rules || operation == Operation::native;
  std::vector<std::string> arguments;
  for (const Value& value : values) {
    if (value.plan != nullptr) {
      made.operands.push_back(value.plan);
      arguments.push_back(value.plan->text);
    } else if (value.term) {
      made.terms.push_back(value.term);
      arguments.push_back(term::print(value.term, {.limit = whole ? 0 : max_plan_text}));
    } else {
      arguments.emplace_back("_");
    }
  }
  made.text = arguments.empty() ? std::string(name) : std::string(name) + "(" + joined(arguments, ", ") + ")";
  if (!whole || !made.operands.empty()) shorten(made.text);
  return made;
}

const Plan& Planner::keep(std::string key, Plan plan) {
  for (const Plan* operand : plan.operands) plan.height = std::max(plan.height, operand->height + 1);
  if (plan.height > max_plan_height) {
    throw support::InputError(plan.place,
                              "once its names are expanded, this strategy nests more than " +
                                  std::to_string(max_plan_height) + " deep",
                              "does an argument grow at each recursive call?");
  }
  const Plan& kept = plans_.emplace_back(std::move(plan));
  known_[std::move(key)] = &kept;
  return kept;
}

}  // namespace hoist::pack::detail
