#pragma once

// Rule sets made without the pack language, and the plain equations to hold them to.

#include <optional>
#include <string>
#include <vector>

#include "harness/harness.hpp"
#include "hoist/machine/native.hpp"
#include "hoist/machine/rule_set.hpp"
#include "hoist/match/functions.hpp"
#include "hoist/match/matcher.hpp"
#include "hoist/term.hpp"

namespace hoist::test {

struct RuleText {
  std::string left;
  std::string right;
  /// They may call `eq`, `ne`, and `run`, which normalises.
  std::vector<std::string> conditions = {};
};

inline pack::RuleSet::Options native_options() {
  static const TemporaryDirectory cache;
  return {pack::compile_natively({.cache_directory = cache.path()})};
}

/// The rules are named `r0`, `r1`, …. `run` is what their conditions call.
inline std::vector<pack::RuleSet::Entry> make_entries(const std::vector<RuleText>& texts,
                                                      pack::Function run) {
  std::vector<std::shared_ptr<const pack::Function>> functions = pack::standard_functions();
  run.name = term::Symbol("run");
  functions.push_back(std::make_shared<pack::Function>(std::move(run)));
  std::vector<pack::RuleSet::Entry> entries;
  for (const RuleText& text : texts) {
    auto rule = std::make_shared<pack::Rule>();
    rule->name = "r" + std::to_string(entries.size());
    rule->left = term::parse_pattern(text.left).share();
    rule->right = term::parse_pattern(text.right).share();
    for (const std::string& condition : text.conditions) {
      rule->conditions.push_back({{}, term::parse_pattern(condition).share(), {}});
      rule->functions = functions;
    }
    entries.push_back({rule});
  }
  return entries;
}

inline pack::RuleSet make_rule_set(const std::vector<RuleText>& texts, pack::RuleSet::Options options = {}) {
  const auto self = std::make_shared<std::optional<pack::RuleSet>>();
  pack::Function run;
  run.call = [self](std::span<const Term> arguments) {
    const RewriteResult<Term> result = self->value().innermost()(arguments[0]);
    return result ? std::optional(*result) : std::nullopt;
  };
  run.innermost_of = [self] { return &self->value(); };
  pack::RuleSet rules(make_entries(texts, run), std::move(options));
  *self = rules.borrowed();
  return rules;
}

/// Tries rule after rule, and normalises by the equation of `innermost`.
class PlainRules {
 public:
  struct TooLong {};

  explicit PlainRules(const std::vector<RuleText>& texts) {
    pack::Function run;
    run.call = [this](std::span<const Term> arguments) { return std::optional(innermost(arguments[0])); };
    run.innermost_of = [] { return nullptr; };
    for (const auto& entry : make_entries(texts, run)) matchers_.emplace_back(entry.rule);
  }
  PlainRules(const PlainRules&) = delete;
  PlainRules& operator=(const PlainRules&) = delete;

  void refuel(int visits = 400) {
    visits_left_ = visits;
    steps_ = 0;
  }
  /// Those of `innermost`, since `refuel`.
  [[nodiscard]] std::uint64_t steps() const { return steps_; }

  [[nodiscard]] std::optional<Term> once(const Term& term) const {
    for (const pack::Matcher& matcher : matchers_) {
      if (std::optional<Term> result = matcher.apply(term)) return result;
    }
    return std::nullopt;
  }

  Term innermost(const Term& term) {
    if (visits_left_-- == 0) throw TooLong();
    std::vector<Term> children;
    for (const Term& child : term.children()) children.push_back(innermost(child));
    const Term rebuilt = term.rebuild(children);
    const std::optional<Term> result = once(rebuilt);
    steps_ += result ? 1 : 0;
    return result ? innermost(*result) : rebuilt;
  }

  Term norm(Term term) {
    while (const std::optional<Term> next = topdown(term)) term = *next;
    return term;
  }

 private:
  std::optional<Term> topdown(const Term& term) {
    if (visits_left_-- == 0) throw TooLong();
    std::optional<Term> result = once(term);
    for (std::size_t i = 0; !result && i < term.arity(); ++i) {
      if (const std::optional<Term> child = topdown(term[i])) result = term.with_child(i, *child);
    }
    return result;
  }

  std::vector<pack::Matcher> matchers_;
  int visits_left_ = 0;
  std::uint64_t steps_ = 0;
};

}  // namespace hoist::test
