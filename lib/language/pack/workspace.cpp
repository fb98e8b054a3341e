#include "hoist/pack/detail/workspace.hpp"

#include <atomic>
#include <unordered_set>
#include <utility>

#include "hoist/pack/detail/words.hpp"
#include "term_builder.hpp"

namespace hoist::pack::detail {

Workspace::Workspace(Registry registry, LibraryOptions options)
    : rule_options_(std::move(options.rules)),
      catalog_(std::move(registry), options.keep_builtins,
               [this](const Pack& pack, Errors& errors) { checker_.check(pack, errors); }),
      checker_(catalog_),
      planner_(catalog_, checker_, mutex_,
               [this](const Definition& strategy) { return function_of(strategy); }),
      builder_(std::make_unique<TermBuilder>(*this)) {}

Workspace::~Workspace() = default;

const Plan& Workspace::plan(std::string_view expression, const Pack* within) {
  const Expression parsed = parse_expression(support::make_source("<strategy>", std::string(expression)));
  const auto held = lock();
  return planner_.plan(parsed, within);
}

const Plan& Workspace::plan(const Definition& definition, std::span<const Term> arguments) {
  const auto held = lock();
  return planner_.plan(definition, arguments);
}

const RuleSet& Workspace::rule_set(const Plan& rules) {
  const auto held = lock();
  return rule_sets_.try_emplace(&rules, rules.entries, rule_options_).first->second;
}

const Strategy<Term>& Workspace::build(const Plan& plan) { return builder_->build(plan); }

std::vector<Callee> Workspace::callees(const Expression& expression, const Pack* within,
                                       std::span<const std::string> parameters) {
  const auto held = lock();
  std::vector<Callee> found;
  for (std::vector<const Expression*> pending = {&expression}; !pending.empty();) {
    const Expression& next = *pending.back();
    pending.pop_back();
    if (parameter_index(next, parameters)) continue;
    const Callee callee = next.form == Expression::Form::call ? catalog_.resolve(next, within) : Callee();
    if (callee) found.push_back(callee);
    for (std::size_t index = 0; index < next.operands.size(); ++index) {
      if (!callee || checker_.kind_of(callee, index) == ParameterKind::strategy)
        pending.push_back(&next.operands[index]);
    }
    if (callee.combinator == nullptr) continue;
    for (const Pack* pack : callee.packs) {
      for (const Definition& member : pack->definitions) {
        if (member.is_rule() && member.parameters.empty()) found.push_back({.definition = &member});
      }
    }
  }
  return found;
}

std::vector<Callee> Workspace::callees(const Definition& definition) {
  if (definition.native) return {};
  if (!definition.is_rule()) return callees(definition.body, definition.pack, definition.parameters);
  const auto held = lock();
  std::vector<Callee> found;
  for (const Term& call : condition_calls(definition)) {
    if (!catalog_.functions(call.symbol()).empty()) continue;
    if (const Definition* applied = catalog_.strategy_called(call, definition))
      found.push_back({.definition = applied});
  }
  return found;
}

std::vector<const Plan*> Workspace::reachable_with_conditions(const Plan& root) {
  std::vector<const Plan*> found;
  std::unordered_set<const void*> seen;
  const auto add = [&](const Plan& start) {
    for (const Plan* part : reachable(start)) {
      if (seen.insert(part).second) found.push_back(part);
    }
  };
  add(root);
  for (std::size_t next = 0; next < found.size(); ++next) {  // NOLINT(modernize-loop-convert): it grows
    for (const Plan::Origin& origin : found[next]->origins) {
      for (const Callee& applied : callees(*origin.definition)) {
        if (seen.insert(applied.definition).second) add(plan(*applied.definition));
      }
    }
  }
  return found;
}

void Workspace::infer_effects(const Definition& strategy, Function& function) {
  std::unordered_set<const Definition*> seen = {&strategy};
  const auto assume_the_worst = [&] {
    function.pure = false;
    function.reads_context = true;
  };
  for (std::vector<const Definition*> pending = {&strategy}; !pending.empty();) {
    const Definition& next = *pending.back();
    pending.pop_back();
    if (next.native) return assume_the_worst();
    for (const Term& call : condition_calls(next)) {
      for (const auto& called : catalog_.functions(call.symbol())) {
        function.pure &= called->pure;
        function.reads_context |= called->reads_context;
      }
    }
    for (const Callee& callee : callees(next)) {
      if (callee.native != nullptr) return assume_the_worst();
      if (callee.definition != nullptr && seen.insert(callee.definition).second)
        pending.push_back(callee.definition);
    }
  }
}

std::shared_ptr<const Function> Workspace::function_of(const Definition& strategy) {
  if (const auto known = functions_.find(&strategy); known != functions_.end()) return known->second;
  auto function = std::make_shared<Function>();
  function->name = term::Symbol(strategy.name);
  infer_effects(strategy, *function);
  // The strategy may hold the very rule whose condition calls it, so it is planned only when it is called.
  function->call = [this, &strategy, built = std::make_shared<std::atomic<const Strategy<Term>*>>()](
                       std::span<const Term> arguments) -> std::optional<Term> {
    const Strategy<Term>* applied = built->load(std::memory_order_acquire);
    if (applied == nullptr) built->store(applied = &build(plan(strategy)), std::memory_order_release);
    return with_stack_room([&]() -> std::optional<Term> {
      Context* context = Context::current();
      if (context != nullptr && !context->spend()) return std::nullopt;
      const auto* listener = context != nullptr ? context->find_state<ConditionListener>() : nullptr;
      RewriteResult<Term> result = listener != nullptr
                                       ? run(*applied, arguments.front(), {.observers = {listener->observer}})
                                       : (*applied)(arguments.front());
      if (result.stopped() && context != nullptr) context->stop(result.stop());
      if (!result) return std::nullopt;
      return std::move(*result);
    });
  };
  function->innermost_of = [this, &strategy]() -> const RuleSet* {
    const Plan* rules = innermost_rules(plan(strategy));
    return rules != nullptr ? &rule_set(*rules) : nullptr;
  };
  return functions_[&strategy] = std::move(function);
}

}  // namespace hoist::pack::detail
