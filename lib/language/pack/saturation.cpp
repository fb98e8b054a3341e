#include "hoist/pack/detail/saturation.hpp"

#include <cmath>
#include <limits>
#include <string>
#include <unordered_set>
#include <vector>

#include "hoist/match/functions.hpp"
#include "hoist/pack/detail/plan_walk.hpp"
#include "hoist/pack/detail/words.hpp"
#include "hoist/pack/registry.hpp"
#include "hoist/support/diagnostic.hpp"
#include "hoist/support/nearest_name.hpp"
#include "hoist/term/printer.hpp"

namespace hoist::pack::detail {
namespace {

std::vector<std::shared_ptr<const Rule>> rules_to_saturate(const Plan& plan,
                                                           const std::function<bool(const Rule&)>& admits) {
  std::vector<std::shared_ptr<const Rule>> rules;
  std::unordered_set<const void*> seen;
  walk_plans(*plan.operands.front(), [&](const Plan& part, const Plan* /*parent*/) {
    const Operation operation = part.operation;
    if (operation == Operation::native && part.native->is_rule) {
      throw support::InputError(
          plan.place,
          "the rule '" + part.text +
              "' cannot run on an e-graph: it is written in C++, and so has no pattern to match there",
          "apply it before or after the saturation");
    }
    if (operation != Operation::rules && operation != Operation::choice && operation != Operation::named &&
        operation != Operation::call && operation != Operation::fail) {
      throw support::InputError(plan.place,
                                "a saturation takes a choice of rules, and '" + part.text + "' is none",
                                "join the rules with '<+': each is applied everywhere, and again and again");
    }
    for (const RuleSet::Entry& entry : part.entries) {
      if (seen.insert(entry.rule.get()).second && (!admits || admits(*entry.rule)))
        rules.push_back(entry.rule);
    }
    return seen.insert(&part).second;
  });
  return rules;
}

/// A term that is no number is dearer than any other.
double cost_of(const Term& value) {
  if (value.is(term::Kind::big_integer)) {
    double size = 0;
    for (std::size_t limb = value.limbs().size(); limb-- > 0;)
      size = std::ldexp(size, 64) + static_cast<double>(value.limbs()[limb]);
    return value.is_negative() ? -size : size;
  }
  // This is how `$( )` writes a fraction.
  static const term::Symbol quotient("div");
  if (value.is(quotient, 2) && value[0].is_integer() && value[1].is_integer())
    return cost_of(value[0]) / cost_of(value[1]);
  const std::optional<Term> number = evaluate_constant(value);
  if (number && number->is(term::Kind::integer)) return static_cast<double>(number->as_integer());
  return number && number->is(term::Kind::real) ? number->as_real() : std::numeric_limits<double>::infinity();
}

egraph::Cost cost_named(const Plan& cost, const std::function<Strategy<Term>(const Plan&)>& build) {
  constexpr double none = std::numeric_limits<double>::infinity();
  if (cost.operation == Operation::size) return {};
  if (cost.function) {
    return [function = cost.function](const Term& term, std::span<const double> /*children*/) {
      const std::optional<Term> value = function->call({&term, 1});
      return value ? cost_of(*value) : none;
    };
  }
  if (!build)
    throw support::InputError(
        cost.place,
        "on this kind of tree, a cost is 'size', a function or an analysis, and '" + cost.text + "' is none");
  return [measure = build(cost)](const Term& term, std::span<const double> /*children*/) {
    const RewriteResult<Term> value = measure(term);
    return value ? cost_of(*value) : none;
  };
}

}  // namespace

void set_option(egraph::Options& options, Operation operation, const Term& option,
                const support::Place& place) {
  const std::string name(option.name());
  const Term& value = option[0];
  const auto refuse = [&](const char* wanted) {
    if (value.loose() != 0) return;
    throw support::InputError(place, "the option '" + name + "' takes " + wanted + ", but has '" +
                                         term::print(value, {.limit = 80}) + "'");
  };
  if (name == "iterations" || name == "nodes") {
    if (!value.is(term::Kind::integer) || value.as_integer() < 0) return refuse("a number that is 0 or more");
    (name == "nodes" ? options.nodes : options.iterations) = static_cast<std::size_t>(value.as_integer());
  } else if (name == "backoff" || (name == "shared" && operation == Operation::saturate)) {
    if (value != truth(true) && value != truth(false)) return refuse("true or false");
    (name == "backoff" ? options.backoff : options.shared) = value == truth(true);
  } else {
    std::vector<std::string> known{"iterations", "nodes", "backoff"};
    if (operation == Operation::saturate) known.emplace_back("shared");
    const std::string near = support::did_you_mean(name, known);
    throw support::InputError(place,
                              std::string(operation == Operation::saturate ? "'saturate'" : "'reach'") +
                                  " has no option '" + name + "'",
                              near.empty() ? "its options are " + joined(known, ", ") : near);
  }
}

egraph::Saturation saturation_of(const Plan& plan, const std::function<Strategy<Term>(const Plan&)>& build,
                                 const std::function<bool(const Rule&)>& admits) {
  egraph::Options options{.place = plan.place};
  for (const Term& option : plan.options) set_option(options, plan.operation, option, plan.place);
  if (plan.operation == Operation::reach) options.sketch = plan.terms.front();
  if (plan.operands.size() > 1) options.cost = cost_named(*plan.operands[1], build);
  return egraph::Saturation(rules_to_saturate(plan, admits), std::move(options));
}

}  // namespace hoist::pack::detail
