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

bool CycleWatch::closes_cycle(const Code& call, std::span<const Value> arguments, Heap& heap) {
  const Instruction& source = *call.source;
  if (last_call_of_rule_.size() <= source.rule) last_call_of_rule_.resize(source.rule + 1);
  last_call_of_rule_[source.rule] = ++calls_;

  const bool is_tail = source.operation == Instruction::Operation::tail_call;
  const Value* const caller = arguments.data() - (is_tail ? 0 : call.extent);
  if (frame_ != nullptr && caller < frame_) drop_anchor();
  if (!is_tail) return false;
  if (frame_ != nullptr) {
    const auto is_same = [&](Value one, Value other) { return heap.equal_within(one, other, budget_); };
    return caller == frame_ && source.function == function_ &&
           std::ranges::equal(arguments, arguments_, is_same);
  }
  frame_ = caller;
  function_ = source.function;
  arguments_.assign(arguments.begin(), arguments.end());
  anchored_at_ = calls_;
  return false;
}

std::set<std::uint32_t> CycleWatch::rules_of_cycle() const {
  std::set<std::uint32_t> rules;
  for (std::uint32_t rule = 0; rule < last_call_of_rule_.size(); ++rule) {
    if (last_call_of_rule_[rule] > anchored_at_) rules.insert(rule);
  }
  return rules;
}

}  // namespace hoist::pack::engine
