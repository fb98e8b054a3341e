#include "machine_plans.hpp"

#include <algorithm>
#include <unordered_set>

#include "hoist/machine/native.hpp"
#include "hoist/match/stack.hpp"
#include "hoist/pack/detail/plan_walk.hpp"
#include "hoist/pack/detail/workspace.hpp"

namespace hoist::pack::detail {
namespace {

using general::Tactic;

/// `norm` has a driver of its own, which the machine could not match on a deep term.
bool machine_lacks(const Plan& plan) {
  using enum Operation;
  constexpr std::array lacking{native, norm, best, size, body, function, argument, saturate, reach, cost};
  // A recursive strategy with terms for parameters may have no end of instances.
  return std::ranges::count(lacking, plan.operation) != 0 || (plan.operation == call && !plan.terms.empty());
}

/// Turns a plan into tactics, each traversal by its equation.
class Lowering {
 public:
  Lowering(Workspace& workspace, bool on_terms) : workspace_(workspace), on_terms_(on_terms) {}

  /// Empty if the plan does not suit the machine.
  std::vector<Tactic> lower_all(const Plan& root) {
    lower(root);
    for (std::size_t next = 0; suits_ && next < calls_.size(); ++next) {
      const auto [number, call] = calls_[next];
      const std::uint32_t body = lower(call->target());
      tactics_[number].operands = {body};
    }
    return suits_ ? std::move(tactics_) : std::vector<Tactic>();
  }

 private:
  using Kind = Tactic::Kind;

  static constexpr std::size_t most_tactics = 2000;
  /// With all names expanded. A larger strategy spends fuel by its size, and so runs step by step.
  static constexpr std::uint64_t most_parts = 100'000;

  struct Lowered {
    std::uint32_t number;
    std::uint64_t parts;
  };

  std::uint32_t add(Kind kind, std::vector<std::uint32_t> operands = {}) {
    tactics_.push_back({kind, std::move(operands)});
    return static_cast<std::uint32_t>(tactics_.size() - 1);
  }

  std::uint32_t lower(const Plan& plan) {
    if (const auto known = lowered_.find(&plan); known != lowered_.end()) return known->second.number;
    suits_ = suits_ && !machine_lacks(plan) && tactics_.size() < most_tactics;
    if (!suits_) return 0;
    Lowered made{0, 1};
    if (plan.operation == Operation::named) {
      made.number = lower(*plan.operands[0]);
    } else {
      made.number = add(Kind::sequence);
      Tactic tactic = tactic_for(plan, made.number);
      tactics_[made.number] = std::move(tactic);
    }
    for (const Plan* operand : plan.operands) {
      if (const auto below = lowered_.find(operand); below != lowered_.end())
        made.parts += below->second.parts;
    }
    suits_ = suits_ && made.parts <= most_parts;
    return (lowered_[&plan] = made).number;
  }

  Tactic tactic_for(const Plan& plan, std::uint32_t self) {
    if (plan.operation == Operation::rules) return {Kind::rules, {}, workspace_.rule_set(plan)};
    if (plan.operation == Operation::call) {
      calls_.emplace_back(self, &plan);
      return {Kind::recursion};
    }
    if (const Plan* choice = innermost_rules(plan)) {
      const RuleSet& rules = workspace_.rule_set(*choice);
      suits_ = suits_ && !(on_terms_ && rules.suits_machine());
      return {Kind::innermost, {}, rules};
    }
    std::vector<std::uint32_t> operands;
    for (const Plan* operand : plan.operands) operands.push_back(lower(*operand));
    const auto count = [&](std::size_t index) {
      return static_cast<std::size_t>(plan.terms[index].as_integer());
    };
    const auto id = [&] { return add(Kind::sequence); };
    const auto fail = [&] { return add(Kind::choice); };
    // clang-format off
    switch (plan.operation) {
      case Operation::id:
      case Operation::sequence: return {Kind::sequence, operands};
      case Operation::fail:
      case Operation::choice: return {Kind::choice, operands};
      case Operation::try_: return {Kind::choice, {operands[0], id()}};
      case Operation::not_: return {Kind::if_then_else, {operands[0], fail(), id()}};
      case Operation::probe: return {Kind::if_then_else, {operands[0], id(), fail()}};
      case Operation::if_then_else: return {Kind::if_then_else, operands};
      case Operation::repeat: return {Kind::repeat, operands};
      case Operation::repeat_n: return {.kind = Kind::repeat_n, .operands = operands, .count = count(0)};
      case Operation::one: return {Kind::one, operands};
      case Operation::some: return {Kind::some, operands};
      case Operation::all: return {Kind::all, operands};
      case Operation::child: return {.kind = Kind::child, .operands = operands, .count = count(0)};
      case Operation::is_call: return {.kind = Kind::is_call, .symbol = plan.terms[0].symbol(), .count = count(1)};
      case Operation::contains: {
        const std::uint32_t search = add(Kind::remembered);
        const std::uint32_t body = equation_of(Operation::topdown, operands[0], search);
        tactics_[search].operands = {body};
        return {Kind::if_then_else, {search, id(), fail()}};
      }
      default: return {Kind::remembered, {equation_of(plan.operation, operands[0], self)}};
    }
    // clang-format on
  }

