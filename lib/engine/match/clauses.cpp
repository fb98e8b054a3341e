#include "hoist/match/clauses.hpp"

#include <atomic>
#include <mutex>

#include "call.hpp"
#include "hoist/core/analysis.hpp"
#include "hoist/match/stack.hpp"
#include "hoist/term/traversal.hpp"
#include "search.hpp"

namespace hoist::pack {

struct Clauses::Compiled {
  struct Clause {
    explicit Clause(const Rule& source) : rule(source) {
      for (const matching::Pattern& part : rule.left.children) {
        const bool has_head = part.form == matching::Pattern::Form::node ||
                              part.form == matching::Pattern::Form::ground ||
                              part.form == matching::Pattern::Form::operation;
        if (has_head && !rule.has_units && !rule.left.has_run && head == Subject::several_names) {
          argument = part.position;
          head = part.source.head();
        }
      }
    }

    /// One argument that must have a certain head, if there is one: most clauses fail there.
    std::uint32_t argument = 0;
    std::uint32_t head = Subject::several_names;
    matching::CompiledRule rule;
  };

  /// An analysis, as the store of facts wants it.
  struct Fact {
    using Value = Term;
    std::optional<Term> operator()(const Term& node, Facts<Term>& facts) const;
    const Compiled* compiled;
  };

