#include "hoist/egraph/saturation.hpp"

#include <algorithm>
#include <deque>
#include <string>

#include "applier.hpp"
#include "contradiction.hpp"
#include "extraction.hpp"
#include "hoist/match/detail/attempt.hpp"
#include "hoist/support/diagnostic.hpp"
#include "sketch.hpp"

namespace hoist::egraph {

struct Saturation::Setup {
  Options options;
  std::deque<PreparedRule> rules;
  std::optional<Sketch> sketch;
};

namespace {

/// When a rule may run. One that has had to be cut short rests, and may then add twice as much.
class Backoff {
 public:
  [[nodiscard]] bool rests_in(std::size_t iteration) const { return iteration < wakes_; }
  [[nodiscard]] std::uint64_t allowance() const { return std::uint64_t{1000} << cuts_; }
  void cut_short(std::size_t iteration) {
    wakes_ = iteration + 1 + (std::size_t{4} << cuts_);
    cuts_ = std::min(cuts_ + 1, 30U);
  }
  void wake() { wakes_ = 0; }

 private:
  std::size_t wakes_ = 0;
  unsigned cuts_ = 0;
};

/// Tells the run's logs how a saturation went, however it is left. By then its e-graph has been freed.
struct LoggedReport : Report {
  LoggedReport(Context& run, bool observed) : Report{Ending::stopped}, context(run), is_observed(observed) {}
  LoggedReport(const LoggedReport&) = delete;
  LoggedReport& operator=(const LoggedReport&) = delete;
  ~LoggedReport() {
    if (Log* log = context.find_state<Log>()) log->add(*this);
    if (is_observed) context.local<Log>().add(*this);  // for the trace
  }

  Context& context;
  bool is_observed;
};

/// One saturation.
class Runner {
 public:
  Runner(const Saturation::Setup& setup, Context& context, bool explains, const Host* host,
         const Completion* complete, Report& report)
      : setup_(setup),
        options_(setup.options),
        egraph_(context, explains, host),
        graph_(egraph_.graph),
        backoffs_(setup.rules.size()),
        report_(report = {Ending::stopped}) {
    egraph_.complete = complete;
  }
  Runner(const Runner&) = delete;
  Runner& operator=(const Runner&) = delete;
  ~Runner() { end(report_.ending); }

  /// Grows the e-graph, up to a contradiction if there is one. Throws `Stopped`, as all do.
  void grow(const Term& input) {
    begin(input);
    for (bool is_saturated = false;;) {
      if ((contradiction_ = find_contradiction(graph_))) return end(Ending::stopped);
      if (is_saturated) return end(Ending::saturated);
      if (setup_.sketch) {
        look();
        if ((fitting_ = setup_.sketch->cheapest(egraph_, graph_.find(root_), {})))
          return end(Ending::reached);
      }
      if (report_.iterations.size() >= options_.iterations.value_or(Options::default_iterations))
        return end(Ending::iterations);
      if (!egraph_.has_room()) return end(Ending::nodes);
      if (!setup_.sketch) look();
      is_saturated = iterate();
    }
  }

  /// Whether one iteration makes the terms equal, once those of the lemmas are.
  bool equates(const Term& from, const Term& to, std::span<const Lemma> lemmas) {
    const auto class_of = [&](const Term& term) { return graph_.find(graph_.import(term, egraph_.pulse)); };
    begin(from);
    for (const Lemma& lemma : lemmas) graph_.unite(class_of(lemma.before), class_of(lemma.after));
    graph_.rebuild(egraph_.pulse);
    look();
    for (std::size_t looks = 1; looks < Options::default_iterations && !egraph_.subject.facts().are_settled();
         ++looks)
      look();
    iterate();
    return class_of(to) == graph_.find(root_);
  }

