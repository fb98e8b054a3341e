#pragma once

#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "hoist/pack/detail/checker.hpp"
#include "hoist/pack/plan.hpp"

namespace hoist::pack::detail {

/// Turns checked expressions into plans. Callers hold `mutex`; a plan's `target` takes it.
class Planner {
 public:
  Planner(Catalog& catalog, Checker& checker, Callables& callables, std::recursive_mutex& mutex)
      : catalog_(catalog), checker_(checker), callables_(callables), mutex_(mutex) {}

  const Plan& plan(const Expression& expression, const Pack* within);
  /// A definition that takes no strategies.
  const Plan& plan(const Definition& definition, std::span<const Term> arguments);
  /// Loading a pack may change what rules are called. The old plans stay valid.
  void forget() { known_.clear(); }

 private:
  /// One argument. Neither is set if the parameter is never used.
  struct Value {
    const Plan* plan = nullptr;
    Term term = {};
  };
  struct Frame {
    const Pack* pack;
    std::span<const std::string> parameters = {};
    std::span<const Value> values = {};
  };

  /// For each definition, how many of its calls one request has put off, then or while its strategy ran.
  using Deferrals = std::unordered_map<const Definition*, std::size_t>;

  void begin(std::shared_ptr<Deferrals> deferrals = std::make_shared<Deferrals>());
  const Plan& expand(const Expression& expression, const Frame& frame);
  const Plan& expand_call(const Expression& call, const Frame& frame);
  static Term evaluate(const Expression& argument, const Expression& call, ParameterKind kind,
                       const Frame& frame);

  const Plan& instance(const Definition& definition, const std::vector<Value>& values,
                       const support::Place& place);
  const Plan& combinator(const Combinator& combinator, std::span<const Value> values,
                         const support::Place& place);
  const Plan& saturation(const Combinator& combinator, const Expression& call, std::span<const Value> values,
                         const Frame& frame);
  const Plan& cost(const Clause& function, const support::Place& place);
  const Plan& native(const Callee& callee, const std::string& name, std::span<const Value> values,
                     const support::Place& place);
  const Plan& rule(const Definition& definition, std::span<const Value> values, const support::Place& place);
  const Plan& strategy(const Definition& definition, const std::vector<Value>& values,
                       const support::Place& place);
  const Plan& deferred(const Definition& definition, const std::vector<Value>& values,
                       const support::Place& place);
  const Plan& all_rules(const Callee& callee, const Expression& call);
  const Plan& choice(const std::vector<const Plan*>& operands, const support::Place& place);
  const Plan& chain(Operation operation, const std::vector<const Plan*>& operands,
                    const support::Place& place);
  const Plan& congruence(const Expression& expression, const std::vector<const Plan*>& operands);

  std::string key_of(Operation operation, const void* callee, std::span<const Value> values);
  [[nodiscard]] const Plan* known(const std::string& key) const;
  static Plan start(Operation operation, std::string_view name, std::span<const Value> values,
                    const support::Place& place);
  const Plan& keep(std::string key, Plan plan);

  Catalog& catalog_;
  Checker& checker_;
  Callables& callables_;
  std::recursive_mutex& mutex_;

  std::deque<Plan> plans_;
  std::unordered_map<std::string, const Plan*> known_;
  std::unordered_map<Term, std::size_t> term_numbers_;
  std::shared_ptr<Deferrals> deferrals_;
  /// The strategies being expanded, how deep the expansion is, and how many plans there were before it.
  std::vector<const Definition*> open_;
  std::size_t depth_ = 0;
  std::size_t plans_at_start_ = 0;
};

}  // namespace hoist::pack::detail