  Rules rules;
  std::vector<std::shared_ptr<const Rule>> variants;
  Fact fact{this};
  std::vector<Clause> clauses;
  std::vector<Clause> merges;
};

struct Clauses::State {
  std::function<Rules()> load;
  std::mutex mutex = {};
  std::unique_ptr<const Compiled> owned = {};
  std::atomic<const Compiled*> compiled = nullptr;
};

namespace matching {
namespace {

#ifdef __SANITIZE_ADDRESS__
// The sanitizer reports false faults when an exception unwinds more than 64 MiB of stack.
constexpr std::size_t deepest_call = 6'000;
#else
constexpr std::size_t deepest_call = 200'000;
#endif
constexpr std::size_t deepest_call_outside_run = 500;
thread_local std::size_t call_depth = 0;

template <class Nodes>
Term call_as_term(term::Symbol name, Nodes& nodes, std::span<const typename Nodes::Node> arguments) {
  std::vector<Term> terms;
  terms.reserve(arguments.size());
  for (const auto& argument : arguments) terms.push_back(nodes.view(argument));
  return Term::call(name, terms);
}

template <class Nodes>
[[gnu::noinline]] typename Nodes::Node try_clause_heard(CallListener& listener, const CompiledRule& clause,
                                                        Nodes& nodes,
                                                        std::span<const typename Nodes::Node> arguments) {
  CallListener::Frame attempt(listener, clause.rule,
                              call_as_term(clause.rule.left.symbol(), nodes, arguments));
  auto value = Search(clause, nodes).apply_to_arguments(arguments);
  if (value) attempt.succeed({});
  return value;
}

template <class Nodes>
typename Nodes::Node first_value(std::span<const Clauses::Compiled::Clause> clauses, Nodes& nodes,
                                 std::span<const typename Nodes::Node> arguments) {
  const hoist::detail::Override<std::size_t> deeper(call_depth, call_depth + 1);
  const auto run = [&]() -> typename Nodes::Node {
    Context* context = Context::current();
    if (call_depth > (context != nullptr ? deepest_call : deepest_call_outside_run) ||
        (context != nullptr && call_depth > 16 && context->stack_is_low())) {
      const Rule& first = clauses.front().rule.rule;
      give_up(StopReason::depth, first, first.left,
              "calls of '" + first.name + "' nest " + std::to_string(call_depth - 1) +
                  " deep, and may never end");
    }
    std::uint32_t argument = no_slot;
    std::uint32_t head = 0;
    for (const Clauses::Compiled::Clause& clause : clauses) {
      if (clause.head != Subject::several_names && clause.argument < arguments.size()) {
        if (std::exchange(argument, clause.argument) != clause.argument)
          head = nodes.head(arguments[argument]);
        if (head != clause.head && head != Subject::several_names) continue;
      }
      CallListener* listener = CallListener::active();
      if (auto value = listener != nullptr ? try_clause_heard(*listener, clause.rule, nodes, arguments)
                                           : clause_result(clause.rule, nodes, arguments))
        return value;
    }
    return {};
  };
  return call_depth % 8 == 0 ? with_stack_room(run) : run();
}

void heed_limits(const Clauses& clauses) {
  Context* context = Context::current();
  if (context == nullptr || (clauses.is_fact() ? context->poll() : context->spend())) return;
  throw GaveUp();
}

template <class Call>
std::optional<Term> in_a_run(const Call& call) {
  const auto value = [&](Context& /*context*/) -> std::optional<Term> {
    try {
      Term found = call();
      return found ? std::optional(std::move(found)) : std::nullopt;
    } catch (const GaveUp&) {
      return std::nullopt;
    }
  };
  Context* context = Context::current();
  return context != nullptr ? value(*context) : hoist::detail::RunScope::in_new_context(value);
}

}  // namespace

void give_up(StopReason reason, const Rule& rule, const Term& part, const std::string& what) {
  const support::Place place = rule.place_of(part, rule.place);
  if (Context* context = Context::current())
    context->stop(Stop{reason, {rule.name}, (place.source ? place.to_string() + ": " : "") + what});
  throw GaveUp();
}

Term call_clauses(const Clauses& clauses, TermNodes& nodes, std::span<const Term> arguments, bool are_built) {
  heed_limits(clauses);
  const Clauses::Compiled& compiled = clauses.compiled();
  // A leaf costs less to look at than to look up.
  if (!clauses.is_fact() || are_built || arguments[0].arity() == 0)
    return first_value(compiled.clauses, nodes, arguments);
  return fact_of(compiled.fact, arguments[0]).value_or(Term());
}

Value call_clauses(const Clauses& clauses, SubjectNodes& nodes, std::span<const Value> arguments,
                   bool are_built) {
  heed_limits(clauses);
  if (!clauses.is_fact() || (!arguments[0].is_node && (are_built || nodes.has_views())))
    return first_value(clauses.compiled().clauses, nodes, arguments);
  return {(arguments[0].is_node ? nodes.subject().fact(clauses, arguments[0].node)
                                : clauses.call({&arguments[0].term, 1}))
              .value_or(Term())};
}

template <class Nodes>
typename Nodes::Node call_heard(CallListener& listener, const Function& function, Nodes& nodes,
                                std::span<typename Nodes::Node> arguments, bool are_built) {
  using Callee = CallListener::Callee;
  static constexpr std::size_t deepest_derivation = 20'000;
  const Clauses* clauses = function.clauses;
  const Callee callee = clauses != nullptr ? (clauses->is_analysis() ? Callee::analysis : Callee::function)
                        : function.innermost_of ? Callee::strategy
                                                : Callee::host;
  if (callee == Callee::host && !listener.wants(function))
    return call_unheard(function, nodes, arguments, are_built);
  Term call =
      call_as_term(function.name, nodes, arguments.first(arguments.size() - (function.is_curried ? 1 : 0)));
  if (function.is_curried) call = Term::apply(call, {nodes.view(arguments.back())});

  CallListener::Frame frame(listener, callee, call);
  const auto unheard = [&] {
    const CallListener::Pause pause;
    return call_unheard(function, nodes, arguments, are_built);
  };
  // The store of facts breaks off deep calls and makes them again, which would look like failures. So a fact
  // is found unheard, and its clauses are then run once more, on facts that are known.
  const bool is_stored = clauses != nullptr && clauses->is_fact();
  auto value = is_stored ? unheard() : call_unheard(function, nodes, arguments, are_built);
  if (is_stored && listener.depth() < deepest_derivation &&
      listener.wants_derivation(call, static_cast<bool>(value)))
    static_cast<void>(first_value(clauses->compiled().clauses, nodes, arguments));
  if (value) frame.succeed(nodes.view(value));
  return value;
}

template Term call_heard(CallListener&, const Function&, TermNodes&, std::span<Term>, bool);
template Value call_heard(CallListener&, const Function&, SubjectNodes&, std::span<Value>, bool);

}  // namespace matching

std::optional<Term> Clauses::Compiled::Fact::operator()(const Term& node, Facts<Term>& /*facts*/) const {
  matching::TermNodes nodes;
  return matching::in_a_run([&] { return matching::first_value(compiled->clauses, nodes, {&node, 1}); });
}

Clauses::Clauses(term::Symbol name, bool is_analysis, bool pure, std::function<Rules()> load)
    : name_(name), is_analysis_(is_analysis), pure_(pure), state_(new State{std::move(load)}) {}

Clauses::~Clauses() = default;

const Clauses::Compiled& Clauses::compiled() const {
  if (const Compiled* done = state_->compiled.load(std::memory_order_acquire)) return *done;
  // Loading takes the library's lock, and so must not hold ours.
  auto made = std::make_unique<Compiled>();
  made->rules = state_->load();
  for (const auto& rule : made->rules.clauses) {
    for (auto& variant : matching::variants_of(rule))
      made->clauses.emplace_back(*made->variants.emplace_back(std::move(variant)));
  }
  for (const auto& rule : made->rules.merges) made->merges.emplace_back(*rule);
  const std::lock_guard lock(state_->mutex);
  if (!state_->owned) state_->owned = std::move(made);
  state_->compiled.store(state_->owned.get(), std::memory_order_release);
  return *state_->owned;
}

std::span<const std::shared_ptr<const Rule>> Clauses::rules() const { return compiled().rules.clauses; }

std::span<const std::shared_ptr<const Rule>> Clauses::merges() const { return compiled().rules.merges; }

std::optional<Term> Clauses::call(std::span<const Term> arguments) const {
  matching::TermNodes nodes;
  return matching::in_a_run([&] { return matching::call_clauses(*this, nodes, arguments, false); });
}

std::optional<Term> Clauses::of(Subject& subject, Subject::Node node) const {
  matching::SubjectNodes nodes(subject);
  const matching::Value argument = matching::SubjectNodes::at(node);
  return matching::in_a_run([&] {
    return nodes.view(matching::first_value(compiled().clauses, nodes, {&argument, 1}));
  });
}

Term Clauses::merge(const Term& first, const Term& second) const {
  if (compiled().merges.empty()) return first;
  matching::TermNodes nodes;
  const std::array facts{first, second};
  return matching::in_a_run([&] { return matching::first_value(compiled().merges, nodes, facts); })
      .value_or(first);
}

std::optional<Term> Subject::fact(const Clauses& analysis, Node node) { return analysis.of(*this, node); }

}  // namespace hoist::pack
