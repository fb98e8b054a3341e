#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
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

/// The enumerator's name.
[[nodiscard]] std::string_view to_string(Ending ending);

/// What one rule has added to an e-graph.
struct Growth {
  /// Its name, with its arguments.
  Name rule;
  /// The matches that made two classes one.
  std::uint64_t applications = 0;
  /// The nodes that it made. Some of them turn out to be the same node.
  std::uint64_t nodes = 0;
};

/// One round of applying the rules.
struct Iteration {
  /// The e-nodes afterwards.
  std::size_t nodes = 0;
  /// The e-classes afterwards.
  std::size_t classes = 0;
  /// The rules that added something, in the order given.
  std::vector<Growth> rules = {};
};

/// How one saturation went.
struct Report {
  /// Why it ended.
  Ending ending = Ending::saturated;
  /// The e-nodes at the end.
  std::size_t nodes = 0;
  /// The e-classes at the end.
  std::size_t classes = 0;
  /// The last may have been cut short.
  std::vector<Iteration> iterations = {};

  /// Whether a limit ended it, its own or the run's.
  [[nodiscard]] bool is_cut_short() const { return ending != Ending::saturated && ending != Ending::reached; }
  /// The totals of each rule that added something, those with the most nodes first.
  [[nodiscard]] std::vector<Growth> by_rule() const;
  /// One sentence on why it ended. At a limit, it names the rules that made the most nodes.
  [[nodiscard]] std::string summary() const;
};

/// How the saturations of a run went. To have one filled in, put it in `RunOptions::state`.
struct Log {
  /// The size of `largest`, at most.
  static constexpr std::size_t most_kept = 16;

  /// How many there were.
  std::uint64_t count = 0;
  /// The latest.
  std::optional<Report> last = {};
  /// Those with the most nodes, by their numbers, which count from 1.
  std::map<std::uint64_t, Report> largest = {};

  /// Notes one more.
  void add(const Report& report);
};

}  // namespace hoist::egraph
