#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <hoist/trace/trace.hpp>

namespace hoist::trace {

/// A place where two programs differ, with what each has there.
struct Mismatch {
  std::vector<std::uint32_t> path;
  std::string left;
  std::string right;
};

/// How two runs differ. Bound names and undone branches do not count.
struct Difference {
  /// The first kept events that differ, each as the moment after it; 0 where that run has ended.
  struct Parting {
    Moment left = 0;
    Moment right = 0;
  };

  /// Up to ten places, leftmost first.
  std::vector<Mismatch> inputs;
  std::optional<Parting> parting;
  std::vector<Mismatch> results;
  bool outcomes_differ = false;

  [[nodiscard]] bool same() const {
    return inputs.empty() && !parting && results.empty() && !outcomes_differ;
  }
};

[[nodiscard]] Difference diff(Trace& left, Trace& right);
[[nodiscard]] std::string to_text(const Difference& difference, Trace& left, Trace& right);

}  // namespace hoist::trace
