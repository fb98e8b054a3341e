#pragma once

/// \file
/// Applies the strategies of packs to your own tree, as it is.

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "hoist/core/analysis.hpp"
#include "hoist/core/detail/lent_state.hpp"
#include "hoist/egraph/strategy.hpp"
#include "hoist/match/detail/tree_subject.hpp"
#include "hoist/pack/builder.hpp"
#include "hoist/pack/detail/on_machine.hpp"
#include "hoist/pack/detail/saturation.hpp"
#include "hoist/pack/library.hpp"

namespace hoist::pack {

/// Gives the strategy for a call of a native rule or strategy on your own tree, or nothing if it has none.
template <class P>
using TreeNatives = std::function<std::optional<Strategy<P>>(const Plan&)>;

namespace detail {

/// A pack's choice of rules, less those that no node of the tree can match.
template <class P>
class TreeRules : public StrategyBase<TreeRules<P>, P> {
 public:
  TreeRules(const Mapping<P>& mapping, TreeAnalyses<P>& analyses, const Plan& plan, Survey survey)
      : mapping_(&mapping),
        analyses_(&analyses),
        plan_(&plan),
        rules_(usable(survey, plan)),
        reads_context_(survey.reads_context()) {}

  Outcome<P> apply(const P& node, Context& context) const {
    TreeSubject<P> subject(*mapping_, hoist::detail::traversal_of<P>(context), &node, analyses_);
    const std::optional<RuleSet::Applied> applied = rules_.apply(subject, subject.at(node));
    if (context.stopped()) return Status::stopped;
    if (!applied)
      return context.observed() ? report_choice<P>(rules_.entries(), rules_.names(), rules_.names().size(),
                                                   node, nullptr, context)
                                : Status::failed;
    P result = subject.handle(applied->result);
    return report_choice(rules_.entries(), rules_.names(), applied->rule, node, &result, context);
  }

  /// What reads a term's ancestors finds none in a tree, so only the mapping's functions read the context.
  [[nodiscard]] Properties properties() const {
    return {rules_.properties().pure, reads_context_, rules_.properties().depth};
  }
  [[nodiscard]] Depth depth_at(const P& node) const {
    TreeSubject<P> subject(*mapping_, hoist::detail::traversal_of<P>(*Context::current()));
    return rules_.depth_at(subject, subject.at(node));
  }
  void describe(Description& out) const { out.infix(plan_->text, "", "", plan_->binding); }

 private:
  static std::vector<RuleSet::Entry> usable(Survey& survey, const Plan& plan) {
    std::vector<RuleSet::Entry> entries = plan.entries;
    std::erase_if(entries, [&](const RuleSet::Entry& entry) { return !survey.admits(*entry.rule); });
    return entries;
  }

  const Mapping<P>* mapping_;
  TreeAnalyses<P>* analyses_;
  const Plan* plan_;
  RuleSet rules_;
  bool reads_context_;
};

/// The test of the node in `@f(a, b)`.
template <class P>
class TreeIsCall : public StrategyBase<TreeIsCall<P>, P> {
 public:
  TreeIsCall(const Mapping<P>& mapping, const Plan& plan)
      : mapping_(&mapping), plan_(&plan), arity_(static_cast<std::size_t>(plan.terms[1].as_integer())) {
    const Vocabulary& vocabulary = mapping.vocabulary();
    if (vocabulary.is_strict && vocabulary.find(plan.terms[0], arity_) == vocabulary.words().size()) {
      throw support::InputError(plan.place, "the mapping has no node '" + std::string(plan.terms[0].name()) +
                                                "' of arity " + std::to_string(arity_));
    }
  }

  Outcome<P> apply(const P& node, Context& context) const {
    TreeSubject<P> subject(*mapping_, hoist::detail::traversal_of<P>(context));
    const bool is_call =
        subject.arity(subject.at(node)) == arity_ && subject.answers_to(subject.at(node), plan_->terms[0]);
    return is_call ? Status::unchanged : Status::failed;
  }
  [[nodiscard]] Properties properties() const { return {true, false, 1}; }
  void describe(Description& out) const { out << "@" << plan_->terms[0].name(); }

