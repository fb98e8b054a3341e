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

#include "hoist/core/detail/folder.hpp"
#include "hoist/match/detail/tree_subject.hpp"
#include "hoist/pack/builder.hpp"
#include "hoist/pack/library.hpp"

namespace hoist::pack {
namespace detail {

/// A pack's choice of rules, less those that no node of the tree can match.
template <class P>
class TreeRules : public StrategyBase<TreeRules<P>, P> {
 public:
  TreeRules(const Mapping<P>& mapping, const Plan& plan)
      : mapping_(&mapping), plan_(&plan), rules_(usable(mapping, plan)) {}

  Outcome<P> apply(const P& node, Context& context) const {
    TreeSubject<P> subject(*mapping_, hoist::detail::traversal_of<P>(context));
    const std::optional<RuleSet::Applied> applied = rules_.apply(subject, subject.at(node));
    if (context.stopped()) return Status::stopped;
    if (!applied)
      return context.observed() ? report_choice<P>(rules_.entries(), rules_.names(), rules_.names().size(),
                                                   node, nullptr, context)
                                : Status::failed;
    P result = subject.handle(applied->result);
    return report_choice(rules_.entries(), rules_.names(), applied->rule, node, &result, context);
  }

  /// What reads a term's ancestors finds none in a tree.
  [[nodiscard]] Properties properties() const {
    return {rules_.properties().pure, false, rules_.properties().depth};
  }
  [[nodiscard]] Depth depth_at(const P& node) const {
    TreeSubject<P> subject(*mapping_, hoist::detail::traversal_of<P>(*Context::current()));
    return rules_.depth_at(subject, subject.at(node));
  }
  void describe(Description& out) const { out.infix(plan_->text, "", "", plan_->binding); }

 private:
  static std::vector<RuleSet::Entry> usable(const Mapping<P>& mapping, const Plan& plan) {
    std::vector<RuleSet::Entry> entries = plan.entries;
    std::erase_if(entries, [&](const RuleSet::Entry& entry) {
      return !may_match(*entry.rule, TreeSubject<P>::words(mapping));
    });
    return entries;
  }

  const Mapping<P>* mapping_;
  const Plan* plan_;
  RuleSet rules_;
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
/// Patterns are matched on your nodes, and right sides are built of them. Only a subtree that a condition's
/// function reads is also seen as a term. A rule whose left side has a symbol that the mapping lacks never
/// applies.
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
