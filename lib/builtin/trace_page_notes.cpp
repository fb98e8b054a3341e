#include <unordered_map>

#include <hoist/builtin/replay.hpp>
#include <hoist/core.hpp>
#include <hoist/match/matcher.hpp>
#include <hoist/pack/detail/callables.hpp>
#include <hoist/pack/detail/workspace.hpp>

#include "trace_calls.hpp"
#include "trace_trees.hpp"

namespace hoist::builtin {
namespace {

/// Finds what the variables of each step's rule stood for, by matching it again.
class BindingFinder {
 public:
  BindingFinder(trace::Trace& trace, const pack::Library& library, const RunOptions& options)
      : trace_(trace),
        library_(library),
        answers_(trace),
        options_(options),
        player_(trace),
        decoder_(trace.nodes),
        encoder_(trace.nodes, traversal_) {
    options_.state.emplace_back(answers_);
  }

  void add(trace::Moment moment, std::vector<trace::PageNotes::Binding>& bindings) {
    const trace::Event& step = trace_.event_before(moment);
    const auto [entry, is_new] = rules_.try_emplace(step.rule);
    std::optional<Strategy<Term>>& rule = entry->second;
    const std::string& rule_name = trace_.names[step.rule];
    is_backwards_ = rule_name.starts_with('~');
    if (is_new) rule = matching_rule(rule_name.substr(is_backwards_ ? 1 : 0));
    if (!rule) return;
    after_ = decoder_.decode(step.after);
    found_.clear();
    answers_.prefer_those_of(step);
    static_cast<void>(trace::replay(*rule, step, trace_, player_, decoder_, options_));
    for (const auto& [name, value] : found_) {
      if (!name.empty() && value) bindings.push_back({moment, '?' + name, encoder_.encode(value)});
    }
  }

 private:
  /// A strategy that leaves the bindings in `found_`. Nothing for a rule that has no pattern.
  std::optional<Strategy<Term>> matching_rule(const std::string& name) try {
    const bool reads_context = library_.rule(name).properties().reads_context;
    const auto written = library_.rules_in(name);
    if (written.size() != 1) return std::nullopt;
    const auto match = [this, matcher = pack::Matcher(written.front())](const Term& before) {
      const bool on_tree = detail::is_of_mapped_tree(trace_.header);
      const Term& matched = is_backwards_ ? after_ : before;
      // A saturation may have taken any match. Failing one that gives the step's result, the first is shown.
      int tries_left = on_tree ? 1 : 100;
      matcher.for_each_match(on_tree ? detail::as_named_in(matcher.rule(), matched) : matched,
                             [&](const pack::Match& one) {
                               const bool is_taken = one.result == (is_backwards_ ? before : after_);
                               if (is_taken || found_.empty()) found_ = one.bindings;
                               return !is_taken && --tries_left > 0;
                             });
      return true;
    };
    // Only a rule that reads its ancestors should pay for them.
    if (!reads_context) return predicate<Term>(name, match);
    return predicate<Term>(name, [match](const Term& before, Context& /*context*/) { return match(before); });
  } catch (const support::InputError&) {
    return std::nullopt;
  }

  trace::Trace& trace_;
  const pack::Library& library_;
  detail::RecordedAnswers answers_;
  RunOptions options_;
  trace::Player player_;
  Traversal<Term> traversal_;
  trace::Decoder<Term> decoder_;
  trace::Encoder<Term> encoder_;
  std::unordered_map<std::uint32_t, std::optional<Strategy<Term>>> rules_;
  /// Of the step at hand.
  bool is_backwards_ = false;
  Term after_;
  std::map<std::string, Term> found_;
};

template <class Declaration>
trace::PageNotes::Definition as_written(const Declaration& declaration) {
  return {std::string(declaration.extent.text()), declaration.comment, declaration.place.to_string()};
}

}  // namespace

std::optional<trace::PageNotes::Definition> definition_of(const pack::Library& library,
                                                          const std::string& name) try {
  const auto held = library.workspace().lock();
  pack::detail::Catalog& catalog = library.workspace().catalog();
  if (const pack::Clause* first = catalog.find_clause(name, nullptr, {})) {
    trace::PageNotes::Definition all = as_written(*first);
    for (const pack::Clause* clause : pack::detail::clauses_named_as(*first)) {
      if (clause != first) all.text.append("\n").append(clause->extent.text());
    }
    return all;
  }
  const pack::Expression call = pack::detail::parse_expression(support::make_source("<trace>", name));
  const pack::Definition* definition =
      call.form == pack::Expression::Form::call ? catalog.resolve(call, nullptr).definition : nullptr;
  return definition != nullptr ? std::optional(as_written(*definition)) : std::nullopt;
} catch (const support::InputError&) {
  return std::nullopt;
}

trace::PageNotes page_notes(trace::Trace& trace, const pack::Library& library, const RunOptions& options) {
  trace::PageNotes notes;
  for (const std::string& name : trace.names) {
    // A step of a saturation that runs backwards has this mark before its rule.
    if (auto found = definition_of(library, name.substr(name.starts_with('~') ? 1 : 0)))
      notes.definitions.emplace(name, std::move(*found));
  }
  if (!trace.input) return notes;
  BindingFinder finder(trace, library, options);
  for (trace::Moment moment = 1; moment <= trace.events.size(); ++moment) {
    if (trace.event_before(moment).kind == trace::EventKind::step) finder.add(moment, notes.bindings);
  }
  return notes;
}

}  // namespace hoist::builtin
