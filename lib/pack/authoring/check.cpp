#include "hoist/pack/check.hpp"

#include <algorithm>

#include "lint.hpp"

namespace hoist::pack {

CheckReport check(const Library& library, const Pack& pack, const CheckOptions& options) {
  if (pack.builtin) {
    const auto held = library.workspace().lock();
    detail::Errors errors;
    library.workspace().checker().check(pack, errors);
    if (!errors.diagnostics.empty()) throw support::InputError(std::move(errors.diagnostics));
  }
  detail::Inspection inspection{library, pack, options};
  detail::run_tests(inspection);
  detail::lint_names(inspection);
  detail::lint_strategies(inspection);
  detail::lint_choices(inspection);
  std::ranges::stable_sort(inspection.report.findings, {},
                           [](const Finding& finding) { return finding.diagnostic.place.offset; });
  return std::move(inspection.report);
}

}  // namespace hoist::pack
