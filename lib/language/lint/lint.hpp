#pragma once

#include <memory>
#include <string>
#include <unordered_set>
#include <utility>
#include <vector>

#include "hoist/lint/check.hpp"
#include "hoist/pack/detail/workspace.hpp"

namespace hoist::pack::detail {

/// One check of one pack.
struct Inspection {
  const Library& library;
  const Pack& pack;
  const CheckOptions& options;
  CheckReport report = {};

  [[nodiscard]] Workspace& workspace() const { return library.workspace(); }
  [[nodiscard]] bool cancelled() const { return options.cancel != nullptr && options.cancel->load(); }
  /// A body of the pack with the functions that it calls. Its parameters stay loose variables.
  [[nodiscard]] std::shared_ptr<const Rule> resolved(const Body& body) const;

  void warn(std::string code, support::Place place, std::string message, std::string fix,
            std::vector<support::Note> notes = {}) {
    report.findings.push_back({std::move(code),
                               {support::Severity::warning, std::move(place), std::move(message),
                                std::move(notes), std::move(fix)}});
  }
};

/// Those of a pack's rules and clauses.
[[nodiscard]] std::vector<Body> bodies_of(const Pack& pack);
/// The left side, and the patterns of the conditions.
[[nodiscard]] std::vector<Term> patterns_of(const Body& body);
/// Those, the right side, and the values of the conditions.
[[nodiscard]] std::vector<Term> terms_of(const Body& body);

/// `# hoist: allow` comments that can silence nothing.
void lint_allowances(Inspection& inspection);
/// Failed tests, and rules that no test fires.
void run_tests(Inspection& inspection);
/// Unused variables, parameters, rules and functions; misspelt symbols.
void lint_names(Inspection& inspection);
/// Patterns that do not match what they seem to.
void lint_patterns(Inspection& inspection);
/// What looks like a call, but builds a term.
void lint_calls(Inspection& inspection);
/// Arithmetic that a condition compares without evaluating it.
void lint_comparisons(Inspection& inspection);
/// What follows from a strategy that cannot fail.
void lint_strategies(Inspection& inspection);
/// Rules that shadow or undo each other.
void lint_choices(Inspection& inspection);
/// Clauses that are never reached.
void lint_clauses(Inspection& inspection);
/// Rules and clauses that the machine does not compile.
void lint_fast_path(Inspection& inspection);

}  // namespace hoist::pack::detail
