#include "hoist/verify/sound.hpp"

#include <algorithm>
#include <map>
#include <optional>
#include <tuple>

#include "expansion.hpp"
#include "hoist/term/binders.hpp"
#include "hoist/term/printer.hpp"
#include "hoist/verify/detail/tester.hpp"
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

}  // namespace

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

namespace {

/// Checks one statement over one domain.
class RuleCheck {
 public:
  RuleCheck(const Library& library, const Statement& statement, Domain domain, const Meanings& meanings,
            const SoundOptions& options)
      : statement_(statement),
        rule_(*statement.rule),
        domain_(domain),
        meanings_(meanings),
        options_(options),
        judge_(library, statement, meanings),
        random_(seed_for(rule_, options.seed)) {
    verdict_.rule = &rule_;
    verdict_.statement = statement;
  }

  std::optional<RuleVerdict> replay(const Instance& instance) {
    Schema schema{.before = instance.before, .types = Types(meanings_)};
    std::vector<Term> values;
    for (const auto& [name, value, is_named] : instance.bindings) {
      schema.unknowns.push_back({.role = values.size() < rule_.parameters.size() ? Unknown::Role::parameter
                                                                                 : Unknown::Role::variable,
                                 .name = name,
                                 .type = schema.types.make(),
                                 .guard = std::string(is_named ? named_guard : "")});
      values.push_back(value);
    }
    const Trial trial = judge_.judge(schema, values, domain_ == Domain::reals);
    if (!trial.refutes()) return std::nullopt;
    refute(schema, values, trial);
    return verdict_;
  }

