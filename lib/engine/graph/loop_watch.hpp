#pragma once

#include <cstdint>
#include <vector>

#include "editor.hpp"

namespace hoist::graph {

/// Stops a loop whose rules undo each other, or grow the graph without end. Once the loop has made more
/// steps than the graph has operations, it takes a fingerprint of the graph after every so many, which
/// costs each step a constant.
class LoopWatch {
 public:
  /// `size` is the number of operations when the run began.
  LoopWatch(Editor& editor, std::size_t size)
      : editor_(editor), size_(size), next_look_(editor.steps() + interval()) {}

  /// Call it between rounds. False if the run has stopped.
  [[nodiscard]] bool allows_more(Limits& limits) {
    if (editor_.steps() >= next_look_) look(limits);
    return !limits.stopped();
  }

 private:
  [[nodiscard]] std::uint64_t interval() const;
  void look(Limits& limits);

  Editor& editor_;
  std::size_t size_;
  std::uint64_t next_look_;
  std::vector<std::uint64_t> fingerprints_;
};

}  // namespace hoist::graph
