#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <hoist/trace/trace.hpp>

namespace hoist::trace {

/// A place where two programs differ, with what each has there.
struct Mismatch {
  /// The child indices that lead there from the root.
  std::vector<std::uint32_t> path;
  /// The text of the first program's subterm.
  std::string left;
  /// The text of the second program's subterm.
  std::string right;
};

/// How two runs differ. Bound names and undone branches do not count.
struct Difference {
  /// The first kept events that differ, each as the moment after it; 0 where that run has ended.
  struct Parting {
    /// The moment in the first run.
    Moment left = 0;
    /// The moment in the second run.
    Moment right = 0;
  };

  /// Where the inputs differ: up to ten places, leftmost first.
  std::vector<Mismatch> inputs;
  /// Where the steps first differ, if they do.
  std::optional<Parting> parting;
  /// Where the results differ.
  std::vector<Mismatch> results;
  /// Whether the runs ended in different ways, such as a success and a failure.
  bool outcomes_differ = false;

  /// Whether nothing differs.
  [[nodiscard]] bool same() const {
    return inputs.empty() && !parting && results.empty() && !outcomes_differ;
  }
};

/// Compares the inputs, the kept steps and the results of two runs.
[[nodiscard]] Difference diff(Trace& left, Trace& right);
/// What `hoist trace diff` prints.
[[nodiscard]] std::string to_text(const Difference& difference, Trace& left, Trace& right);

}  // namespace hoist::trace
