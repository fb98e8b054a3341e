#pragma once

#include <doctest/doctest.h>

#include <algorithm>
#include <string>
#include <vector>

#include "hoist/egraph/strategy.hpp"
#include "language/pack/helpers.hpp"

namespace hoist::test {

/// Follows a run's steps, and checks that each is an instance of its rule.
class StepChecker : public Observer<Term> {
 public:
  explicit StepChecker(std::vector<std::shared_ptr<const pack::Rule>> rules) : rules_(std::move(rules)) {}

  void on_start(const Term& input, std::string_view /*strategy*/) override { program = input; }
  void on_step(const Step<Term>& step) override {
    names.emplace_back(step.rule.text());
    const bool is_backwards = names.back().starts_with(egraph::backwards_mark);
    INFO(names.back(), ": ", term::print(step.before), " => ", term::print(step.after));
    const std::string name = names.back().substr(is_backwards ? 1 : 0);
    CHECK((is_backwards ? holds(name, step.after, step.before) : holds(name, step.before, step.after)));
    program = replaced(program, step, 0);
  }

  void on_aside(Name rule, const Term& before, const Term& after) override {
    INFO("lemma ", rule.text(), ": ", term::print(before), " => ", term::print(after));
    CHECK(holds(std::string(rule.text()), before, after));
    lemmas.push_back({rule, before, after});
  }

  Term program;
  std::vector<egraph::Lemma> lemmas;
  std::vector<std::string> names;

 private:
  [[nodiscard]] bool holds(const std::string& name, const Term& from, const Term& to) const {
    const auto rule = std::ranges::find(rules_, name, [](const auto& each) { return each->name; });
    REQUIRE(rule != rules_.end());
    return egraph::is_instance(**rule, from, to) ||
           (!lemmas.empty() && egraph::follows(*rule, from, to, lemmas, *Context::current()));
  }

  static Term replaced(const Term& term, const Step<Term>& step, std::size_t level) {
    if (level < step.path.size())
      return term.with_child(step.path[level], replaced(term[step.path[level]], step, level + 1));
    CHECK(term == step.before);
    return step.after;
  }

  std::vector<std::shared_ptr<const pack::Rule>> rules_;
};

struct Saturated {
  /// Null unless it succeeded.
  Term term;
  /// The printed result, or "fails", or the message of a stop.
  std::string text;
  egraph::Report report;
  std::vector<std::string> steps;
  std::size_t lemmas = 0;
};

/// Runs a strategy with and without an observer. Both must give the same, and the steps must lead there.
inline Saturated saturated(const pack::Library& library, const std::string& strategy, const Term& input) {
  egraph::Log plain_log;
  egraph::Log traced_log;
  StepChecker checker(library.rules_in(strategy));
  const RewriteResult<Term> plain = run(library.strategy(strategy), input, {.state = {plain_log}});
  const RewriteResult<Term> traced =
      run(library.strategy(strategy), input, {.observers = {&checker}, .state = {traced_log}});
  const auto text_of = [](const RewriteResult<Term>& result) {
    return result ? term::print(*result) : result.stopped() ? result.stop().message() : "fails";
  };
  CHECK(text_of(plain) == text_of(traced));
  CHECK(plain_log.last.value().summary() == traced_log.last.value().summary());
  if (traced) CHECK(checker.program == *traced);
  return {plain.value_or({}), text_of(plain), plain_log.last.value(), checker.names, checker.lemmas.size()};
}

inline Saturated saturated(const std::string& pack, const std::string& strategy, const std::string& input) {
  INFO(strategy, " on ", input);
  return saturated(library_of(pack), strategy, term::parse(input));
}

}  // namespace hoist::test
