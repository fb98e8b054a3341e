#pragma once

#include <hoist/egraph/report.hpp>

namespace hoist::cli {

/// Says on standard error which rules made the nodes, if a limit has ended a saturation.
void warn_of_growth(const egraph::Log& log);

/// Writes the line of `--stats` to standard error.
void print_stats(const egraph::Log& log);

}  // namespace hoist::cli
