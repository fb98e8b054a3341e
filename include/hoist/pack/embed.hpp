#pragma once

// Applies the strategies of packs to your own tree, as it is.

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "hoist/match/mapping.hpp"
#include "hoist/pack/builder.hpp"
#include "hoist/pack/detail/translation.hpp"
#include "hoist/pack/library.hpp"

namespace hoist::pack {
namespace detail {

/// A pack's choice of rules, sorted by the head that they need.
template <class P>
class TreeRules : public StrategyBase<TreeRules<P>, P> {
 public:
  TreeRules(const Mapping<P>& mapping, const Plan& plan) : mapping_(&mapping), plan_(&plan) {
    for (const RuleSet::Entry& entry : plan.entries) {
      std::optional<TreeRule> rule = prepare(entry.rule, Translation<P>::words(mapping));
      if (!rule) continue;
      properties_ = properties_ | rule->properties;
      if (rule->root_word == Shape::none) {
        for (auto& group : by_head_) add(group.second, *rule);
        add(for_other_heads_, *rule);
      } else {
        add(group_for(Translation<P>::head(mapping, rule->root_word)), *rule);
      }
      rules_.emplace_back(std::move(*rule), &entry);
    }
  }

  Outcome<P> apply(const P& node, Context& context) const {
    Traversal<P>& traversal = hoist::detail::traversal_of<P>(context);
    const Group& group = group_of(traversal, node);
    if (group.rules.empty()) return Status::failed;
    Translation<P> translation(*mapping_, traversal);
    for (const std::size_t index : group.rules) {
      const TreeRule& rule = rules_[index].first;
      if (std::optional<P> result = translation.apply(rule, node)) {
        return step_inside(rules_[index].second->strategies, rule.name, node, *result, context);
      }
      if (translation.take_refusal()) context.explain(rule.name, "the mapping cannot build its result");
      if (context.miss(rule.name, node) == Status::stopped) return Status::stopped;
    }
    return Status::failed;
  }
  [[nodiscard]] Properties properties() const { return properties_; }
  [[nodiscard]] Depth depth_at(const P& node) const {
    return group_of(hoist::detail::traversal_of<P>(*Context::current()), node).depth;
  }
  void describe(Description& out) const { out.infix(plan_->text, "", "", plan_->binding); }

 private:
  using Head = typename Mapping<P>::Head;

  struct Group {
    std::vector<std::size_t> rules;
    Depth depth = 0;
  };

  void add(Group& group, const TreeRule& rule) const {
    group.rules.push_back(rules_.size());
    if (rule.properties.depth > group.depth) group.depth = rule.properties.depth;
  }
  Group& group_for(const Head& head) {
    for (auto& group : by_head_) {
      if (group.first == head) return group.second;
    }
    return by_head_.emplace_back(head, for_other_heads_).second;
  }
  const Group& group_of(Traversal<P>& traversal, const P& node) const {
    const Head head = traversal.head(node);
    for (const auto& group : by_head_) {
      if (group.first == head) return group.second;
    }
    return for_other_heads_;
  }

  /// Observers hear the named strategies that were flattened away around the rule.
  static Outcome<P> step_inside(std::span<const std::string> strategies, Name rule, const P& before, P& after,
                                Context& context) {
    if (strategies.empty() || !context.observed()) return context.step(rule, before, std::move(after));
    NamedSection section(context, Name(strategies.front()));
    Outcome<P> outcome = step_inside(strategies.subspan(1), rule, before, after, context);
    section.leave(outcome.status());
    return outcome;
  }

  const Mapping<P>* mapping_;
  const Plan* plan_;
  Properties properties_{true, false, 0};
  std::vector<std::pair<TreeRule, const RuleSet::Entry*>> rules_;
  std::vector<std::pair<Head, Group>> by_head_;
  Group for_other_heads_;
};

template <class P>
class TreeBuilder final : public Builder<P> {
 public:
  TreeBuilder(Mapping<P> mapping, std::shared_ptr<const Plan> plan)
      : mapping_(std::move(mapping)), plan_(std::move(plan)) {}

 private:
  Strategy<P> rules(const Plan& plan) override { return TreeRules<P>(mapping_, plan); }

  std::optional<Strategy<P>> special(const Plan& plan) override {
    if (plan.operation != Operation::best || plan.operands.front()->operation != Operation::size)
      return std::nullopt;
    std::vector<Strategy<P>> candidates;
    for (const Plan* operand : std::span(plan.operands).subspan(1))
      candidates.push_back(this->build(*operand));
    return Strategy<P>(best_of(size_of, std::move(candidates)));
  }

  static double size_of(const P& root) {
    const auto add_up = [](const P& /*node*/, std::span<const double> sizes) {
      double size = 1;
      for (const double each : sizes) size += each;
      return size;
    };
    Traversal<P>& traversal = hoist::detail::traversal_of<P>(*Context::current());
    return hoist::detail::Folder<P, double, decltype(add_up)>(root, add_up, traversal).finish();
  }

  Mapping<P> mapping_;
  std::shared_ptr<const Plan> plan_;  // keeps the library alive
};

}  // namespace detail

/// A strategy expression of the library's packs, for your own tree:
///
///     Strategy<Expr> simplify = pack::embed(library, "innermost(rules)", mapping);
///
/// Patterns are matched on your nodes, and right sides are built of them. Only a subtree that a condition
/// reads is also seen as a term, and so is the redex of a rule with laws, runs, `?f(x)` or a side of over
/// 1,000 nodes. A rule whose left side has a symbol that the mapping lacks never applies.
///
/// Throws `support::InputError` for a right side that the mapping cannot build, and for what only a `Term`
/// has: native rules, `body`, `function`, `argument`, and costs other than `size`.
template <class P>
[[nodiscard]] Strategy<P> embed(const Library& library, std::string_view expression, Mapping<P> mapping) {
  const std::shared_ptr<const Plan> plan = library.plan(expression);
  const auto builder = std::make_shared<detail::TreeBuilder<P>>(std::move(mapping), plan);
  return keeping_alive(builder->build(*plan), *plan, builder);
}

}  // namespace hoist::pack
