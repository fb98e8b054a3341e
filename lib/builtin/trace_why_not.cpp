#include <algorithm>
#include <set>
#include <sstream>
#include <unordered_set>
#include <utility>
#include <vector>

#include <hoist/builtin/replay.hpp>
#include <hoist/core.hpp>
#include <hoist/lint/explain.hpp>
#include <hoist/match/near_miss.hpp>
#include <hoist/term/printer.hpp>

#include "trace_calls.hpp"
#include "trace_trees.hpp"

namespace hoist::builtin {
namespace {

using trace::printable;

/// Where a rule stands in one program.
struct RuleFindings {
  pack::NearMisses places;
  /// A native rule's search does not follow sharing, and so has a limit.
  bool cut_short = false;

  [[nodiscard]] std::size_t best_score() const {
    return places.misses.empty() ? 0 : places.misses.front().score;
  }
};

/// A native rule has no pattern to take apart, but may give a reason for failing.
RuleFindings find_native(const Strategy<Term>& rule, const Term& program, std::size_t max_places) {
  static constexpr std::size_t most_subterms = 2'000'000;
  RuleFindings found;
  std::size_t visited = 0;
  const auto visit = [&](const Term& subterm, Context& context) {
    const RewriteResult<Term> result = rule(subterm);
    if (result.changed()) {
      if (found.places.match_count++ < max_places)
        found.places.matches.push_back(pack::site_in(context, subterm));
    } else if (result.failed() && found.places.misses.size() < max_places &&
               !result.failure().reason().empty()) {
      found.places.misses.push_back(
          {.site = pack::site_in(context, subterm), .message = result.failure().reason(), .score = 1});
    }
    found.cut_short = ++visited == most_subterms;
    return found.cut_short;
  };
  static_cast<void>(topdown(predicate<Term>("why-not", visit))(program));
  return found;
}

/// `inside step 3: r at 0.1`, for the tree of calls that has this one.
std::string where_called(const trace::Trace& trace, trace::CallId id) {
  while (trace.calls[id].depth > 0) --id;
  const auto step = std::ranges::find(trace.events, std::optional(id), &trace::Event::call);
  if (step != trace.events.end()) return "inside " + trace.describe(*step);
  return "inside an attempt of " + printable(trace.names[trace.calls[id].name]) + " (line " +
         std::to_string(trace.calls[id].line) + ')';
}

/// The calls that `is_wanted`, those that lie deepest first.
template <class IsWanted>
std::vector<trace::CallId> deepest_calls(const trace::Trace& trace, const IsWanted& is_wanted) {
  std::vector<trace::CallId> found;
  for (trace::CallId id = 0; id < trace.calls.size(); ++id) {
    if (is_wanted(trace.calls[id])) found.push_back(id);
  }
  std::ranges::stable_sort(found, std::greater(), [&](trace::CallId id) { return trace.calls[id].depth; });
  return found;
}

std::uint64_t count_in(const std::map<std::string, std::uint64_t>& counts, const std::string& name) {
  return counts.contains(name) ? counts.at(name) : 0;
}

std::string why_no_value(const trace::Trace& trace, const std::string& name, std::size_t max_places) {
  std::string text = printable(name) + ": called " + std::to_string(count_in(trace.ending.called, name)) +
                     ", without a value " + std::to_string(count_in(trace.ending.failed, name)) + '\n';
  const auto calls = deepest_calls(trace, [&](const trace::Call& call) {
    return call.kind != trace::CallKind::rule && call.finished && !call.succeeded &&
           trace.names[call.name] == name;
  });
  for (std::size_t rank = 0; rank < std::min(calls.size(), max_places); ++rank) {
    text += "  " + std::to_string(rank + 1) + ". " + trace.describe(trace.calls[calls[rank]], 60) +
            "\n     " + where_called(trace, calls[rank]) + '\n';
  }
  return text;
}

class RuleInquiry {
 public:
  RuleInquiry(trace::Trace& trace, const pack::Library& library, std::string name,
              const WhyNotOptions& options)
      : trace_(trace),
        library_(library),
        options_(options),
        name_(std::move(name)),
        rule_(library.rule(name_)),
        player_(trace),
        decoder_(trace.nodes) {
    const auto written = library.rules_in(name_);
    if (!written.empty()) written_ = written.front();
  }

