#include "hoist/verify/sound.hpp"

#include <algorithm>
#include <optional>

#include "hoist/term/binders.hpp"
#include "hoist/term/printer.hpp"
#include "shrink.hpp"
#include "test_steps.hpp"
#include "trial.hpp"

namespace hoist::pack {
namespace soundness {
namespace {

using Verdict = RuleVerdict::Status;

std::string shown(const Term& term) {
  constexpr std::size_t longest = 400;
  return term::print(term, {.limit = longest, .name_shared = false});
}

/// The tests of a pack are run only if some rule needs their steps.
class TestSteps {
 public:
  TestSteps(const Library& library, const Pack& pack) : library_(library), pack_(pack) {}

  std::span<const TestStep> of(const Definition& rule) {
    if (!steps_) steps_ = steps_in_tests(library_, pack_);
    return (*steps_)[rule.name];
  }

 private:
  const Library& library_;
  const Pack& pack_;
  std::optional<std::map<std::string, std::vector<TestStep>>> steps_;
};

/// Checks one rule over one domain.
class RuleCheck {
 public:
  RuleCheck(const Library& library, const Definition& rule, Domain domain, const Meanings& meanings,
            const SoundOptions& options)
      : rule_(rule),
        domain_(domain),
        meanings_(meanings),
        options_(options),
        judge_(library, rule, meanings),
        random_(seed_for(rule, options.seed)) {
    verdict_.rule = &rule;
  }

  RuleVerdict run(TestSteps& tests) {
    if (!rule_.native) {
      if (!is_small_enough(rule_.left) || !is_small_enough(rule_.right)) {
        verdict_.reason = "it is too large";
        return verdict_;
      }
      check_symbols();
      if (verdict_.rewrites_syntax) return verdict_;
      // Small samples first, so that a counterexample is small.
      sample([&] {
        return schema_of_pattern(rule_, meanings_, random_, std::min<std::size_t>(shapes_ / 16, 2));
      });
    }
    if (!is_decided() && verdict_.instances < options_.trials) {
      // Where random terms seldom satisfy the conditions, the pack's tests show terms that do.
      const std::span<const TestStep> steps = tests.of(rule_);
      const auto next_step = [&] {
        const TestStep& step = steps[random_.below(1 + random_.below(steps.size()))];
        return schema_of_step(step.before, step.after, meanings_);
      };
      if (!steps.empty()) sample(next_step);
    }
    if (verdict_.status != Verdict::refuted) conclude();
    return verdict_;
  }

 private:
  /// A rule's verdict does not depend on the rules around it.
  static std::uint64_t seed_for(const Definition& rule, std::uint64_t seed) {
    for (const char letter : rule.name) seed = Random(seed + static_cast<unsigned char>(letter)).next();
    return seed;
  }

  [[nodiscard]] bool is_decided() const {
    return verdict_.status == Verdict::refuted || !unknown_symbol_.empty();
  }

  [[nodiscard]] bool is_cancelled() const { return options_.cancel != nullptr && *options_.cancel; }

  void check_symbols() {
    for (const Term* side : {&rule_.left, &rule_.right}) {
      term::for_each_subterm(*side, [&](const Term& part, std::uint32_t) {
        if (!part.is(term::Kind::call)) return true;
        const Sense* sense = meanings_.find(part.symbol(), part.arity());
        if (sense == nullptr && unknown_symbol_.empty()) unknown_symbol_ = part.name();
        if (sense != nullptr && sense->is_syntax() && !verdict_.rewrites_syntax) {
          verdict_.rewrites_syntax = true;
          verdict_.reason = "`" + std::string(part.name()) + "` is syntax, and has no value";
        }
        return true;
      });
    }
  }

  template <class MakeSchema>
  void sample(const MakeSchema& make_schema) {
    constexpr std::size_t attempts_per_trial = 25;
    constexpr std::uint64_t steps_per_trial = 40'000;
    const std::size_t effort = std::clamp<std::size_t>(options_.trials, 40, 100'000'000);
    const std::uint64_t last_step = judge_.steps() + effort * steps_per_trial;
    for (std::size_t attempts = 0; attempts < effort * attempts_per_trial && judge_.steps() < last_step;) {
      if (is_decided() || is_cancelled() || verdict_.instances >= options_.trials) return;
      try {
        ++attempts;
        ++shapes_;
        const Schema schema = make_schema();
        const std::uint64_t shape = random_.next();
        // A shape that fits is worth several draws; one whose conditions failed, another try.
        for (std::size_t draw = 0; draw < 3 && verdict_.instances < options_.trials; ++draw, ++attempts) {
          const Trial::Result result = try_instance(schema, shape);
          if (result != Trial::Result::same && result != Trial::Result::not_applied) break;
        }
      } catch (const NoValue& failure) {
        last_obstacle_ = failure.detail;
      }
    }
  }

