// A choice of rules on a program that is no term.

#include "compiled_rules.hpp"
#include "hoist/match/listener.hpp"

namespace hoist::pack {
namespace {

/// Calls `attempt` for each rule that the decision tree does not rule out, in order, until it returns true.
template <class Attempt>
bool for_each_candidate(const RuleSet::Compiled& rules, Subject& subject, Subject::Node root,
                        const Attempt& attempt) {
  std::array<Subject::Node, 128> few;  // NOLINT(*-member-init): an entry is set before it is read
  std::vector<Subject::Node> many(rules.positions.size() > few.size() ? rules.positions.size() : 0);
  Subject::Node* nodes = many.empty() ? few.data() : many.data();
  // The tree follows one name of each node. From a node with several on, every rule that is left is tried.
  bool is_ambiguous = false;
  std::uint32_t untried = 0;
  const auto shape_at = [&](std::uint32_t position, engine::Position place) {
    const Subject::Node node = nodes[position] =
        position == engine::Positions::root ? root : subject.child(nodes[place.parent], place.index);
    const std::uint32_t head = subject.members(node).empty() ? subject.head(node) : Subject::several_names;
    is_ambiguous = is_ambiguous || head == Subject::several_names;
    if (is_ambiguous) return engine::Shape{Subject::nameless};
    return head >= term::Symbol::first_id ? engine::Shape{head, false, subject.arity(node)}
                                          : engine::Shape::of(subject.label(node));
  };
  bool is_done = false;
  rules.step_code().packed.walk(shape_at, [&](std::uint32_t rule) {
    if (is_ambiguous) return true;
    untried = rule + 1;
    return is_done = attempt(rule);
  });
  // A subject may refuse a right side, so that a rule which the tree takes to be certain fails.
  const bool was_certain = untried > 0 && rules.skeletons[untried - 1].is_certain;
  while (!is_done && (is_ambiguous || was_certain) && untried < rules.entries.size())
    is_done = attempt(untried++);
  return is_done;
}

}  // namespace

const std::vector<engine::DirectRule>& RuleSet::Compiled::direct_rules() const {
  return direct_rules_.get([this] {
    auto rules = std::make_unique<std::vector<engine::DirectRule>>();
    for (const matching::IndexedRule& rule : step_code().rules) rules->emplace_back(rule.compiled());
    return rules;
  });
}

std::optional<RuleSet::Applied> RuleSet::apply(Subject& subject, Subject::Node node) const {
  Context* context = Context::current();
  std::optional<Applied> applied;
  for_each_candidate(*compiled_, subject, node, [&](std::uint32_t rule) {
    using Verdict = engine::DirectRule::Verdict;
    Subject::Node made = 0;
    const Verdict verdict = compiled_->direct_rules()[rule].apply(subject, node, made);
    if (verdict == Verdict::applies) applied = {compiled_->written_as[rule], made};
    if (verdict != Verdict::unknown) return applied.has_value();
    std::optional<CallListener::Frame> attempt;
    if (context != nullptr && context->observed() && CallListener::current() != nullptr)
      attempt.emplace(*CallListener::current(), *compiled_->entries[rule].rule, Term());
    std::optional<Mute> mute;
    if (context != nullptr) mute.emplace(*context);
    if (const auto result = matching::apply(compiled_->step_code().rules[rule].compiled(), subject, node))
      applied = {compiled_->written_as[rule], *result};
    if (attempt && applied) attempt->succeed({});
    if (context == nullptr || !context->stopped()) return applied.has_value();
    static_cast<void>(context->miss(compiled_->names[rule], node));  // so that the stop names this rule
    return true;
  });
  return applied;
}

Depth RuleSet::depth_at(Subject& subject, Subject::Node node) const {
  const std::uint32_t head = subject.head(node);
  const Depth depth =
      head == Subject::several_names ? compiled_->properties.depth : compiled_->depth_for(head);
  const auto is_unbounded = [&](std::uint32_t rule) { return compiled_->skeletons[rule].depth == unbounded; };
  return depth != unbounded || for_each_candidate(*compiled_, subject, node, is_unbounded)
             ? depth
             : compiled_->bounded_depth;
}

std::span<const Name> RuleSet::names() const { return compiled_->written_names; }

Properties RuleSet::properties() const { return compiled_->properties; }

}  // namespace hoist::pack
