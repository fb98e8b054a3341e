#pragma once

#include <cstdint>
#include <iosfwd>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include <hoist/trace/header.hpp>

namespace hoist::trace {

/// The counts of one rule in a trace.
struct RuleStats {
  /// How often it was tried. That is unknown for an incomplete trace.
  std::optional<std::uint64_t> tried;
  /// Its steps, kept or undone.
  std::uint64_t fired = 0;
  /// Those of its steps that were undone.
  std::uint64_t undone = 0;
  /// Its applications inside other rules.
  std::uint64_t nested = 0;
  /// The time that led up to its steps, the search for them included.
  std::uint64_t nanoseconds = 0;

  /// Those of its steps that were kept.
  [[nodiscard]] std::uint64_t kept() const { return fired - undone; }
};

/// The counts of a whole trace, as `hoist trace stats` prints them.
struct Stats {
  /// The trace's first line.
  Header header;
  /// How the run ended.
  Ending ending;
  /// Why the trace is incomplete, if it is.
  std::string warning;

  /// The counts of each rule, by its name without arguments.
  std::map<std::string, RuleStats> rules;
  /// The number of steps that were kept.
  std::uint64_t steps = 0;
  /// The number of reuses that were kept.
  std::uint64_t reuses = 0;
  /// The number of edits that were kept.
  std::uint64_t edits = 0;
  /// The number of steps that were undone.
  std::uint64_t undone = 0;

  /// The number of nodes in the input.
  std::uint64_t input_size = 0;
  /// The most nodes that the program had.
  std::uint64_t peak_size = 0;
  /// The number of nodes at the end.
  std::uint64_t final_size = 0;
  /// The program's size at 65 or fewer evenly spaced points of the run.
  std::vector<std::uint64_t> sizes;

  /// The names of the rules that never fired.
  [[nodiscard]] std::vector<std::string> never_fired() const;
  /// What `hoist trace stats` prints.
  [[nodiscard]] std::string to_text() const;
  /// What `hoist trace stats --json` prints.
  [[nodiscard]] std::string to_json() const;
};

/// Reads a trace one line at a time, in memory that does not grow with its steps. Throws as `read` does.
[[nodiscard]] Stats read_stats(const std::string& path);
/// The same from a stream, which errors call `name`.
[[nodiscard]] Stats read_stats(std::istream& stream, const std::string& name);

}  // namespace hoist::trace
