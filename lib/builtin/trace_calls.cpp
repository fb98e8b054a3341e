#include "trace_calls.hpp"

#include <algorithm>
#include <array>
#include <set>
#include <unordered_set>

#include <hoist/builtin.hpp>
#include <hoist/core/detail/folder.hpp>
#include <hoist/match/clauses.hpp>
#include <hoist/match/listener.hpp>

namespace hoist::builtin::detail {
namespace {

using trace::CallKind;
using trace::NodeId;

/// Writes the calls of a run. Most attempts fail after a call or two that only answered, and those would bury
/// the rest. So nothing of an attempt is written until it succeeds, or a call in it does more than answer.
class CallRecorder final : public pack::CallListener {
 public:
  CallRecorder(trace::detail::Writer& writer, std::set<std::string, std::less<>> hosts)
      : writer_(writer),
        hosts_(std::move(hosts)),
        context_(*Context::current()),
        encoder_(writer.nodes(), traversal_) {}

  void on_attempt(const pack::Rule& rule, const Term& subject) override {
    const bool is_clause = !open_.empty() && (open_.back().kind == CallKind::function ||
                                              open_.back().kind == CallKind::analysis);
    open_.push_back(
        {.kind = CallKind::rule, .rule = &rule, .input = subject, .scope = scope(), .is_clause = is_clause});
  }

  void on_call(Callee callee, const Term& call) override {
    static constexpr std::array kinds{CallKind::strategy, CallKind::function, CallKind::analysis,
                                      CallKind::host};
    if (open_.size() > 1) write_open();
    const Name name = name_of((call.is(term::Kind::apply) ? call[0] : call).symbol());
    open_.push_back(
        {.kind = kinds.at(static_cast<std::size_t>(callee)), .name = name, .input = call, .scope = scope()});
  }

  void on_reason(const std::string& text) override {
    open_[open_.size() - (open_.back().is_clause ? 2 : 1)].reason = text;
  }

  void on_return(bool succeeded, const Term& value) override {
    Entry& ended = open_.back();
    ended.status = context_.stopped() ? Status::stopped : succeeded ? Status::changed : Status::failed;
    ended.result = value;
    if (ended.kind != CallKind::rule) writer_.count_call(ended.name, ended.status == Status::failed);
    if (is_worth_writing(ended)) write_open();
    Entry done = std::move(ended);
    open_.pop_back();
    const bool was_written = written_ > open_.size();
    written_ = std::min(written_, open_.size());
    if (was_written && !done.is_clause) end(done);
    if (open_.empty()) {
      held_.clear();
    } else if (!was_written && done.kind != CallKind::rule) {
      held_.push_back(std::move(done));
    } else if (was_written && succeeded && done.rule != nullptr && !done.is_clause) {
      open_.back().steps_written.emplace_back(done.rule->name, std::move(done.input));
    }
  }

  /// A step of a strategy that was called. One whose rule made calls has been written with them.
  void on_step(const Step<Term>& step) override {
    writer_.tried(step.rule, 1);
    auto& written = open_.back().steps_written;
    const auto same = std::ranges::find(written, std::pair(step.rule, step.before));
    if (same != written.end()) return static_cast<void>(written.erase(same));
    write_open();
    const Entry entry{.kind = CallKind::rule,
                      .name = step.rule,
                      .input = step.before,
                      .scope = scope(),
                      .status = Status::changed,
                      .result = step.after};
    begin(entry);
    end(entry);
  }
  void on_miss(Name rule, Path /*path*/, const Term& /*node*/) override { writer_.tried(rule, 1); }
  void on_misses(std::span<const Name> rules, Path /*path*/, const Term& /*node*/) override {
    writer_.tried_each(rules);
  }
  [[nodiscard]] bool wants_misses() const override { return true; }

  [[nodiscard]] bool wants(const pack::Function& host) const override {
    return hosts_.contains(host.name.name());
  }
  [[nodiscard]] bool wants_derivation(const Term& call, bool /*has_value*/) override {
    return derived_.insert(call).second;
  }

 private:
  struct Entry {
    CallKind kind;
    const pack::Rule* rule = nullptr;
    Name name = {};
    Term input;
    std::optional<NodeId> scope;
    /// Its calls are written as those of its function.
    bool is_clause = false;
    Status status = Status::failed;
    Term result = {};
    std::string reason = {};
    std::vector<std::pair<Name, Term>> steps_written = {};
  };

