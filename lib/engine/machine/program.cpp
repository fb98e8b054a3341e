#include "program.hpp"

#include <set>
#include <unordered_map>

namespace hoist::pack::engine {

void find_live_slots(Procedure& procedure) {
  using Operation = Instruction::Operation;
  std::unordered_map<std::uint32_t, std::set<std::uint32_t>> live_at_label;
  std::set<std::uint32_t> live;
  const auto may_jump_to = [&](std::uint32_t label) {
    const std::set<std::uint32_t>& there = live_at_label.at(label);
    live.insert(there.begin(), there.end());
  };
  for (auto instruction = procedure.code.rbegin(); instruction != procedure.code.rend(); ++instruction) {
    switch (instruction->operation) {
      case Operation::label:
        live_at_label.emplace(instruction->label, live);
        break;
      case Operation::jump:
        live = live_at_label.at(instruction->label);
        break;
      case Operation::expect:
        for (std::uint32_t i = 0; i < instruction->count; ++i) live.erase(instruction->result + i);
        [[fallthrough]];
      case Operation::expect_equal:
      case Operation::expect_different:
        may_jump_to(instruction->label);
        break;
      case Operation::dispatch:
        for (const auto& [tag, label] : instruction->targets) may_jump_to(label);
        break;
      case Operation::constant:
      case Operation::make:
      case Operation::call:
        live.erase(instruction->result);
        break;
      case Operation::tail_call:
      case Operation::finish:
        live.clear();
        break;
    }
    if (instruction->operation == Operation::call) instruction->live.assign(live.begin(), live.end());
    live.insert(instruction->operands.begin(), instruction->operands.end());
    if (instruction->operation == Operation::make) instruction->live.assign(live.begin(), live.end());
  }
}

}  // namespace hoist::pack::engine
