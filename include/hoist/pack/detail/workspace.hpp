#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <unordered_map>
#include <vector>

#include "hoist/pack/detail/planner.hpp"

namespace hoist::pack::detail {

class MachinePlans;
class TermBuilder;

/// In a run's state, it hears the strategies that conditions apply. The run's own observers do not.
struct ConditionListener {
  Observer<Term>* observer;
};

/// The state that the copies of a library, and their strategies, share.
class Workspace {
 public:
  Workspace(Registry registry, LibraryOptions options);
  Workspace(const Workspace&) = delete;
  Workspace& operator=(const Workspace&) = delete;
  ~Workspace();

  /// Guards all below. Building takes it in its turn, so never hold it around `build`.
  [[nodiscard]] std::unique_lock<std::recursive_mutex> lock() { return std::unique_lock(mutex_); }
  [[nodiscard]] Catalog& catalog() { return catalog_; }
  [[nodiscard]] Callables& callables() { return callables_; }
  [[nodiscard]] Checker& checker() { return checker_; }
  [[nodiscard]] Planner& planner() { return planner_; }
  [[nodiscard]] MachinePlans& machine_plans() { return *machine_plans_; }

  /// These take the lock themselves.
  const Plan& plan(std::string_view expression, const Pack* within);
  const Plan& plan(const Definition& definition, std::span<const Term> arguments = {});
  const RuleSet& rule_set(const Plan& rules);
  /// What a definition's body or conditions call directly.
  std::vector<Callee> callees(const Definition& definition);
  std::vector<Callee> callees(const Body& body);
  std::vector<Callee> callees(const Expression& expression, const Pack* within,
                              std::span<const std::string> parameters = {});
  /// `reachable`, and what the conditions of those rules can run.
  std::vector<const Plan*> reachable_with_conditions(const Plan& root);

  [[nodiscard]] bool leaves_out(const std::string& rule) const;
  [[nodiscard]] bool leaves_out_any() const { return !without_.empty(); }
  [[nodiscard]] const std::shared_ptr<NativeCode>& native_code() const { return rule_options_.native; }

  /// Valid while the workspace lives.
  const Strategy<Term>& build(const Plan& plan);

 private:
  std::recursive_mutex mutex_;
  RuleSet::Options rule_options_;
  std::vector<std::string> without_;
  Catalog catalog_;
  Callables callables_;
  Checker checker_;
  Planner planner_;
  std::unordered_map<const Plan*, RuleSet> rule_sets_;
  std::unique_ptr<MachinePlans> machine_plans_;
  std::unique_ptr<TermBuilder> builder_;
};

}  // namespace hoist::pack::detail
