#include "term_builder.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <stdexcept>
#include <utility>
#include <vector>

#include "hoist/core/analysis.hpp"
#include "hoist/egraph/strategy.hpp"
#include "hoist/match/functions.hpp"
#include "hoist/pack/detail/on_machine.hpp"
#include "hoist/pack/detail/saturation.hpp"
#include "hoist/pack/detail/workspace.hpp"
#include "let_chain.hpp"

namespace hoist::pack::detail {
namespace {

// Sixty strategies that each name the next one twice run for ever, with no rule and no recursion to spend
// fuel. So a named strategy of very many parts spends some itself.
constexpr std::uint64_t most_free_parts = 100'000;
constexpr std::uint64_t parts_for_one_fuel = 10;

class Metered : public StrategyBase<Metered, Term> {
 public:
  Metered(Strategy<Term> body, std::uint64_t fuel) : body_(std::move(body)), fuel_(fuel) {}

  Outcome<Term> apply(const Term& node, Context& context) const {
    if (!context.spend(fuel_)) return Status::stopped;
    return body_.apply(node, context);
  }
  [[nodiscard]] Properties properties() const { return body_.properties(); }
  void describe(Description& out) const { body_.describe(out); }

 private:
  Strategy<Term> body_;
  std::uint64_t fuel_;
};

class IsCall : public StrategyBase<IsCall, Term> {
 public:
  explicit IsCall(const Plan& plan)
      : symbol_(plan.terms[0].symbol()), arity_(static_cast<std::size_t>(plan.terms[1].as_integer())) {}

  Outcome<Term> apply(const Term& node, Context& /*context*/) const {
    return node.is(symbol_, arity_) ? Status::unchanged : Status::failed;
  }
  [[nodiscard]] static Properties properties() { return {true, false, 1}; }
  void describe(Description& out) const { out << "@" << symbol_.name(); }

 private:
  term::Symbol symbol_;
  std::size_t arity_;
};

class PlanArguments final : public Arguments {
 public:
  PlanArguments(const Plan& plan, Workspace& workspace) : plan_(plan), workspace_(workspace) {}

  [[nodiscard]] const std::string& name() const override { return plan_.text; }
  [[nodiscard]] std::size_t size() const override { return plan_.operands.size() + plan_.terms.size(); }
  [[nodiscard]] const Term& term(std::size_t index) const override { return plan_.terms[rank(index, false)]; }
  [[nodiscard]] Strategy<Term> strategy(std::size_t index) const override {
    return workspace_.build(*plan_.operands[rank(index, true)]);
  }
  [[nodiscard]] Strategy<Term> parse(std::string_view expression) const override {
    return workspace_.build(
        workspace_.plan(expression, plan_.definition != nullptr ? plan_.definition->pack : nullptr));
  }
  [[noreturn]] void reject(std::size_t index, std::string message) const override {
    throw support::InputError(plan_.place,
                              "argument " + std::to_string(index + 1) + " of " + plan_.text + ": " + message);
  }

 private:
  [[nodiscard]] bool is_strategy(std::size_t index) const {
    const std::vector<ParameterKind>& kinds = plan_.native->signature.parameters;
    return kinds[std::min(index, kinds.size() - 1)] == ParameterKind::strategy;
  }

  /// The argument's place among those of its own kind.
  [[nodiscard]] std::size_t rank(std::size_t index, bool strategy) const {
    if (index >= size() || is_strategy(index) != strategy) {
      throw std::logic_error(plan_.text + " asks for an argument that its signature does not have");
    }
    std::size_t earlier = 0;
    for (std::size_t other = 0; other < index; ++other) earlier += is_strategy(other) == strategy ? 1 : 0;
    return earlier;
  }