 private:
  const Mapping<P>* mapping_;
  const Plan* plan_;
  std::size_t arity_;
};

/// `saturate` or `reach`, with the rules that some node of the tree can match.
template <class P>
class TreeSaturation : public StrategyBase<TreeSaturation<P>, P> {
 public:
  TreeSaturation(const Mapping<P>& mapping, const Plan& plan, Survey survey)
      : mapping_(&mapping),
        plan_(&plan),
        saturation_(saturation_of(plan, {}, [&](const Rule& rule) { return survey.admits(rule); })) {}

  Outcome<P> apply(const P& node, Context& context) const {
    TreeSubject<P> subject(*mapping_, hoist::detail::traversal_of<P>(context), &node);
    Views views(subject);
    const egraph::Host host{views, [&](Subject::Node replaced) { subject.replace(replaced); }};
    const Term input = views.view(subject.at(node));
    const egraph::Result result = saturation_.run(input, context, &host);
    if (!result.term) return context.stopped() ? Status::stopped : Status::failed;
    if (result.term.identity() == input.identity()) return Status::unchanged;
    subject.replace(subject.at(node));
    const auto program_of = [&](const Term& term) -> std::optional<P> {
      const std::optional<Subject::Node> made = views.import(term);
      if (!made)
        context.stop(StopReason::error, "the mapping cannot build a term that " + plan_->text + " has found",
                     0);
      return made ? std::optional<P>(subject.handle(*made)) : std::nullopt;
    };
    std::optional<P> program = program_of(result.term);
    if (program) egraph::report(result.explanation, node, context, program_of);
    return program && !context.stopped() ? Outcome<P>(std::move(*program)) : Outcome<P>(Status::stopped);
  }
  [[nodiscard]] Properties properties() const { return {true, false, unbounded}; }
  void describe(Description& out) const { out << plan_->text; }

 private:
  const Mapping<P>* mapping_;
  const Plan* plan_;
  egraph::Saturation saturation_;
};

/// A run has no store of facts for a traversal that holds state, so this lends it one.
template <class P>
struct WithFacts : StrategyBase<WithFacts<P>, P> {
  Strategy<P> strategy;

  Outcome<P> apply(const P& node, Context& context) const {
    if (context.find_state<Facts<P>>() != nullptr) return strategy.apply(node, context);
    Facts<P> facts(hoist::detail::traversal_of<P>(context));
    const hoist::detail::LentState lent(context, facts);
    return strategy.apply(node, context);
  }
  [[nodiscard]] Properties properties() const { return strategy.properties(); }
  [[nodiscard]] Depth depth_at(const P& node) const { return strategy.depth_at(node); }
  void describe(Description& out) const { strategy.describe(out); }
  void blame(hoist::detail::Blame& blame) const { strategy.blame(blame); }
};

template <class P>
class TreeBuilder final : public Builder<P> {
 public:
  TreeBuilder(Mapping<P> mapping, std::shared_ptr<const Plan> plan, TreeNatives<P> natives,
              Workspace& workspace)
      : mapping_(std::move(mapping)),
        plan_(std::move(plan)),
        natives_(std::move(natives)),
        workspace_(workspace) {}

 private:
  Strategy<P> rules(const Plan& plan) override {
    return TreeRules<P>(mapping_, *analyses_, plan, Survey(mapping_.vocabulary()));
  }

