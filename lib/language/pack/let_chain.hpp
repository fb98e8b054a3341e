#pragma once

// Inlining one `let` renumbers the variables in all of its body, so a chain of them costs its length squared.
// Where nobody can see the terms in between, `norm` makes those steps in one pass.

#include <utility>
#include <vector>

#include "hoist/core/strategy.hpp"
#include "hoist/pack/plan.hpp"
#include "hoist/term/binders.hpp"
#include "hoist/term/traversal.hpp"

namespace hoist::pack::detail {

/// A choice of rules, as the operand of `norm`. `(fun x => body)(value)` counts as a `let` of another kind.
class LetChain : public StrategyBase<LetChain, Term> {
 public:
  LetChain(const Plan& plan, Strategy<Term> rules)
      : rules_(std::move(rules)),
        inline_(inlining(plan, Term::Kind::let)),
        beta_(inlining(plan, Term::Kind::apply)) {}

  [[nodiscard]] bool can_help() const { return !inline_.empty() || !beta_.empty(); }

  Outcome<Term> apply(const Term& node, Context& context) const {
    const hoist::detail::RunState& state = hoist::detail::state_of(context);
    const Name rule = node.is(Term::Kind::let) ? inline_ : beta_;
    const bool is_unseen =
        state.unwatched == &node && state.audience.hearing == hoist::detail::Hearing::nothing;
    if (!is_unseen || rule.empty() || !is_chain(node)) return rules_.apply(node, context);
    // The last link stays, so the head is the same after each of these steps.
    std::vector<Term> values;
    const Term* rest = &node;
    for (; is_chain(*rest); rest = &body_of(*rest)) {
      if (!context.fire(rule)) return Status::stopped;
      values.push_back(term::instantiate(value_of(*rest), values));
    }
    return Outcome<Term>(term::instantiate(*rest, values));
  }
  [[nodiscard]] Properties properties() const { return rules_.properties(); }
  [[nodiscard]] Depth depth_at(const Term& node) const { return rules_.depth_at(node); }
  void describe(Description& out) const { rules_.describe(out); }

 private:
  static bool is_link(const Term& node) {
    return node.is(Term::Kind::let) || (node.is(Term::Kind::apply) && node.arity() == 2 &&
                                        node[0].is(Term::Kind::lambda) && !node[0].parameter_type());
  }
  static const Term& value_of(const Term& link) { return link[link.is(Term::Kind::let) ? 0 : 1]; }
  static const Term& body_of(const Term& link) { return link.is(Term::Kind::let) ? link[1] : link[0][0]; }
  static bool is_chain(const Term& node) {
    return is_link(node) && body_of(node).is(node.kind()) && is_link(body_of(node));
  }

  /// The name of the first rule for nodes of this kind, if all that it does is to inline any link.
  static Name inlining(const Plan& plan, Term::Kind kind) {
    for (const RuleSet::Entry& entry : plan.entries) {
      const Rule& rule = *entry.rule;
      if (!rule.laws.empty() || rule.left.is(Term::Kind::meta)) break;
      if (!rule.left.is(kind)) continue;
      if (!rule.conditions.empty() || !is_link(rule.left)) break;
      const Term value = Term::meta(value_of(rule.left).symbol());
      const term::Symbol body = body_of(rule.left).symbol();
      const bool inlines = value.symbol() != body && value_of(rule.left) == value &&
                           body_of(rule.left) == Term::meta(body, std::vector{Term::variable(0)}) &&
                           rule.right == Term::meta(body, {&value, 1});
      return inlines ? Name(rule.name) : Name();
    }
    return {};
  }

  Strategy<Term> rules_;
  Name inline_;
  Name beta_;
};

}  // namespace hoist::pack::detail
