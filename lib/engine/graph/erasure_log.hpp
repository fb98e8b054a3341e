#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "hoist/graph/graph.hpp"

namespace hoist::graph {

/// When each operation was last erased, or 0. Every visit and every erasure comes here, so it is an open
/// table that keeps neighbouring addresses near each other.
class ErasureLog {
 public:
  [[nodiscard]] std::uint64_t time_of(Op op) const { return entries_[slot_of(op)].time; }

  void set(Op op, std::uint64_t time) {
    if (2 * size_ >= entries_.size()) grow();
    Entry& entry = entries_[slot_of(op)];
    size_ += entry.op ? 0 : 1;
    entry = {op, time};
  }

  void clear() {
    if (size_ != 0) *this = {};
  }

 private:
  struct Entry {
    Op op;
    std::uint64_t time = 0;
  };

  /// Its own, or else an empty one.
  [[nodiscard]] std::size_t slot_of(Op op) const {
    const std::size_t mask = entries_.size() - 1;
    std::size_t slot = (op.id >> 6U) & mask;
    const std::size_t step = ((op.id * 0x9E3779B97F4A7C15ULL) >> 32U) | 1U;
    while (entries_[slot].op && entries_[slot].op != op) slot = (slot + step) & mask;
    return slot;
  }

  void grow() {
    for (const Entry& entry : std::exchange(entries_, std::vector<Entry>(4 * entries_.size()))) {
      if (entry.op) entries_[slot_of(entry.op)] = entry;
    }
  }

  std::vector<Entry> entries_ = std::vector<Entry>(64);
  std::size_t size_ = 0;
};

}  // namespace hoist::graph
