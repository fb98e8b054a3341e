#include "hoist/lint/check.hpp"

#include <algorithm>

#include "lint.hpp"

namespace hoist::pack {
namespace {

/// Loading leaves some errors for later: those of a built-in pack, and arguments whose value is refused.
void require_usable(detail::Workspace& workspace, const Pack& pack) {
  detail::Errors errors;
  if (pack.builtin) {
    const auto held = workspace.lock();
    workspace.checker().check(pack, errors);
  }
  if (!errors.diagnostics.empty()) throw support::InputError(std::move(errors.diagnostics));
  std::unordered_set<std::string> reported;
  for (const Definition& definition : pack.definitions) {
    if (definition.is_rule() || !definition.parameters.empty()) continue;
    try {
      static_cast<void>(workspace.build(workspace.plan(definition)));
    } catch (const support::InputError& error) {
      if (reported.insert(error.what()).second) errors.add(error);
    }
  }
  if (!errors.diagnostics.empty()) throw support::InputError(std::move(errors.diagnostics));
}

}  // namespace

std::vector<detail::Body> detail::bodies_of(const Pack& pack) {
  std::vector<Body> bodies;
  for (const Definition& definition : pack.definitions) {
    if (definition.left) bodies.push_back(body_of(definition));
  }
  for (const Clause& clause : pack.clauses) bodies.push_back(body_of(clause));
  return bodies;
}

std::vector<Term> detail::patterns_of(const Body& body) {
  if (!body.left) return {};
  std::vector<Term> patterns = {body.left};
  for (const Condition& condition : body.conditions) {
    if (condition.pattern) patterns.push_back(condition.pattern);
  }
  return patterns;
}

std::vector<Term> detail::terms_of(const Body& body) {
  if (!body.left) return {};
  std::vector<Term> terms = patterns_of(body);
  terms.push_back(body.right);
  for (const Condition& condition : body.conditions) terms.push_back(condition.value);
  return terms;
}

std::shared_ptr<const Rule> detail::Inspection::resolved(const Body& body) const {
  const auto held = workspace().lock();
  auto rule = std::make_shared<Rule>();
  rule->left = body.left;
  rule->right = body.right;
  rule->conditions.assign(body.conditions.begin(), body.conditions.end());
  rule->laws = pack.laws;
  rule->functions = workspace().callables().functions_of(body);
  rule->places = pack.places;
  rule->is_clause = body.is_clause;
  return rule;
}

CheckReport check(const Library& library, const Pack& pack, const CheckOptions& options) {
  require_usable(library.workspace(), pack);
  detail::Inspection inspection{library, pack, options};
  detail::lint_allowances(inspection);
  detail::run_tests(inspection);
  detail::lint_names(inspection);
  detail::lint_patterns(inspection);
  detail::lint_calls(inspection);
  detail::lint_comparisons(inspection);
  detail::lint_strategies(inspection);
  detail::lint_choices(inspection);
  detail::lint_clauses(inspection);
  if (options.fast_path) detail::lint_fast_path(inspection);
  remove_allowed(pack, options, inspection.report.findings);
  std::ranges::stable_sort(inspection.report.findings, {},
                           [](const Finding& finding) { return finding.diagnostic.place.offset; });
  return std::move(inspection.report);
}

}  // namespace hoist::pack