  Name name_of(term::Symbol symbol) {
    if (symbol.id() >= names_.size()) names_.resize(symbol.id() + 1);
    Name& name = names_[symbol.id()];
    return name.empty() ? name = Name(symbol.name()) : name;
  }

  bool is_worth_writing(const Entry& ended) {
    if (ended.is_clause) return false;
    if (ended.kind == CallKind::rule)
      return !ended.reason.empty() || (ended.status != Status::failed && open_.size() == 1 && !held_.empty());
    // `why-not` needs each answer of the host once.
    const bool is_new_answer =
        ended.kind == CallKind::host &&
        answered_
            .insert(Term::list({without_marks(ended.input), ended.result ? ended.result : Term::list({})}))
            .second;
    return is_new_answer || written_ > 0 || !ended.reason.empty();
  }

  void write_open() {
    for (; written_ < open_.size(); ++written_) {
      if (!open_[written_].is_clause) begin(open_[written_]);
      for (const Entry& answer : held_) {
        begin(answer);
        end(answer);
      }
      held_.clear();
    }
  }

  std::optional<NodeId> encode(const Term& term) {
    if (!term) return std::nullopt;
    return encoder_.encode(open_.empty() || open_.front().input ? term : without_marks(term));
  }
  void begin(const Entry& entry) {
    const bool is_open = entry.input && entry.input.loose() > 0;
    writer_.begin_call(entry.kind, entry.rule != nullptr ? Name(entry.rule->name) : entry.name,
                       encode(entry.input), is_open ? entry.scope : std::nullopt);
  }
  void end(const Entry& entry) {
    writer_.end_call(entry.status, encode(entry.result), entry.status == Status::failed ? entry.reason : "");
  }

  /// The binders above the current node. Costs the distance that the run has moved.
  std::optional<NodeId> scope() {
    const std::vector<hoist::detail::Level>& levels = hoist::detail::state_of(context_).levels;
    while (!scopes_.empty() &&
           (scopes_.size() > levels.size() || scopes_.back().first != levels[scopes_.size() - 1].stamp))
      scopes_.pop_back();
    std::optional<NodeId> binders = scopes_.empty() ? std::nullopt : scopes_.back().second;
    for (const hoist::detail::Level& level : std::span(levels).subspan(scopes_.size())) {
      const auto* parent =
          level.type == &hoist::detail::type_tag<Term> ? static_cast<const Term*>(level.parent) : nullptr;
      if (parent != nullptr && parent->binds(level.index)) {
        const NodeId outer = binders.value_or(0);
        binders = writer_.nodes().add(encoder_.form_of(*parent), std::span(&outer, binders ? 1 : 0));
      }
      scopes_.emplace_back(level.stamp, binders);
    }
    return binders;
  }

