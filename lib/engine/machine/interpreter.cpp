#include <algorithm>
#include <bit>

#include "machine.hpp"

namespace hoist::pack::engine {
namespace {

/// Stands for a count that only the instruction's source knows.
constexpr std::size_t many = 4;

template <std::size_t Count>
[[gnu::always_inline]] inline std::size_t operand_count(const Code& code) {
  return Count == many ? code.source->operands.size() : Count;
}

/// Copies the operands to `to`, which may overlap the slots.
template <std::size_t Count>
[[gnu::always_inline]] inline void copy_operands(const Code& code, const Value* slots, Value* to) {
  if constexpr (Count == many) {
    std::array<Value, native::most_arguments> values;  // NOLINT(*-member-init): filled before it is read
    const std::vector<std::uint32_t>& operands = code.source->operands;
    for (std::size_t i = 0; i < operands.size(); ++i) values[i] = slots[operands[i]];
    for (std::size_t i = 0; i < operands.size(); ++i) to[i] = values[i];
  } else {
    const Value first = Count > 0 ? slots[code.operands[0]] : 0;
    const Value second = Count > 1 ? slots[code.operands[1]] : 0;
    const Value third = Count > 2 ? slots[code.operands[2]] : 0;
    // One store each: a wide one could not be forwarded from, and the next instruction reads them.
    if (Count > 0) *static_cast<volatile Value*>(to) = first;
    if (Count > 1) *static_cast<volatile Value*>(to + 1) = second;
    if (Count > 2) *static_cast<volatile Value*>(to + 2) = third;
  }
}

template <std::size_t Count>
[[gnu::always_inline]] inline const Code* expect(const Code* code, Value* slots, const Value* heap) {
  const Value subject = slots[code->operands[0]];
  if (native::tag_of(subject) != native::tag_of(code->value)) return code->target;
  const Value* children = heap + native::address_of(subject);
  Value* to = slots + code->result;
  const std::size_t count = Count == many ? code->source->count : Count;
  for (std::size_t i = 0; i < count; ++i) to[i] = children[i];
  return code + 1;
}

}  // namespace

// Each instruction ends in a jump of its own to the next, which processors predict far better than one shared
// `switch`. That takes the address of a label, an extension that GCC and Clang have, and so macros.
// NOLINTBEGIN(*-macro-usage, *-macro-parentheses, *-avoid-goto, *-function-size, *-cognitive-complexity)
#define HOIST_GO_TO(next) \
  code = (next);          \
  goto* handlers[static_cast<std::size_t>(code->kind)]

// After a call's arguments are in the callee's slots.
#define HOIST_ENTER(Count, is_tail)                                 \
  steps_left -= code->fuel;                                         \
  if (Probing || steps_left < 0) [[unlikely]] {                     \
    std::copy_n(slots, operand_count<Count>(*code), &arguments[0]); \
    in_outermost_frame = (is_tail) && slots == stack + 1;           \
    goto interrupt;                                                 \
  }                                                                 \
  HOIST_GO_TO(code->target)

#define HOIST_FAMILY(suffix, Count)                                        \
  expect##suffix : HOIST_GO_TO(expect<Count>(code, slots, nodes));         \
  call##suffix : copy_operands<Count>(*code, slots, slots + code->extent); \
  slots += code->extent;                                                   \
  slots[-1] = std::bit_cast<Value>(code);                                  \
  HOIST_ENTER(Count, false);                                               \
  tail_call##suffix : copy_operands<Count>(*code, slots, slots);           \
  HOIST_ENTER(Count, true)

#define HOIST_MAKE(suffix, Count)                                                          \
  make##suffix : if (top + operand_count<Count>(*code) > limit) [[unlikely]] {             \
    if (Probing || !try_collect(slots, code->source)) return std::nullopt;                 \
  }                                                                                        \
  for (std::size_t i = 0; i < operand_count<Count>(*code); ++i) {                          \
    nodes[top + i] = slots[Count == many ? code->source->operands[i] : code->operands[i]]; \
  }                                                                                        \
  slots[code->result] = code->value | top;                                                 \
  top += static_cast<unsigned>(operand_count<Count>(*code));                               \
  HOIST_GO_TO(code + 1)

