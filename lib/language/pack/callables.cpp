#include "hoist/pack/detail/callables.hpp"

#include <algorithm>
#include <atomic>
#include <unordered_set>

#include "hoist/match/detail/pattern.hpp"
#include "hoist/match/listener.hpp"
#include "hoist/match/stack.hpp"
#include "hoist/pack/detail/words.hpp"
#include "hoist/pack/detail/workspace.hpp"

namespace hoist::pack::detail {
namespace {

std::optional<Term> apply_in_condition(const Strategy<Term>& strategy, const Term& term) {
  return with_stack_room([&]() -> std::optional<Term> {
    Context* context = Context::current();
    if (context != nullptr && !context->spend()) return std::nullopt;
    const auto* listener = context != nullptr ? context->find_state<ConditionListener>() : nullptr;
    Observer<Term>* observer = CallListener::active();
    if (observer == nullptr && listener != nullptr) observer = listener->observer;
    RewriteResult<Term> result =
        observer != nullptr ? run(strategy, term, {.observers = {observer}}) : strategy(term);
    if (result.stopped() && context != nullptr) context->stop(result.stop());
    if (!result) return std::nullopt;
    return std::move(*result);
  });
}

/// Follows all that a call can reach, and notes in a function what that does beside giving a value.
class Effects {
 public:
  Effects(Workspace& workspace, Callables& callables, Function& function)
      : workspace_(workspace), callables_(callables), function_(function) {}

  void follow(const Called& start, const Pack* within) try {
    function_.needs_scope = false;
    for (add(start, within); !bodies_.empty() || !strategies_.empty();) {
      if (!strategies_.empty()) {
        const Definition& next = *strategies_.back();
        strategies_.pop_back();
        for (const Callee& callee : workspace_.callees(next)) add(callee);
        continue;
      }
      const Body body = bodies_.back();
      bodies_.pop_back();
      for (const Called& called : calls_in(body, workspace_.catalog())) add(called, body.pack);
    }
  } catch (const support::InputError&) {
    assume_the_worst();  // the checker reports it, where it is written
  }

 private:
  void assume_the_worst() {
    function_.pure = false;
    function_.reads_context = function_.needs_scope = true;
  }

  void add(const Callee& callee) {
    const Definition* definition = callee.definition;
    if (callee.native != nullptr || (definition != nullptr && definition->native)) return assume_the_worst();
    if (definition == nullptr || definition->broken || !seen_.insert(definition).second) return;
    if (definition->is_rule()) return bodies_.push_back(body_of(*definition));
    strategies_.push_back(definition);
  }

  void add(const Called& called, const Pack* within) {
    if (called.function) {
      function_.pure &= called.function->pure;
      function_.reads_context |= called.function->reads_context;
      function_.needs_scope |= called.function->reads_context && called.function->needs_scope;
    } else if (called.strategy != nullptr) {
      add({.definition = called.strategy});
    } else if (called.applied) {
      const Expression expression = callables_.expression_of(called.applied, within);
      if (has_unknown_strategy(expression)) assume_the_worst();
      for (const Callee& callee : workspace_.callees(expression, within)) add(callee);
    } else if (seen_.insert(called.clause).second) {
      for (const Clause* clause : clauses_named_as(*called.clause)) bodies_.push_back(body_of(*clause));
    }
  }

  static bool has_unknown_strategy(const Expression& expression) {
    return (expression.form == Expression::Form::call && expression.term) ||
           std::ranges::any_of(expression.operands, has_unknown_strategy);
  }