  std::string report() {
    describe_counts();
    const trace::Moment moment = moment_of_interest();
    const RuleFindings there = find_at(moment);
    describe(title_of(moment), there, moment);
    if (moment != 0 && !options_.step && there.places.match_count == 0) {
      RuleFindings at_first = find_at(0);
      if (at_first.places.match_count > 0) at_first.places.misses.clear();
      if (at_first.best_score() > there.best_score() || (at_first.places.match_count > 0 && fired_ == 0)) {
        describe(title_of(0), at_first, 0);
      }
    }
    describe_nested_steps();
    // A call may have succeeded by another rule.
    if (written_ && !describe_misses_in_calls(false) && fired_ == 0) describe_misses_in_calls(true);
    describe_rivals();
    return out_.str();
  }

 private:
  /// A failed run takes all its steps back, but it failed on the program that they had made.
  [[nodiscard]] trace::Moment moment_of_interest() const {
    if (options_.step) return trace_.after_step(*options_.step);
    if (trace_.ending.outcome != trace::RunOutcome::failure) return trace_.last;
    auto moment = static_cast<trace::Moment>(trace_.events.size());
    while (moment > 0 && trace_.event_before(moment).kind == trace::EventKind::nested) --moment;
    return moment;
  }

  [[nodiscard]] std::string title_of(trace::Moment moment) const {
    if (moment == 0) return "the input";
    const trace::Event& event = trace_.event_before(moment);
    if (event.undone) return "the last program before the strategy failed";
    const bool is_result = moment == trace_.last && trace_.result;
    return is_result ? "the result" : "the program after step " + std::to_string(event.step);
  }

  [[nodiscard]] bool is_own(const trace::Event& event) const {
    return event.kind == trace::EventKind::step && trace_.names[event.rule] == name_;
  }

  RuleFindings find_at(trace::Moment moment) {
    player_.go_to(moment);
    const Term& program = decoder_.decode(player_.program());
    if (!written_) return find_native(rule_, program, options_.max_places);
    const Term seen =
        detail::is_of_mapped_tree(trace_.header) ? detail::as_named_in(*written_, program) : program;
    return {pack::find_near_misses(written_, seen, {options_.max_places, options_.max_places})};
  }

  void describe_counts() {
    std::size_t undone = 0;
    for (const trace::Event& event : trace_.events) {
      if (!is_own(event)) continue;
      ++fired_;
      if (event.undone) ++undone;
    }
    for (trace::CallId id = 0; id < trace_.calls.size(); ++id) {
      const trace::Call& call = trace_.calls[id];
      if (call.kind == trace::CallKind::rule && call.depth > 0 && call.succeeded &&
          trace_.names[call.name] == name_)
        nested_.push_back(id);
    }
    fired_ += nested_.size();
    out_ << printable(name_) << ": ";
    if (trace_.ending.outcome != trace::RunOutcome::incomplete) {
      const auto tried = trace_.ending.tried.find(name_);
      out_ << "tried " << (tried == trace_.ending.tried.end() ? 0 : tried->second) << ", ";
    }
    out_ << "fired " << fired_ << ", undone " << undone;
    if (!nested_.empty()) out_ << " (" << nested_.size() << " fired inside other rules)";
    out_ << '\n';
    for (const trace::SaturationGrowth& saturation : trace_.ending.saturations) {
      std::uint64_t applications = 0;
      for (const trace::IterationGrowth& iteration : saturation.iterations)
        applications += iteration.rules.contains(name_) ? iteration.rules.at(name_).applications : 0;
      if (applications == 0) continue;
      out_ << "in saturation " << saturation.number << ": applied " << applications
           << "; only the steps that lead to its result are in the trace\n";
    }
  }

  void describe_miss(const pack::NearMiss& miss) {
    out_ << "     " << printable(miss.message) << '\n';
    for (const std::string& cause : miss.causes) out_ << "     " << printable(cause) << '\n';
  }

  void describe_nested_steps() {
    if (!nested_.empty()) out_ << "\nit fired inside other rules:\n";
    for (const trace::CallId id : std::span(nested_).first(std::min(nested_.size(), options_.max_places))) {
      out_ << "  " << trace_.describe(trace_.calls[id], 60) << "\n     " << where_called(trace_, id) << '\n';
    }
    if (nested_.size() > options_.max_places)
      out_ << "  and " << nested_.size() - options_.max_places << " more\n";
  }

