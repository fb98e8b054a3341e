#pragma once

// How the e-graphs of a run grew, as JSON and as tables.

#include <iosfwd>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <hoist/trace/header.hpp>

namespace hoist::trace::detail {

/// Those with the most nodes come first.
[[nodiscard]] std::vector<std::pair<std::string, RuleGrowth>> totals_by_rule(
    const SaturationGrowth& saturation);

/// Appends the member `saturations`, after a comma, unless there are none.
void append_saturations(std::string& out, std::span<const SaturationGrowth> saturations);

/// One table by rule, and one by iteration.
void print_growth(std::ostream& out, const SaturationGrowth& saturation);

}  // namespace hoist::trace::detail
