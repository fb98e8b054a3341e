#include "hoist/pack/library.hpp"

#include <stdexcept>
#include <unordered_set>
#include <utility>

#include "hoist/pack/builder.hpp"
#include "hoist/pack/detail/words.hpp"
#include "hoist/pack/detail/workspace.hpp"

namespace hoist::pack {

Library::Library(Registry registry, LibraryOptions options)
    : workspace_(std::make_shared<detail::Workspace>(std::move(registry), std::move(options))) {}

const Pack& Library::load(const std::string& name_or_path) {
  const auto held = workspace_->lock();
  workspace_->planner().forget();
  return workspace_->catalog().load(name_or_path);
}

const Pack& Library::load_text(const std::string& name, std::string text) {
  const auto held = workspace_->lock();
  workspace_->planner().forget();
  return workspace_->catalog().load_text(name, std::move(text), true);
}

std::vector<SavedPack> Library::save() const {
  const auto held = workspace_->lock();
  return workspace_->catalog().save();
}

void Library::restore(std::span<const SavedPack> packs) {
  const auto held = workspace_->lock();
  workspace_->planner().forget();
  for (const SavedPack& pack : packs) {
    if (pack.text) {
      workspace_->catalog().load_text(pack.name, *pack.text, pack.in_scope);
    } else if (pack.in_scope) {
      workspace_->catalog().load_builtin(pack.name);
    }
  }
}

Strategy<Term> Library::strategy(std::string_view expression, const Pack* within) const {
  return strategy(workspace_->plan(expression, within));
}

Strategy<Term> Library::strategy(const Expression& expression, const Pack& within) const {
  return strategy(*plan(expression, within));
}

Strategy<Term> Library::strategy(const Plan& plan) const {
  return keeping_alive(workspace_->build(plan), plan, workspace_);
}

Strategy<Term> Library::rule(std::string_view step_name) const {
  const Plan& named = workspace_->plan(step_name, nullptr);
  const bool is_rule = named.operation == Operation::native
                           ? named.native->is_rule
                           : named.entries.size() == 1 && named.entries.front().rule->name == named.text;
  if (!is_rule) throw support::InputError("'" + std::string(step_name) + "' is a strategy, not a rule");
  return strategy(named);
}

std::vector<std::shared_ptr<const Rule>> Library::rules_in(std::string_view expression,
                                                           const Pack* within) const {
  std::vector<std::shared_ptr<const Rule>> rules;
  std::unordered_set<const Rule*> seen;
  for (const Plan* part : reachable(workspace_->plan(expression, within))) {
    for (const RuleSet::Entry& entry : part->entries) {
      if (seen.insert(entry.rule.get()).second) rules.emplace_back(workspace_, entry.rule.get());
    }
  }
  return rules;
}

std::shared_ptr<const Rule> Library::instantiate(const Definition& rule,
                                                 std::span<const Term> arguments) const {
  if (!rule.is_rule() || rule.native || arguments.size() != rule.parameters.size()) {
    throw std::invalid_argument("cannot instantiate " + detail::heading_of(rule) + " with " +
                                detail::count_of(arguments.size(), "argument"));
  }
  return {workspace_, workspace_->plan(rule, arguments).entries.front().rule.get()};
}

std::shared_ptr<const Plan> Library::plan(std::string_view expression, const Pack* within) const {
  return {workspace_, &workspace_->plan(expression, within)};
}

std::shared_ptr<const Plan> Library::plan(const Expression& expression, const Pack& within) const {
  const auto held = workspace_->lock();
  return {workspace_, &workspace_->planner().plan(expression, &within)};
}

std::vector<RuleSet> Library::rule_sets(std::string_view expression, const Pack* within) const {
  std::vector<RuleSet> sets;
  for (const Plan* part : workspace_->reachable_with_conditions(workspace_->plan(expression, within))) {
    if (part->operation == Operation::rules) sets.push_back(workspace_->rule_set(*part));
  }
  return sets;
}

std::shared_ptr<const Rule> Library::resolve(Rule rule, const Pack* within) const {
  const auto held = workspace_->lock();
  rule.functions =
      workspace_->callables().functions_of({within, rule.left, rule.right, rule.conditions, rule.is_clause});
  if (within != nullptr) {
    rule.laws = within->laws;
    rule.places = within->places;
  }
  const auto owner = std::make_shared<std::pair<decltype(workspace_), Rule>>(workspace_, std::move(rule));
  return {owner, &owner->second};
}

std::optional<Term> Library::compute(const Term& expression, const Pack* within) const {
  const Term computed = expression.is(term::Form::computed)
                            ? expression
                            : Term::form(term::Form::computed, std::span(&expression, 1));
  const auto rule =
      resolve({.name = "$( )", .left = Term::call("value"), .right = computed, .is_clause = true}, within);
  return Clauses(rule->left.symbol(), false, false, [&] { return Clauses::Rules{{rule}, {}}; }).call({});
}

std::shared_ptr<const Function> Library::function(std::string_view name, const Pack* within) const {
  const auto held = workspace_->lock();
  const Clause* first = workspace_->catalog().find_clause(name, within, {});
  return {workspace_, first != nullptr ? workspace_->callables().function_of(*first).get() : nullptr};
}

std::vector<const Pack*> Library::packs() const {
  const auto held = workspace_->lock();
  return workspace_->catalog().packs_in_scope();
}

std::vector<std::string> Library::names() const {
  const auto held = workspace_->lock();
  return workspace_->catalog().names(nullptr);
}

const Registry& Library::registry() const { return workspace_->catalog().registry(); }

}  // namespace hoist::pack
