#pragma once

// Which plans run on the general machine, and their code.

#include <array>
#include <atomic>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "hoist/machine/detail/general.hpp"
#include "hoist/pack/plan.hpp"

namespace hoist::pack::detail {

class Workspace;

/// A plan that is compiled when it first runs. Its workspace owns it.
class MachinePlan {
 public:
  /// Use `machine_for`.
  MachinePlan(const Plan& plan, Workspace& workspace) : plan_(plan), workspace_(workspace) {}
  MachinePlan(const MachinePlan&) = delete;
  MachinePlan& operator=(const MachinePlan&) = delete;
  ~MachinePlan();

  /// Null if it turns out not to suit the machine. On terms, neither does a plan of which a part is faster on
  /// the first-order machine. Throws `support::InputError` if native code cannot be built.
  [[nodiscard]] const general::Code* code(bool on_terms) const;
  /// The same, but it is made afresh, and is never native.
  [[nodiscard]] std::unique_ptr<general::Code> compile(bool on_terms) const;

 private:
  using Compiled = std::unique_ptr<general::Code>;

  const Plan& plan_;
  Workspace& workspace_;
  mutable std::array<std::atomic<const Compiled*>, 2> compiled_ = {};
};

/// Null unless the plan looks at the whole of its input, and cannot fail. Any other could be so quick that
/// copying the input would dwarf it.
[[nodiscard]] const MachinePlan* machine_for(const Plan& plan, Workspace& workspace, bool on_terms);

/// The code of the outermost parts of a plan that run on the machine.
[[nodiscard]] std::vector<std::unique_ptr<general::Code>> compile_parts(const Plan& root,
                                                                        Workspace& workspace);

/// A strategy that runs on the machine where it can. `Run` is `optional<Outcome<P>>(code, node, context)`.
template <class P, class Run>
class OnMachine : public StrategyBase<OnMachine<P, Run>, P> {
 public:
  /// `step_by_step` is the same strategy, made of combinators. If it is `innermost` of `rules`, it takes
  /// the terms that suit the first-order machine.
  OnMachine(const MachinePlan& plan, Strategy<P> step_by_step, Run run, const RuleSet* rules = nullptr)
      : plan_(&plan), rules_(rules), step_by_step_(std::move(step_by_step)), run_(std::move(run)) {}

  /// As for any strategy, like the rest.
  Outcome<P> apply(const P& node, Context& context) const {
    bool may_run = general::Code::may_run(context);
    if constexpr (std::is_same_v<P, Term>)
      may_run = may_run && (rules_ == nullptr || !rules_->suits_machine_on(node));
    const general::Code* code = may_run ? plan_->code(std::is_same_v<P, Term>) : nullptr;
    if (code == nullptr) return step_by_step_.apply(node, context);
    if (std::optional<Outcome<P>> outcome = run_(*code, node, context)) return std::move(*outcome);
    const general::StepByStep all_the_way;
    return step_by_step_.apply(node, context);
  }
  [[nodiscard]] Properties properties() const { return step_by_step_.properties(); }
  [[nodiscard]] Depth depth_at(const P& node) const { return step_by_step_.depth_at(node); }
  void describe(Description& out) const { step_by_step_.describe(out); }
  void blame(hoist::detail::Blame& blame) const { step_by_step_.blame(blame); }

 private:
  const MachinePlan* plan_;
  const RuleSet* rules_;
  Strategy<P> step_by_step_;
  Run run_;
};

}  // namespace hoist::pack::detail