  RuleVerdict run(TestSteps& tests) {
    if (!rule_.native) {
      if (!is_small_enough(rule_.left) || !is_small_enough(rule_.right)) {
        verdict_.reason = "it is too large";
        return verdict_;
      }
      check_symbols(rule_.left);
      if (statement_.clause == nullptr) check_symbols(rule_.right);
      if (verdict_.rewrites_syntax) return verdict_;
      // Small samples first, so that a counterexample is small.
      sample([&] {
        return schema_of_pattern(statement_, meanings_, random_, std::min<std::size_t>(shapes_ / 16, 2));
      });
    }
    if (!is_decided() && verdict_.instances < options_.trials && statement_.clause == nullptr) {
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

  void check_symbols(const Term& part) {
    if (part.is(term::Form::test) || part.is(term::Form::computed)) return;
    // Which sense a call with attributes has may depend on the instance.
    if (part.is(term::Kind::call) && (!part.has_attributes() || meanings_.own(part.symbol()).empty())) {
      const Sense* sense = meanings_.find(part);
      if (sense != nullptr && sense->is_syntax() && !verdict_.rewrites_syntax) {
        verdict_.rewrites_syntax = true;
        verdict_.reason = "`" + std::string(part.name()) + "` is syntax, and has no value";
      }
      if (!meanings_.knows(part) && !has_run(part) && unknown_symbol_.empty()) note_unknown(part);
      if (sense == nullptr && unknown_symbol_.empty()) note_unknown(part);
      if (sense != nullptr && sense->arity > part.arity() && !has_run(part) && !partial_call_)
        partial_call_ = part;
    }
    for (const Term& child : part.children()) check_symbols(child);
  }

  /// Under `assoc`, `add(?a, ?b, ?rest...)` is a sum.
  static bool has_run(const Term& call) {
    return std::ranges::count(call.children(), term::Kind::meta_run, &Term::kind) != 0;
  }

  void note_unknown(const Term& call) {
    unknown_symbol_ = call.name();
    if (meanings_.find(call.symbol(), call.arity()) == nullptr) return;
    unknown_use_ = call.has_attributes() ? " with attributes"
                                         : " with " + std::to_string(call.arity()) +
                                               (call.arity() == 1 ? " argument" : " arguments");
  }

  /// The first call that has more arguments than its symbol takes, or null.
  [[nodiscard]] Term call_of_other_arity(const Term& term) const {
    Term found;
    static_cast<void>(has_part(term, [&](const Term& part) {
      if (part.is(term::Kind::call) && meanings_.find(part) != nullptr && !meanings_.knows(part))
        found = part;
      return static_cast<bool>(found);
    }));
    return found;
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
    if (meanings_.has_bits()) generator.widen();
    const std::vector<Term> values = draw_values(schema, generator);
    const Trial trial = judge_.judge(schema, values, domain_ == Domain::reals);
    if (trial.result == Trial::Result::same) ++verdict_.instances;
    // In a test, the symbol may lie in a part of the program that the rule did not touch.
    if (trial.result == Trial::Result::unknown)
      (schema.after ? unknown_in_test_ : unknown_symbol_) = trial.detail;
    if (trial.result == Trial::Result::no_verdict) last_obstacle_ = trial.detail;
    count(schema, trial);
    if (!trial.refutes()) return trial.result;
    // The pack may well mean another symbol than the standard one, which takes other arguments.
    const Term misused = partial_call_ && schema.types.has_misplaced_function()
                             ? partial_call_
                             : call_of_other_arity(schema.before);
    if (misused) {
      note_unknown(misused);
    } else {
      refute(schema, values, trial);
    }
    return trial.result;
  }

  void count(const Schema& schema, const Trial& trial) {
    if (trial.is_beyond_check) ++left_out_[trial.detail];
    for (const std::string& choice : schema.drawn) {
      Coverage& coverage = coverage_[choice];
      coverage.judged += trial.result == Trial::Result::same ? 1 : 0;
      if (trial.result != Trial::Result::no_verdict) continue;
      ++coverage.left_out;
      if (trial.is_beyond_check || !coverage.is_beyond_check) coverage.reason = trial.detail;
      coverage.is_beyond_check = coverage.is_beyond_check || trial.is_beyond_check;
    }
  }

  /// A pass says nothing about the instances that were left out, so it must not hide them.
  void qualify_pass() {
    std::size_t most = 0;
    std::string commonest;
    for (const auto& [reason, count] : left_out_) {
      verdict_.left_out += count;
      if (count > most) std::tie(commonest, most) = std::tie(reason, count);
    }
    const std::string overflow = "an integer overflows";
    if (verdict_.left_out > verdict_.instances || left_out_.contains(overflow)) {
      verdict_.left_out_because = std::to_string(verdict_.left_out) +
                                  " were left out: " + (left_out_.contains(overflow) ? overflow : commonest);
    }
    for (const auto& [choice, coverage] : coverage_) {
      // Many instances have no value anyway, where a meaning refuses most operands.
      const std::size_t fewest_tries = coverage.is_beyond_check ? 5 : 200;
      if (coverage.judged != 0 || coverage.left_out < fewest_tries) continue;
      const std::string text = "every instance with " + choice + " was left out: " + coverage.reason;
      verdict_.left_out_because = text;
      if (!coverage.is_beyond_check) continue;
      verdict_.status = Verdict::untested;
      verdict_.reason = text;
      return;
    }
  }

  void refute(const Schema& schema, const std::vector<Term>& values, Trial trial) {
    constexpr std::uint64_t shrinking_steps = 20'000'000;
    const std::uint64_t last_step = judge_.steps() + shrinking_steps;
    const auto still_fails = [&](const std::vector<Term>& smaller) {
      if (judge_.steps() > last_step) return false;
      for (std::size_t i = 0; i < smaller.size(); ++i) {
        const Term& range = schema.unknowns[i].range;
        if (range && !is_within(smaller[i], range[0], range[1])) return false;
      }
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
      verdict_.reason = "`" + unknown_symbol_ + "` has no meaning" + unknown_use_;
      verdict_.fix = "give it one, as in `meaning " + unknown_symbol_ + "(?x) = …`";
    } else if (enough) {
      verdict_.status = Verdict::passed;
      qualify_pass();
    } else {
      verdict_.reason = !last_obstacle_.empty() ? "too few instances had a value: " + last_obstacle_
                        : rule_.native          ? "no test fires it"
                                                : "too few random terms met its conditions";
      verdict_.fix = rule_.native ? "add a test in which it fires on a small program"
                     : statement_.clause != nullptr
                         ? "add a `sample` for its variables, or see whether an earlier clause hides it"
                         : "add a test in which it fires, or a `sample` for its variables";
    }
  }

  /// Of the instances that had one choice of a sample.
  struct Coverage {
    std::size_t judged = 0;
    std::size_t left_out = 0;
    bool is_beyond_check = false;
    std::string reason;
  };

  const Statement& statement_;
  const Definition& rule_;
  Domain domain_;
  const Meanings& meanings_;
  const SoundOptions& options_;
  Judge judge_;
  Random random_;
  RuleVerdict verdict_;
  std::size_t shapes_ = 0;
  std::string unknown_symbol_;
  /// How it was used, if it has a meaning otherwise.
  std::string unknown_use_;
  Term partial_call_;
  std::map<std::string, std::size_t> left_out_;
  std::map<std::string, Coverage> coverage_;
  std::string unknown_in_test_;
  std::string last_obstacle_;
};

}  // namespace

Tester::Tester(const Library& library, const Pack& pack, const SoundOptions& options)
    : library_(library),
      options_(options),
      meanings_(library, pack),
      tests_(std::make_unique<TestSteps>(library, pack)) {}

Tester::~Tester() = default;

std::optional<RuleVerdict> Tester::replay(const Statement& statement, const Instance& instance) const {
  return RuleCheck(library_, statement, statement.rule->domain, meanings_, options_).replay(instance);
}

RuleVerdict Tester::test(const Statement& statement) {
  RuleVerdict verdict =
      RuleCheck(library_, statement, statement.rule->domain, meanings_, options_).run(*tests_);
  if (verdict.status != Verdict::refuted || statement.rule->domain != Domain::all || !verdict.fix.empty())
    return verdict;
  const SoundOptions briefly{options_.seed, options_.trials / 4, options_.cancel};
  const auto holds_for = [&](Domain domain) {
    return RuleCheck(library_, statement, domain, meanings_, briefly).run(*tests_).status == Verdict::passed;
  };
  if (holds_for(Domain::reals)) {
    verdict.fix =
        "it holds for real numbers wherever its left side is defined: if that is enough, end it with `for "
        "reals`";
  } else if (holds_for(Domain::integers)) {
    verdict.fix = "it holds for integers: if that is enough, end it with `for integers`";
  }
  return verdict;
}

}  // namespace soundness

std::vector<RuleVerdict> check_soundness(const Library& library, const Pack& pack,
                                         const SoundOptions& options) {
  soundness::Tester tester(library, pack, options);
  std::vector<RuleVerdict> verdicts;
  for (const Statement& statement : statements_of(pack, tester.meanings()))
    verdicts.push_back(tester.test(statement));
  return verdicts;
}

bool Statement::is_merge() const { return clause != nullptr && clause->kind == Clause::Kind::merge; }

std::string Statement::title() const {
  if (clause == nullptr) return "rule `" + rule->name + "`";
  return (is_merge() ? "merge " : "clause ") + std::to_string(index + 1) + " of `" + clause->name + "`";
}

const char* RuleVerdict::status_name() const {
  return status == Status::passed ? "passed" : status == Status::refuted ? "refuted" : "untested";
}

std::string RuleVerdict::message() const {
  const bool is_clause = statement.clause != nullptr;
  const std::string name = is_clause ? statement.title() : "rule `" + rule->name + "`";
  if (status == Status::passed) {
    return name + (is_clause ? " kept its claim on " : " kept the value of ") + std::to_string(instances) +
           " instances" + (left_out_because.empty() ? "" : ", but " + left_out_because);
  }
  if (status == Status::untested) return name + " is untested: " + reason;
  if (is_clause) {
    return name + " breaks its claim\n" + (statement.is_merge() ? "   facts: " : "    term: ") +
           soundness::shown(before) + "\n   value: " + value_before +
           "\n    fact: " + soundness::shown(after) + "\n   claim: " + value_after;
  }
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
