#include "hoist/match/detail/attempt.hpp"

#include "hoist/core/context.hpp"
#include "search.hpp"

namespace hoist::pack::matching {

Term apply(const CompiledRule& rule, const Term& subject) try {
  if (!may_match(rule, subject)) return {};
  TermNodes nodes;
  return Search(rule, nodes).apply(subject);
} catch (const GaveUp&) {
  return {};
}

std::optional<Subject::Node> apply(const CompiledRule& rule, Subject& subject, Subject::Node node) try {
  SubjectNodes nodes(subject);
  Value result = Search(rule, nodes).apply(SubjectNodes::at(node));
  if (result && !result.is_node) result = nodes.import(result.term);
  if (result) return result.node;
  if (Context* context = Context::current(); context != nullptr && nodes.has_refused())
    context->explain(Name(rule.rule.name), "the mapping cannot build its result");
  return std::nullopt;
} catch (const GaveUp&) {
  return std::nullopt;
}

IndexedRule::IndexedRule(const Rule& rule, const engine::Skeleton& skeleton,
                         const engine::Positions& positions)
    : is_exact_(skeleton.is_exact), rule_(rule, is_exact_ ? SIZE_MAX : PatternCompiler::max_parts) {
  // Guards belong to the search for a match of a condition's pattern.
  is_exact_ = is_exact_ && std::ranges::none_of(rule_.conditions, [](const CompiledCondition& condition) {
                return condition.pattern && condition.pattern->has_choice;
              });
  if (!is_exact_) return;
  std::vector<bool> is_bound(rule_.variables.size());
  for (std::vector<std::pair<const Pattern*, std::uint32_t>> pending{{&rule_.left, engine::Positions::root}};
       !pending.empty();) {
    const auto [pattern, position] = pending.back();
    pending.pop_back();
    for (const Pattern& child : pattern->children)
      pending.emplace_back(&child, positions.find_child(position, child.position).value());
    if (const std::uint32_t slot = pattern->is_variable() ? pattern->slot : pattern->twin; slot != no_slot) {
      sources_.push_back({positions[position], slot, rule_.variables[slot].kinds, is_bound[slot]});
      is_bound[slot] = true;
    }
  }
  const Builder::Step& last = rule_.right.steps.back();
  is_projection_ = last.action == Builder::Action::variable &&
                   std::ranges::none_of(sources_, &Source::repeats) &&
                   std::ranges::all_of(rule_.conditions, &CompiledCondition::tests_kind);
  if (is_projection_) std::swap(*std::ranges::find(sources_, last.slot, &Source::slot), sources_.back());
}

Term IndexedRule::apply(const Term* const* children) const try {
  const auto at = [&](const Source& source) -> const Term& {
    return children[source.position.parent][source.position.index];
  };
  if (!is_exact_) return matching::apply(rule_, *children[engine::Positions::above_root]);
  // Most tries fail at a test of a kind, so those are made before anything else is set up.
  for (const Source& source : sources_) {
    if (source.kinds != all_kinds && (bit_of(at(source).kind()) & source.kinds) == 0) return {};
  }
  if (is_projection_) return at(sources_.back());
  TermNodes nodes;
  Search search(rule_, nodes);
  for (const Source& source : sources_) {
    if (!source.repeats) {
      search.bind(source.slot, at(source));
    } else if (search.bound(source.slot) != at(source)) {
      return {};
    }
  }
  return search.finish();
} catch (const GaveUp&) {
  return {};
}

}  // namespace hoist::pack::matching
