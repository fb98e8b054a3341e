// Which rules are compiled.

#include <algorithm>

#include "program.hpp"

namespace hoist::pack::general {
namespace {

using matching::Builder;
using matching::Pattern;

/// What follows a choice in a pattern is written once for each way through it.
constexpr std::size_t most_ways = 32;
constexpr std::size_t most_parts = 200;
constexpr std::size_t most_steps = 1000;

std::size_t ways_through(const Pattern& pattern) {
  const bool is_either = pattern.form == Pattern::Form::either;
  std::size_t ways = is_either ? 0 : pattern.form == Pattern::Form::operation ? 2 : 1;
  for (const Pattern& child : pattern.children)
    ways = std::min(most_ways + 1, is_either ? ways + ways_through(child) : ways * ways_through(child));
  for (const Pattern& value : pattern.attributes) ways = std::min(most_ways + 1, ways * ways_through(value));
  return ways;
}

std::string_view reason_in(const Pattern& part) {
  using term::Kind;
  if (part.is_binder()) return "its pattern has a binder";
  if (part.form == Pattern::Form::run) return "its pattern has a run";
  if (part.source.is(Kind::apply)) return "its pattern has an application";
  if (part.form == Pattern::Form::ground && part.source.arity() != 0) return "its pattern is very large";
  if (part.laws != nullptr && part.laws->unit) return "its pattern has an operator with a unit";
  return {};
}

std::string_view reason_in(const Builder::Step& step) {
  if (step.action == Builder::Action::constant) return {};
  if (step.action == Builder::Action::run) return "it builds with a run";
  const bool is_binder = step.source.is(term::Kind::lambda) || step.source.is(term::Kind::let);
  return is_binder || step.action == Builder::Action::placed ? "it builds a binder" : "";
}

}  // namespace

std::string_view reason_for_matcher(const matching::CompiledRule& rule) {
  std::string_view reason;
  std::size_t parts = 0;
  std::size_t steps = 0;
  std::size_t ways = 1;
  const auto look_at_pattern = [&](const Pattern& pattern) {
    pattern.for_each_part([&](const Pattern& part) {
      ++parts;
      if (reason.empty()) reason = reason_in(part);
    });
    ways = std::min(most_ways + 1, ways * ways_through(pattern));
  };
  const auto look_at_builder = [&](const Builder& builder) {
    builder.for_each_step([&](const Builder::Step& step) {
      ++steps;
      if (reason.empty()) reason = reason_in(step);
    });
  };
  look_at_pattern(rule.left);
  for (const matching::CompiledCondition& condition : rule.conditions) {
    look_at_builder(condition.value);
    if (condition.pattern) look_at_pattern(*condition.pattern);
  }
  look_at_builder(rule.right);
  if (!reason.empty()) return reason;
  if (ways > most_ways) return "its patterns can match in very many ways";
  return parts + rule.conditions.size() > most_parts || steps * ways > most_steps ? "it is very large" : "";
}

bool has_operator(const matching::CompiledRule& rule, bool (*test)(const Laws&)) {
  bool found = false;
  const auto look = [&](const Pattern& part) { found = found || (part.laws != nullptr && test(*part.laws)); };
  rule.left.for_each_part(look);
  for (const matching::CompiledCondition& condition : rule.conditions) {
    if (condition.pattern) condition.pattern->for_each_part(look);
  }
  return found;
}

bool is_self_contained(const Function& function) {
  return function.pure && !function.reads_context && !function.on_subject;
}

std::optional<Obstacle> obstacle_of(const Rule& rule) {
  for (const auto& function : rule.functions) {
    if (is_self_contained(*function)) continue;
    return Obstacle{"it calls '" + std::string(function->name.name()) + "', which " +
                        (function->pure ? "looks at the program around it" : "may have effects"),
                    true};
  }
  std::optional<Obstacle> partial;
  for (const auto& variant : matching::variants_of({std::shared_ptr<void>(), &rule})) {
    const matching::CompiledRule compiled(*variant, SIZE_MAX);
    if (const std::string_view reason = reason_for_matcher(compiled); !reason.empty())
      return Obstacle{std::string(reason)};
    if (has_operator(compiled, [](const Laws& laws) { return laws.associative; }))
      partial =
          Obstacle{.reason = "its associative operator may meet more than two operands", .is_partial = true};
  }
  return partial;
}

}  // namespace hoist::pack::general
