#include <algorithm>
#include <chrono>
#include <iterator>
#include <map>
#include <set>
#include <unordered_map>

#include "hoist/pack/detail/plan_walk.hpp"
#include "hoist/pack/detail/words.hpp"
#include "hoist/term/printer.hpp"
#include "lint.hpp"
#include "overlap.hpp"

namespace hoist::pack::detail {
namespace {

constexpr std::uint64_t loop_probe_fuel = 300;
constexpr std::chrono::seconds loop_probe_time{2};

bool depends_on_parameters(const Expression& expression, std::span<const std::string> parameters) {
  if (expression.term) return expression.term.loose() != 0;
  return parameter_index(expression, parameters) ||
         std::ranges::any_of(expression.attributes, [](const Term& option) { return option.loose() != 0; }) ||
         std::ranges::any_of(expression.operands,
                             [&](const Expression& one) { return depends_on_parameters(one, parameters); });
}

class ChoiceLinter {
 public:
  explicit ChoiceLinter(Inspection& inspection) : inspection_(inspection) {}

  /// Of a strategy with parameters, the parts that do not depend on them.
  void visit(const Expression& expression, std::span<const std::string> parameters) {
    note_saturations(expression, parameters);
    find_parts(expression, parameters);
  }

  void lint() {
    for (const Plan* part : parts_) {
      if (inspection_.cancelled()) return;
      try {
        if (part->entries.size() > 1) lint_shadows(*part);
        if (part->operation == Operation::repeat || part->operation == Operation::norm ||
            part->operation == Operation::innermost) {
          lint_loop(*part);
        }
      } catch (const support::InputError&) {
        continue;  // a native that has no use for these inputs
      }
    }
  }

 private:
  void find_parts(const Expression& expression, std::span<const std::string> parameters) {
    if (depends_on_parameters(expression, parameters)) {
      for (const Expression& operand : expression.operands) find_parts(operand, parameters);
      return;
    }
    std::ranges::copy(unvisited_parts(expression), std::back_inserter(parts_));
  }

  /// A saturation applies all of its rules, so that none hides another.
  void note_saturations(const Expression& expression, std::span<const std::string> parameters) {
    for (const Expression& operand : expression.operands) note_saturations(operand, parameters);
    if ((expression.name != "saturate" && expression.name != "reach") || expression.operands.empty() ||
        depends_on_parameters(expression.operands.front(), parameters)) {
      return;
    }
    try {
      const auto rules = inspection_.library.plan(expression.operands.front(), inspection_.pack);
      for (const Plan* part : reachable(*rules)) {
        for (const Plan::Origin& origin : part->origins) saturated_.insert(origin.definition);
      }
    } catch (const support::InputError&) {
      return;  // the name is the pack's own, and takes a term
    }
  }

  std::vector<const Plan*> unvisited_parts(const Expression& expression) {
    std::vector<const Plan*> parts;
    const auto enter = [&](const Plan& part, const Plan* /*parent*/) {
      const bool is_new = visited_.insert(&part).second;
      if (is_new) parts.push_back(&part);
      return is_new;
    };
    try {
      walk_plans(*inspection_.library.plan(expression, inspection_.pack), enter);
    } catch (const support::InputError&) {
      return parts;  // the expression is a term, or a call in it has an argument that is refused
    }
    return parts;
  }

  [[nodiscard]] bool is_here(const support::Place& place) const {
    return place.source == inspection_.pack.source;
  }

  const Overlap& overlap_of(const Rule& rule) { return overlaps_.try_emplace(&rule, rule).first->second; }

  void lint_shadows(const Plan& choice) {
    if (!is_here(choice.place)) return;
    std::unordered_map<std::uint32_t, std::vector<std::pair<std::size_t, const Overlap*>>> earlier;
    for (std::size_t index = 0; index < choice.entries.size(); ++index) {
      const Overlap& later = overlap_of(*choice.entries[index].rule);
      const Pack* home = choice.origins[index].definition->pack;
      const auto compare_with = [&](std::uint32_t head) {
        for (const auto& [position, overlap] : earlier[head]) {
          // Laws that the earlier rule lacks may let the later one match more.
          if (!home->laws.empty() && choice.origins[position].definition->pack != home) continue;
          if (!saturated_.contains(choice.origins[index].definition) && overlap->covers(later))
            return report_shadow(choice, position, index);
        }
      };
      compare_with(0);
      if (later.head() != 0) compare_with(later.head());
      earlier[later.head()].emplace_back(index, &later);
    }
  }

  void report_shadow(const Plan& choice, std::size_t earlier, std::size_t later) {
    const Rule& first = *choice.entries[earlier].rule;
    const Rule& second = *choice.entries[later].rule;
    if (!shadowed_.insert(&second).second) return;
    std::vector<support::Note> notes = {{first.place, "'" + first.name + "' is defined here"}};
    notes.push_back(is_here(second.place)
                        ? support::Note{choice.place, "and it comes first in this choice"}
                        : support::Note{second.place, "'" + second.name + "' is defined here"});
    inspection_.warn(
        "shadowed-rule", is_here(second.place) ? second.place : choice.place,
        "the rule '" + second.name + "' never fires: '" + first.name + "' applies wherever it does",
        "put '" + second.name + "' before '" + first.name + "', or remove it", std::move(notes));
  }