  /// Looks in the calls of strategies that succeeded, or in those that failed. Tells whether it found a miss.
  bool describe_misses_in_calls(bool succeeded) {
    static constexpr std::size_t most_calls = 1000;
    const auto has_outcome = [&](const trace::Call& call) {
      return call.kind == trace::CallKind::strategy && call.finished && call.succeeded == succeeded;
    };
    std::unordered_set<trace::NodeId> seen;
    std::vector<std::pair<trace::CallId, pack::NearMiss>> misses;
    for (const trace::CallId id : deepest_calls(trace_, has_outcome)) {
      const trace::Call& call = trace_.calls[id];
      if (seen.size() == most_calls) break;
      if (!call.input || trace_.nodes.children(*call.input).empty() || !seen.insert(*call.input).second ||
          !can_try(trace_.names[call.name]))
        continue;
      pack::NearMisses found = pack::find_near_misses(
          written_, decoder_.decode(trace_.nodes.children(*call.input).back()), {1, 0});
      if (!found.misses.empty()) misses.emplace_back(id, std::move(found.misses.front()));
      // The callers of a call that failed would only repeat its cause, each at greater cost.
      if (!misses.empty() && !misses.back().second.causes.empty()) break;
    }
    const auto is_of_shape = [](const auto& miss) {
      return miss.second.reason == pack::NearMiss::Reason::shape;
    };
    if (!std::ranges::all_of(misses, is_of_shape)) std::erase_if(misses, is_of_shape);
    for (std::size_t rank = 0; rank < std::min(misses.size(), options_.max_places); ++rank) {
      if (rank == 0) out_ << "\nin the strategies that rules called:\n";
      out_ << "  " << rank + 1 << ". " << trace_.describe(trace_.calls[misses[rank].first], 60) << "\n     ";
      describe_site(misses[rank].second.site);
      describe_miss(misses[rank].second);
    }
    return !misses.empty();
  }

  /// Whether a strategy has this rule, as far as its name tells.
  bool can_try(const std::string& strategy) const try {
    return std::ranges::count(library_.rules_in(strategy), name_, &pack::Rule::name) != 0;
  } catch (const support::InputError&) {
    return true;
  }

  void describe_site(const pack::Site& site) {
    static constexpr std::size_t longest_path = 40;
    const std::size_t skipped = site.path.size() - std::min(site.path.size(), longest_path);
    out_ << "at " << (site.path.empty() ? "root" : skipped > 0 ? "…" : "");
    for (std::size_t level = skipped; level < site.path.size(); ++level) {
      out_ << (level > skipped ? "." : "") << site.path[level];
    }
    out_ << ": " << printable(term::print(site.subterm, {.scope = site.scope, .limit = 160})) << '\n';
  }

  /// The first kept step after `moment` that is at the path, above it or below it.
  [[nodiscard]] const trace::Event* first_step_touching(const std::vector<std::size_t>& path,
                                                        trace::Moment moment) const {
    for (const trace::Moment later : trace_.steps) {
      if (later <= moment) continue;
      const trace::Event& event = trace_.event_before(later);
      const std::vector<std::uint32_t> start =
          trace_.paths.values(trace_.paths.prefix(event.path, path.size()));
      if (std::equal(start.begin(), start.end(), path.begin())) return &event;
    }
    return nullptr;
  }

  std::string fate_of(const pack::Site& match, trace::Moment moment) {
    for (const trace::Event& event : trace_.events) {
      if (!is_own(event) || decoder_.decode(event.before) != match.subterm ||
          !std::ranges::equal(trace_.paths.values(event.path), match.path)) {
        continue;
      }
      if (!event.undone) return "it fires there at step " + std::to_string(event.step);
      return "it fired there (line " + std::to_string(event.line) +
             "), but that branch of the strategy was undone";
    }
    for (const trace::CallId id : nested_) {
      const std::optional<trace::NodeId> input = trace_.calls[id].input;
      if (input && decoder_.decode(*input) == match.subterm)
        return "it fires on such a term " + where_called(trace_, id);
    }
    if (const trace::Event* spoiler = first_step_touching(match.path, moment)) {
      return "the strategy did not try it there before " + trace_.describe(*spoiler);
    }
    const bool cut_off = trace_.ending.outcome > trace::RunOutcome::failure && moment == trace_.last;
    return cut_off ? "the run ended before the strategy looked there"
                   : "the strategy never looked there with this rule";
  }