  Trial::Result try_instance(const Schema& schema, std::uint64_t shape) {
    const Domain numbers = domain_ != Domain::all ? domain_
                           : random_.one_in(3)    ? Domain::integers
                                                  : Domain::floats;
    Generator generator(schema.types, numbers, schema.constants, shape, random_.next());
    const std::vector<Term> values = draw_values(schema, generator);
    const Trial trial = judge_.judge(schema, values, domain_ == Domain::reals);
    if (trial.result == Trial::Result::same) ++verdict_.instances;
    // In a test, the symbol may lie in a part of the program that the rule did not touch.
    if (trial.result == Trial::Result::unknown)
      (schema.after ? unknown_in_test_ : unknown_symbol_) = trial.detail;
    if (trial.result == Trial::Result::no_verdict) last_obstacle_ = trial.detail;
    if (trial.refutes()) refute(schema, values, trial);
    return trial.result;
  }

  void refute(const Schema& schema, const std::vector<Term>& values, Trial trial) {
    constexpr std::uint64_t shrinking_steps = 20'000'000;
    const std::uint64_t last_step = judge_.steps() + shrinking_steps;
    const auto still_fails = [&](const std::vector<Term>& smaller) {
      if (judge_.steps() > last_step) return false;
      Trial again = judge_.judge(schema, smaller, domain_ == Domain::reals);
      if (again.result != trial.result || again.detail != trial.detail) return false;
      trial = std::move(again);
      return true;
    };
    static_cast<void>(shrink(values, still_fails));
    verdict_.status = Verdict::refuted;
    verdict_.before = trial.before;
    verdict_.after = trial.after;
    verdict_.value_before = shown(trial.value_before);
    verdict_.value_after = trial.value_after ? shown(trial.value_after) : "undefined: " + trial.detail;
    if (!trial.difference.empty()) {
      verdict_.fix = "in `hoist eval` and in C, " + std::string(trial.difference) + ", unlike in a condition";
    }
  }

  void conclude() {
    constexpr std::size_t fewest_instances = 5;
    const bool enough = verdict_.instances >= std::clamp<std::size_t>(options_.trials, 1, fewest_instances);
    if (!enough && unknown_symbol_.empty()) unknown_symbol_ = unknown_in_test_;
    if (is_cancelled()) {
      verdict_.reason = "the check was cancelled";
    } else if (!unknown_symbol_.empty()) {
      verdict_.reason = "`" + unknown_symbol_ + "` has no meaning";
      verdict_.fix = "give it one, as in `meaning " + unknown_symbol_ + "(?x) = …`";
    } else if (enough) {
      verdict_.status = Verdict::passed;
    } else {
      verdict_.reason = !last_obstacle_.empty() ? "too few instances had a value: " + last_obstacle_
                        : rule_.native          ? "no test fires it"
                                                : "too few random terms met its conditions";
      verdict_.fix = rule_.native ? "add a test in which it fires on a small program"
                                  : "add a test in which it fires, or a `sample` for its variables";
    }
  }

  const Definition& rule_;
  Domain domain_;
  const Meanings& meanings_;
  const SoundOptions& options_;
  Judge judge_;
  Random random_;
  RuleVerdict verdict_;
  std::size_t shapes_ = 0;
  std::string unknown_symbol_;
  std::string unknown_in_test_;
  std::string last_obstacle_;
};

}  // namespace
}  // namespace soundness

std::vector<RuleVerdict> check_soundness(const Library& library, const Pack& pack,
                                         const SoundOptions& options) {
  const soundness::Meanings meanings(pack);
  soundness::TestSteps tests(library, pack);
  std::vector<RuleVerdict> verdicts;
  for (const Definition& rule : pack.definitions) {
    if (!rule.is_rule()) continue;
    RuleVerdict& verdict =
        verdicts.emplace_back(soundness::RuleCheck(library, rule, rule.domain, meanings, options).run(tests));
    if (verdict.status != RuleVerdict::Status::refuted || rule.domain != Domain::all || !verdict.fix.empty())
      continue;
    const SoundOptions briefly{options.seed, options.trials / 4, options.cancel};
    const auto holds_for = [&](Domain domain) {
      return soundness::RuleCheck(library, rule, domain, meanings, briefly).run(tests).status ==
             RuleVerdict::Status::passed;
    };
    if (holds_for(Domain::reals)) {
      verdict.fix =
          "it holds for real numbers wherever its left side is defined: if that is enough, end it with `for "
          "reals`";
    } else if (holds_for(Domain::integers)) {
      verdict.fix = "it holds for integers: if that is enough, end it with `for integers`";
    }
  }
  return verdicts;
}

const char* RuleVerdict::status_name() const {
  return status == Status::passed ? "passed" : status == Status::refuted ? "refuted" : "untested";
}

std::string RuleVerdict::message() const {
  const std::string name = "rule `" + rule->name + "`";
  if (status == Status::passed)
    return name + " kept the value of " + std::to_string(instances) + " instances";
  if (status == Status::untested) return name + " is untested: " + reason;
  return name + " changes a value\n  before: " + soundness::shown(before) + "\n      is: " + value_before +
         "\n   after: " + soundness::shown(after) + "\n      is: " + value_after;
}

support::Diagnostic RuleVerdict::diagnostic() const {
  const support::Severity severity = status == Status::refuted ? support::Severity::error
                                     : status == Status::untested && !rewrites_syntax
                                         ? support::Severity::warning
                                         : support::Severity::note;
  return {.severity = severity, .place = rule->place, .message = message(), .fix = fix};
}

}  // namespace hoist::pack
