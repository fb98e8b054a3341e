#include <hoist/builtin/reduce.hpp>

#include <algorithm>
#include <deque>
#include <unordered_set>
#include <utility>

#include <hoist/pack/detail/workspace.hpp>
#include <hoist/term/binders.hpp>

namespace hoist::builtin {
namespace {

class RulesInOrder final : public Observer<Term> {
 public:
  void on_step(const Step<Term>& step) override { add(step.rule); }
  void on_aside(Name rule, const Term& /*before*/, const Term& /*after*/) override { add(rule); }

  std::vector<std::string> names;

 private:
  void add(Name rule) {
    if (seen_.insert(rule.key()).second) names.emplace_back(rule.text());
  }

  std::unordered_set<const void*> seen_;
};

/// A child as it can stand in its parent's place, or null if it needs the parent's binder.
Term lifted_child(const Term& parent, std::size_t index) {
  if (!parent.binds(index)) return parent[index];
  if (parent.is(term::Kind::let)) return term::instantiate(parent[1], parent[0]);
  return term::uses_variable(parent[index], 0) ? Term() : term::shift(parent[index], -1);
}

/// Calls `accept` on smaller terms for the place of `node`, the boldest first, until it takes one.
template <class Accept>
bool try_smaller(const Term& node, const Accept& accept) {
  // Going down a deep term by halves takes few tries.
  std::vector<const Term*> spine = {&node};
  while (spine.back()->arity() > 0) {
    const auto children = spine.back()->children();
    const auto largest = std::ranges::max_element(children, {}, &Term::size);
    if (spine.back()->binds(static_cast<std::size_t>(largest - children.begin()))) break;
    spine.push_back(&*largest);
  }
  for (std::size_t depth = spine.size() / 2; depth > 1; depth /= 2) {
    if (accept(*spine[depth])) return true;
  }
  for (std::size_t length = node.is(term::Kind::list) ? (node.arity() + 1) / 2 : 0; length > 0; length /= 2) {
    for (std::size_t first = 0; first + length <= node.arity(); first += length) {
      std::vector<Term> rest(node.children().begin(),
                             node.children().begin() + static_cast<std::ptrdiff_t>(first));
      rest.insert(rest.end(), node.children().begin() + static_cast<std::ptrdiff_t>(first + length),
                  node.children().end());
      if (accept(node.rebuild(rest))) return true;
    }
  }
  for (std::size_t index = 0; index < node.arity(); ++index) {
    if (const Term child = lifted_child(node, index); child && child.size() < node.size() && accept(child))
      return true;
  }
  if (node.arity() == 0 && !node.is(term::Kind::integer) && !node.is(term::Kind::variable)) return false;
  for (const std::int64_t plain : {0, 1}) {
    if (node == Term::integer(plain)) break;
    if (accept(Term::integer(plain))) return true;
  }
  return false;
}

class Reducer {
 public:
  Reducer(const trace::Header& header, const pack::Registry& registry,
          const std::function<bool(const Term&, const Term&)>& goes_wrong, const ReduceOptions& options)
      : header_(header),
        registry_(registry),
        goes_wrong_(goes_wrong),
        max_tries_(options.max_tries),
        limits_(options.run),
        strategy_(strategy_without({})) {}

  std::optional<Reduction> reduce(const Term& input) {
    const auto limit_fuel = [&](const Term& /*result*/, Context& context) {
      // Without one of its rules a strategy may never end, and so long a run would make no small report.
      const std::uint64_t spent = limits_.fuel - std::min(limits_.fuel, context.fuel_left());
      limits_.fuel = std::min(limits_.fuel, 4 * spent + 1000);
      return true;
    };
    if (!adopt(seq(strategy_, predicate<Term>("reduce", limit_fuel)), input)) return std::nullopt;
    do {
      while (shrink_input()) {
      }
    } while (drop_rules());
    return best_;
  }

