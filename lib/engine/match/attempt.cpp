#include "hoist/match/detail/attempt.hpp"

#include <numeric>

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
  tests_kinds_ =
      std::ranges::any_of(sources_, [](const Source& source) { return source.kinds != all_kinds; });
  std::vector<const CompiledCondition*> unused;
  for (const CompiledCondition& condition : rule_.conditions) {
    if (!condition.tests_kind) unused.push_back(&condition);
  }
  const auto height = [](std::size_t sum, const CompiledCondition* one) {
    return sum + one->value.stack_height;
  };
  if (std::ranges::any_of(sources_, &Source::repeats) ||
      std::accumulate(unused.begin(), unused.end(), std::size_t{rule_.right.stack_height}, height) >
          most_plain_operands ||
      !add_plain_steps(rule_.right, unused) || !unused.empty())
    plain_steps_ = {};
  if (!tests_kinds_ && plain_steps_.size() == 1 && plain_steps_[0].action == Builder::Action::variable)
    projection_ = plain_steps_[0].position;
}

bool IndexedRule::add_plain_steps(const Builder& builder, std::vector<const CompiledCondition*>& unused) {
  using Action = Builder::Action;
  plain_steps_.reserve(builder.steps.size());
  for (auto step = builder.steps.begin(); step != builder.steps.end(); ++step) {
    PlainStep plain{step->action, step->count, step->symbol, {}, 0, step->folds};
    if (step->action == Action::integer) {
      plain.integer = step->source.as_integer();
    } else if (step->action == Action::symbol && step->slot == no_slot) {
      if (step->folds != nullptr) ++step;
    } else if (step->action != Action::variable) {
      return false;
    } else if (const auto source = std::ranges::find(sources_, step->slot, &Source::slot);
               source != sources_.end()) {
      plain.position = source->position;
    } else {
      // `?c = value` only names the value, which can be worked out where it is used.
      const auto naming = std::ranges::find_if(unused, [&](const CompiledCondition* condition) {
        const std::optional<Pattern>& name = condition->pattern;
        return name && !condition->is_negated && only_names(*name, rule_) && name->slot == step->slot;
      });
      if (naming == unused.end()) return false;
      const Builder& value = (*naming)->value;
      unused.erase(naming);
      if (!add_plain_steps(value, unused)) return false;
      continue;
    }
    plain_steps_.push_back(plain);
  }
  return true;
}

Term IndexedRule::test_and_build(const Term* const* children) const {
  // Most tries fail at a test of a kind, so those are made before anything else is set up.
  for (const Source& source : std::span(sources_).first(tests_kinds_ ? sources_.size() : 0)) {
    const Term& node = source.in(children);
    if (source.kinds != all_kinds &&
        ((bit_of(node.kind()) & source.kinds) == 0 || (source.only_leaves && node.arity() != 0)))
      return {};
  }
  return plain_steps_.empty() ? bind_and_build(children) : build_plainly(children);
}

Term IndexedRule::build_plainly(const Term* const* children) const {
  std::array<Term, most_plain_operands> stack;
  Term* top = stack.data();
  for (const PlainStep& step : plain_steps_) {
    // The place is empty, or has been moved from, so there is nothing to let go of.
    if (step.action == Builder::Action::variable) {
      new (top) Term(children[step.position.parent][step.position.index]);
    } else if (step.folds != nullptr) {
      top -= step.count;
      if (!fold_integers(step.folds, {top, step.count})) return bind_and_build(children);
    } else if (step.action == Builder::Action::symbol) {
      top -= step.count;
      Term made = term::detail::make_call(step.symbol, {top, step.count});
      new (top) Term(std::move(made));
    } else {
      new (top) Term(Term::integer(step.integer));
    }
    ++top;
  }
  return std::move(stack[0]);
}

Term IndexedRule::bind_and_build(const Term* const* children) const try {
  if (!is_exact_) return matching::apply(rule_, *children[engine::Positions::above_root]);
  TermNodes nodes;
  Straight straight(rule_, nodes);
  for (const Source& source : sources_) {
    if (!straight.bind(source.slot, source.in(children))) return {};
  }
  return straight.finish();
} catch (const GaveUp&) {
  return {};
}

}  // namespace hoist::pack::matching
