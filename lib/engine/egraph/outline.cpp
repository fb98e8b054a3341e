#include "outline.hpp"

#include <algorithm>
#include <vector>

#include "hoist/match/detail/pattern.hpp"
#include "operators.hpp"

namespace hoist::egraph {
namespace {

using term::Kind;

struct BinderNames {
  term::Symbol lambda{"<fun>"};
  term::Symbol let{"<let>"};
  Term any_lambda = Term::lambda(term::Symbol("x"), Term::integer(0)).share();
  Term any_let = Term::let(term::Symbol("x"), Term::integer(0), Term::integer(0)).share();
};

const BinderNames& binder_names() {
  static const auto* const names = new BinderNames();  // never freed, so that threads may outlive it
  return *names;
}

/// The matcher compares a large term without variables whole, and never takes it apart.
bool is_large_and_ground(const Term& pattern) {
  return pattern.size() > 32 && pack::matching::is_ground(pattern);
}

std::uint32_t depth_of(const Term& pattern) {
  if (pattern.is(Kind::meta) || pattern.is(Kind::meta_run) || pattern.is(term::Form::test)) return 0;
  if (is_large_and_ground(pattern)) return 1;
  std::uint32_t below = 0;
  for (const Term& child : pattern.children()) below = std::max(below, depth_of(child));
  return below + (pattern.is(Kind::form) ? 0 : 1);
}

}  // namespace

Term outline_node(const Term& pattern, std::span<Term> children) {
  if (!is_binder(pattern)) return pattern.rebuild(children);
  return Term::call(pattern.is(Kind::lambda) ? binder_names().lambda : binder_names().let, children);
}

Term outline_of(const Term& pattern) {
  if (pattern.is(Kind::meta_run)) return Term::meta_run({});
  if (pattern.is(Kind::meta) || pattern.is(term::Form::test) || is_large_and_ground(pattern))
    return Term::meta({});
  if (pattern.is(term::Form::alias)) return outline_of(pattern[1]);
  std::vector<Term> children;
  for (const Term& child : pattern.children()) children.push_back(outline_of(child));
  return outline_node(pattern, children).with_attributes({});
}

const Term& root_met_by(const Term& pattern) {
  const BinderNames& names = binder_names();
  return pattern.is(names.lambda) ? names.any_lambda : pattern.is(names.let) ? names.any_let : pattern;
}

std::unordered_map<term::Symbol, std::size_t> count_variables(const Term& pattern) {
  std::unordered_map<term::Symbol, std::size_t> counts;
  for (std::vector<const Term*> pending{&pattern}; !pending.empty();) {
    const Term& part = *pending.back();
    pending.pop_back();
    if ((part.is(term::Kind::meta) || part.is(term::Kind::meta_run)) && !part.symbol().empty())
      ++counts[part.symbol()];
    for (const Term& child : part.children()) pending.push_back(&child);
    for (const Term& attribute : part.attributes()) pending.push_back(&attribute);
  }
  return counts;
}

std::uint32_t depth_of_patterns(const pack::Rule& rule) {
  // The operands of a sum may lie deeper in the term than in the pattern.
  constexpr std::uint32_t levels_of_sums = 4;
  std::uint32_t depth = depth_of(rule.left) + (rule.laws.empty() ? 0 : levels_of_sums);
  for (const pack::Condition& condition : rule.conditions)
    depth += condition.pattern ? depth_of(condition.pattern) : 0;
  return depth;
}

}  // namespace hoist::egraph
