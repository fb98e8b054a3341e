#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "hoist/core.hpp"
#include "hoist/match/rule.hpp"
#include "hoist/match/subject.hpp"
#include "hoist/term/traversal.hpp"

namespace hoist::pack {

class NativeCode;

/// `r1 <+ r2 <+ …` over rules, compiled to one decision tree. Copies share their state, and threads may
/// share them.
class RuleSet {
 public:
  /// One rule of the choice.
  struct Entry {
    /// The rule.
    std::shared_ptr<const Rule> rule;
    /// The named strategies that were flattened away around the rule, outermost first. Traces show them.
    std::vector<std::string> strategies = {};
  };

  /// How the rules are run.
  struct Options {
    /// Where machine code for the rules comes from (see native.hpp); null interprets them.
    std::shared_ptr<NativeCode> native;
  };

  /// The choice of these rules, in order. Making it is cheap: the tree is built when it is first used, and no
  /// function of a rule is called before that.
  explicit RuleSet(std::vector<Entry> entries, Options options = {});

  /// The first rule that applies at the root.
  [[nodiscard]] Strategy<Term> once() const;
  /// `innermost(once())`. An untraced run of first-order rules builds no term that it rewrites at once,
  /// and never visits a normal form again.
  [[nodiscard]] Strategy<Term> innermost() const;
  /// `norm(once())`. An untraced run copies each node above a step once, and then changes it in place.
  [[nodiscard]] Strategy<Term> norm() const;

  /// Whether an untraced `innermost()` runs on the machine for first-order rules (see docs/engine.md).
  [[nodiscard]] bool suits_machine() const;
  /// Whether it does so on this term, which may be out of reach of the rules that do not suit that machine.
  [[nodiscard]] bool suits_machine_on(const Term& term) const;
  /// The rules that such a term is normalised with. Null if they would be all of them, or too few.
  [[nodiscard]] const RuleSet* first_order_part() const;

  /// Which rule applied, and what it gave.
  struct Applied {
    /// The index of its entry.
    std::size_t rule;
    /// The node that the rule's right side built.
    Subject::Node result;
  };
  /// The first rule that applies at a node of a program that is no `Term`. Spends no fuel and records no
  /// step.
  [[nodiscard]] std::optional<Applied> apply(Subject& subject, Subject::Node node) const;
  /// As `hoist::depth_at`, for such a node.
  [[nodiscard]] Depth depth_at(Subject& subject, Subject::Node node) const;

  /// What `once()` promises.
  [[nodiscard]] Properties properties() const;
  /// The names of the rules, in order.
  [[nodiscard]] std::span<const Name> names() const;
  /// The rules, in order.
  [[nodiscard]] std::span<const Entry> entries() const;

  /// The same rules, without keeping them alive: for a function that their own conditions call.
  [[nodiscard]] RuleSet borrowed() const;

  struct Compiled;
  /// The compiled form, for hoist's own back ends.
  [[nodiscard]] const Compiled& compiled() const { return *compiled_; }

 private:
  std::shared_ptr<const Compiled> compiled_;
};

namespace detail {

template <class P>
Outcome<P> step_inside(std::span<const std::string> strategies, Name rule, const P& before, P& after,
                       Context& context) {
  if (strategies.empty()) return context.step(rule, before, std::move(after));
  NamedSection section(context, Name(strategies.front()));
  Outcome<P> outcome = step_inside(strategies.subspan(1), rule, before, after, context);
  section.leave(outcome.status());
  return outcome;
}

/// Tells observers what the choice that was written would have told them. `rule` is past the last if all
/// failed.
template <class P>
[[gnu::noinline]] Outcome<P> report_choice(std::span<const RuleSet::Entry> entries,
                                           std::span<const Name> names, std::size_t rule, const P& before,
                                           P* after, Context& context) {
  hoist::detail::Reporter::misses(context, names.first(rule), before);
  if (rule == names.size()) return Status::failed;
  return step_inside(entries[rule].strategies, names[rule], before, *after, context);
}

}  // namespace detail
}  // namespace hoist::pack