  trace::detail::Writer& writer_;
  std::set<std::string, std::less<>> hosts_;
  Context& context_;
  Traversal<Term> traversal_;
  trace::Encoder<Term> encoder_;
  /// By symbol.
  std::vector<Name> names_;
  std::vector<Entry> open_;
  /// How many of them have been begun in the file.
  std::size_t written_ = 0;
  /// The finished calls of an outermost attempt that has not been begun.
  std::vector<Entry> held_;
  /// For each level of the run's path, its stamp and the scope there.
  std::vector<std::pair<std::uint64_t, std::optional<NodeId>>> scopes_;
  std::unordered_set<Term> derived_;
  std::unordered_set<Term> answered_;
};

/// All that the rules of a strategy can call, by way of other functions too.
std::vector<const pack::Function*> functions_called(const pack::Library& library, std::string_view strategy) {
  std::vector<const pack::Function*> found;
  std::unordered_set<const pack::Function*> seen;
  const auto add = [&](const pack::Rule& rule) {
    for (const auto& function : rule.functions) {
      if (seen.insert(function.get()).second) found.push_back(function.get());
    }
  };
  for (const pack::RuleSet& rules : library.rule_sets(strategy)) {
    for (const pack::RuleSet::Entry& entry : rules.entries()) add(*entry.rule);
  }
  for (std::size_t next = 0; next < found.size(); ++next) {  // NOLINT(modernize-loop-convert): it grows
    if (found[next]->clauses == nullptr) continue;
    for (const auto& clause : found[next]->clauses->rules()) add(*clause);
  }
  return found;
}

}  // namespace

Term without_marks(const Term& term) {
  const auto is_mark = [](const Term& attribute) { return attribute.name().starts_with('<'); };
  const auto unmark = [&](const Term& node) -> std::optional<Term> {
    if (std::ranges::none_of(node.attributes(), is_mark)) return std::nullopt;
    std::vector<Term> kept(node.attributes().begin(), node.attributes().end());
    std::erase_if(kept, is_mark);
    return node.with_attributes(kept);
  };
  const auto combine = [&](const Term& node, std::span<const Term> children) {
    std::vector<Term> parts(children.begin(), children.end());
    const Term rebuilt = parts.empty() ? node : node.rebuild(parts);
    return unmark(rebuilt).value_or(rebuilt);
  };
  Traversal<Term> traversal;
  return hoist::detail::Folder<Term, Term, decltype(combine)>(term, combine, traversal).finish();
}

void record_calls(trace::RecordOptions& options, const pack::Library& library, std::string_view strategy) {
  std::set<std::string, std::less<>> hosts;
  const pack::Registry ours = registry();
  const auto add_host = [&](const pack::Function& function) {
    if (std::ranges::count(ours.functions(), function.name, &pack::Function::name) != 0 &&
        !function.on_subject)
      return;
    if (!hosts.emplace(function.name.name()).second) return;
    const auto bounded = [](std::size_t arity) {
      return static_cast<std::uint32_t>(std::min<std::size_t>(arity, INT32_MAX));
    };
    options.functions.push_back(
        {std::string(function.name.name()), bounded(function.min_arity), bounded(function.max_arity)});
  };
  for (const auto& function : library.registry().functions()) add_host(*function);
  bool makes_calls = !hosts.empty();
  for (const pack::Function* function : functions_called(library, strategy)) {
    if (function->on_subject) add_host(*function);
    makes_calls =
        makes_calls || function->on_subject || function->clauses != nullptr || function->innermost_of;
  }
  if (!makes_calls) return;
  options.record_calls = [hosts](trace::detail::Writer& writer) {
    return std::make_shared<CallRecorder>(writer, hosts);
  };
}

RecordedAnswers::RecordedAnswers(const trace::Trace& trace) : trace_(trace) {
  trace::Decoder<Term> decoder(trace.nodes);
  for (trace::CallId id = 0; id < trace.calls.size(); ++id) {
    const trace::Call& call = trace.calls[id];
    if (call.kind != CallKind::host || !call.input || !call.finished) continue;
    const Answer& answer =
        answers_[id] = {decoder.decode(*call.input), call.result ? decoder.decode(*call.result) : Term()};
    std::optional<Term>& known = by_call_.try_emplace(answer.call, answer.value).first->second;
    if (known != std::optional(answer.value)) known.reset();
  }
}

void RecordedAnswers::prefer_those_of(const trace::Event& step) {
  preferred_.clear();
  if (!step.call) return;
  for (trace::CallId id = *step.call; id < trace_.calls[*step.call].end; ++id) {
    if (const auto found = answers_.find(id); found != answers_.end()) preferred_.push_back(&found->second);
  }
}

std::optional<Term> RecordedAnswers::find(const Term& call) {
  auto own = std::ranges::find(preferred_, call, &Answer::call);
  const auto known = by_call_.find(call);
  // A node with several names may have been seen under another.
  if (own == preferred_.end() && known == by_call_.end())
    own = std::ranges::find_if(preferred_,
                               [&](const Answer* answer) { return answer->call.is(call.symbol()); });
  if (own == preferred_.end()) return known == by_call_.end() ? std::nullopt : known->second;
  Term value = (*own)->value;
  preferred_.erase(own);
  return value;
}

pack::Function RecordedAnswers::stand_in(const trace::HostFunction& host) {
  const term::Symbol name(host.name);
  const auto call = [name](std::span<const Term> arguments) -> std::optional<Term> {
    auto* answers =
        Context::current() != nullptr ? Context::current()->find_state<RecordedAnswers>() : nullptr;
    const std::optional<Term> found =
        answers != nullptr ? answers->find(without_marks(Term::call(name, arguments))) : std::nullopt;
    if (pack::CallListener* listener = pack::CallListener::active(); listener != nullptr && !found)
      listener->on_reason("it is written in C++, and the trace has no single answer for such a node");
    return found && *found ? found : std::nullopt;
  };
  return {.name = name, .min_arity = host.min_arity, .max_arity = host.max_arity, .call = call};
}

}  // namespace hoist::builtin::detail
