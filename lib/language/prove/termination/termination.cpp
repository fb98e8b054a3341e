// The dependency pair method. A pair is a left side, with one call on its right side of a symbol that rules
// rewrite. An endless rewrite takes an endless chain of pairs, which stays in one cycle of the graph of pairs
// that can follow each other. An order removes the pairs that fall in it, until no cycle is left.

#include "hoist/prove/termination.hpp"

#include <algorithm>
#include <ctime>

#include "loops.hpp"
#include "orders.hpp"

namespace hoist::pack {
namespace ordering {
namespace {

std::vector<std::string> names_of(const Group& group) {
  std::vector<std::string> names;
  for (const Equation* equation : group) {
    if (std::ranges::count(names, equation->rule->name) == 0) names.push_back(equation->rule->name);
  }
  return names;
}

class Orderer {
 public:
  Orderer(Session& session, System& system, bool integers_only)
      : session_(session), system_(system), integers_only_(integers_only) {}

  Termination run() {
    for (const Equation& rule : system_.rules) stuck_.push_back(&rule);
    std::string reason = "no order was found for them";
    try {
      if (!system_.laws.empty()) {
        while (!stuck_.empty() && remove(stuck_, by_weights(session_, system_, stuck_, 4 * effort)))
          session_.check();
        reason = "no linear interpretation that keeps the laws was found for them";
      } else {
        order_pairs();
      }
      if (stuck_.empty()) return {Termination::Answer::yes, lines_};
    } catch (const proving::Undecided&) {
      reason = "no order was found for them in time";
    } catch (const z3::exception&) {
      reason = "no order was found for them in time";
    }
    return {.lines = {reason}, .rules = names_of(stuck_)};
  }

 private:
  static constexpr unsigned effort = 400'000;

  void add_pairs(const Equation& rule, const Tree& call) {
    // What the left side holds has ended already.
    if (call.is_variable ||
        std::ranges::any_of(rule.left.arguments, [&](const Tree& part) { return is_subtree(call, part); }))
      return;
    for (const Tree& argument : call.arguments) add_pairs(rule, argument);
    if (!system_.symbols[call.id].is_defined) return;
    Equation& pair = pairs_.emplace_back(rule);
    pair.left = system_.marked(rule.left);
    pair.right = system_.marked(call);
  }

  /// What is sure to stay of a term while its variables and it are rewritten. The rest becomes new variables.
  Tree cap(const Tree& tree, std::size_t& fresh) const {
    if (tree.is_variable) return {fresh++, true, tree.is_literal && system_.any_literal.has_value()};
    Tree capped{tree.id};
    for (const Tree& argument : tree.arguments) capped.arguments.push_back(cap(argument, fresh));
    const auto applies = [&](const Equation& rule) {
      return rule.left.id == tree.id && Substitution().unify(rule.left, capped);
    };
    return std::ranges::any_of(system_.rules, applies) ? Tree{fresh++, true} : capped;
  }

  void connect(const Guards& guards) {
    std::size_t first_fresh = 0;
    for (const Equation& rule : system_.rules) first_fresh = std::max(first_fresh, rule.variables);
    for (const Equation& pair : pairs_) {
      session_.check();
      std::size_t fresh = first_fresh;
      const Tree call = cap(pair.right, fresh);
      for (const Equation& next : pairs_) {
        if (Substitution().unify(call, next.left) && guards.may_follow(pair, next))
          follows_[&pair].push_back(&next);
      }
    }
  }

  /// The strongly connected parts of the graph that have a cycle.
  std::vector<Group> cycles(const Group& group) {
    const std::set<const Equation*> members(group.begin(), group.end());
    std::map<const Equation*, std::set<const Equation*>> reach;
    for (const Equation* start : group) {
      session_.check();
      for (Group pending{start}; !pending.empty();) {
        const Equation* pair = pending.back();
        pending.pop_back();
        for (const Equation* next : follows_[pair]) {
          if (members.contains(next) && reach[start].insert(next).second) pending.push_back(next);
        }
      }
    }
    std::vector<Group> all;
    for (const Equation* start : group) {
      Group cycle;
      std::ranges::copy_if(group, std::back_inserter(cycle), [&](const Equation* pair) {
        return reach[start].contains(pair) && reach[pair].contains(start);
      });
      if (!cycle.empty() && cycle.front() == start) all.push_back(std::move(cycle));
    }
    return all;
  }