  void lint_loop(const Plan& loop) {
    std::map<std::string, const Rule*> by_name;
    std::vector<const Rule*> rules;
    bool concerns_pack = is_here(loop.place);
    for (const Plan* part : reachable(loop)) {
      concerns_pack |= is_here(part->place);
      for (const RuleSet::Entry& entry : part->entries) {
        if (by_name.emplace(entry.rule->name, entry.rule.get()).second) rules.push_back(entry.rule.get());
      }
    }
    if (!concerns_pack) return;
    const Strategy<Term> strategy = inspection_.library.strategy(loop);
    for (const Rule* start : rules) {
      const RewriteResult<Term> result = run(strategy, example_of(start->left),
                                             {.fuel = loop_probe_fuel,
                                              .deadline = std::chrono::steady_clock::now() + loop_probe_time,
                                              .cancel = inspection_.options.cancel});
      if (!result.stopped()) continue;
      const Stop& stop = result.stop();
      if (stop.reason == StopReason::deadline || stop.reason == StopReason::cancelled) return;
      // A long computation that the rule only starts is no loop.
      if (std::ranges::count(stop.rules, start->name) != 0 && loops_.insert(stop.rules).second) {
        report_loop(loop, *start, stop, by_name);
      }
    }
  }

  void report_loop(const Plan& loop, const Rule& start, const Stop& stop,
                   const std::map<std::string, const Rule*>& rules) {
    const std::string combinator = "'" + loop.text.substr(0, loop.text.find('(')) + "'";
    const std::string ending =
        ", so " + combinator + " does not end on " + term::print(start.left, {.limit = 200});
    const support::Place& place = is_here(start.place) ? start.place : loop.place;
    std::vector<support::Note> notes;
    std::vector<std::string> quoted;
    for (const std::string& name : stop.rules) {
      quoted.push_back("'" + name + "'");
      const auto rule = rules.find(name);
      if (rule != rules.end() && &rule->second->place != &place) {
        notes.push_back({rule->second->place, quoted.back() + " is defined here"});
      }
    }
    if (&place != &loop.place) notes.push_back({loop.place, "the loop is here"});
    if (quoted.size() == 1) {
      return inspection_.warn(
          "looping-rule", place, "the result of " + quoted.front() + " matches it again" + ending,
          "add a condition that its result does not meet, or apply it once with 'tryAll'", std::move(notes));
    }
    const std::string names =
        joined(std::span(quoted).first(quoted.size() - 1), ", ") + " and " + quoted.back();
    inspection_.warn("looping-rules", place,
                     names + (stop.reason == StopReason::cycle ? " undo" : " feed") + " each other" + ending,
                     "apply them in separate passes, joined by ';', or add a condition", std::move(notes));
  }

  Inspection& inspection_;
  std::vector<const Plan*> parts_;
  std::unordered_set<const Definition*> saturated_;
  std::unordered_set<const Plan*> visited_;
  std::unordered_map<const Rule*, Overlap> overlaps_;
  std::unordered_set<const Rule*> shadowed_;
  std::set<std::vector<std::string>> loops_;
};

}  // namespace

void lint_choices(Inspection& inspection) {
  {
    // A plan remembers where it was first written, which should not be in a test.
    const auto held = inspection.workspace().lock();
    inspection.workspace().planner().forget();
  }
  ChoiceLinter linter(inspection);
  for (const Definition& definition : inspection.pack.definitions) {
    if (!definition.is_rule() && !definition.native) linter.visit(definition.body, definition.parameters);
  }
  for (const Test& test : inspection.pack.tests) linter.visit(test.strategy, {});
  linter.lint();
}

void lint_clauses(Inspection& inspection) {
  struct Earlier {
    const Clause* clause;
    std::shared_ptr<const Rule> rule;
    Overlap overlap;
  };
  std::map<std::pair<Clause::Kind, std::string_view>, std::vector<Earlier>> by_name;
  for (const Clause& clause : inspection.pack.clauses) {
    if (clause.kind == Clause::Kind::claim || inspection.cancelled()) continue;
    std::shared_ptr<const Rule> rule = inspection.resolved(body_of(clause));
    Overlap later(*rule);
    std::vector<Earlier>& earlier = by_name[{clause.kind, clause.name}];
    const auto first =
        std::ranges::find_if(earlier, [&](const Earlier& one) { return one.overlap.covers(later); });
    if (first != earlier.end()) {
      inspection.warn("shadowed-clause", clause.place,
                      "this clause of '" + clause.name +
                          "' is never reached: an earlier one has a value wherever it matches",
                      "put it before that one, or remove it",
                      {{first->clause->place, "the earlier clause is here"}});
    }
    earlier.push_back({&clause, std::move(rule), std::move(later)});
  }
}

}  // namespace hoist::pack::detail
