#include "cycle_watch.hpp"

#include <algorithm>

namespace hoist::pack::engine {

std::uint64_t CycleWatch::window_left(std::uint64_t spent) {
  constexpr std::uint64_t steps_per_watched_step = 512;
  constexpr std::size_t comparisons_per_step = 4;
  if (spent < window_end_) return window_end_ - spent;
  drop_anchor();
  if (spent < next_window_) return 0;
  const std::uint64_t length = spent / steps_per_watched_step;
  window_end_ = spent + length;
  next_window_ = 2 * spent;
  budget_ = comparisons_per_step * length;
  return length;
}

void CycleWatch::note(std::uint32_t rule) {
  if (last_call_of_rule_.size() <= rule) last_call_of_rule_.resize(rule + 1);
  last_call_of_rule_[rule] = ++calls_;
}

bool CycleWatch::closes_cycle(const Instruction& call, const Value* caller, std::span<const Value> arguments,
                              Heap& heap) {
  note(call.rule);
  if (frame_ != nullptr && caller < frame_) drop_anchor();
  if (call.operation != Instruction::Operation::tail_call) return false;
  if (frame_ != nullptr) {
    return caller == frame_ && call.function == function_ && repeats_anchor(arguments, heap);
  }
  frame_ = caller;
  function_ = call.function;
  arguments_.assign(arguments.begin(), arguments.end());
  anchored_at_ = calls_;
  return false;
}

bool CycleWatch::repeats_anchor(std::span<const Value> arguments, Heap& heap) {
  const auto may_be_same = [](Value one, Value other) {
    return one == other || (!native::is_hole(one) && native::may_be_equal(one, other));
  };
  if (!std::ranges::equal(arguments, arguments_, may_be_same)) return false;
  // Terms that are large and alike use the budget up. Those that share all but a few nodes must count even
  // so.
  constexpr std::size_t free_comparisons = 16;
  return std::ranges::equal(arguments, arguments_, [&](Value one, Value other) {
    budget_ = std::max(budget_, free_comparisons);
    return heap.equal_within(one, other, budget_);
  });
}

std::set<std::uint32_t> CycleWatch::rules_of_cycle() const {
  std::set<std::uint32_t> rules;
  for (std::uint32_t rule = 0; rule < last_call_of_rule_.size(); ++rule) {
    if (last_call_of_rule_[rule] > anchored_at_) rules.insert(rule);
  }
  return rules;
}

}  // namespace hoist::pack::engine
