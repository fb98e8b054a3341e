#include "trace_saturation.hpp"

#include <utility>

#include <hoist/match/detail/attempt.hpp>
#include <hoist/pack/plan.hpp>

namespace hoist::builtin::detail {

std::vector<trace::SaturationGrowth> saturations_of(Context& context) {
  std::vector<trace::SaturationGrowth> all;
  for (const auto& [number, report] : context.local<egraph::Log>().largest) {
    all.push_back({number, std::string(to_string(report.ending)), report.nodes, report.classes});
    for (const egraph::Iteration& iteration : report.iterations) {
      trace::IterationGrowth noted{iteration.nodes, iteration.classes};
      for (const egraph::Growth& growth : iteration.rules)
        noted.rules[std::string(growth.rule.text())] = {growth.applications, growth.nodes};
      all.back().iterations.push_back(std::move(noted));
    }
  }
  return all;
}

std::optional<Strategy<Term>> SaturationSteps::find(const std::string& name, const Term& after) {
  const bool is_backwards = name.starts_with(egraph::backwards_mark);
  const RulePtr& source = written(name.substr(is_backwards ? 1 : 0));
  if (!source) return std::nullopt;
  return hoist::rule<Term>(name, [this, is_backwards, after, source](const Term& before, Context& context) {
    const bool is_right =
        is_backwards ? holds(source, after, before, context) : holds(source, before, after, context);
    return is_right ? std::optional(after) : std::nullopt;
  });
}

auto SaturationSteps::written(const std::string& name) -> const RulePtr& {
  const auto [entry, is_new] = rules_.try_emplace(name);
  try {
    if (is_new) {
      static_cast<void>(library_.rule(name));  // refuses all but the name of one rule
      const std::shared_ptr<const pack::Plan> plan = library_.plan(name);
      if (!plan->entries.empty()) entry->second = plan->entries.front().rule;
    }
  } catch (const support::InputError&) {
    entry->second = nullptr;
  }
  return entry->second;
}

bool SaturationSteps::holds(const RulePtr& rule, const Term& from, const Term& to, Context& context) {
  bool is_found = false;
  pack::matching::for_each_result(
      pack::matching::CompiledRule(*rule), as_seen_by_ != nullptr ? as_seen_by_(*rule, from) : from,
      [&](const Term& built) {
        is_found = is_built_as_ != nullptr ? is_built_as_(built, to) : built == to;
        return !is_found;
      });
  if (is_found || rule->functions.empty()) return is_found;
  if (!std::exchange(has_read_lemmas_, true)) read_lemmas(context);
  return !lemmas_.empty() && egraph::follows(rule, from, to, lemmas_, context);
}

void SaturationSteps::read_lemmas(Context& context) {
  trace::Decoder<Term> decoder(trace_.nodes);
  for (const trace::Event& event : trace_.events) {
    if (event.kind != trace::EventKind::nested) continue;
    const RulePtr& rule = written(trace_.names[event.rule]);
    if (!rule) continue;
    egraph::Lemma lemma{Name(rule->name), decoder.decode(event.before), decoder.decode(event.after)};
    if (holds(rule, lemma.before, lemma.after, context)) lemmas_.push_back(std::move(lemma));
  }
}

}  // namespace hoist::builtin::detail
