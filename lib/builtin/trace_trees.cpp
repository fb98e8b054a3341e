#include "trace_trees.hpp"

#include <algorithm>
#include <set>
#include <unordered_map>
#include <unordered_set>

#include <hoist/core/detail/folder.hpp>
#include <hoist/term/binders.hpp>
#include <hoist/term/printer.hpp>

#include "trace_calls.hpp"
#include "trace_saturation.hpp"

namespace hoist::builtin::detail {
namespace {

/// The symbols that a node answers to beside its own.
std::span<const Term> other_names(const Term& node) {
  static const term::Symbol also("<also>");
  return node.attribute(also) ? node.attribute(also).children() : std::span<const Term>();
}

bool has_label_like(const Term& built, const Term& recorded) {
  if (built.arity() != recorded.arity()) return false;
  if (!built.is(term::Kind::call)) return built.with_attributes({}) == recorded.with_attributes({});
  return built.head() == recorded.head() ||
         std::ranges::count(other_names(recorded), built.head(), &Term::head) != 0;
}

/// A tree gives a new node attributes that the rule does not write, so only those that it does write count.
bool is_built_as(const Term& built, const Term& recorded) {
  std::set<std::pair<const void*, const void*>> seen;
  for (std::vector<std::pair<const Term*, const Term*>> pending = {{&built, &recorded}}; !pending.empty();) {
    const auto [ours, theirs] = pending.back();
    pending.pop_back();
    if (*ours == *theirs || !seen.emplace(ours->identity(), theirs->identity()).second) continue;
    if (!has_label_like(*ours, *theirs)) return false;
    for (const Term& attribute : ours->attributes()) {
      if (!attribute.name().starts_with('<') && theirs->attribute(attribute.symbol()) != attribute[0])
        return false;
    }
    for (std::size_t index = 0; index < ours->arity(); ++index)
      pending.emplace_back(&(*ours)[index], &(*theirs)[index]);
  }
  return true;
}

std::shared_ptr<const pack::Rule> rule_named(const pack::Library& library, const std::string& name) try {
  const auto rules = library.rules_in(name);
  return rules.size() == 1 ? rules.front() : nullptr;
} catch (const support::InputError&) {
  return nullptr;
}

}  // namespace

Term as_named_in(const pack::Rule& rule, const Term& term) {
  std::unordered_set<std::uint32_t> mentioned;
  term::for_each_subterm(rule.left, [&](const Term& part, std::uint32_t /*binders*/) {
    mentioned.insert(part.head());
    return true;
  });
  const auto combine = [&](const Term& node, std::span<const Term> children) {
    std::vector<Term> parts(children.begin(), children.end());
    for (const Term& name : other_names(node)) {
      if (name.is_symbol() && mentioned.contains(name.head()) && !mentioned.contains(node.head()))
        return Term::call(name.symbol(), parts).with_attributes(node.attributes());
    }
    return std::ranges::equal(parts, node.children(), {}, &Term::identity, &Term::identity)
               ? node
               : node.rebuild(parts);
  };
  Traversal<Term> traversal;
  return hoist::detail::Folder<Term, Term, decltype(combine)>(term, combine, traversal).finish();
}

trace::Verdict verify_on_tree(trace::Trace& trace, const pack::Library& library, RunOptions options) {
  RecordedAnswers answers(trace);
  options.state.emplace_back(answers);
  const bool has_several_names = std::ranges::any_of(trace.nodes.forms(), [](const trace::Form& form) {
    return form.data.find("<also>") != std::string::npos;
  });
  trace::Decoder<Term> decoder(trace.nodes);
  std::unordered_map<std::uint32_t,
                     std::pair<std::shared_ptr<const pack::Rule>, std::optional<Strategy<Term>>>>
      rules;
  std::size_t without_rule = 0;
  SaturationSteps steps(trace, library, is_built_as, has_several_names ? as_named_in : nullptr);

  const auto check = [&](const trace::Event& event, trace::Player& /*player*/) -> std::string {
    if (event.kind == trace::EventKind::edit) return "";
    const auto [entry, is_new] = rules.try_emplace(event.rule);
    auto& [written, rule] = entry->second;
    if (is_new && (written = rule_named(library, trace.names[event.rule])))
      rule = library.strategy(trace.names[event.rule]);
    const Term before = decoder.decode(event.before);
    const Term after = decoder.decode(event.after);
    answers.prefer_those_of(event);
    const std::optional<Strategy<Term>> searched = steps.find(trace.names[event.rule], after);
    if (!rule && searched)
      return run(*searched, before, options) ? "" : "the rule does not lead back from the step's result";
    if (!rule) {
      ++without_rule;
      return "";
    }
    const trace::detail::UnderAncestors<Term> placed{{}, &*rule, {}, event.fresh_names};
    const RewriteResult<Term> result =
        run(placed, has_several_names ? as_named_in(*written, before) : before, options);
    if (result && is_built_as(*result, after)) return "";
    if (!result.stopped() && searched && run(*searched, before, options)) return "";
    const auto text = [](const Term& term) { return trace::printable(term::print(term, {.limit = 1000})); };
    if (result.stopped()) return "the rule was stopped: " + trace::printable(result.failure().message());
    if (!result) return "the rule does not apply to " + text(before);
    return "the rule gives another result\n  on:       " + text(before) + "\n  recorded: " + text(after) +
           "\n  it gives: " + text(*result);
  };
  trace::Verdict verdict = trace::detail::verify_events(trace, check);
  verdict.without_rule = without_rule;
  return verdict;
}

}  // namespace hoist::builtin::detail
