#pragma once

#include <cstddef>
#include <cstdint>
#include <iosfwd>
#include <string>
#include <vector>

#include <hoist/trace/trace.hpp>

namespace hoist::trace {

/// Which events `show` prints, and how.
struct ShowOptions {
  /// Only these rules, with or without their arguments; empty for all.
  std::vector<std::string> rules = {};
  /// Only events at this path or below it.
  std::vector<std::uint32_t> path = {};
  /// The number of the first step to print.
  std::size_t first_step = 0;
  /// The number of the last step to print.
  std::size_t last_step = SIZE_MAX;
  /// Also undone events, nested steps, edits, and the calls that rules made.
  bool all = false;
  /// Whether to use a terminal's colours.
  bool colour = false;
  /// A larger subterm is abridged.
  std::size_t max_nodes = 60;
};

/// Prints events as before-and-after lines under their named strategies. Returns how many.
std::size_t show(std::ostream& out, Trace& trace, const ShowOptions& options = {});

}  // namespace hoist::trace
