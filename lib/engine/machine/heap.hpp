#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <vector>

#include "hoist/match/detail/reservation.hpp"
#include "program.hpp"

namespace hoist::pack::engine {

/// The machine's memory: a nursery that is filled by moving a pointer, and two old spaces. A copying
/// collector suits rewriting, where nearly all nodes die young. No node changes but for the filling of a
/// hole, so an old node refers to a young one only through a hole that was open at the last collection.
class Heap {
 public:
  using Visit = std::function<void(Value* first, Value* last)>;

  /// Uses the thread's reservation, so a thread has one heap at a time. Sets up `registers`.
  Heap(native::Registers& registers, const Program& program, const Tags& tags);
  Heap(const Heap&) = delete;
  Heap& operator=(const Heap&) = delete;
  ~Heap();

  /// `visit_roots` passes each range of values that must survive, the same ones each time that it is called.
  /// False if they hold more than the limit.
  [[nodiscard]] bool collect(const std::function<void(const Visit&)>& visit_roots);

  [[nodiscard]] std::size_t most_live_bytes() const { return space_ / 4 * sizeof(Value); }

  [[nodiscard]] Value* stack_bottom() const { return registers_.heap + nursery_ + 3 * std::size_t{space_}; }
  [[nodiscard]] Value* stack_end() const { return stack_bottom() + space_ / 2; }

  /// The number of values on the stack that may still be added above `stack_top`. The lower half counts as
  /// taken: it is for the input.
  [[nodiscard]] std::size_t stack_room(const Value* stack_top);

  /// Structural equality.
  [[nodiscard]] bool equal(Value left, Value right) {
    return left == right || (native::may_be_equal(left, right) && equal_nodes(left, right));
  }
  /// Takes one from `budget` for each node, and gives up at 0, as unequal.
  [[nodiscard]] bool equal_within(Value left, Value right, std::size_t& budget);

 private:
  std::size_t evacuate(std::uint32_t from, std::uint32_t from_end,
                       const std::function<void(const Visit&)>& visit_roots);

  [[nodiscard]] bool equal_nodes(Value left, Value right);
  void note_growth();

  native::Registers& registers_;
  const Tags& tags_;
  /// In values, as all these are.
  std::uint32_t space_;
  std::uint32_t nursery_;
  std::uint32_t old_;
  std::uint32_t old_top_;
  std::uint32_t old_allowance_;
  bool has_grown_ = false;
  /// Their addresses, in the old space.
  std::vector<std::uint32_t> open_holes_;
  std::vector<std::pair<Value, Value>> comparing_;
};

}  // namespace hoist::pack::engine
