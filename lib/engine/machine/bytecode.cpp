#include "bytecode.hpp"

#include <algorithm>
#include <span>

namespace hoist::pack::engine {
namespace {

Code::Kind for_count(Code::Kind family, std::size_t count) {
  return static_cast<Code::Kind>(static_cast<std::size_t>(family) + std::min(count, Code::many));
}

/// Leaves out the last ones, if they are in their places already.
std::size_t arguments_to_move(const Instruction& tail_call) {
  std::size_t count = tail_call.operands.size();
  while (count > 0 && tail_call.operands[count - 1] == count - 1) --count;
  return count;
}

Code::Kind kind_of(const Instruction& instruction, const Tags& tags) {
  using Operation = Instruction::Operation;
  using Kind = Code::Kind;
  const std::size_t count = instruction.operands.size();
  switch (instruction.operation) {
    case Operation::expect:
      return tags.is_successor(instruction.tag) ? Kind::expect_successor
                                                : for_count(Kind::expect0, instruction.children.size());
    case Operation::dispatch:
      return instruction.targets.size() <= Code::most_cases ? Kind::select : Kind::dispatch;
    case Operation::dispatch_count:
      return Kind::dispatch_count;
    case Operation::expect_equal:
      return Kind::expect_equal;
    case Operation::expect_different:
      return Kind::expect_different;
    case Operation::constant:
    case Operation::make:
      return tags.is_successor(instruction.tag) ? Kind::make_successor : for_count(Kind::make0, count);
    case Operation::count_down:
      return for_count(Kind::count_down0, count);
    case Operation::add:
      return Kind::add;
    case Operation::open_hole:
      return Kind::open_hole;
    case Operation::extend:
      return for_count(Kind::extend0, count);
    case Operation::call:
      return for_count(Kind::call0, count);
    case Operation::tail_call:
      return for_count(Kind::tail_call0, arguments_to_move(instruction));
    case Operation::finish:
      return Kind::finish;
    case Operation::finish_in_hole:
      return Kind::finish_in_hole;
    case Operation::label:
    case Operation::jump:
      break;
  }
  return Kind::jump;
}

Code encode(const Instruction& instruction, const Tags& tags) {
  using Operation = Instruction::Operation;
  Code code{};
  code.kind = kind_of(instruction, tags);
  code.fuel = instruction.spends_fuel ? 1 : 0;
  const bool is_test = instruction.operation == Operation::expect;
  code.slot = is_test ? instruction.operands[0] : instruction.result;
  const std::vector<std::uint32_t>& slots = is_test ? instruction.children : instruction.operands;
  std::copy_n(slots.begin(), std::min(slots.size(), code.slots.size()), code.slots.begin());
  code.value = instruction.value != 0 ? instruction.value : native::make_value(instruction.tag, 0);
  code.source = &instruction;
  if (instruction.operation == Operation::call) {
    // The callee's slots start after the last live one.
    code.extent = (instruction.live.empty() ? 0 : instruction.live.back() + 1) + Code::frame_header;
  } else if (instruction.operation == Operation::add) {
    code.value = Tags::zero_of(instruction.tag);
  } else if (instruction.operation == Operation::open_hole || instruction.operation == Operation::extend) {
    code.hole = hole_reference(instruction, tags);
  }
  return code;
}

Code look_up_before(Code call, const Lookup& lookup) {
  const bool is_tail = call.source->operation == Instruction::Operation::tail_call;
  call.kind = for_count(is_tail ? Code::Kind::finish_looking_up0 : Code::Kind::look_up0, lookup.keys.size());
  for (std::size_t i = 0; i < lookup.keys.size(); ++i)
    call.slots[i] = call.source->operands[lookup.keys[i].argument];
  ++call.fuel;
  call.lookup = &lookup;
  return call;
}

/// Appends a procedure's code, and returns where each of its labels is.
std::vector<std::size_t> append(const Procedure& procedure, const Program& program, std::vector<Code>& code) {
  std::vector<std::size_t> labels;
  for (const Instruction& instruction : procedure.code) {
    if (instruction.operation == Instruction::Operation::label) {
      labels.resize(std::max<std::size_t>(labels.size(), instruction.label + 1));
      labels[instruction.label] = code.size();
      continue;
    }
    Code encoded = encode(instruction, program.tags);
    if (encoded.is_call()) {
      if (const auto& lookup = program.functions[instruction.function].lookup)
        code.push_back(look_up_before(encoded, *lookup));
    }
    code.push_back(encoded);
    if (encoded.kind == Code::Kind::select) {
      encoded.kind = Code::Kind::halt;
      encoded.value = 0;
      code.insert(code.end(), Code::most_cases + 1, encoded);
    }
  }
  return labels;
}

/// Lets a code do the work of the next as well. That one stays, for the jumps to it.
void fuse(Code& code, const Code& next) {
  const bool makes = code.kind >= Code::Kind::make0 && code.kind <= Code::Kind::make_many;
  if (next.kind != Code::Kind::finish || next.slots[0] != code.slot) return;
  if (!makes && code.kind != Code::Kind::make_successor) return;
  code.kind = makes ? for_count(Code::Kind::finish_making0, code.source->operands.size())
                    : Code::Kind::finish_making_successor;
  code.fuel = next.fuel;
}

/// Resolves the jumps of one procedure. They all go forwards, so it starts at the end.
class Linker {
 public:
  Linker(Bytecode& bytecode, std::span<const std::size_t> labels) : bytecode_(bytecode), labels_(labels) {}

