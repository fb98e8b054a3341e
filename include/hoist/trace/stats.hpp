#pragma once

#include <cstdint>
#include <iosfwd>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include <hoist/trace/header.hpp>

namespace hoist::trace {

struct RuleStats {
  /// Unknown for an incomplete trace.
  std::optional<std::uint64_t> tried;
  /// Its steps, kept or undone.
  std::uint64_t fired = 0;
  std::uint64_t undone = 0;
  /// Its applications inside other rules.
  std::uint64_t nested = 0;
  /// The time that led up to its steps, the search for them included.
  std::uint64_t nanoseconds = 0;

  [[nodiscard]] std::uint64_t kept() const { return fired - undone; }
};

struct Stats {
  Header header;
  Ending ending;
  /// Why the trace is incomplete, if it is.
  std::string warning;

  /// By name, without arguments.
  std::map<std::string, RuleStats> rules;
  /// These three count what was kept.
  std::uint64_t steps = 0;
  std::uint64_t reuses = 0;
  std::uint64_t edits = 0;
  std::uint64_t undone = 0;

  std::uint64_t input_size = 0;
  std::uint64_t peak_size = 0;
  std::uint64_t final_size = 0;
  /// The program's size at 65 or fewer evenly spaced points of the run.
  std::vector<std::uint64_t> sizes;

  [[nodiscard]] std::vector<std::string> never_fired() const;
  [[nodiscard]] std::string to_text() const;
  [[nodiscard]] std::string to_json() const;
};

/// Reads a trace one line at a time, in memory that does not grow with its steps. Throws as `read` does.
[[nodiscard]] Stats read_stats(const std::string& path);
[[nodiscard]] Stats read_stats(std::istream& stream, const std::string& name);

}  // namespace hoist::trace
