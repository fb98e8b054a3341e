#include "explanation.hpp"

#include <algorithm>
#include <string>

#include "hoist/match/functions.hpp"
#include "hoist/term/binders.hpp"
#include "hoist/term/printer.hpp"

namespace hoist::pack::matching {
namespace {

using Names = std::vector<std::string>;

std::string excerpt(const Term& term, const Names& scope = {}) {
  constexpr std::size_t longest = 120;
  return term::print(term, {.scope = scope, .limit = longest});
}

std::string in_ticks(const std::string& text) { return "`" + text + "`"; }

/// The names that the rule gives to the binders above `target`; false if it is not in `pattern`.
bool find_binder_names(const Pattern& pattern, const Pattern& target, Names& names) {
  if (&pattern == &target) return true;
  for (const Pattern& child : pattern.children) {
    const bool binds = child.depth() > pattern.depth();
    if (binds) names.emplace_back(pattern.source.name());
    if (find_binder_names(child, target, names)) return true;
    if (binds) names.pop_back();
  }
  return false;
}

std::string condition_text(const Condition& condition) {
  if (condition.place.source && condition.place.length != 0) {
    const std::string_view written = condition.place.text();
    if (written.find('\n') == std::string_view::npos) return std::string(written);
  }
  return (condition.pattern ? excerpt(condition.pattern) + " = " : "") + excerpt(condition.value);
}

/// "?a is `x` and ?b is `2`".
std::string values_in(const Term& expression, const CompiledRule& rule, const Obstacle& obstacle,
                      const Names& scope) {
  std::string text;
  std::vector<std::uint32_t> told;
  term::for_each_part(expression, [&](const Term& part, std::uint32_t) {
    if (!part.is(term::Kind::meta) && !part.is(term::Kind::meta_run)) return true;
    const std::uint32_t slot = rule.variables.find(part, rule.rule.place);
    if (std::ranges::count(told, slot) != 0) return true;
    text += (told.empty() ? "?" : " and ?") + std::string(part.name()) + " is " +
            in_ticks(excerpt(obstacle.values[slot], scope));
    told.push_back(slot);
    return true;
  });
  return text;
}

void explain_condition(const CompiledRule& rule, const Condition& condition, const Obstacle& obstacle,
                       NearMiss& miss) {
  miss.reason = NearMiss::Reason::condition;
  miss.expected = condition_text(condition);
  miss.found = values_in(condition.value, rule, obstacle, miss.site.scope);
  const char* outcome = !obstacle.subject                  ? " has no result"
                        : obstacle.subject == truth(false) ? " is false"
                                                           : " cannot be decided";
  miss.message =
      "the condition " + in_ticks(miss.expected) + outcome + (miss.found.empty() ? "" : ": ") + miss.found;
}

/// A binder of the pattern that the subject uses, and the variable does not list.
std::string forbidden_name(const Pattern& variable, const Obstacle& obstacle) {
  for (std::uint32_t index = 0; index < variable.depth(); ++index) {
    const bool listed = std::ranges::count(variable.source.children(), index, &Term::index) != 0;
    if (!listed && term::uses_variable(obstacle.subject, index)) {
      return std::string(obstacle.binder_names[variable.depth() - 1 - index].name());
    }
  }
  return {};
}

/// " for the attribute `stride`", if `part` is in the pattern of one.
std::string attribute_holding(const Pattern& whole, const Pattern& part) {
  std::string text;
  whole.for_each_part([&](const Pattern& owner) {
    for (std::size_t index = 0; index < owner.attributes.size(); ++index) {
      const term::Symbol name = owner.attribute_names[index];
      owner.attributes[index].for_each_part([&](const Pattern& inner) {
        if (&inner == &part && !name.empty())
          text = " for the attribute " + in_ticks(std::string(name.name()));
      });
    }
  });
  return text;
}

void explain_part(const Pattern& whole, const Pattern& part, const Obstacle& obstacle, NearMiss& miss) {
  Names rule_scope;
  find_binder_names(whole, part, rule_scope);
  Names scope = miss.site.scope;
  for (const term::Symbol name : obstacle.binder_names) scope.emplace_back(name.name());
  miss.expected = excerpt(part.written, rule_scope);
  miss.found = excerpt(obstacle.subject, scope);
  if (obstacle.reason == NearMiss::Reason::clash) {
    miss.earlier = excerpt(obstacle.values[part.slot], miss.site.scope);
    miss.message = miss.expected + " was " + in_ticks(miss.earlier) +
                   (obstacle.among_operands ? ", which is not left in " : " and then ") +
                   in_ticks(miss.found);
  } else if (obstacle.reason == NearMiss::Reason::scope) {
    miss.message = miss.expected + " may not use " + in_ticks(forbidden_name(part, obstacle)) + ", but met " +
                   in_ticks(miss.found);
  } else {
    miss.message = "expected " + in_ticks(miss.expected) + attribute_holding(whole, part) + ", found " +
                   in_ticks(miss.found);
  }
}

}  // namespace

void explain(const CompiledRule& rule, const Obstacle& obstacle, NearMiss& miss) {
  miss.reason = obstacle.reason;
  if (obstacle.reason == NearMiss::Reason::limit) {
    miss.expected = excerpt(rule.rule.left);
    miss.found = excerpt(miss.site.subterm, miss.site.scope);
    miss.message = "a limit stopped the search for a match of " + in_ticks(miss.expected);
    return;
  }
  if (!obstacle.condition) return explain_part(rule.left, *obstacle.pattern, obstacle, miss);
  if (*obstacle.condition == rule.conditions.size()) {
    miss.expected = excerpt(rule.rule.right);
    miss.found = values_in(rule.rule.right, rule, obstacle, miss.site.scope);
    miss.message = "the right side " + in_ticks(miss.expected) + " has no value" +
                   (miss.found.empty() ? "" : ": ") + miss.found;
    return;
  }
  const Condition& condition = rule.rule.conditions[*obstacle.condition];
  const std::optional<Pattern>& pattern = rule.conditions[*obstacle.condition].pattern;
  if (obstacle.pattern == nullptr || !pattern) return explain_condition(rule, condition, obstacle, miss);
  explain_part(*pattern, *obstacle.pattern, obstacle, miss);
  miss.reason = NearMiss::Reason::condition;
  miss.expected = condition_text(condition);
  miss.message = "the condition " + in_ticks(miss.expected) + " does not match: " + miss.message;
}

}  // namespace hoist::pack::matching
