// What the `hoist trace` commands share.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <hoist/trace/stats.hpp>
#include <hoist/trace/trace.hpp>

namespace hoist::cli {

/// Prints a warning, unless it is empty.
void warn_about_trace(const std::string& warning);

/// Reads a trace, and warns if it is incomplete.
trace::Trace open_trace(const std::string& path);
/// The same for its statistics alone.
trace::Stats count_trace(const std::string& path);

/// `root`, or `1.0.2`. An error names the `argument`.
std::vector<std::uint32_t> parse_path(const std::string& text, const std::string& argument);

/// The program after a step, or the last program.
trace::NodeId program_after(trace::Trace& trace, std::optional<std::size_t> step);

/// A whole program, with a final newline. A term is printed so that `hoist rewrite` reads it.
std::string program_text(const trace::Trace& trace, trace::NodeId program);

}  // namespace hoist::cli