  void describe(const std::string& title, const RuleFindings& found, trace::Moment moment) {
    const pack::NearMisses& places = found.places;
    out_ << "\nin " << title << ":\n";
    for (const pack::Site& match : places.matches) {
      out_ << "  it matches ";
      describe_site(match);
      out_ << "     " << fate_of(match, moment) << '\n';
    }
    if (places.match_count > places.matches.size()) {
      out_ << "  and at " << places.match_count - places.matches.size() << " more\n";
    }
    std::size_t rank = 0;
    for (const pack::NearMiss& miss : places.misses) {
      out_ << "  " << ++rank << ". ";
      describe_site(miss.site);
      describe_miss(miss);
    }
    if (places.match_count == 0 && places.misses.empty()) {
      out_ << (written_ ? "  nothing resembles " + printable(term::print(written_->left))
                        : std::string("  it applies nowhere, and gives no reason"))
           << '\n';
    }
    if (found.cut_short) out_ << "  (the rest of the program was not searched)\n";
  }

  /// The steps of other rules at whose place this one would have applied.
  void describe_rivals() {
    std::size_t rivals = 0;
    for (const trace::Moment moment : trace_.steps) {
      const trace::Event& event = trace_.event_before(moment);
      if (options_.step && event.step > *options_.step + 1) break;
      if (is_own(event) || !trace::replay(rule_, event, trace_, player_, decoder_).changed()) continue;
      if (rivals == 0) out_ << "\nit matched where another rule fired first:\n";
      if (rivals++ == options_.max_places) {
        out_ << "  and more\n";
        break;
      }
      out_ << "  " << trace_.describe(event) << '\n';
    }
  }

  trace::Trace& trace_;
  const pack::Library& library_;
  const WhyNotOptions& options_;
  std::string name_;
  Strategy<Term> rule_;
  /// Null for a native rule.
  std::shared_ptr<const pack::Rule> written_;
  trace::Player player_;
  trace::Decoder<Term> decoder_;
  std::size_t fired_ = 0;
  /// Where it fired inside other rules.
  std::vector<trace::CallId> nested_;
  std::ostringstream out_;
};

/// A bare `splitJoin` stands for each `splitJoin(n)` that the run tried.
std::set<std::string> rules_meant_by(std::string_view asked, const trace::Trace& trace,
                                     const pack::Library& library) {
  std::set<std::string> names;
  const auto consider = [&](const std::string& name) {
    if (trace::without_arguments(name) == asked) names.insert(name);
  };
  for (const auto& [name, count] : trace.ending.tried) consider(name);
  for (const trace::Event& event : trace.events) consider(trace.names[event.rule]);
  if (!names.empty()) return names;
  // A strategy stands for its rules, and a rule takes the spelling that steps give it.
  for (const auto& rule : library.rules_in(asked)) names.insert(rule->name);
  if (names.empty()) names.emplace(asked);
  return names;
}

}  // namespace

std::string why_not(trace::Trace& trace, const pack::Library& library, std::string_view rule,
                    const WhyNotOptions& options) {
  const std::string asked(rule);
  const auto is_function = [&](const trace::HostFunction& host) { return host.name == asked; };
  if (library.function(asked) || std::ranges::any_of(trace.header.functions, is_function))
    return why_no_value(trace, asked, options.max_places);
  detail::RecordedAnswers answers(trace);
  RunOptions limits = options.run;
  limits.state.emplace_back(answers);
  std::string text;
  const auto inquire = [&](const Term& /*nothing*/) {
    for (const std::string& name : rules_meant_by(rule, trace, library)) {
      text += (text.empty() ? "" : "\n") + RuleInquiry(trace, library, name, options).report();
    }
    return true;
  };
  // One run holds all that the rules do, so that its limits apply.
  const RewriteResult<Term> result =
      hoist::run(predicate<Term>("why-not", inquire), Term::integer(0), limits);
  if (result.stopped()) throw support::InputError("the rule could not be tried: " + result.stop().message());
  return text;
}

}  // namespace hoist::builtin
