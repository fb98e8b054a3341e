#include "hoist/graph/natives.hpp"

#include <algorithm>

#include "compiled.hpp"
#include "subject.hpp"

namespace hoist::graph {
namespace {

Value fold_constants(Site& site) {
  const Folded folded = site.ir().fold(site.value());
  return folded.literal ? site.draft(folded.literal, {}) : folded.value;
}

/// Two values that are one, or constants that are equal.
bool are_interchangeable(Ir& ir, Value left, Value right) {
  return left == right || ir.are_equal_constants(left, right);
}

bool are_twins(Ir& ir, Op left, Op right) {
  if (ir.name(left) != ir.name(right) || ir.operand_count(left) != ir.operand_count(right) ||
      ir.result_count(left) != ir.result_count(right))
    return false;
  for (std::size_t i = ir.operand_count(left); i-- > 0;) {
    if (!are_interchangeable(ir, ir.operand(left, i), ir.operand(right, i))) return false;
  }
  for (std::size_t i = ir.result_count(left); i-- > 0;) {
    if (ir.type(ir.result(left, i)) != ir.type(ir.result(right, i))) return false;
  }
  return ir.attributes(left) == ir.attributes(right) && ir.effects(right) == Effects::none;
}

/// A twin uses every operand, so it is looked for among the users of the one that has the fewest.
Value share_equal(Site& site) {
  constexpr std::size_t most_users = 256;
  Ir& ir = site.ir();
  const Value value = site.value();
  const Op op = ir.definition(value);
  Value rarest;
  std::size_t fewest = most_users + 1;
  for (std::size_t i = ir.operand_count(op); i-- > 0;) {
    const Value operand = ir.operand(op, i);
    const std::size_t count = ir.literal(operand) ? fewest : site.use_count(operand);
    if (count >= fewest) continue;
    rarest = operand;
    fewest = count;
  }
  if (!rarest || fewest < 2 || ir.is_phi(op) || ir.effects(op) != Effects::none) return {};
  for (const Use use : site.uses(rarest)) {
    if (use.user == op || !are_twins(ir, op, use.user)) continue;
    for (std::size_t i = ir.result_count(op); i-- > 0;) {
      // A result that nothing uses may be an optional one, which the twin does not work out.
      const Value other = ir.result(use.user, i);
      if (ir.result(op, i) == value && site.use_count(other) != 0 && ir.dominates(other, op)) return other;
    }
  }
  return {};
}

}  // namespace

Strategy<Term> NativeRule::operator()(const pack::Arguments& arguments) const {
  return hoist::rule<Term>(arguments.name(), [](const Term& /*term*/) { return std::optional<Term>(); });
}

void add_rule(pack::Registry& registry, std::string name, RuleFunction rule) {
  registry.add_rule(std::move(name), {}, NativeRule{std::move(rule)});
}

void register_natives(pack::Registry& registry) {
  registry.add_strategy("greedy", {{pack::ParameterKind::strategy}}, [](const pack::Arguments& arguments) {
    return Strategy<Term>(hoist::innermost(arguments.strategy(0)));
  });
  add_rule(registry, "foldConstants", fold_constants);
  add_rule(registry, "shareEqual", share_equal);
}

pack::Registry registry(pack::Registry base) {
  register_natives(base);
  const auto on_term = [](std::span<const Term> arguments) {
    const Term& written = arguments[0].attribute(CommonAttributes::get().use_count);
    return std::optional(written ? written : Term::integer(1));
  };
  base.add_function(
      {.name = CommonAttributes::get().use_count, .call = on_term, .needs_scope = false, .on_subject = true});
  return base;
}

}  // namespace hoist::graph