  /// Null if no term fits the sketch.
  Term extract(const Term& input) {
    Pulse& pulse = egraph_.pulse;
    const Id root = graph_.find(root_);
    if (setup_.sketch)
      return fitting_ && options_.cost ? setup_.sketch->cheapest(egraph_, root, options_.cost) : fitting_;
    graph_.freeze();
    egraph_.snapshot = {};
    Pricer price(options_.cost, pulse);
    if (options_.shared) {
      const Term found = cheapest_with_sharing(graph_, root, options_.cost, pulse);
      return price.shared(found).cost < price.shared(input).cost ? found : input;
    }
    if (options_.cost) {
      const Priced found = cheapest_terms(graph_, options_.cost, pulse)[root];
      return found.is_cheaper_than(price(input)) ? found.term : input;
    }
    const LargeVector<Smallest> smallest = smallest_nodes(graph_, pulse);
    return smallest[root].size < input.size()
               ? TermMaker(graph_, [&](Id owner) { return smallest[owner].node; })(root)
               : input;
  }

  [[nodiscard]] const std::optional<std::pair<Term, Term>>& contradiction() const { return contradiction_; }
  [[nodiscard]] std::vector<Move> explain(const Term& from, const Term& to) {
    return egraph_.explainer->explain(from, to, egraph_.pulse);
  }

 private:
  void begin(const Term& input) {
    // First, so that a leaf which a rule also has is the input's own node.
    root_ = graph_.import(input, egraph_.pulse);
    for (Id node = 0; node < graph_.size(); ++node)
      egraph_.has_own_scopes |= is_binder(egraph_.operators.form(graph_.op(node)));
    egraph_.most_nodes = std::min<std::size_t>(
        options_.nodes.value_or(graph_.node_count() + Options::default_nodes), no_id / 4);
    appliers_.reserve(setup_.rules.size());
    for (const PreparedRule& rule : setup_.rules) {
      if (appliers_.emplace_back(rule, egraph_, options_.reference).applies_to_terms()) continue;
      for (const pack::Clauses* analysis : rule.analyses)
        egraph_.subject.facts().keep(*analysis, options_.reference);
    }
  }

  void end(Ending ending) {
    report_.ending = ending;
    report_.nodes = graph_.node_count();
    report_.classes = graph_.class_count();
  }

  void look() {
    if (graph_.compact(egraph_.pulse)) std::ranges::for_each(appliers_, &Applier::forget_new_classes);
    egraph_.snapshot.take(graph_, egraph_.pulse);
    if (setup_.sketch || egraph_.explainer || std::ranges::any_of(appliers_, &Applier::needs_representatives))
      egraph_.representatives.update(egraph_.pulse);
    egraph_.changes.forget();
    egraph_.subject.facts().update(graph_, egraph_.changes, egraph_.pulse);
  }

  /// Returns whether there is nothing more to add.
  bool iterate() {
    const std::size_t number = report_.iterations.size();
    Iteration& iteration = report_.iterations.emplace_back();
    const auto note = [&](const Applier& applier) {
      if (const Growth growth = applier.growth(); growth.applications != 0) {
        // The alternatives of one rule come one after the other.
        if (iteration.rules.empty() || iteration.rules.back().rule != growth.rule)
          iteration.rules.push_back({growth.rule});
        iteration.rules.back().applications += growth.applications;
        iteration.rules.back().nodes += growth.nodes;
      }
      iteration.nodes = graph_.node_count();
      iteration.classes = graph_.class_count();
    };
    bool is_complete = true;
    for (std::size_t index = 0; index < appliers_.size(); ++index) {
      Backoff& backoff = backoffs_[index];
      if (backoff.rests_in(number) || !egraph_.has_room()) {
        is_complete = false;
        continue;
      }
      try {
        if (!appliers_[index].apply(options_.backoff ? backoff.allowance() : unlimited)) {
          is_complete = false;
          backoff.cut_short(number);
        }
      } catch (...) {
        note(appliers_[index]);  // the rule that was running is the likeliest culprit
        throw;
      }
      note(appliers_[index]);
    }
    graph_.rebuild(egraph_.pulse);
    iteration.nodes = graph_.node_count();
    iteration.classes = graph_.class_count();
    if (!iteration.rules.empty()) return false;
    std::ranges::for_each(backoffs_, &Backoff::wake);
    return is_complete && egraph_.subject.facts().are_settled();
  }

