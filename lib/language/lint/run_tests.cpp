#include <algorithm>
#include <optional>

#include "hoist/lint/explain.hpp"
#include "hoist/pack/detail/words.hpp"
#include "hoist/term/printer.hpp"
#include "lint.hpp"
#include "memory_budget.hpp"

namespace hoist::pack::detail {
namespace {

class FiredRules final : public Observer<Term> {
 public:
  MemoryBudget& memory() { return memory_; }

  void on_step(const Step<Term>& step) override { record(step.rule); }
  void on_aside(Name rule, const Term& /*before*/, const Term& /*after*/) override { record(rule); }

  [[nodiscard]] bool contains(std::string_view name) const { return names_.contains(name); }

 private:
  void record(Name rule) {
    std::string_view name = rule.text();
    if (name.starts_with('~')) name.remove_prefix(1);  // a saturation's step backwards
    names_.insert(name.substr(0, name.find('(')));
    memory_.count_step();
  }

  std::unordered_set<std::string_view> names_;
  MemoryBudget memory_;
};

/// The operands of a chain of one associative operator, or else the children.
std::vector<Term> operands_under(const Term& node, const Laws& laws) {
  std::vector<Term> operands;
  for (std::vector<Term> pending = {node[1], node[0]}; !pending.empty();) {
    Term next = std::move(pending.back());
    pending.pop_back();
    if (laws.associative && next.is(laws.symbol, 2) && !next.has_attributes() && next.size() < 100'000) {
      pending.insert(pending.end(), {next[1], next[0]});
    } else {
      operands.push_back(std::move(next));
    }
  }
  return operands;
}

/// One form for all the terms that differ by `assoc` and `comm`. Units stay: a test must see them go.
Term in_standard_order(const Term& whole, const std::vector<Laws>& all_laws) {
  const auto reorder = [&](const Term& node) -> std::optional<Term> {
    const auto laws = std::ranges::find_if(all_laws, [&](const Laws& one) { return node.is(one.symbol, 2); });
    if (laws == all_laws.end() || node.has_attributes()) return std::nullopt;
    std::vector<Term> operands = operands_under(node, *laws);
    if (laws->commutative) {
      std::ranges::sort(operands, [](const Term& a, const Term& b) { return term::compare(a, b) < 0; });
    }
    Term ordered = operands.front();
    for (const Term& operand : std::span(operands).subspan(1))
      ordered = Term::call(laws->symbol, {ordered, operand});
    return ordered;
  };
  const Strategy<Term> step = rule<Term>("standardOrder", reorder).pure();
  return try_all(step)(whole).value_or(whole);
}

bool is_expected(const Term& result, const Test& test, const Pack& pack) {
  if (result == test.expected) return true;
  return !pack.laws.empty() && result.size() == test.expected.size() &&
         in_standard_order(result, pack.laws) == in_standard_order(test.expected, pack.laws);
}

/// What is wrong, or nothing if the test passes.
std::string complaint_of(const Inspection& inspection, const Test& test, FiredRules& fired) {
  const auto plan = inspection.library.plan(test.strategy, inspection.pack);
  const RunOptions options{.fuel = inspection.options.fuel, .cancel = inspection.options.cancel};
  ConditionListener listener{&fired};
  fired.memory().start_run();
  RunOptions watched = options;
  watched.observers = {&fired};
  watched.state = {listener};
  const bool is_value = test.input.is(term::Form::computed);
  const auto compute = [&](const Term& input) { return inspection.library.compute(input, &inspection.pack); };
  const Strategy<Term> strategy =
      is_value ? Strategy<Term>(rule<Term>("$( )", compute)) : inspection.library.strategy(*plan);
  const RewriteResult<Term> result = run(strategy, test.input, watched);
  if (result.stopped()) return result.stop().message();
  const auto shown = [](const Term& term) { return term::print(term, {.limit = 2000}); };
  if (!test.expected) {
    if (!result) return "";
    return (is_value ? "it should have no value, but gives " : "the strategy should fail, but gives ") +
           shown(*result);
  }
  if (!result && is_value) {
    const std::string reason(result.failure().reason());
    return "it has no value" + (reason.empty() ? "" : ": " + reason);
  }
  if (!result) {
    std::string why = explain_failure(inspection.library, *plan, test.input, options);
    for (std::size_t end = 0; (end = why.find('\n', end)) != std::string::npos; ++end)
      why.insert(end + 1, "  ");
    return result.failure().message() + (why.empty() ? "" : "\n  " + why);
  }
  if (is_expected(*result, test, inspection.pack)) return "";
  return "the result is another term\n  expected: " + shown(test.expected) +
         "\n  got:      " + shown(*result);
}

}  // namespace

void run_tests(Inspection& inspection) {
  FiredRules fired;
  for (const Test& test : inspection.pack.tests) {
    if (inspection.cancelled()) return;
    support::Diagnostic failure{support::Severity::error, test.place, ""};
    try {
      failure.message = complaint_of(inspection, test, fired);
    } catch (const support::InputError& error) {
      const support::Diagnostic& cause = error.diagnostics().front();
      failure.message = cause.message;
      failure.fix = cause.fix;
      if (cause.place.source) failure.notes.push_back({cause.place, "here"});
    }
    if (failure.message.empty()) {
      ++inspection.report.tests_passed;
      continue;
    }
    ++inspection.report.tests_failed;
    failure.message.insert(0, "this test does not hold: ");
    inspection.report.findings.push_back({"failed-test", std::move(failure)});
  }

  const auto held = inspection.workspace().lock();
  for (const Definition& definition : inspection.pack.definitions) {
    if (!definition.is_rule() || fired.contains(inspection.workspace().catalog().name_of(definition)))
      continue;
    inspection.warn("untested-rule", definition.place, "no test fires the rule '" + definition.name + "'",
                    "add 'test " + heading_of(definition) + ": INPUT => RESULT'");
  }
}

}  // namespace hoist::pack::detail
