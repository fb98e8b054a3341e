#pragma once

#include <cstddef>
#include <cstdint>
#include <set>
#include <span>
#include <vector>

#include "heap.hpp"

namespace hoist::pack::engine {

/// Finds a cycle of any length in a run, by seeing every call in a window of steps. Windows are
/// a small, fixed share of the run, so one of them is at last longer than the cycle.
///
/// A cycle has a shallowest frame, which never returns and makes tail calls for ever. The watch keeps one
/// tail call as its *anchor* until that frame returns. If the frame makes the same call again, it always
/// will.
class CycleWatch {
 public:
  /// The steps left in the window that is open after `spent` steps, or 0 if none is.
  [[nodiscard]] std::uint64_t window_left(std::uint64_t spent);

  /// Inside a window: the frame at `caller` makes `call`. A deeper frame has a greater address.
  [[nodiscard]] bool closes_cycle(const Instruction& call, const Value* caller,
                                  std::span<const Value> arguments, Heap& heap);
  /// Inside a window: `rule` has made calls.
  void note(std::uint32_t rule);
  /// The rules that made calls in the cycle.
  [[nodiscard]] std::set<std::uint32_t> rules_of_cycle() const;

  void drop_anchor() {
    frame_ = nullptr;
    arguments_.clear();
  }
  /// What a collection must keep.
  [[nodiscard]] std::span<Value> roots() { return arguments_; }

 private:
  [[nodiscard]] bool repeats_anchor(std::span<const Value> arguments, Heap& heap);

  std::uint64_t next_window_ = std::uint64_t{1} << 15U;
  std::uint64_t window_end_ = 0;
  /// How many more nodes this window may compare.
  std::size_t budget_ = 0;

  /// The anchor; null if there is none.
  const Value* frame_ = nullptr;
  std::uint32_t function_ = 0;
  std::vector<Value> arguments_;

  /// The calls seen are numbered from 1.
  std::uint64_t calls_ = 0;
  std::uint64_t anchored_at_ = 0;
  std::vector<std::uint64_t> last_call_of_rule_;
};

}  // namespace hoist::pack::engine