  const Saturation::Setup& setup_;
  const Options& options_;
  Egraph egraph_;
  Graph& graph_;
  std::vector<Applier> appliers_;
  std::vector<Backoff> backoffs_;
  Report& report_;
  Id root_ = 0;
  Term fitting_;
  std::optional<std::pair<Term, Term>> contradiction_;
};

}  // namespace

Saturation::Saturation(std::span<const std::shared_ptr<const pack::Rule>> rules, Options options) {
  auto setup = std::make_shared<Setup>();
  setup->options = std::move(options);
  for (const auto& rule : rules) {
    for (auto& variant : pack::matching::variants_of(rule)) setup->rules.emplace_back(std::move(variant));
  }
  if (setup->options.sketch) setup->sketch.emplace(setup->options.sketch.share(), setup->options.place);
  setup_ = std::move(setup);
}

Result Saturation::run(const Term& input, Context& context, const Host* host) const {
  return search(input, context, host, nullptr);
}

Result Saturation::run_completing(const Term& input, Context& context, const Completion& complete) const {
  return search(input, context, nullptr, &complete);
}

Result Saturation::search(const Term& input, Context& context, const Host* host,
                          const Completion* complete) const try {
  const bool is_traced = context.observed();
  const bool is_observed = is_traced || complete != nullptr;
  const Mute mute(context);
  LoggedReport report(context, is_traced);
  // Only an explainer can say what led to a contradiction, and the same run meets the same one.
  for (bool explains = is_observed;; explains = true) {
    Runner runner(*setup_, context, explains, host, complete, report);
    runner.grow(input);
    if (const auto& constants = runner.contradiction()) {
      if (!explains) continue;
      context.stop(contradiction_stop(constants->first, constants->second,
                                      runner.explain(constants->first, constants->second)));
      return {};
    }
    Result result{runner.extract(input)};
    if (context.stopped()) return {};
    if (!result.term) {
      const auto reason = std::make_shared<const std::string>("no term fits the sketch: " + report.summary());
      context.explain(
          Name(), [reason] { return *reason; }, 1);
    } else if (result.term == input) {
      result.term = input;
    } else if (is_observed) {
      result.explanation = runner.explain(input, result.term);
    }
    return result;
  }
} catch (const Stopped&) {
  return {};
}

std::optional<pack::Subject::Node> Saturation::run(pack::Subject& subject, pack::Subject::Node root,
                                                   Context& context,
                                                   std::function<void(pack::Subject::Node)> replacing) const {
  const Mute mute(context);
  pack::Views views(subject);
  const Term input = views.view(root);
  const Host host{views, std::move(replacing)};
  const Term result = run(input, context, &host).term;
  if (!result) return std::nullopt;
  return result.identity() == input.identity() ? root : views.import(result);
}

Properties Saturation::properties() const {
  return {true, std::ranges::any_of(setup_->rules, &PreparedRule::reads_context), unbounded};
}

const Options& Saturation::options() const { return setup_->options; }

bool is_instance(const pack::Rule& rule, const Term& from, const Term& to) {
  bool found = false;
  pack::matching::for_each_result(pack::matching::CompiledRule(rule), from,
                                  [&](const Term& result) { return !(found = result == to); });
  return found;
}

bool follows(std::shared_ptr<const pack::Rule> rule, const Term& from, const Term& to,
             std::span<const Lemma> lemmas, Context& context) try {
  const Mute mute(context);
  Saturation::Setup setup{{.nodes = no_id, .backoff = false}, {}, {}};
  setup.rules.emplace_back(std::move(rule));
  Report report;
  return Runner(setup, context, false, nullptr, nullptr, report).equates(from, to, lemmas);
} catch (const Stopped&) {
  return false;
} catch (const support::InputError&) {
  return false;  // no saturation can have applied this rule
}

}  // namespace hoist::egraph