  std::optional<Strategy<P>> special(const Plan& plan) override {
    if (plan.operation == Operation::native && natives_) return natives_(plan);
    if (plan.operation == Operation::is_call) return Strategy<P>(TreeIsCall<P>(mapping_, plan));
    if (is_saturation(plan.operation))
      return Strategy<P>(TreeSaturation<P>(mapping_, plan, Survey(mapping_.vocabulary())));
    if (plan.operation != Operation::best || plan.operands.front()->operation != Operation::size)
      return std::nullopt;
    std::vector<Strategy<P>> candidates;
    for (const Plan* operand : std::span(plan.operands).subspan(1))
      candidates.push_back(this->build(*operand));
    return Strategy<P>(
        best_of([](const P& program) { return fact_of(TreeSize(), program); }, std::move(candidates)));
  }

  Strategy<P> faster(const Plan& plan, Strategy<P> made) override {
    constexpr bool carries = requires(Traversal<P> & traversal, const P& node) {
      traversal.carry(node, node);
    };
    const Vocabulary& vocabulary = mapping_.vocabulary();
    const bool may_copy = vocabulary.is_transparent && vocabulary.functions.empty() && !carries;
    const MachinePlan* suited = may_copy ? machine_for(plan, workspace_, false) : nullptr;
    if (suited == nullptr) return made;
    const auto run = [this](const general::Code& code, const P& node,
                            Context& context) -> std::optional<Outcome<P>> {
      TreeSubject<P> subject(mapping_, hoist::detail::traversal_of<P>(context), &node);
      std::optional<Outcome<Subject::Node>> outcome = code.run(subject, subject.at(node), context);
      if (!outcome) return std::nullopt;
      return outcome->changed() ? Outcome<P>(P(subject.handle(**outcome))) : Outcome<P>(outcome->status());
    };
    return OnMachine(*suited, std::move(made), run);
  }

  Mapping<P> mapping_;
  std::shared_ptr<TreeAnalyses<P>> analyses_ = std::make_shared<TreeAnalyses<P>>(mapping_);
  std::shared_ptr<const Plan> plan_;  // keeps the library alive
  TreeNatives<P> natives_;
  Workspace& workspace_;
};

}  // namespace detail

/// `registry`, with the mapping's predicates and analyses: for the `Library` that loads packs that call them.
template <class P>
[[nodiscard]] Registry registry_for(const Mapping<P>& mapping, Registry registry = {}) {
  for (const Function& function : mapping.vocabulary().functions) registry.add_function(function);
  return registry;
}

/// `embed`, where `natives` says what the natives that the packs declare do to your tree.
template <class P>
[[nodiscard]] Strategy<P> embed_with_natives(const Library& library, std::string_view expression,
                                             Mapping<P> mapping,
                                             std::type_identity_t<TreeNatives<P>> natives) {
  const std::shared_ptr<const Plan> plan = library.plan(expression);
  const auto builder = std::make_shared<detail::TreeBuilder<P>>(std::move(mapping), plan, std::move(natives),
                                                                library.workspace());
  Strategy<P> strategy = builder->build(*plan);
  if constexpr (!std::is_empty_v<Traversal<P>>) strategy = detail::WithFacts<P>{{}, strategy};
  return keeping_alive(std::move(strategy), *plan, builder);
}

/// Makes a strategy for your own tree from a strategy expression of the library's packs. This whole program
/// derives its mapping; `Mapping` shows one that is written by hand.
///
/// \include typed_ast/main.cpp
///
/// Patterns are matched on your nodes, and right sides are built of them. Only a subtree that a condition's
/// function reads is also seen as a term. A rule whose left side has a symbol that the mapping lacks never
/// applies, unless the mapping is strict. A pack's analyses are kept for each node, as by `fact_of`.
///
/// Throws `support::InputError` for a right side that the mapping cannot build, for an attribute, a predicate
/// or an analysis that it lacks, and for what only a `Term` has: native rules, `body`, `function`,
/// `argument`, and a strategy as a cost.
template <class P>
[[nodiscard]] Strategy<P> embed(const Library& library, std::string_view expression, Mapping<P> mapping) {
  return embed_with_natives(library, expression, std::move(mapping), {});
}

}  // namespace hoist::pack