  bool remove(Group& group, const std::optional<Order>& order) {
    if (!order) return false;
    Group fallen;
    Group rest;
    for (std::size_t i = 0; i < group.size(); ++i) (order->falls[i] ? fallen : rest).push_back(group[i]);
    std::string line;
    for (const std::string& name : names_of(fallen)) line += (line.empty() ? "" : ", ") + name;
    lines_.push_back(line + ", by " + order->description);
    group = std::move(rest);
    return true;
  }

  void order_pairs() {
    for (const Equation& rule : system_.rules) add_pairs(rule, rule.right);
    const Guards guards(session_, system_, integers_only_);
    connect(guards);
    Group all;
    for (const Equation& pair : pairs_) all.push_back(&pair);
    std::vector<Group> open = cycles(all);
    if (open.empty()) lines_.emplace_back("no rule can lead back to itself");
    const std::vector<std::function<std::optional<Order>(const Group&)>> methods{
        [&](const Group& group) { return by_subterms(session_, system_, group); },
        [&](const Group& group) { return guards.by_rank(group); },
        [&](const Group& group) { return by_interpretation(session_, system_, group, 1, effort / 4); },
        [&](const Group& group) { return by_paths(session_, system_, group, effort); },
        [&](const Group& group) { return by_interpretation(session_, system_, group, 1, 2 * effort); },
        [&](const Group& group) { return by_interpretation(session_, system_, group, 2, 4 * effort); }};
    while (!open.empty()) {
      const auto smallest =
          std::ranges::min_element(open, {}, [](const Group& group) { return names_of(group).size(); });
      stuck_ = std::move(*smallest);
      open.erase(smallest);
      const auto succeeds = [&](const auto& method) {
        session_.check();
        return remove(stuck_, method(stuck_));
      };
      if (std::ranges::none_of(methods, succeeds)) return;
      for (Group& group : cycles(stuck_)) open.push_back(std::move(group));
    }
    stuck_.clear();
  }

  Session& session_;
  System& system_;
  bool integers_only_;
  std::vector<Equation> pairs_;
  std::map<const Equation*, Group> follows_;
  /// The group that is being ordered.
  Group stuck_;
  std::vector<std::string> lines_;
};

/// `refused` are further rules that take no part, each with the reason.
Termination decide(std::span<const std::shared_ptr<const Rule>> rules,
                   const std::vector<std::pair<std::string, std::string>>& refused,
                   std::span<const Term> seeds, const TerminationOptions& options) {
  const std::clock_t start = std::clock();
  const auto until = [&](double share) {
    return [&, share] {
      return (options.cancel != nullptr && *options.cancel) ||
             static_cast<double>(std::clock() - start) > share * options.seconds * CLOCKS_PER_SEC;
    };
  };
  System system = system_of(rules);
  system.refused.insert(system.refused.end(), refused.begin(), refused.end());
  if (auto loop = loop_by_narrowing(system, 20 + 2 * system.rules.size(), until(0.05))) return *loop;
  Termination result;
  if (system.refused.empty()) {
    Session session(0.7 * options.seconds, options.cancel);
    result = Orderer(session, system, options.integers_only).run();
    if (result.answer == Termination::Answer::yes) return result;
  } else {
    result = {.lines = {"it cannot be ordered, since " + system.refused.front().second},
              .rules = {system.refused.front().first}};
  }
  constexpr std::size_t most_tries = 3000;
  if (auto loop = loop_by_running(rules, seeds, options.integers_only, until(0.85))) return *loop;
  return loop_by_narrowing(system, most_tries, until(1)).value_or(result);
}

}  // namespace
}  // namespace ordering

Termination check_termination(std::span<const std::shared_ptr<const Rule>> rules,
                              const TerminationOptions& options) {
  return ordering::decide(rules, {}, {}, options);
}

Termination check_termination(const Library& library, const Pack& pack, TerminationOptions options) {
  std::vector<std::shared_ptr<const Rule>> rules;
  std::vector<std::pair<std::string, std::string>> refused;
  bool are_about_integers = true;
  for (const Definition& rule : pack.definitions) {
    if (!rule.is_rule()) continue;
    are_about_integers = are_about_integers && rule.domain == Domain::integers;
    if (rule.native || !rule.parameters.empty()) {
      refused.emplace_back(rule.name, rule.native ? "it is written in C++" : "it has parameters");
    } else {
      rules.push_back(library.instantiate(rule));
    }
  }
  options.integers_only = options.integers_only || are_about_integers;
  std::vector<Term> seeds;
  for (const Test& test : pack.tests) {
    if (!test.input.is(term::Kind::form)) seeds.push_back(test.input);
  }
  return ordering::decide(rules, refused, seeds, options);
}

}  // namespace hoist::pack
