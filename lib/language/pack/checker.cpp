#include "hoist/pack/detail/checker.hpp"

#include <algorithm>
#include <deque>
#include <utility>

#include "hoist/match/matcher.hpp"
#include "hoist/pack/detail/saturation.hpp"
#include "hoist/pack/detail/words.hpp"
#include "hoist/support/nearest_name.hpp"
#include "hoist/term/binders.hpp"

namespace hoist::pack::detail {
namespace {

/// Looking for the nearest name is slow in a large pack, and nobody reads this many errors one by one.
constexpr std::size_t max_explained_errors = 100;

std::optional<Signature> fixed_signature(const Callee& callee) {
  if (callee.native != nullptr) return callee.native->signature;
  if (callee.combinator != nullptr) return callee.combinator->signature();
  return std::nullopt;
}

/// Follows which variables have a value, from the left side through the conditions to the right side.
class BoundVariables {
 public:
  BoundVariables(const Pack& pack, std::span<const std::string> parameters, Errors& errors)
      : pack_(pack), parameters_(parameters), errors_(errors) {}

  void bind(const Term& pattern) {
    for (const Term& variable : pattern_variables(pattern)) names_.insert(variable.symbol());
  }

  void use(const Term& pattern, std::string_view user) {
    for (const Term& variable : pattern_variables(pattern)) {
      if (names_.contains(variable.symbol())) continue;
      const std::string name = "?" + std::string(variable.name());
      errors_.add(pack_.place_of(variable), std::string(user) + " uses '" + name + "', which is unbound",
                  errors_.diagnostics.size() < max_explained_errors ? fix_for(name) : "");
      names_.insert(variable.symbol());
    }
  }

 private:
  [[nodiscard]] std::string fix_for(const std::string& name) const {
    if (std::ranges::count(parameters_, name.substr(1)) != 0) return "a parameter is written without the '?'";
    std::vector<std::string> known;
    for (const term::Symbol bound : names_) known.emplace_back(bound.name());
    std::ranges::sort(known);
    const auto nearest = name.size() > 2 ? support::nearest_name(name.substr(1), known) : std::nullopt;
    if (nearest) return "did you mean '?" + *nearest + "'?";
    return "bind it on the left side, or in an earlier 'where " + name + " = ...'";
  }

