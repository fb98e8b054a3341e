#include "hoist/pack/detail/workspace.hpp"

#include <algorithm>
#include <atomic>
#include <unordered_set>
#include <utility>

#include "hoist/pack/detail/words.hpp"
#include "machine_plans.hpp"
#include "term_builder.hpp"

namespace hoist::pack::detail {

Workspace::Workspace(Registry registry, LibraryOptions options)
    : rule_options_(std::move(options.rules)),
      without_(std::move(options.without)),
      catalog_(std::move(registry), options.keep_builtins,
               [this](const Pack& pack, Errors& errors) { checker_.check(pack, errors); }),
      callables_(*this),
      checker_(catalog_, callables_),
      planner_(catalog_, checker_, callables_, mutex_),
      machine_plans_(std::make_unique<MachinePlans>(*this)),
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
  if (const auto known = rule_sets_.find(&rules); known != rule_sets_.end()) return known->second;
  std::vector<RuleSet::Entry> entries = rules.entries;
  std::erase_if(entries, [&](const RuleSet::Entry& entry) { return leaves_out(entry.rule->name); });
  return rule_sets_.try_emplace(&rules, std::move(entries), rule_options_).first->second;
}

bool Workspace::leaves_out(const std::string& rule) const { return std::ranges::count(without_, rule) != 0; }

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
  return callees(body_of(definition));
}

std::vector<Callee> Workspace::callees(const Body& body) {
  const auto held = lock();
  std::vector<Callee> found;
  for (const Called& called : calls_in(body, catalog_)) {
    if (called.strategy != nullptr) found.push_back({.definition = called.strategy});
    if (called.applied)
      std::ranges::copy(callees(callables_.expression_of(called.applied, body.pack), body.pack),
                        std::back_inserter(found));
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
        if (applied.definition != nullptr && applied.definition->parameters.empty() &&
            seen.insert(applied.definition).second)
          add(plan(*applied.definition));
      }
    }
  }
  return found;
}

}  // namespace hoist::pack::detail