  Workspace& workspace_;
  Callables& callables_;
  Function& function_;
  std::unordered_set<const void*> seen_;
  std::vector<Body> bodies_;
  std::vector<const Definition*> strategies_;
};

}  // namespace

std::vector<const Clause*> clauses_named_as(const Clause& first) {
  std::vector<const Clause*> found;
  for (const Clause& clause : first.pack->clauses) {
    if (clause.name == first.name && clause.kind != Clause::Kind::claim && !clause.broken)
      found.push_back(&clause);
  }
  return found;
}

std::vector<std::shared_ptr<const Function>> Callables::functions_of(const Body& body) {
  std::vector<std::shared_ptr<const Function>> functions;
  for (const Called& called : calls_in(body, workspace_.catalog())) {
    auto function = called.function              ? called.function
                    : called.clause != nullptr   ? function_of(*called.clause)
                    : called.strategy != nullptr ? function_of(*called.strategy)
                                                 : function_of(called.applied, body.pack);
    if (std::ranges::count(functions, function) == 0) functions.push_back(std::move(function));
  }
  std::ranges::stable_sort(functions, {}, [](const auto& function) { return function->clauses == nullptr; });
  return functions;
}

std::shared_ptr<const Function> Callables::function_of(const Clause& first) {
  if (const auto known = functions_.find(&first); known != functions_.end()) return known->second;
  auto function = std::make_shared<Function>(
      Function{.name = term::Symbol(first.name), .min_arity = SIZE_MAX, .max_arity = 0});
  for (const Clause* clause : clauses_named_as(first)) {
    if (clause->kind == Clause::Kind::merge) continue;
    const auto runs = static_cast<std::size_t>(
        std::ranges::count(clause->left.children(), term::Kind::meta_run, &Term::kind));
    function->min_arity = std::min(function->min_arity, clause->left.arity() - runs);
    function->max_arity = std::max(function->max_arity, runs != 0 ? SIZE_MAX : clause->left.arity());
  }
  Effects(workspace_, *this, *function).follow({.clause = &first}, first.pack);
  const auto load = [this, &first] {
    const auto held = workspace_.lock();
    Clauses::Rules rules;
    for (const Clause* clause : clauses_named_as(first)) {
      auto rule = std::make_shared<Rule>(rule_of(*clause));
      rule->functions = functions_of(body_of(*clause));
      (clause->kind == Clause::Kind::merge ? rules.merges : rules.clauses).push_back(std::move(rule));
    }
    return rules;
  };
  function->clauses = &clauses_.emplace_back(function->name, first.kind == Clause::Kind::analysis,
                                             function->pure && !function->reads_context, load);
  function->call = [clauses = function->clauses](std::span<const Term> arguments) {
    return clauses->call(arguments);
  };
  return functions_[&first] = std::move(function);
}

std::shared_ptr<const Function> Callables::function_of(const Definition& strategy) {
  if (const auto known = functions_.find(&strategy); known != functions_.end()) return known->second;
  auto function = std::make_shared<Function>(Function{.name = term::Symbol(strategy.name)});
  Effects(workspace_, *this, *function).follow({.strategy = &strategy}, strategy.pack);
  // The strategy may hold the very rule whose condition calls it, so it is planned only when it is called.
  function->call = [this, &strategy, built = std::make_shared<std::atomic<const Strategy<Term>*>>()](
                       std::span<const Term> arguments) {
    const Strategy<Term>* applied = built->load(std::memory_order_acquire);
    if (applied == nullptr)
      built->store(applied = &workspace_.build(workspace_.plan(strategy)), std::memory_order_release);
    return apply_in_condition(*applied, arguments.front());
  };
  function->innermost_of = [this, &strategy]() -> const RuleSet* {
    const Plan* rules = innermost_rules(workspace_.plan(strategy));
    return rules != nullptr ? &workspace_.rule_set(*rules) : nullptr;
  };
  return functions_[&strategy] = std::move(function);
}

std::shared_ptr<const Function> Callables::function_of(const Term& applied, const Pack* within) {
  auto function = std::make_shared<Function>(Function{.name = applied.symbol(),
                                                      .min_arity = applied.arity() + 1,
                                                      .max_arity = applied.arity() + 1,
                                                      .only_computed = true,
                                                      .is_curried = applied.arity() != 0});
  Effects(workspace_, *this, *function).follow({.applied = applied}, within);
  function->call = [this, name = applied.symbol(),
                    within](std::span<const Term> arguments) -> std::optional<Term> {
    const Term strategy = Term::call(name, arguments.first(arguments.size() - 1));
    // A parameter cannot refer to a binder of the program.
    if (strategy.loose() != 0) return std::nullopt;
    auto held = workspace_.lock();
    const Plan& plan = workspace_.planner().plan(expression_of(strategy, within), within);
    held.unlock();
    return apply_in_condition(workspace_.build(plan), arguments.back());
  };
  function->innermost_of = [] { return nullptr; };
  return function;
}

Expression Callables::expression_of(const Term& applied, const Pack* within, std::size_t depth) {
  const support::Place place = within != nullptr ? within->place_of(applied) : support::Place();
  if (applied.is(term::Kind::meta) || applied.is(term::Kind::variable))
    return {.name = "id", .term = applied, .place = place};
  if (!applied.is(term::Kind::call) || depth > max_expression_depth)
    return {.form = Expression::Form::term, .term = applied, .place = place};
  Expression call{.name = std::string(applied.name()),
                  .operands = std::vector<Expression>(applied.arity()),
                  .place = place};
  call.name_place = place;
  const Callee callee = workspace_.catalog().resolve(call, within);
  for (std::size_t index = 0; callee && index < applied.arity(); ++index) {
    const Term& argument = applied[index];
    const bool is_known = argument.loose() == 0 && matching::is_ground(argument);
    call.operands[index] = workspace_.checker().kind_of(callee, index) == ParameterKind::strategy
                               ? expression_of(argument, within, depth + 1)
                               : Expression{.form = Expression::Form::term,
                                            .term = is_known ? argument : Term::integer(1),
                                            .place = place};
  }
  return call;
}

}  // namespace hoist::pack::detail
