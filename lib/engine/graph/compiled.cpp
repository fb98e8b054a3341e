#include "compiled.hpp"

#include <algorithm>

#include "hoist/pack/detail/saturation.hpp"
#include "hoist/pack/detail/workspace.hpp"
#include "hoist/support/diagnostic.hpp"

namespace hoist::graph {
namespace {

using pack::Operation;

enum class Reach : std::uint8_t { one_value, all_values, either, neither };

Operation operation_on_graphs(const pack::Plan& plan) {
  const bool is_greedy = plan.operation == Operation::native && plan.text.starts_with("greedy(");
  return is_greedy || plan.operation == Operation::innermost ? Operation::norm : plan.operation;
}

Reach reach_of(const Action& action) {
  switch (action.operation) {
    case Operation::rules:
      return Reach::one_value;
    case Operation::native:
      return action.native != nullptr ? Reach::one_value : Reach::neither;
    case Operation::norm:
    case Operation::topdown:
    case Operation::bottomup:
    case Operation::alltd:
    case Operation::allbu:
    case Operation::sometd:
    case Operation::somebu:
    case Operation::try_all:
    case Operation::contains:
      return Reach::all_values;
    case Operation::named:
    case Operation::call:
    case Operation::id:
    case Operation::fail:
    case Operation::sequence:
    case Operation::choice:
    case Operation::try_:
    case Operation::repeat:
    case Operation::repeat_n:
    case Operation::not_:
    case Operation::probe:
    case Operation::if_then_else:
    case Operation::saturate:
    case Operation::reach:
      return Reach::either;
    default:
      return Reach::neither;
  }
}

void check_reach(const Action& action, Reach reach) {
  const pack::Plan& plan = *action.plan;
  const std::string quoted = "'" + plan.text + "'";
  if (reach == Reach::neither)
    throw support::InputError(plan.place, quoted + " cannot be applied to a graph");
  if (reach == Reach::one_value && action.is_on_graph) {
    throw support::InputError(plan.place, quoted + " rewrites one value, and a graph has no root",
                              "say where to apply it, as in greedy(" + plan.text + ")");
  }
  if (reach == Reach::all_values && !action.is_on_graph)
    throw support::InputError(
        plan.place, quoted + " goes over the whole graph, and cannot stand inside another traversal");
}

/// A graph has many regions to saturate, so each gets a smaller e-graph than a term does.
egraph::Saturation saturation_on_graphs(pack::Plan plan) {
  constexpr std::int64_t default_nodes = 500;
  if (std::ranges::none_of(plan.options, [](const Term& option) { return option.name() == "nodes"; }))
    plan.options.push_back(Term::call("nodes", {Term::integer(default_nodes)}));
  return pack::detail::saturation_of(plan, {});
}

/// Changes are journalled only where a failure may follow them.
void work_out_failure(Action& action) {
  const std::span<const Action* const> operands = action.operands;
  const auto any_fails = [](std::span<const Action* const> some) {
    return std::ranges::any_of(some, &Action::can_fail);
  };
  switch (action.operation) {
    case Operation::id:
    case Operation::try_:
    case Operation::repeat:
    case Operation::norm:
    case Operation::try_all:
    case Operation::saturate:
      action.can_fail = false;
      break;
    case Operation::named:
      action.can_fail = any_fails(operands);
      break;
    case Operation::sequence:
      action.can_fail = any_fails(operands);
      action.needs_undo = any_fails(operands.subspan(1));
      break;
    case Operation::choice:
      action.can_fail = std::ranges::all_of(operands, &Action::can_fail);
      break;
    case Operation::alltd:
    case Operation::allbu:
    case Operation::repeat_n:
      action.needs_undo = action.can_fail = any_fails(operands);
      break;
    default:
      break;
  }
}

}  // namespace

RuleChoice::RuleChoice(pack::RuleSet rules) : all(std::move(rules)) {
  for (const pack::RuleSet::Entry& entry : all.entries()) {
    each.emplace_back(std::vector{entry});
    std::optional<RootFinder>& finder = root_finders.emplace_back();
    if (!entry.rule->left.is(term::Kind::list) || entry.rule->left.arity() < 2) continue;
    finder.emplace(entry.rule->left);
    with_several_roots.push_back(each.size() - 1);
  }
}

Pass::Compiled::Compiled(const pack::Library& library, std::string_view expression, bool is_on_graph)
    : library_(library),
      plan_(library.plan(expression)),
      vocabulary_(library.rules_in(expression)),
      root_(&compile(*plan_, is_on_graph)) {}

const Action& Pass::Compiled::target(const Action& call) const {
  const std::lock_guard lock(mutex_);
  return compile(call.plan->target(), call.is_on_graph);
}

const Action& Pass::Compiled::compile(const pack::Plan& plan, bool is_on_graph) const {
  if (const auto done = actions_.find({&plan, is_on_graph}); done != actions_.end()) return done->second;
  Action action{.plan = &plan, .operation = operation_on_graphs(plan), .is_on_graph = is_on_graph};
  if (action.operation == Operation::native && plan.native != nullptr) {
    if (const auto* rule = plan.native->make.target<NativeRule>()) action.native = &rule->function;
  }
  const Reach reach = reach_of(action);
  check_reach(action, reach);
  if (action.operation == Operation::native || action.operation == Operation::named)
    action.name = Name(plan.text);
  if (action.operation == Operation::rules) action.rules.emplace(library_.workspace().rule_set(plan));
  if (pack::detail::is_saturation(action.operation)) action.saturation = saturation_on_graphs(plan);
  for (const pack::Plan* operand :
       reach == Reach::one_value || action.saturation ? std::vector<const pack::Plan*>() : plan.operands)
    action.operands.push_back(&compile(*operand, is_on_graph && reach == Reach::either));
  work_out_failure(action);
  return actions_.emplace(std::pair(&plan, is_on_graph), std::move(action)).first->second;
}

}  // namespace hoist::graph
