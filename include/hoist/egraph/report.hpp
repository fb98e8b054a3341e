#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "hoist/core/name.hpp"

namespace hoist::egraph {

/// Why a saturation ended.
enum class Ending : std::uint8_t {
  saturated,   ///< no rule has anything to add
  reached,     ///< a term fits the sketch
  iterations,  ///< the option of that name
  nodes,       ///< the option of that name
  stopped,     ///< the run has stopped
};

[[nodiscard]] std::string_view to_string(Ending ending);

/// What one rule has added to an e-graph.
struct Growth {
  Name rule;
  /// The matches that made two classes one.
  std::uint64_t applications = 0;
  /// The nodes that it made. Some of them turn out to be the same node.
  std::uint64_t nodes = 0;
};

struct Iteration {
  /// The size of the e-graph afterwards.
  std::size_t nodes = 0;
  std::size_t classes = 0;
  /// The rules that added something, in the order given.
  std::vector<Growth> rules = {};
};

/// How one saturation went.
struct Report {
  Ending ending = Ending::saturated;
  /// It ended at a limit that the options left at its default.
  bool met_default_limit = false;
  std::size_t nodes = 0;
  std::size_t classes = 0;
  std::vector<Iteration> iterations = {};

  /// The totals of each rule that added something, those with the most nodes first.
  [[nodiscard]] std::vector<Growth> by_rule() const;
  /// "the limit on nodes was reached after 9 iterations, with 100012 e-nodes; most were made by expand (61%),
  /// …"
  [[nodiscard]] std::string summary() const;
};

/// Put one in `RunOptions::state` to learn how the run's last saturation went.
struct Log {
  std::optional<Report> last;
};

}  // namespace hoist::egraph