  const Pack& pack_;
  std::span<const std::string> parameters_;
  Errors& errors_;
  std::unordered_set<term::Symbol> names_;
};

void check_variables(const Body& body, std::span<const std::string> parameters, Errors& errors) {
  BoundVariables bound(*body.pack, parameters, errors);
  bound.bind(body.left);
  for (const Condition& condition : body.conditions) {
    bound.use(condition.value, "this condition");
    if (!condition.negated) bound.bind(condition.pattern);
  }
  bound.use(body.right, "the right side");
}

void check_meaning(const Pack& pack, const Meaning& meaning, Errors& errors) {
  std::unordered_set<term::Symbol> seen;
  const auto is_odd = [&](const Term& argument) {
    return !argument.is(term::Kind::meta) || argument.arity() != 0 || !seen.insert(argument.symbol()).second;
  };
  const std::span<const Term> arguments = meaning.left.children();
  const auto odd = std::ranges::find_if(arguments, is_odd);
  if (const bool is_call = meaning.left.is(term::Kind::call); !is_call || odd != arguments.end()) {
    return errors.add(pack.place_of(is_call ? *odd : meaning.left),
                      "a meaning is given for a symbol over distinct variables",
                      "write it as 'meaning f(?x, ?y) = ...'");
  }
  BoundVariables bound(pack, {}, errors);
  bound.bind(meaning.left);
  bound.use(meaning.right, "this meaning");
}

}  // namespace

void Checker::check(const Pack& pack, Errors& errors) {
  for (const Definition& definition : pack.definitions) {
    if (!definition.broken) check(definition, errors);
  }
  for (const Test& test : pack.tests) {
    if (test.broken) continue;
    check_strategy(test.strategy, {&pack, {}, nullptr, errors});
    if (test.input.is(term::Form::computed))
      check_computed(pack, Term::list({}), test.input, test.place, errors);
  }
  for (const Clause& clause : pack.clauses) {
    if (!clause.broken) check(clause, errors);
  }
  for (const Meaning& meaning : pack.meanings) {
    if (meaning.broken) continue;
    const std::size_t errors_before = errors.diagnostics.size();
    check_meaning(pack, meaning, errors);
    if (errors.diagnostics.size() == errors_before)
      check_computed(pack, meaning.left, meaning.right, meaning.place, errors);
  }
}

void Checker::require(const Definition& definition) {
  if (good_.contains(&definition)) return;
  Errors errors;
  check(definition, errors);
  if (!errors.diagnostics.empty()) throw support::InputError(std::move(errors.diagnostics));
}

void Checker::require(const Expression& expression, const Pack* within) {
  Errors errors;
  check_strategy(expression, {within, {}, nullptr, errors});
  if (!errors.diagnostics.empty()) throw support::InputError(std::move(errors.diagnostics));
}

std::optional<ParameterKind> Checker::kind_of(const Callee& callee, std::size_t index) {
  if (const std::optional<Signature> signature = fixed_signature(callee)) {
    if (signature->parameters.empty()) return std::nullopt;
    return signature->parameters[std::min(index, signature->parameters.size() - 1)];
  }
  if (callee.definition->native || index >= callee.definition->parameters.size()) return std::nullopt;
  return callee.definition->is_rule() ? ParameterKind::term : kinds_of(*callee.definition)[index];
}

const Checker::Kinds& Checker::kinds_of(const Definition& strategy) {
  static const Kinds none;
  if (strategy.parameters.empty()) return none;
  if (const auto known = kinds_.find(&strategy); known != kinds_.end()) return known->second;
  // Strategies may pass their parameters round in a ring, so a pack's are inferred together.
  std::deque<const Definition*> pending;
  for (const Definition& member : strategy.pack->definitions) {
    if (member.is_rule() || member.native || member.parameters.empty()) continue;
    kinds_[&member].resize(member.parameters.size());
    pending.push_back(&member);
  }
  std::unordered_set<const Definition*> queued(pending.begin(), pending.end());
  Waiting waiting;
  for (; !pending.empty(); pending.pop_front()) {
    const Definition* member = pending.front();
    queued.erase(member);
    if (!infer(member->body, *member, waiting)) continue;
    for (const Definition* caller : std::exchange(waiting[member], {})) {
      if (queued.insert(caller).second) pending.push_back(caller);
    }
  }
  return kinds_[&strategy];
}

bool Checker::infer(const Expression& expression, const Definition& strategy, Waiting& waiting) {
  Kinds& kinds = kinds_.at(&strategy);
  bool learnt = false;
  const auto learn = [&](std::size_t index, ParameterKind kind) {
    if (kinds[index]) return;
    kinds[index] = kind;
    learnt = true;
  };
  if (const auto index = parameter_index(expression, strategy.parameters)) {
    learn(*index, ParameterKind::strategy);
    return learnt;
  }
  Callee callee;
  if (expression.form == Expression::Form::call) {
    try {
      callee = catalog_.resolve(expression, strategy.pack);
    } catch (const support::InputError&) {
      return false;  // `check_call` reports it
    }
    if (!callee) return false;
  }
  for (const Term& option : expression.attributes) {
    for (std::size_t index = 0; index < kinds.size(); ++index) {
      if (mentions_parameter(option, index, kinds.size())) learn(index, ParameterKind::term);
    }
  }
  for (std::size_t position = 0; position < expression.operands.size(); ++position) {
    const Expression& operand = expression.operands[position];
    const std::optional<ParameterKind> kind = callee ? kind_of(callee, position) : ParameterKind::strategy;
    if (!kind) {
      waiting[callee.definition].push_back(&strategy);
    } else if (kind == ParameterKind::strategy) {
      learnt |= infer(operand, strategy, waiting);
    } else if (const Term argument = as_term(operand, strategy.parameters)) {
      for (std::size_t index = 0; index < kinds.size(); ++index) {
        if (mentions_parameter(argument, index, kinds.size())) learn(index, ParameterKind::term);
      }
    }
  }
  return learnt;
}

void Checker::check(const Definition& definition, Errors& errors) {
  const std::size_t errors_before = errors.diagnostics.size();
  if (definition.native) {
    check_native(definition, errors);
  } else if (definition.is_rule()) {
    check_body(body_of(definition), definition.parameters, rule_of(definition, stand_ins(definition)),
               errors);
  } else {
    check_strategy(definition.body, {definition.pack, definition.parameters, &kinds_of(definition), errors});
  }
  if (errors.diagnostics.size() == errors_before) good_.insert(&definition);
}

void Checker::check_body(const Body& body, std::span<const std::string> parameters, Rule rule,
                         Errors& errors) {
  const std::size_t errors_before = errors.diagnostics.size();
  check_variables(body, parameters, errors);
  try {
    check_conditions(body, errors);
    for (const Called& called : calls_in(body, catalog_)) {
      if (called.applied)
        check_strategy(callables_.expression_of(called.applied, body.pack), {body.pack, {}, nullptr, errors});
    }
    if (errors.diagnostics.size() != errors_before || errors.import_failed) return;
    rule.functions = callables_.functions_of(body);
    validate(rule);
  } catch (const support::InputError& error) {
    errors.add(error);
  }
}

void Checker::check_computed(const Pack& pack, const Term& variables, const Term& value,
                             const support::Place& place, Errors& errors) {
  term::for_each_part(value, [&](const Term& part, std::uint32_t binders) {
    if (!part.is(term::Form::computed) || binders != 0) return true;
    Rule rule{.place = place, .left = variables, .right = part};
    rule.places = pack.places;
    check_body({&pack, variables, part}, {}, std::move(rule), errors);
    return false;
  });
}

void Checker::check(const Clause& clause, Errors& errors) {
  using Kind = Clause::Kind;
  const auto is_definition = [&](const Clause& other) {
    return other.name == clause.name && (other.kind == Kind::function || other.kind == Kind::analysis);
  };
  const auto first = std::ranges::find_if(clause.pack->clauses, is_definition);
  const bool of_analysis = first != clause.pack->clauses.end() && first->kind == Kind::analysis;
  if (is_definition(clause) && clause.kind != first->kind)
    return errors.add(clause.place, "'" + clause.name + "' is both a function and an analysis",
                      "rename one of them", {{first->place, "its first clause is here"}});
  if (!is_definition(clause) && !of_analysis)
    return errors.add(clause.place, "this file has no analysis '" + clause.name + "'",
                      "a merge or a claim stands in the file of its analysis");
  const std::size_t wanted = clause.kind == Kind::merge ? 2 : 1;
  const bool has_run = std::ranges::count(clause.left.children(), term::Kind::meta_run, &Term::kind) != 0;
  if (of_analysis && (clause.left.arity() != wanted || has_run)) {
    return errors.add(clause.place,
                      clause.kind == Kind::merge ? "a merge takes two facts" : "an analysis takes one term",
                      clause.kind == Kind::analysis ? "for more arguments, declare a function" : "");
  }
  check_body(body_of(clause), {}, rule_of(clause), errors);
}

void Checker::check_native(const Definition& definition, Errors& errors) {
  const auto& natives = catalog_.registry().natives();
  const auto found = natives.find(definition.name);
  if (found == natives.end()) {
    return errors.add(definition.place, "this program has no native '" + definition.name + "'",
                      definition.pack->builtin ? "build hoist with all its components"
                                               : "register it with pack::Registry before loading the pack");
  }
  const Native& native = found->second;
  if (native.is_rule != definition.is_rule()) {
    errors.add(definition.place,
               "'" + definition.name + "' is registered as a " + (native.is_rule ? "rule" : "strategy"));
  } else if (!native.signature.variadic &&
             native.signature.parameters.size() != definition.parameters.size()) {
    errors.add(definition.place, "'" + definition.name + "' is registered with " +
                                     count_of(native.signature.parameters.size(), "parameter"));
  }
}

void Checker::check_conditions(const Body& rule, Errors& errors) {
  const std::vector<Called> calls = calls_in(rule, catalog_);
  for (const Called& called : calls) {
    const Term& call = called.call;
    if (!called.function || called.function->only_computed) continue;
    const Definition* strategy = catalog_.strategy_called(call, rule.pack);
    if (strategy != nullptr && strategy->pack == rule.pack && !strategy->native) {
      return errors.add(
          place_of_name(*rule.pack, call),
          "in a condition, '" + strategy->name + "' is both a function and a strategy of this file",
          "rename the strategy", {{strategy->place, "the strategy is here"}});
    }
  }
  for (const Condition& condition : rule.conditions) {
    // Any other symbol builds a term, which could never be `true`.
    const Term& test = condition.value;
    if (condition.pattern || !test.is(term::Kind::call) || test.is(term::Symbol("true"), 0)) continue;
    const std::string name(test.name());
    const auto& functions = catalog_.functions(test.symbol());
    const auto accepts = [&](const auto& one) {
      return test.arity() >= one->min_arity && test.arity() <= one->max_arity;
    };
    const auto answers = [&](const Called& called) {
      return called.call.identity() == test.identity() && (!called.function || accepts(called.function));
    };
    if (std::ranges::any_of(calls, answers) ||
        (test.arity() == 1 && catalog_.registry().accepts_subject_functions()))
      continue;
    if (!functions.empty()) {
      const Function& function = *functions.front();
      errors.add(condition.place,
                 "'" + name + "' takes " + (function.min_arity == function.max_arity ? "" : "at least ") +
                     count_of(function.min_arity, "argument") + ", but has " + std::to_string(test.arity()));
    } else if (!errors.import_failed) {
      errors.add(place_of_name(*rule.pack, test), "unknown condition '" + name + "'",
                 support::did_you_mean(name, catalog_.function_names(rule.pack)));
    }
  }
}

void Checker::check_strategy(const Expression& expression, const Site& site) {
  if (expression.form == Expression::Form::term) {
    site.errors.add(expression.place, "expected a strategy, found a term");
  } else if (expression.form != Expression::Form::call) {
    for (const Expression& operand : expression.operands) check_strategy(operand, site);
  } else if (const auto index = parameter_index(expression, site.parameters)) {
    if (!expression.operands.empty() || !expression.attributes.empty()) {
      site.errors.add(expression.place, "the parameter '" + expression.name + "' takes no arguments");
    } else if ((*site.kinds)[*index] == ParameterKind::term) {
      site.errors.add(expression.place,
                      "'" + expression.name + "' is used as a term, and here as a strategy");
    }
  } else {
    try {
      check_call(expression, site);
    } catch (const support::InputError& error) {
      site.errors.add(error);
    }
  }
}

void Checker::check_call(const Expression& call, const Site& site) {
  const Callee callee = catalog_.resolve(call, site.pack);
  if (!callee) {
    if (site.errors.import_failed) return;
    if (site.errors.diagnostics.size() >= max_explained_errors) {
      return site.errors.add(call.name_place, "unknown rule or strategy '" + call.name + "'");
    }
    support::Diagnostic error = catalog_.explain_unknown(call, site.pack);
    if (error.fix.empty())
      error.fix = support::did_you_mean(call.name, {site.parameters.begin(), site.parameters.end()});
    return site.errors.diagnostics.push_back(std::move(error));
  }
  const std::optional<Signature> signature = fixed_signature(callee);
  // Its declaration has the error.
  if (!signature && (callee.definition->native || callee.definition->broken)) return;
  const std::size_t wanted = signature ? signature->parameters.size() : callee.definition->parameters.size();
  const bool variadic = signature && signature->variadic;
  const std::size_t least =
      callee.combinator != nullptr && callee.combinator->is_cost(wanted - 1) ? wanted - 1 : wanted;
  if (call.operands.size() < least || (call.operands.size() > wanted && !variadic)) {
    std::vector<support::Note> notes;
    if (callee.definition != nullptr) {
      notes.push_back({callee.definition->place, "it is defined as " + heading_of(*callee.definition)});
    }
    const bool lists_strategies =
        wanted == 1 && call.operands.size() > 1 && kind_of(callee, 0) == ParameterKind::strategy;
    return site.errors.add(call.place,
                           "'" + call.name + "' takes " + (variadic ? "at least " : "") +
                               (least != wanted ? std::to_string(least) + " or " : "") +
                               count_of(wanted, "argument") + ", but has " +
                               (call.operands.empty() ? "none" : std::to_string(call.operands.size())),
                           lists_strategies ? "join strategies with '<+' or ';'" : "", std::move(notes));
  }
  for (const Term& option : call.attributes) {
    const support::Place place = site.pack != nullptr ? site.pack->place_of(option) : call.name_place;
    if (callee.combinator == nullptr || !is_saturation(callee.combinator->operation))
      return site.errors.add(place, "'" + call.name + "' takes no options");
    egraph::Options options;
    set_option(options, callee.combinator->operation, option, place);
  }
  for (std::size_t position = 0; position < call.operands.size(); ++position) {
    if (catalog_.cost_function(callee, call, position, site.pack) != nullptr) continue;
    const std::optional<ParameterKind> kind = kind_of(callee, position);
    if (kind == ParameterKind::strategy) {
      check_strategy(call.operands[position], site);
    } else if (kind) {
      check_term(call.operands[position], call, *kind, site);
    }
  }
}

void Checker::check_term(const Expression& argument, const Expression& call, ParameterKind kind,
                         const Site& site) {
  const Term value = as_term(argument, site.parameters);
  const bool wants_integer = kind == ParameterKind::integer;
  if (!value ||
      (wants_integer && value.loose() == 0 && value.arity() != 2 && !value.is(term::Kind::integer))) {
    return site.errors.add(
        argument.place, "'" + call.name + "' takes " + (wants_integer ? "an integer" : "a term") + " here");
  }
  for (std::size_t index = 0; index < site.parameters.size(); ++index) {
    if ((*site.kinds)[index] == ParameterKind::strategy &&
        mentions_parameter(value, index, site.parameters.size())) {
      site.errors.add(argument.place,
                      "'" + site.parameters[index] + "' is used as a strategy, and here as a term");
    }
  }
}

}  // namespace hoist::pack::detail
