#include "hoist/graph/natives.hpp"

#include "compiled.hpp"
#include "subject.hpp"

namespace hoist::graph {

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
  add_rule(registry, "foldConstants", [](Site& site) { return site.ir().fold(site.value()); });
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