  std::uint32_t equation_of(Operation traversal, std::uint32_t s, std::uint32_t self) {
    const auto below = [&](Kind how) { return add(how, {self}); };
    // clang-format off
    switch (traversal) {
      case Operation::topdown: return add(Kind::choice, {s, below(Kind::one)});
      case Operation::bottomup: return add(Kind::choice, {below(Kind::one), s});
      case Operation::alltd: return add(Kind::sequence, {s, below(Kind::all)});
      case Operation::allbu: return add(Kind::sequence, {below(Kind::all), s});
      case Operation::stoptd: return add(Kind::choice, {s, below(Kind::all)});
      case Operation::sometd: return add(Kind::choice, {s, below(Kind::some)});
      case Operation::somebu: return add(Kind::choice, {below(Kind::some), s});
      case Operation::downup: return add(Kind::sequence, {s, below(Kind::all), s});
      case Operation::try_all:
        return add(Kind::sequence, {below(Kind::all), add(Kind::choice, {s, add(Kind::sequence)})});
      case Operation::innermost:
        return add(Kind::sequence,
                   {below(Kind::all), add(Kind::repeat, {add(Kind::sequence, {s, below(Kind::all)})})});
      default: suits_ = false; return 0;
    }
    // clang-format on
  }

  Workspace& workspace_;
  bool on_terms_;
  bool suits_ = true;
  std::vector<Tactic> tactics_;
  std::unordered_map<const Plan*, Lowered> lowered_;
  std::vector<std::pair<std::uint32_t, const Plan*>> calls_;
};

/// Code that was shipped comes before any that has to be built.
void load_native_code(general::Code& code, Workspace& workspace) {
  std::string definitions;
  for (const auto& source : {workspace.catalog().registry().native_code(), workspace.native_code()}) {
    if (!source || code.is_native()) continue;
    if (definitions.empty()) definitions = code.definitions();
    code.use(source->load(definitions));
  }
}

}  // namespace

MachinePlan::~MachinePlan() {
  for (const auto& compiled : compiled_) delete compiled.load();
}

std::unique_ptr<general::Code> MachinePlan::compile(bool on_terms) const try {
  std::vector<Tactic> tactics =
      with_stack_room([&] { return Lowering(workspace_, on_terms).lower_all(plan_); });
  if (tactics.empty()) return nullptr;
  return general::Code::compile(std::move(tactics));
} catch (const support::InputError&) {
  return nullptr;  // it is reported if a run comes to that part
}

const general::Code* MachinePlan::code(bool on_terms) const {
  std::atomic<const Compiled*>& kept = compiled_[on_terms ? 1 : 0];
  const Compiled* known = kept.load(std::memory_order_acquire);
  if (known != nullptr) return known->get();
  // Compiling takes the library's lock, and so must hold no other.
  auto made = std::make_unique<Compiled>(compile(on_terms));
  if (*made) load_native_code(**made, workspace_);
  return kept.compare_exchange_strong(known, made.get(), std::memory_order_acq_rel) ? made.release()->get()
                                                                                    : known->get();
}

const MachinePlan* MachinePlans::find(const Plan& plan) {
  const Habits habits = habits_of(plan);
  if (!habits.never_fails || !habits.sweeps || habits.is_foreign || plan.operation == Operation::call)
    return nullptr;
  return &plans_.try_emplace(&plan, plan, workspace_).first->second;
}

MachinePlans::Habits MachinePlans::habits_of(const Plan& plan) {
  if (const auto known = habits_.find(&plan); known != habits_.end()) return known->second;
  Habits habits = work_out(plan);
  habits.is_foreign = machine_lacks(plan) || std::ranges::any_of(plan.operands, [&](const Plan* operand) {
                        return habits_of(*operand).is_foreign;
                      });
  return habits_[&plan] = habits;
}

MachinePlans::Habits MachinePlans::work_out(const Plan& plan) {
  const Habits first = plan.operands.empty() ? Habits() : habits_of(*plan.operands[0]);
  const auto never_fails = [&](const Plan* operand) { return habits_of(*operand).never_fails; };
  switch (plan.operation) {
    case Operation::id:
    case Operation::call:
      return {true, false};
    case Operation::named:
      return first;
    case Operation::all:
      return {first.never_fails, first.sweeps || plan.operands[0]->operation == Operation::call};
    case Operation::try_:
    case Operation::repeat:
    case Operation::stoptd:
      return {true, first.sweeps};
    case Operation::innermost:
    case Operation::try_all:
      return {true, true};
    case Operation::alltd:
    case Operation::allbu:
    case Operation::downup:
      return {first.never_fails, first.never_fails};
    case Operation::choice:
      return {std::ranges::any_of(plan.operands, never_fails), first.sweeps};
    case Operation::sequence: {
      const auto stop = std::ranges::find_if_not(plan.operands, never_fails);
      const auto sweeps = [&](const Plan* operand) { return habits_of(*operand).sweeps; };
      return {stop == plan.operands.end(), std::any_of(plan.operands.begin(), stop, sweeps)};
    }
    default:
      return {};
  }
}

const MachinePlan* machine_for(const Plan& plan, Workspace& workspace, bool on_terms) {
  const auto held = workspace.lock();
  // A user's tree is given every rule of the plan.
  if (!on_terms && workspace.leaves_out_any()) return nullptr;
  return workspace.machine_plans().find(plan);
}

std::vector<std::unique_ptr<general::Code>> compile_parts(const Plan& root, Workspace& workspace) {
  std::vector<std::unique_ptr<general::Code>> parts;
  std::unordered_set<const Plan*> seen;
  walk_plans(root, [&](const Plan& plan, const Plan* /*parent*/) {
    if (!seen.insert(&plan).second) return false;
    const MachinePlan* suited = machine_for(plan, workspace, true);
    std::unique_ptr<general::Code> code = suited != nullptr ? suited->compile(true) : nullptr;
    if (!code) return true;
    parts.push_back(std::move(code));
    return false;
  });
  return parts;
}

}  // namespace hoist::pack::detail
