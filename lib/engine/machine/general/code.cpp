#include "hoist/core/detail/run_scope.hpp"
#include "hoist/match/detail/large_stack.hpp"
#include "hoist/match/listener.hpp"
#include "hoist/support/diagnostic.hpp"
#include "machine.hpp"

namespace hoist::pack::general {
namespace {

/// With less, a run is short, and whoever set the limit may be counting on each step.
constexpr std::uint64_t least_fuel = 10'000;
constexpr std::size_t bytes_on_own_stack = std::size_t{2} << 20U;
constexpr std::size_t bytes_on_large_stack = std::size_t{512} << 20U;
/// For what the machine calls.
constexpr std::size_t stack_margin = std::size_t{512} << 10U;

thread_local unsigned step_by_step_depth = 0;

/// Starts on the thread's own stack, since moving to the large one costs as much as a short run.
template <class Node, class Run>
std::optional<Outcome<Node>> run_machine(const Program& program, Context& context, const Run& run) {
  using State = Machine::State;
  const auto spending = hoist::detail::RunScope::spending(context);
  const std::uint64_t explanations = hoist::detail::state_of(context).explanations;
  std::optional<Outcome<Node>> outcome;
  State state = State::needs_more_stack;
  const auto attempt = [&](std::size_t stack_bytes) {
    try {
      Machine machine(program, context, hoist::detail::stack_position() - stack_bytes);
      outcome.emplace(run(machine));
      state = machine.state();
    } catch (const std::bad_alloc&) {
      state = State::gave_up;
    }
    if (state != State::running && !context.stopped()) hoist::detail::RunScope::refund(context, spending);
  };
  const std::uintptr_t position = hoist::detail::stack_position();
  if (const std::uintptr_t floor = hoist::detail::thread_stack_floor(position);
      floor != 0 && position > floor + stack_margin)
    attempt(std::min(bytes_on_own_stack, position - floor - stack_margin));
  if (state == State::needs_more_stack && !context.stopped())
    engine::on_large_stack([&] { attempt(std::min(bytes_on_large_stack, engine::large_stack_left() / 2)); });
  hoist::detail::state_of(context).drop_explanation_since(explanations);
  if (context.stopped()) return Outcome<Node>(Status::stopped);
  if (state != State::running) outcome.reset();
  return outcome;
}

/// Copying a term in and out costs more than one pass of rules saves, unless they call functions. A rule that
/// calls `eval` saves nothing, since that works on terms.
bool has_much_to_do(const Tactic& tactic) {
  if (!tactic.rules) return false;
  const auto calls_eval = [](const RuleSet::Entry& entry) {
    return std::ranges::any_of(entry.rule->functions, [](const auto& function) {
      return function->is_standard && function->name.name() == "eval";
    });
  };
  const auto calls_clauses = [](const RuleSet::Entry& entry) {
    return std::ranges::any_of(entry.rule->functions,
                               [](const auto& function) { return function->clauses != nullptr; });
  };
  return (tactic.kind == Tactic::Kind::innermost &&
          !std::ranges::all_of(tactic.rules->entries(), calls_eval)) ||
         std::ranges::any_of(tactic.rules->entries(), calls_clauses);
}

}  // namespace

std::unique_ptr<Code> Code::compile(std::vector<Tactic> tactics) try {
  if (std::ranges::none_of(tactics, has_much_to_do)) return nullptr;
  std::unique_ptr<Program> program;
  engine::on_large_stack([&] { program = translate(std::move(tactics)); });
  // Where the matcher has most of the work, the machine only adds to it.
  const bool pays_off = program && program->compiled_rules >= std::max<std::size_t>(1, program->other_rules);
  return pays_off ? std::make_unique<Code>(std::move(program)) : nullptr;
} catch (const support::InputError&) {
  return nullptr;  // it is reported if a run comes to that rule
}

Code::Code(std::unique_ptr<Program> program) : program_(std::move(program)) {}

Code::~Code() = default;

std::string Code::definitions() const { return generate(*program_); }

void Code::use(const void* module) { program_->module = static_cast<const cells::Module*>(module); }

bool Code::is_native() const { return program_->module != nullptr; }

bool Code::may_run(Context& context) {
  return step_by_step_depth == 0 &&
         hoist::detail::state_of(context).audience.hearing == hoist::detail::Hearing::nothing &&
         CallListener::current() == nullptr && context.fuel_left() >= least_fuel &&
         context.max_depth() >= default_max_depth && !context.stopped();
}

std::optional<Outcome<Term>> Code::run(const Term& term, Context& context) const {
  return run_machine<Term>(*program_, context, [&](Machine& machine) { return machine.run(term); });
}

std::optional<Outcome<Subject::Node>> Code::run(Subject& subject, Subject::Node node,
                                                Context& context) const {
  return run_machine<Subject::Node>(*program_, context,
                                    [&](Machine& machine) { return machine.run(subject, node); });
}

StepByStep::StepByStep() { ++step_by_step_depth; }

StepByStep::~StepByStep() { --step_by_step_depth; }

}  // namespace hoist::pack::general
