#include <algorithm>
#include <bit>

#include "machine.hpp"

namespace hoist::pack::engine {
namespace {

constexpr std::size_t many = Code::many;

template <std::size_t Count>
[[gnu::always_inline]] inline std::size_t operand_count(const Code& code) {
  return Count == many ? code.source->operands.size() : Count;
}

/// Calls `visit(index, slot)` for each of the code's slots, with no loop unless there are many.
template <std::size_t Count, class Visit>
[[gnu::always_inline]] inline void for_each_slot(
    const Code& code, [[maybe_unused]] std::vector<std::uint32_t> Instruction::*all,
    [[maybe_unused]] const Visit& visit) {
  if constexpr (Count == many) {
    for (std::size_t i = 0; i < (code.source->*all).size(); ++i) visit(i, (code.source->*all)[i]);
  } else if constexpr (Count != 0) {
    for_each_slot<Count - 1>(code, all, visit);
    visit(Count - 1, code.slots[Count - 1]);
  }
}

/// One store each: a wide one could not be forwarded from, and the next instruction reads them.
[[gnu::always_inline]] inline void store(Value* to, Value value) {
  *static_cast<volatile Value*>(to) = value;
}

template <std::size_t Count>
[[gnu::always_inline]] inline void store_operands(const Code& code, const Value* slots, Value* node) {
  for_each_slot<Count>(
      code, &Instruction::operands, [=](std::size_t i, std::uint32_t slot) __attribute__((always_inline)) {
        store(node + i, slots[slot]);
      });
}

/// Copies the operands to `to`, which may overlap the slots.
template <std::size_t Count>
[[gnu::always_inline]] inline void copy_operands(const Code& code, const Value* slots, Value* to) {
  // NOLINTNEXTLINE(*-member-init): filled before it is read
  std::array<Value, Count == many ? native::most_arguments : Count + 1> values;
  for_each_slot<Count>(
      code, &Instruction::operands, [&](std::size_t i, std::uint32_t slot) __attribute__((always_inline)) {
        values[i] = slots[slot];
      });
  for_each_slot<Count>(
      code, &Instruction::operands, [&](std::size_t i, std::uint32_t) __attribute__((always_inline)) {
        store(to + i, values[i]);
      });
}

template <std::size_t Count>
[[gnu::always_inline]] inline void copy_children(const Code& code, const Value* node, Value* slots) {
  for_each_slot<Count>(
      code, &Instruction::children, [=](std::size_t i, std::uint32_t slot) __attribute__((always_inline)) {
        store(slots + slot, node[i]);
      });
}

/// The case of a `select` for the subject's tag.
[[gnu::always_inline]] inline const Code* find_case(const Code* select, Value subject) {
#pragma GCC unroll 8
  for (std::size_t place = 1; place <= Code::most_cases; ++place) {
    if (native::tag_of(select[place].value) == native::tag_of(subject)) return select + place;
  }
  return select + Code::most_cases + 1;
}

[[gnu::always_inline]] inline const Code* enter_case(const Code& option, Value subject, Value* slots,
                                                     const Value* heap) {
  if (option.extent != 0) copy_children<2>(option, heap + native::address_of(subject), slots);
  return option.target;
}

[[gnu::always_inline]] inline Value* push_frame(const Code* call, Value* slots) {
  Value* const frame = slots + call->extent;
  store(frame - 2, std::bit_cast<Value>(slots));
  store(frame - 1, std::bit_cast<Value>(call));
  return frame;
}

template <std::size_t Count>
[[gnu::always_inline]] inline bool look_up(const Code& code, const Value* slots, Value& result) {
  const Lookup::Key* const keys = code.lookup->keys.data();
  Value entry = 0;
  bool is_inside = true;
  for_each_slot<std::min(Count, Lookup::most_keys)>(
      code, nullptr, [&](std::size_t i, std::uint32_t slot) __attribute__((always_inline)) {
        const Value place = native::place_in_table(slots[slot], keys[i].first, keys[i].shift);
        is_inside = is_inside && place < keys[i].size;
        entry = entry * keys[i].size + place;
      });
  if (!is_inside) [[unlikely]]
    return false;
  result = code.lookup->entries[entry];
  if (result == Lookup::miss) [[unlikely]]
    return false;
  // Which kind of entry it is depends on the data, so a branch would often be guessed wrong.
  const Value is_argument = -static_cast<Value>(native::tag_of(result) == 0);
  const Value argument = slots[code.source->operands[(result - Lookup::for_argument(0)) & is_argument]];
  result ^= (result ^ argument) & is_argument;
  return true;
}

/// Returns the number of laps.
template <std::size_t Count>
[[gnu::always_inline]] inline Value count_down(const Code& code, Value* slots) {
  Value laps = native::greatest_count;
  Value most = 0;
  for_each_slot<Count>(
      code, &Instruction::operands, [&](std::size_t, std::uint32_t slot) __attribute__((always_inline)) {
        native::bound_counts(code.value - slots[slot], laps, most);
      });
  if (most > native::greatest_count) laps = 0;
  for_each_slot<Count>(
      code, &Instruction::operands, [&](std::size_t, std::uint32_t slot) __attribute__((always_inline)) {
        slots[slot] += laps;
      });
  slots[code.slot] = code.value - laps;
  return laps;
}

}  // namespace

// Each instruction ends in a jump of its own to the next, which processors predict far better than one shared
// `switch`. That takes the address of a label, an extension that GCC and Clang have, and so macros.
// NOLINTBEGIN(*-macro-usage, *-macro-parentheses, *-avoid-goto, *-function-size, *-cognitive-complexity)
#define HOIST_GO_TO(next) \
  code = (next);          \
  goto* handlers[static_cast<std::size_t>(code->kind)]

// After a call's arguments are in the callee's slots.
#define HOIST_ENTER                           \
  steps_left -= code->fuel;                   \
  if (Probing || steps_left < 0) [[unlikely]] \
    goto interrupt;                           \
  code = code->target

#define HOIST_SELECT HOIST_GO_TO(enter_case(*option, result, slots, nodes))

// Leaves the node in `result`.
#define HOIST_MAKE(Count)                                        \
  result = code->value;                                          \
  if constexpr (Count != 0) {                                    \
    if (next + operand_count<Count>(*code) > limit) [[unlikely]] \
      goto collection;                                           \
    store_operands<Count>(*code, slots, nodes + next);           \
    result |= next;                                              \
    next += operand_count<Count>(*code);                         \
  }

#define HOIST_RETURN                                                       \
  steps_left -= code->fuel;                                                \
  if (Probing && code->fuel != 0) probe->rules.insert(code->source->rule); \
  code = std::bit_cast<const Code*>(slots[-1]);                            \
  slots = std::bit_cast<Value*>(slots[-2]);                                \
  slots[code->slot] = result;                                              \
  HOIST_GO_TO(code + 1)

#define HOIST_LOOK_UP(Count)                                                                    \
  if (Probing || steps_left < code->fuel || !look_up<Count>(*code, slots, result)) [[unlikely]] \
  goto next_code

// clang-format off
#define HOIST_FAMILY(suffix, Count)                                           \
  expect##suffix:                                                             \
    result = slots[code->slot];                                               \
    if (native::tag_of(result) != native::tag_of(code->value)) {              \
      HOIST_GO_TO(code->target);                                              \
    }                                                                         \
    copy_children<Count>(*code, nodes + native::address_of(result), slots);   \
    HOIST_GO_TO(code + 1);                                                    \
  call##suffix:                                                               \
    copy_operands<Count>(*code, slots, slots + code->extent);                 \
    slots = push_frame(code, slots);                                          \
    HOIST_ENTER;                                                              \
    HOIST_GO_TO(code);                                                        \
  call_selecting##suffix:                                                     \
    result = slots[code->subject];                                            \
    option = find_case(code->target, result);                                 \
    if (!Probing && option->kind == Code::Kind::project) goto project;        \
    copy_operands<Count>(*code, slots, slots + code->extent);                 \
    slots = push_frame(code, slots);                                          \
    HOIST_ENTER;                                                              \
    HOIST_SELECT;                                                             \
  tail_call##suffix:                                                          \
    copy_operands<Count>(*code, slots, slots);                                \
    HOIST_ENTER;                                                              \
    HOIST_GO_TO(code);                                                        \
  tail_call_selecting##suffix:                                                \
    result = slots[code->subject];                                            \
    option = find_case(code->target, result);                                 \
    copy_operands<Count>(*code, slots, slots);                                \
    HOIST_ENTER;                                                              \
    HOIST_SELECT;                                                             \
  make##suffix:                                                               \
    HOIST_MAKE(Count)                                                         \
    slots[code->slot] = result;                                               \
    HOIST_GO_TO(code + 1);                                                    \
  finish_making##suffix:                                                      \
    HOIST_MAKE(Count)                                                         \
    HOIST_RETURN;                                                             \
  extend##suffix:                                                             \
    HOIST_MAKE(Count)                                                         \
    nodes[native::address_of(slots[code->slot])] = result;                    \
    slots[code->slot] = code->hole + native::address_of(result);              \
    HOIST_GO_TO(code + 1);                                                    \
  look_up##suffix:                                                            \
    HOIST_LOOK_UP(Count);                                                     \
    steps_left -= code->fuel;                                                 \
    slots[code->slot] = result;                                               \
    HOIST_GO_TO(code + 2);                                                    \
  finish_looking_up##suffix:                                                  \
    HOIST_LOOK_UP(Count);                                                     \
    HOIST_RETURN;                                                             \
  count_down##suffix:                                                         \
    result = count_down<Count>(*code, slots);                                 \
    if constexpr (!Probing) steps_left -= static_cast<std::int64_t>(result);  \
    if (Probing || steps_left < 0) [[unlikely]] goto counted_down;            \
    HOIST_GO_TO(code + 1)
// clang-format on

#define HOIST_HANDLER(name) &&name,

// GCC would merge the ends of the handlers, and with them those jumps.
#if defined(__GNUC__) && !defined(__clang__)
#pragma GCC push_options
#pragma GCC optimize("no-crossjumping", "no-gcse")
#endif

template <bool Probing>
std::optional<Value> Machine::interpret(std::uint32_t function, Value* stack, [[maybe_unused]] Probe* probe) {
  static const std::array<void*, static_cast<std::size_t>(Code::Kind::halt) + 1> handlers{
      HOIST_CODE_KINDS(HOIST_HANDLER)};
  // Copies of the registers that most instructions use. All that is called from here sees the originals.
  Value* const nodes = heap;
  std::size_t next = top;
  std::int64_t steps_left = countdown;
  Value result = 0;
  Value* slots = push_frame(code_.bytecode.code.data(), stack);
  std::copy_n(&arguments[0], code_.program->functions[function].arity, slots);
  const Code* code = nullptr;
  const Code* option = nullptr;
  HOIST_GO_TO(code_.bytecode.entries[function]);

  HOIST_FAMILY(0, 0);
  HOIST_FAMILY(1, 1);
  HOIST_FAMILY(2, 2);
  HOIST_FAMILY(3, 3);
  HOIST_FAMILY(4, 4);
  HOIST_FAMILY(_many, many);
expect_successor:
  result = slots[code->slot];
  if (native::tag_of(result) != native::tag_of(code->value)) {
    HOIST_GO_TO(code->target);
  }
  slots[code->slots[0]] = native::predecessor(nodes, result);
  HOIST_GO_TO(code + 1);
make_successor:
  result = slots[code->slots[0]];
  if (Tags::zero_of(native::tag_of(code->value)) - result >= native::greatest_count) [[unlikely]]
    goto make1;
  slots[code->slot] = result - 1;
  HOIST_GO_TO(code + 1);
project:
  if (steps_left <= code->fuel) [[unlikely]]
    goto call_many;
  steps_left -= code->fuel + 1;
  slots[code->slot] = native::predecessor(nodes + option->slot, result);
  HOIST_GO_TO(code + 1);
finish_making_successor:
  result = slots[code->slots[0]];
  if (Tags::zero_of(native::tag_of(code->value)) - result-- >= native::greatest_count) [[unlikely]]
    goto finish_making1;
  HOIST_RETURN;
add:
  result = slots[code->slots[0]];
  if (native::has_numeral_sum(code->value, result, slots[code->slots[1]])) [[likely]] {
    result += slots[code->slots[1]] - code->value;
  } else {
    if constexpr (Probing) return std::nullopt;
    top = static_cast<unsigned>(next);
    const auto sum = try_add(code->source->tag, result, slots[code->slots[1]], slots, code->source);
    if (!sum) return std::nullopt;
    result = *sum;
    next = top;
  }
  slots[code->slot] = result;
  HOIST_GO_TO(code + 1);
open_hole:
  slots[code->slot] = code->hole + native::address_of(slots[code->slots[0]]);
  HOIST_GO_TO(code + 1);
next_code:
  HOIST_GO_TO(code + 1);
select:
  result = slots[code->slots[0]];
  option = find_case(code, result);
  HOIST_SELECT;
jump:
  HOIST_GO_TO(code->target);
dispatch:
  result = native::tag_of(slots[code->slots[0]]) - native::tag_of(code->value);
  HOIST_GO_TO(code->table[std::min<Value>(result, code->extent)]);
dispatch_count:
  HOIST_GO_TO(code->table[std::min<Value>(code->value - slots[code->slots[0]], code->extent)]);
expect_equal:
  if (heap_.equal(slots[code->slots[0]], slots[code->slots[1]])) {
    HOIST_GO_TO(code + 1);
  }
  HOIST_GO_TO(code->target);
expect_different:
  if (heap_.equal(slots[code->slots[0]], slots[code->slots[1]])) {
    HOIST_GO_TO(code->target);
  }
  HOIST_GO_TO(code + 1);
finish:
  result = slots[code->slots[0]];
  HOIST_RETURN;
finish_in_hole:
  result = nodes[native::address_of(slots[code->slots[1]])] = slots[code->slots[0]];
  HOIST_RETURN;
collection:
  top = static_cast<unsigned>(next);
  if (Probing || !try_collect(slots, code->source)) return std::nullopt;
  next = top;
  HOIST_GO_TO(code);
counted_down:
  if (result != 0 && Probing) probe->rules.insert(code->source->rule);
  countdown = steps_left;
  if (result != 0 && !Probing) note_laps(code->source->rule);
  HOIST_GO_TO(code + 1);
interrupt:
  std::copy_n(slots, code->source->operands.size(), &arguments[0]);
  if constexpr (Probing) {
    if (steps_left < 0 || !probe_goes_on(*probe, *code, slots == stack + Code::frame_header))
      return std::nullopt;
  } else {
    countdown = steps_left;
    top = static_cast<unsigned>(next);
    if (!try_interrupt(*code->source, slots - code->extent, slots)) return std::nullopt;
    steps_left = countdown;
  }
  HOIST_GO_TO(code->target);
halt:
  countdown = steps_left;
  top = static_cast<unsigned>(next);
  return result;
}

#undef HOIST_GO_TO
#undef HOIST_ENTER
#undef HOIST_SELECT
#undef HOIST_MAKE
#undef HOIST_RETURN
#undef HOIST_LOOK_UP
#undef HOIST_FAMILY
#undef HOIST_HANDLER
// NOLINTEND(*-macro-usage, *-macro-parentheses, *-avoid-goto, *-function-size, *-cognitive-complexity)

template std::optional<Value> Machine::interpret<false>(std::uint32_t, Value*, Probe*);
template std::optional<Value> Machine::interpret<true>(std::uint32_t, Value*, Probe*);

#if defined(__GNUC__) && !defined(__clang__)
#pragma GCC pop_options
#endif

}  // namespace hoist::pack::engine
