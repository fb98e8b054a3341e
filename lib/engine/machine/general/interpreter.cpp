#include "machine.hpp"

namespace hoist::pack::general {
namespace {

template <class Key>
Label find_case(const std::vector<std::pair<Key, Label>>& cases, Key key, Label otherwise) {
  const auto found = std::ranges::lower_bound(cases, key, {}, &std::pair<Key, Label>::first);
  return found != cases.end() && found->first == key ? found->second : otherwise;
}

Label case_for(const Dispatch& table, Value value) {
  if (is_small(value)) return find_case(table.by_literal, value, table.other_integers);
  const std::uint32_t shape = cell_of(value).shape;
  if (table.dense.empty()) return find_case(table.by_shape, shape, table.otherwise);
  const std::uint32_t index = shape - table.by_shape.front().first;
  return index < table.dense.size() ? table.dense[index] : table.otherwise;
}

}  // namespace

Value Machine::interpret(const Procedure& procedure, Value argument) {
  const Slot first = 0;
  return interpret(procedure, &argument, &first);
}

// NOLINTNEXTLINE(readability-function-cognitive-complexity): one flat case for each operation
Value Machine::interpret(const Procedure& procedure, const Value* frame, const Slot* arguments) {
  using Operation = Instruction::Operation;
  auto* const slots = static_cast<Value*>(__builtin_alloca(procedure.slot_count * sizeof(Value)));
  slots[0] = 0;
  for (std::uint32_t i = 0; i < procedure.arity; ++i) slots[i + 1] = frame[arguments[i]];
  const Instruction* const code = procedure.code.data();
  for (const Instruction* next = code;;) {
    const Instruction& now = *next++;
    const auto in = [&](std::size_t index) { return slots[now.in[index]]; };
    const auto expect = [&](bool holds) {
      if (!holds) next = code + now.otherwise;
    };
    const auto deliver = [&](Value value) { expect((slots[now.result] = value) != 0); };
    switch (now.operation) {
      case Operation::jump:
        expect(false);
        break;
      case Operation::dispatch:
        next = code + case_for(procedure.dispatches[now.index], in(0));
        break;
      case Operation::expect_equal:
        expect(cells::are_equal(*this, in(0), in(1)));
        break;
      case Operation::expect_identical:
        expect(in(0) == in(1));
        break;
      case Operation::expect_unlike:
        expect(!cells::are_alike(in(0), in(1), now.index != 0));
        break;
      case Operation::expect_truth:
        expect(in(0) == cells::truth(*this, now.index != 0));
        break;
      case Operation::enter:
        spent += now.index;
        expect(may_go_on());
        break;
      case Operation::child:
        slots[now.result] = cell_of(in(0)).children[now.index];
        break;
      case Operation::far_child:
        slots[now.result] = cells::far_children_of(in(0))[now.index];
        break;
      case Operation::integer:
        slots[now.result] = now.value;
        break;
      case Operation::truth:
        slots[now.result] = cells::truth(*this, now.index != 0);
        break;
      case Operation::move:
        slots[now.result] = in(0);
        break;
      case Operation::make:
        slots[now.result] = store_->node({now.index, program_.shapes[now.index].head}, in(0), in(1), in(2));
        break;
      case Operation::call:
        deliver(interpret(program_.procedures[now.index], slots, now.operands.data()));
        break;
      case Operation::fact:
        deliver(cells::fact_of(*this, slots[now.operands[0]], static_cast<unsigned>(now.value),
                               [&](Registers& /*self*/, Value node) {
                                 return interpret(program_.procedures[now.index], node);
                               }));
        break;
      case Operation::serve:
        deliver(perform(program_.services[now.index], slots, now.operands));
        break;
      case Operation::finish:
        if (now.index != none) rule = now.index;
        return in(0);
#define HOIST_INTERPRET(name, value)                                            \
  case Operation::name:                                                         \
    if ((slots[now.result] = cells::short_cut::name(*this, in(0), in(1))) == 0) \
      deliver(serve_pair(*this, now.index, in(0), in(1)));                      \
    break;
        HOIST_CELLS_SHORT_CUTS(HOIST_INTERPRET)
#undef HOIST_INTERPRET
    }
  }
}

Value Machine::perform(const Service& service, const Value* frame, std::span<const Slot> operands) {
  const auto gather = [&](Value* values) {
    for (std::size_t i = 0; i < operands.size(); ++i) values[i] = frame[operands[i]];
    return perform(service, values);
  };
  if (std::array<Value, 4> few{}; operands.size() <= few.size()) return gather(few.data());
  return gather(std::vector<Value>(operands.size()).data());
}

}  // namespace hoist::pack::general
