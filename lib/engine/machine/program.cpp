#include "program.hpp"

#include <algorithm>
#include <set>
#include <span>
#include <unordered_map>

namespace hoist::pack::engine {
namespace {

bool only_computes(const Instruction& instruction) {
  using Operation = Instruction::Operation;
  const Operation operation = instruction.operation;
  return operation == Operation::constant || operation == Operation::make || operation == Operation::extend ||
         operation == Operation::call;
}

/// `rest` is all that follows the test, up to a tail call.
void bind_in_place(Instruction& test, std::span<Instruction> rest, std::uint32_t arity) {
  const std::vector<std::uint32_t>& arguments = rest.back().operands;
  for (std::uint32_t place = 0; place < std::min<std::size_t>(arguments.size(), arity); ++place) {
    const std::uint32_t slot = arguments[place];
    const auto child = std::ranges::find(test.children, slot);
    const auto needs_place = [&](const Instruction& next) {
      return std::ranges::count(next.operands, place) != 0;
    };
    if (slot < arity || child == test.children.end() || std::ranges::any_of(rest, needs_place)) continue;
    *child = place;
    for (Instruction& next : rest) std::ranges::replace(next.operands, slot, place);
  }
}

}  // namespace

void bind_arguments_in_place(Procedure& procedure) {
  const std::span code(procedure.code);
  for (std::size_t last = 0; last < code.size(); ++last) {
    if (code[last].operation != Instruction::Operation::tail_call) continue;
    std::size_t first = last;
    while (first > 0 && only_computes(code[first - 1])) --first;
    if (first > 0)
      bind_in_place(code[first - 1], code.subspan(first, last + 1 - first),
                    procedure.arity - (procedure.fills_hole ? 1 : 0));
  }
}

void find_live_slots(Procedure& procedure) {
  using Operation = Instruction::Operation;
  constexpr Value unused = 0;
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
        instruction->live.assign(live.begin(), live.end());
        break;
      case Operation::jump:
        live = live_at_label.at(instruction->label);
        break;
      case Operation::expect:
        for (const std::uint32_t child : instruction->children) live.erase(child);
        [[fallthrough]];
      case Operation::expect_equal:
      case Operation::expect_different:
        may_jump_to(instruction->label);
        break;
      case Operation::dispatch:
      case Operation::dispatch_count:
        for (const auto& [tag, label] : instruction->targets) may_jump_to(label);
        break;
      case Operation::constant:
        if (live.erase(instruction->result) == 0) instruction->value = unused;
        break;
      case Operation::make:
      case Operation::count_down:
      case Operation::add:
      case Operation::open_hole:
      case Operation::call:
        live.erase(instruction->result);
        break;
      case Operation::extend:
        live.insert(instruction->result);
        break;
      case Operation::tail_call:
      case Operation::finish:
      case Operation::finish_in_hole:
        live.clear();
        break;
    }
    const auto keep_for = [&](Operation one, Operation other) {
      if (instruction->operation == one || instruction->operation == other)
        instruction->live.assign(live.begin(), live.end());
    };
    keep_for(Operation::call, Operation::add);
    live.insert(instruction->operands.begin(), instruction->operands.end());
    keep_for(Operation::make, Operation::extend);
  }
  std::erase_if(procedure.code, [](const Instruction& instruction) {
    return instruction.operation == Operation::constant && instruction.value == unused;
  });
}

}  // namespace hoist::pack::engine
