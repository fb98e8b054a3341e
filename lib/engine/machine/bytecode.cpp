#include "bytecode.hpp"

#include <algorithm>

namespace hoist::pack::engine {
namespace {

Code::Kind for_count(Code::Kind family, std::size_t count) {
  return static_cast<Code::Kind>(static_cast<std::size_t>(family) + std::min<std::size_t>(count, 4));
}

Code encode(const Instruction& instruction) {
  using Operation = Instruction::Operation;
  Code code{Code::Kind::jump, instruction.spends_fuel ? std::uint8_t{1} : std::uint8_t{0},
            instruction.result};
  const std::size_t count = instruction.operands.size();
  std::copy_n(instruction.operands.begin(), std::min(count, code.operands.size()), code.operands.begin());
  code.value = native::make_value(instruction.tag, 0);
  code.source = &instruction;
  switch (instruction.operation) {
    case Operation::expect:
      code.kind = for_count(Code::Kind::expect0, instruction.count);
      break;
    case Operation::dispatch:
      code.kind = Code::Kind::dispatch;
      break;
    case Operation::expect_equal:
      code.kind = Code::Kind::expect_equal;
      break;
    case Operation::expect_different:
      code.kind = Code::Kind::expect_different;
      break;
    case Operation::constant:
      code.kind = Code::Kind::constant;
      code.value = instruction.value;
      break;
    case Operation::make:
      code.kind = for_count(Code::Kind::constant, count);
      break;
    case Operation::call:
      code.kind = for_count(Code::Kind::call0, count);
      // The callee's slots start after the last live one, and a word for the way back.
      code.extent = instruction.live.empty() ? 1 : instruction.live.back() + 2;
      break;
    case Operation::tail_call:
      code.kind = for_count(Code::Kind::tail_call0, count);
      break;
    case Operation::finish:
      code.kind = Code::Kind::finish;
      break;
    case Operation::label:
    case Operation::jump:
      break;
  }
  return code;
}

/// Appends a procedure's code, and returns where each of its labels is.
std::vector<std::size_t> append(const Procedure& procedure, std::vector<Code>& code) {
  std::vector<std::size_t> labels;
  const Instruction* previous = nullptr;
  for (const Instruction& instruction : procedure.code) {
    if (instruction.operation == Instruction::Operation::label) {
      labels.resize(std::max<std::size_t>(labels.size(), instruction.label + 1));
      labels[instruction.label] = code.size();
    } else if (instruction.operation == Instruction::Operation::finish && previous != nullptr &&
               previous->operation == Instruction::Operation::constant &&
               previous->result == instruction.operands[0]) {
      code.back().kind = Code::Kind::finish_constant;
      code.back().fuel = encode(instruction).fuel;
    } else {
      code.push_back(encode(instruction));
    }
    previous = &instruction;
  }
  return labels;
}

}  // namespace

Bytecode::Bytecode(const Program& program) {
  static const Instruction outside{Instruction::Operation::call};
  code = {encode(outside), Code{Code::Kind::halt}};
  std::vector<std::size_t> starts;
  std::vector<std::vector<std::size_t>> labels;
  for (const Procedure& procedure : program.functions) {
    starts.push_back(code.size());
    labels.push_back(append(procedure, code));
  }
  for (const std::size_t start : starts) entries.push_back(&code[start]);
  starts.push_back(code.size());

  for (std::size_t function = 0; function < labels.size(); ++function) {
    const auto destination = [&](std::uint32_t label) {
      const Code* there = &code[labels[function][label]];
      // Jumps go forwards, and later code is resolved first.
      return there->kind == Code::Kind::jump ? there->target : there;
    };
    for (std::size_t at = starts[function + 1]; at-- > starts[function];) {
      using Operation = Instruction::Operation;
      Code& here = code[at];
      const Instruction& source = *here.source;
      if (source.operation == Operation::call || source.operation == Operation::tail_call) {
        here.target = entries[source.function];
      } else if (source.operation == Operation::dispatch) {
        const auto [least, greatest] = std::ranges::minmax(source.targets);
        const std::size_t table = tables.size();
        here.value = native::make_value(least.first, static_cast<std::uint32_t>(table));
        here.extent = greatest.first - least.first + 1;
        tables.resize(table + here.extent, &here + 1);
        for (const auto& [tag, label] : source.targets)
          tables[table + tag - least.first] = destination(label);
      } else if (source.operation <= Operation::expect_different) {
        here.target = destination(source.label);
      }
    }
  }
}

}  // namespace hoist::pack::engine