  void link(Code& code) {
    using Operation = Instruction::Operation;
    const Instruction& source = *code.source;
    if (code.is_call()) {
      link_call(code);
    } else if (code.kind == Code::Kind::select) {
      link_cases(code);
    } else if (code.kind == Code::Kind::dispatch || code.kind == Code::Kind::dispatch_count) {
      link_table(code);
    } else if (source.operation <= Operation::expect_different && code.kind != Code::Kind::halt) {
      code.target = destination(source.label);
    }
  }

 private:
  static const Code* past_jump(const Code* code) {
    return code->kind == Code::Kind::jump ? code->target : code;
  }
  [[nodiscard]] const Code* destination(std::uint32_t label) const {
    return past_jump(&bytecode_.code[labels_[label]]);
  }

  void link_call(Code& call) const {
    call.target = bytecode_.entries[call.source->function];
    const auto variant = static_cast<int>(call.kind) - static_cast<int>(Code::Kind::call0);
    if (call.target->kind != Code::Kind::select) return;
    call.kind = static_cast<Code::Kind>(static_cast<int>(Code::Kind::call_selecting0) + variant);
    call.subject = call.source->operands[call.target->slots[0]];
  }

  /// A `select` copies two children itself, so the test of a node with no more has nothing left to do.
  void link_cases(Code& select) const {
    for (Code* next = &select + 1; const auto& [tag, label] : select.source->targets) {
      Code& option = *next++;
      const Code* const test = destination(label);
      const bool is_done = test->kind <= Code::Kind::expect2;
      option.value = native::make_value(tag, 0);
      option.slots = {select.source->result, select.source->result + 1};
      if (is_done) std::ranges::copy(test->source->children, option.slots.begin());
      option.extent = is_done ? static_cast<std::uint32_t>(test->source->children.size()) : 0;
      option.target = is_done ? past_jump(test + 1) : test;
      const std::vector<std::uint32_t>& children = test->source->children;
      const auto returned = std::ranges::find(children, test[1].slots[0]);
      if (test[1].kind == Code::Kind::finish && test[1].fuel == 1 && returned != children.end()) {
        option.kind = Code::Kind::project;
        option.slot = static_cast<std::uint32_t>(returned - children.begin());
      }
    }
    Code& otherwise = (&select)[Code::most_cases + 1];
    otherwise.target = past_jump(&otherwise + 1);
  }

  void link_table(Code& code) {
    const auto [least, greatest] = std::ranges::minmax(code.source->targets);
    const bool is_by_tag = code.kind == Code::Kind::dispatch;
    if (is_by_tag) code.value = native::make_value(least.first, 0);
    code.extent = greatest.first - least.first + 1;
    std::vector<const Code*>& table = bytecode_.tables.emplace_back(code.extent + 1, past_jump(&code + 1));
    for (const auto& [key, label] : code.source->targets) {
      const Code* there = destination(label);
      // The test of a leaf has nothing left to do.
      table[key - least.first] =
          is_by_tag && there->kind == Code::Kind::expect0 ? past_jump(there + 1) : there;
    }
    code.table = table.data();
  }

  Bytecode& bytecode_;
  std::span<const std::size_t> labels_;
};

}  // namespace

Bytecode::Bytecode(const Program& program) {
  static const Instruction outside{Instruction::Operation::call};
  code.assign(2, encode(outside, program.tags));
  code[1].kind = Code::Kind::halt;
  std::vector<std::size_t> starts;
  std::vector<std::vector<std::size_t>> labels;
  for (const Procedure& procedure : program.functions) {
    starts.push_back(code.size());
    labels.push_back(append(procedure, program, code));
  }
  for (const std::size_t start : starts) entries.push_back(&code[start]);
  starts.push_back(code.size());

  for (std::size_t function = 0; function < labels.size(); ++function) {
    Linker linker(*this, labels[function]);
    for (std::size_t at = starts[function + 1]; at-- > starts[function];) {
      linker.link(code[at]);
      if (at + 1 < starts[function + 1]) fuse(code[at], code[at + 1]);
    }
  }
}

}  // namespace hoist::pack::engine
