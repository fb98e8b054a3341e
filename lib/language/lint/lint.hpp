#pragma once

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

  void warn(std::string code, support::Place place, std::string message, std::string fix,
            std::vector<support::Note> notes = {}) {
    report.findings.push_back({std::move(code),
                               {support::Severity::warning, std::move(place), std::move(message),
                                std::move(notes), std::move(fix)}});
  }
};

/// Failed tests, and rules that no test fires.
void run_tests(Inspection& inspection);
/// Unused variables, parameters and rules; misspelt symbols.
void lint_names(Inspection& inspection);
/// Arithmetic that a condition compares without evaluating it.
void lint_comparisons(Inspection& inspection);
/// What follows from a strategy that cannot fail.
void lint_strategies(Inspection& inspection);
/// Rules that shadow or undo each other.
void lint_choices(Inspection& inspection);

}  // namespace hoist::pack::detail