template <bool Probing>
std::optional<Value> Machine::interpret(std::uint32_t function, Value* stack, [[maybe_unused]] Probe* probe) {
  // In the order of `Code::Kind`.
  static const std::array<void*, static_cast<std::size_t>(Code::Kind::halt) + 1> handlers{
      &&expect0,    &&expect1,         &&expect2,
      &&expect3,    &&expect_many,     &&call0,
      &&call1,      &&call2,           &&call3,
      &&call_many,  &&tail_call0,      &&tail_call1,
      &&tail_call2, &&tail_call3,      &&tail_call_many,
      &&constant,   &&make1,           &&make2,
      &&make3,      &&make_many,       &&jump,
      &&dispatch,   &&expect_equal,    &&expect_different,
      &&finish,     &&finish_constant, &&halt};
  const Bytecode& bytecode = code_.bytecode;
  Value* const nodes = heap;
  std::int64_t steps_left = countdown;
  bool in_outermost_frame = false;
  Value result = 0;
  Value* slots = stack + 1;
  slots[-1] = std::bit_cast<Value>(bytecode.code.data());
  std::copy_n(&arguments[0], code_.program->functions[function].arity, slots);
  const Code* code = nullptr;
  HOIST_GO_TO(bytecode.entries[function]);

  HOIST_FAMILY(0, 0);
  HOIST_FAMILY(1, 1);
  HOIST_FAMILY(2, 2);
  HOIST_FAMILY(3, 3);
  HOIST_FAMILY(_many, many);
  HOIST_MAKE(1, 1);
  HOIST_MAKE(2, 2);
  HOIST_MAKE(3, 3);
  HOIST_MAKE(_many, many);
constant:
  slots[code->result] = code->value;
  HOIST_GO_TO(code + 1);
jump:
  HOIST_GO_TO(code->target);
dispatch : {
  const std::uint32_t entry = native::tag_of(slots[code->operands[0]]) - native::tag_of(code->value);
  HOIST_GO_TO(entry < code->extent ? bytecode.tables[native::address_of(code->value) + entry] : code + 1);
}
expect_equal:
  HOIST_GO_TO(heap_.equal(slots[code->operands[0]], slots[code->operands[1]]) ? code + 1 : code->target);
expect_different:
  HOIST_GO_TO(heap_.equal(slots[code->operands[0]], slots[code->operands[1]]) ? code->target : code + 1);
finish_constant:
  result = code->value;
  goto give_back;
finish:
  result = slots[code->operands[0]];
give_back:
  steps_left -= code->fuel;
  if constexpr (Probing) {
    if (code->fuel != 0) probe->rules.insert(code->source->rule);
  }
  code = std::bit_cast<const Code*>(slots[-1]);
  slots -= code->extent;
  slots[code->result] = result;
  HOIST_GO_TO(code + 1);
interrupt:
  if constexpr (Probing) {
    if (steps_left < 0 || !probe_goes_on(*probe, *code, in_outermost_frame)) return std::nullopt;
  } else {
    countdown = steps_left;
    if (!try_interrupt(*code, slots)) return std::nullopt;
    steps_left = countdown;
  }
  HOIST_GO_TO(code->target);
halt:
  countdown = steps_left;
  return result;
}

#undef HOIST_GO_TO
#undef HOIST_ENTER
#undef HOIST_FAMILY
#undef HOIST_MAKE
// NOLINTEND(*-macro-usage, *-macro-parentheses, *-avoid-goto, *-function-size, *-cognitive-complexity)

template std::optional<Value> Machine::interpret<false>(std::uint32_t, Value*, Probe*);
template std::optional<Value> Machine::interpret<true>(std::uint32_t, Value*, Probe*);

}  // namespace hoist::pack::engine
