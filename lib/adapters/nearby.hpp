#pragma once

#include <optional>

namespace hoist::graph {

/// Whether one operation of a block comes before another, if they are near each other or the first is near
/// the start. For the linked lists of LLVM and MLIR.
template <class Operation>
std::optional<bool> precedes_nearby(const Operation& first, const Operation& second) {
  constexpr int most_steps = 64;
  if (&first == &second) return false;
  const Operation* after = &first;
  const Operation* before = &first;
  for (int step = 0; step < most_steps; ++step) {
    after = after->getNextNode();
    before = before->getPrevNode();
    if (after == nullptr || before == &second) return false;
    if (before == nullptr || after == &second) return true;
  }
  return std::nullopt;
}

}  // namespace hoist::graph
