#include "hoist/match/detail/attempt.hpp"

#include "hoist/core/context.hpp"
#include "search.hpp"

namespace hoist::pack::matching {

Term apply(const CompiledRule& rule, const Term& subject) try {
  if (!rule.is_straight && !may_match(rule, subject)) return {};
  TermNodes nodes;
  return first_result(rule, nodes, subject);
} catch (const GaveUp&) {
  return {};
}

namespace {

std::optional<Subject::Node> node_of(Value result, SubjectNodes& nodes, const CompiledRule& rule) {
  if (result && !result.is_node) result = nodes.import(result.term);
  if (result) return result.node;
  if (Context* context = Context::current(); context != nullptr && nodes.has_refused())
    context->explain(Name(rule.rule.name), "the mapping cannot build its result");
  return std::nullopt;
}

}  // namespace

std::optional<Subject::Node> apply(const CompiledRule& rule, Subject& subject, Subject::Node node) try {
  SubjectNodes nodes(subject);
  return node_of(first_result(rule, nodes, SubjectNodes::at(node)), nodes, rule);
} catch (const GaveUp&) {
  return std::nullopt;
}

void for_each_result(const CompiledRule& rule, Subject& subject, Subject::Node node,
                     const std::function<bool(Subject::Node)>& visit) try {
  SubjectNodes nodes(subject);
  Search search(rule, nodes);
  search.find_all(SubjectNodes::at(node), [&] {
    const std::optional<Subject::Node> result = node_of(search.result(), nodes, rule);
    return result && !visit(*result);
  });
} catch (const GaveUp&) {
  return;
}

void for_each_result(const CompiledRule& rule, const Term& subject,
                     const std::function<bool(const Term&)>& visit) try {
  TermNodes nodes;
  Search search(rule, nodes);
  search.find_all(subject, [&] {
    const Term result = search.result();
    return result && !visit(result);
  });
} catch (const GaveUp&) {
  return;
}

std::optional<Subject::Node> finish(const CompiledRule& rule, Subject& subject,
                                    std::span<const Subject::Node> by_slot) try {
  SubjectNodes nodes(subject);
  Search search(rule, nodes);
  const Scratch<Value, 8> values(by_slot.size());
  rule.left.for_each_part([&](const Pattern& part) {
    if (part.form == Pattern::Form::variable && part.slot < by_slot.size())
      search.bind(part.slot, values[part.slot] = SubjectNodes::at(by_slot[part.slot]));
  });
  return node_of(search.test_and_finish(), nodes, rule);
} catch (const GaveUp&) {
  return std::nullopt;
}

IndexedRule::IndexedRule(const Rule& rule, const engine::Skeleton& skeleton,
                         const engine::Positions& positions)
    : is_exact_(skeleton.is_exact), rule_(rule, is_exact_ ? SIZE_MAX : PatternCompiler::max_parts) {
  is_exact_ = is_exact_ && rule_.is_straight;
  if (!is_exact_) return;
  std::vector<bool> is_bound(rule_.variables.size());
  for (std::vector<std::pair<const Pattern*, std::uint32_t>> pending{{&rule_.left, engine::Positions::root}};
       !pending.empty();) {
    const auto [pattern, position] = pending.back();
    pending.pop_back();
    for (const Pattern& child : pattern->children)
      pending.emplace_back(&child, positions.find_child(position, child.position).value());
    for (const Pattern& alias : pattern->aliases) pending.emplace_back(&alias, position);
    if (const std::uint32_t slot = pattern->is_variable() ? pattern->slot : pattern->twin; slot != no_slot) {
      sources_.push_back({positions[position], slot, rule_.variables[slot].kinds & pattern->kinds,
                          pattern->only_leaves, is_bound[slot]});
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
    if (source.kinds != all_kinds &&
        ((bit_of(at(source).kind()) & source.kinds) == 0 || (source.only_leaves && at(source).arity() != 0)))
      return {};
  }
  if (is_projection_) return at(sources_.back());
  TermNodes nodes;
  Straight straight(rule_, nodes);
  for (const Source& source : sources_) {
    if (!straight.bind(source.slot, at(source))) return {};
  }
  return straight.finish();
} catch (const GaveUp&) {
  return {};
}

}  // namespace hoist::pack::matching
