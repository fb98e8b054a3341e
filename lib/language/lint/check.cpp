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

CheckReport check(const Library& library, const Pack& pack, const CheckOptions& options) {
  require_usable(library.workspace(), pack);
  detail::Inspection inspection{library, pack, options};
  detail::run_tests(inspection);
  detail::lint_names(inspection);
  detail::lint_comparisons(inspection);
  detail::lint_strategies(inspection);
  detail::lint_choices(inspection);
  std::ranges::stable_sort(inspection.report.findings, {},
                           [](const Finding& finding) { return finding.diagnostic.place.offset; });
  return std::move(inspection.report);
}

}  // namespace hoist::pack