 private:
  [[nodiscard]] Strategy<Term> strategy_without(std::vector<std::string> rules) const {
    return carried_packs(header_, registry_, std::move(rules)).strategy(header_.strategy);
  }

  bool may_try() { return best_.is_finished = tries_++ <= max_tries_; }

  /// Makes this run the best so far, if it goes wrong.
  bool adopt(const Strategy<Term>& strategy, const Term& input) {
    if (!may_try()) return false;
    RulesInOrder fired;
    pack::detail::ConditionListener in_conditions{&fired};
    RunOptions watched = limits_;
    watched.observers.assign(1, &fired);
    watched.state.emplace_back(in_conditions);
    const RewriteResult<Term> result = run(strategy, input, watched);
    if (!result || !goes_wrong_(input, *result)) return false;
    best_.input = input;
    best_.result = *result;
    best_.rules = std::move(fired.names);
    return true;
  }

  /// The input's nodes along a path, from the root.
  [[nodiscard]] std::vector<Term> along(const std::vector<std::size_t>& path) const {
    std::vector<Term> nodes = {best_.input};
    for (const std::size_t index : path) {
      // An application whose head has become a symbol has lost a child.
      if (index >= nodes.back().arity()) return {};
      nodes.push_back(nodes.back()[index]);
    }
    return nodes;
  }

  /// One pass over the input, from the top down. Tells whether it shrank.
  bool shrink_input() {
    const Term at_first = best_.input;
    for (std::deque<std::vector<std::size_t>> pending(1); !pending.empty() && best_.is_finished;
         pending.pop_front()) {
      const std::vector<std::size_t>& path = pending.front();
      std::vector<Term> nodes = along(path);
      const auto accept = [&](Term whole) {
        for (std::size_t level = path.size(); level-- > 0;)
          whole = nodes[level].with_child(path[level], std::move(whole));
        return tried_.insert(whole).second && adopt(strategy_, whole);
      };
      while (!nodes.empty() && try_smaller(nodes.back(), accept)) nodes = along(path);
      for (std::size_t index = 0; !nodes.empty() && index < nodes.back().arity(); ++index)
        pending.emplace_back(path).push_back(index);
    }
    return best_.input != at_first;
  }

  /// Tells whether the run can do without some of its rules.
  bool drop_rules() {
    const std::size_t at_first = best_.without.size();
    for (const std::string& rule : std::vector(best_.rules)) {
      if (std::ranges::count(best_.rules, rule) == 0 || std::ranges::count(best_.without, rule) != 0)
        continue;
      std::vector<std::string> without = best_.without;
      without.push_back(rule);
      Strategy<Term> fewer = strategy_without(without);
      if (!adopt(fewer, Term(best_.input))) continue;
      best_.without = std::move(without);
      strategy_ = std::move(fewer);
      tried_.clear();
    }
    return best_.without.size() > at_first;
  }

  const trace::Header& header_;
  const pack::Registry& registry_;
  const std::function<bool(const Term&, const Term&)>& goes_wrong_;
  std::size_t max_tries_;
  RunOptions limits_;
  Strategy<Term> strategy_;
  Reduction best_;
  /// The inputs that have been tried under this strategy.
  std::unordered_set<Term> tried_;
  std::size_t tries_ = 0;
};

}  // namespace

std::optional<Reduction> reduce(const trace::Trace& trace, const pack::Registry& registry,
                                const std::function<bool(const Term&, const Term&)>& goes_wrong,
                                const ReduceOptions& options) {
  if (!trace.input)
    throw support::InputError(trace.file + ": the trace was cut off before its input was whole");
  if (trace.header.codec != trace::Codec<Term>::name || !trace.header.functions.empty()) {
    throw support::InputError(
        trace.file +
        ": only a run of packs on a term can be made again, but this one needs the program that recorded it");
  }
  return Reducer(trace.header, registry, goes_wrong, options)
      .reduce(trace::Decoder<Term>(trace.nodes).decode(*trace.input));
}

}  // namespace hoist::builtin