  const Plan& plan_;
  Workspace& workspace_;
};

/// A program of which the strategy makes no number is dearer than any other.
long double cost_by(const Strategy<Term>& measure, const Term& program) {
  std::optional<Mute> mute;
  if (Context* context = Context::current()) mute.emplace(*context);
  const RewriteResult<Term> measured = measure(program);
  const std::optional<Term> cost = measured ? evaluate_constant(*measured) : std::nullopt;
  if (cost && cost->is(term::Kind::integer)) return static_cast<long double>(cost->as_integer());
  if (cost && cost->is(term::Kind::real) && !std::isnan(cost->as_real())) return cost->as_real();
  return std::numeric_limits<double>::infinity();
}

}  // namespace

Strategy<Term> TermBuilder::rules(const Plan& plan) { return workspace_.rule_set(plan).once(); }

std::optional<Strategy<Term>> TermBuilder::special(const Plan& plan) {
  switch (plan.operation) {
    case Operation::named:
      if (const std::uint64_t parts = expanded_parts(plan); parts > most_free_parts) {
        return Strategy<Term>(
            Metered(hoist::named(plan.text, build(*plan.operands[0])), parts / parts_for_one_fuel));
      }
      return std::nullopt;
    case Operation::native:
      return native(plan);
    case Operation::best:
      return cheapest(plan);
    case Operation::is_call:
      return Strategy<Term>(IsCall(plan));
    case Operation::saturate:
    case Operation::reach:
      return egraph::saturate(saturation_of(plan, [this](const Plan& cost) { return build(cost); }));
    case Operation::body:
      return Strategy<Term>(term::body(build(*plan.operands[0])));
    case Operation::function:
      return Strategy<Term>(term::function(build(*plan.operands[0])));
    case Operation::argument:
      return Strategy<Term>(term::argument(build(*plan.operands[0])));
    case Operation::norm:
      if (const LetChain rules(*plan.operands[0], build(*plan.operands[0])); rules.can_help()) {
        return Strategy<Term>(hoist::norm(Strategy<Term>(rules)));
      }
      if (plan.operands[0]->operation == Operation::rules)
        return workspace_.rule_set(*plan.operands[0]).norm();
      return std::nullopt;
    case Operation::innermost:
      if (const Plan* choice = innermost_rules(plan)) return workspace_.rule_set(*choice).innermost();
      return std::nullopt;
    default:
      return std::nullopt;
  }
}

Strategy<Term> TermBuilder::faster(const Plan& plan, Strategy<Term> made) {
  const MachinePlan* suited = machine_for(plan, workspace_, true);
  if (suited == nullptr) return made;
  const auto run = [](const general::Code& code, const Term& term, Context& context) {
    return code.run(term, context);
  };
  const Plan* choice = innermost_rules(plan);
  return OnMachine(*suited, std::move(made), run,
                   choice != nullptr ? &workspace_.rule_set(*choice) : nullptr);
}

std::uint64_t TermBuilder::expanded_parts(const Plan& plan) {
  if (const auto known = expanded_parts_.find(&plan); known != expanded_parts_.end()) return known->second;
  std::uint64_t parts = 1;
  for (const Plan* operand : plan.operands) {
    const std::uint64_t below = expanded_parts(*operand);
    const bool is_metered = operand->operation == Operation::named && below > most_free_parts;
    parts = std::min<std::uint64_t>(parts + (is_metered ? 1 : below), 10 * most_free_parts);
  }
  return expanded_parts_[&plan] = parts;
}

Strategy<Term> TermBuilder::native(const Plan& plan) {
  if (plan.native->is_rule && workspace_.leaves_out(plan.text)) return RuleSet({}).once();
  Strategy<Term> made = plan.native->make(PlanArguments(plan, workspace_));
  if (plan.native->is_rule) return made;
  return hoist::named(plan.text, std::move(made));
}

Strategy<Term> TermBuilder::cheapest(const Plan& plan) {
  std::vector<Strategy<Term>> candidates;
  for (const Plan* candidate : std::span(plan.operands).subspan(1)) candidates.push_back(build(*candidate));
  if (plan.operands[0]->operation == Operation::size) {
    return hoist::best_of([](const Term& program) { return Facts<Term>().of(TreeSize(), program); },
                          std::move(candidates));
  }
  const auto cost = [measure = build(*plan.operands[0])](const Term& program) {
    return cost_by(measure, program);
  };
  return hoist::best_of(cost, std::move(candidates));
}

}  // namespace hoist::pack::detail
