// What the general machine and its generated code know of each other. Generated files start with a copy of
// this one, and so it includes nothing.
#ifndef HOIST_CELLS
#define HOIST_CELLS

// NOLINTBEGIN(*-avoid-c-arrays, google-runtime-int, *-int-to-ptr)
namespace hoist::pack::cells {

/// An integer of 63 bits with the lowest bit set, or the address of a cell. 0 is no value.
using Value = unsigned long;

constexpr bool is_small(Value value) { return (value & 1U) != 0; }
constexpr bool are_small(Value a, Value b) { return is_small(a & b); }
constexpr Value small(long number) { return static_cast<Value>(number) << 1U | 1U; }
constexpr long number_of(Value value) { return static_cast<long>(value) >> 1; }
constexpr Value small_if_it_fits(long number) {
  return number_of(small(number)) == number ? small(number) : 0;
}

constexpr unsigned inline_children = 3;
constexpr unsigned most_notes = 32;

/// A node. No two cells have the same head and children.
struct Cell {
  /// The program's number for what a pattern can see of the node; 0 if no pattern has it.
  unsigned short shape;
  unsigned short flags;
  unsigned head;
  unsigned arity;
  unsigned size;
  unsigned term;
  unsigned source;
  Cell* next;
  /// If there are more, the first is the address of them all.
  Value children[inline_children];
};

/// Each cell is followed by a note for each analysis and traversal of the program, which is 0 until it is
/// known.
struct CellWithNotes {
  Cell cell;
  Value notes[most_notes];
};
constexpr Value known_to_fail = 2;

/// The shapes that every program has. Integers have shapes too if they are large or have attributes.
enum FixedShape : unsigned { unknown_shape, false_shape, true_shape, integer_shape };

inline Cell& cell_of(Value value) { return *reinterpret_cast<Cell*>(value); }
inline Value* notes_of(Value value) { return reinterpret_cast<Value*>(value + sizeof(Cell)); }
inline const Value* far_children_of(Value value) {
  return reinterpret_cast<const Value*>(cell_of(value).children[0]);
}

struct Registers {
  long countdown;
  unsigned long stack_floor;
  /// The fuel that has not been paid yet.
  unsigned long spent;
  /// The rule that has applied last.
  unsigned rule;
  /// There are binders, so that two cells may differ only in names that do not count.
  bool has_binders;
  /// False once the run is over. Every call then fails, and so the stack unwinds by itself.
  bool (*poll)(Registers&);
  Value (*make)(Registers&, unsigned shape, Value, Value, Value);
  Value (*serve)(Registers&, unsigned service, const Value* operands);
  Value (*serve_pair)(Registers&, unsigned service, Value, Value);
  bool (*equal)(Registers&, Value, Value);
  CellWithNotes truths[2];
};

using Entry = Value (*)(Registers&, Value);

struct Module {
  /// The procedures that the machine itself calls.
  const Entry* entries;
};

#define HOIST_CELLS_INLINE [[gnu::always_inline]] inline

HOIST_CELLS_INLINE bool may_go_on(Registers& m) {
  const bool is_due =
      --m.countdown < 0 || reinterpret_cast<unsigned long>(__builtin_frame_address(0)) < m.stack_floor;
  return !__builtin_expect(is_due, 0) || m.poll(m);
}

HOIST_CELLS_INLINE Value truth(Registers& m, bool holds) {
  return holds ? reinterpret_cast<Value>(&m.truths[1]) : reinterpret_cast<Value>(&m.truths[0]);
}

HOIST_CELLS_INLINE bool are_equal(Registers& m, Value a, Value b) {
  return a == b || (__builtin_expect(m.has_binders, 0) && m.equal(m, a, b));
}

/// False if no laws can make them equal. With units, neither may have an operator with a unit at its root.
inline bool are_alike(Value a, Value b, bool has_units) {
  return !is_small(a | b) && cell_of(a).shape == cell_of(b).shape &&
         (has_units ? cell_of(a).size + 0UL + cell_of(b).size > 4
                    : cell_of(a).size == cell_of(b).size && cell_of(a).size > 2);
}

template <class Compute>
HOIST_CELLS_INLINE Value fact_of(Registers& m, Value node, unsigned note, Compute compute) {
  if (is_small(node)) return compute(m, node);
  Value known = notes_of(node)[note];
  if (known == 0) {
    known = compute(m, node);
    notes_of(node)[note] = known != 0 ? known : known_to_fail;
  }
  return known != known_to_fail ? known : 0;
}

// Short cuts for the most common standard functions. Each declines with 0, and the function itself is then
// called. One that takes one operand is given it twice.

// clang-format off
#define HOIST_CELLS_SHORT_CUTS(DEFINE)                                                                     \
  DEFINE(add, are_small(a, b) ? small_if_it_fits(number_of(a) + number_of(b)) : 0)                         \
  DEFINE(subtract, are_small(a, b) ? small_if_it_fits(number_of(a) - number_of(b)) : 0)                    \
  DEFINE(multiply, are_small(a, b) ? product_of(number_of(a), number_of(b)) : 0)                           \
  DEFINE(negate, is_small(a) ? small_if_it_fits(-number_of(a)) : 0)                                        \
  DEFINE(magnitude, is_small(a) ? small_if_it_fits(number_of(a) < 0 ? -number_of(a) : number_of(a)) : 0)   \
  DEFINE(least, are_small(a, b) ? (number_of(a) < number_of(b) ? a : b) : 0)                               \
  DEFINE(greatest, are_small(a, b) ? (number_of(a) < number_of(b) ? b : a) : 0)                            \
  DEFINE(less, are_small(a, b) ? truth(m, number_of(a) < number_of(b)) : 0)                                \
  DEFINE(at_most, are_small(a, b) ? truth(m, number_of(a) <= number_of(b)) : 0)                            \
  DEFINE(greater, are_small(a, b) ? truth(m, number_of(a) > number_of(b)) : 0)                             \
  DEFINE(at_least, are_small(a, b) ? truth(m, number_of(a) >= number_of(b)) : 0)                           \
  DEFINE(same_number, are_small(a, b) ? truth(m, a == b) : 0)                                              \
  DEFINE(other_number, are_small(a, b) ? truth(m, a != b) : 0)                                             \
  DEFINE(same_term, truth(m, are_equal(m, a, b)))                                                          \
  DEFINE(other_term, truth(m, !are_equal(m, a, b)))                                                        \
  DEFINE(negation, a == truth(m, true) ? truth(m, false) : a == truth(m, false) ? truth(m, true) : 0)      \
  DEFINE(both, a == truth(m, true) ? b : a == truth(m, false) ? a : 0)                                     \
  DEFINE(either, a == truth(m, false) ? b : a == truth(m, true) ? a : 0)                                   \
  DEFINE(is_integer, is_small(a) ? truth(m, true) : cell_of(a).flags & labelled ? 0 : truth(m, false))     \
  DEFINE(size_of, is_small(a) ? small(1) : cell_of(a).size != ~0U ? small(cell_of(a).size) : 0)                                             \
  DEFINE(settled, is_small(a) || cell_of(a).flags & symbolic ? a : 0)
// clang-format on

enum Flags : unsigned short {
  /// It has a bare symbol that is no truth value, and so is no arithmetic over literals.
  symbolic = 1,
  /// Its head is the number of a label: it has attributes, or is no call or list.
  labelled = 2,
  /// It or a node below it is labelled.
  holds_label = 4,
  marked = 8,
};

HOIST_CELLS_INLINE Value product_of(long a, long b) {
  return __builtin_mul_overflow(a, b, &a) ? 0 : small_if_it_fits(a);
}

namespace short_cut {
#define HOIST_CELLS_DEFINE(name, value)                                                             \
  HOIST_CELLS_INLINE Value name([[maybe_unused]] Registers& m, Value a, [[maybe_unused]] Value b) { \
    return value;                                                                                   \
  }
HOIST_CELLS_SHORT_CUTS(HOIST_CELLS_DEFINE)
#undef HOIST_CELLS_DEFINE
}  // namespace short_cut

/// A very large program calls this, so that it is built in good time.
template <Value (&short_cut)(Registers&, Value, Value)>
[[gnu::noinline]] Value short_cut_or_service(Registers& m, unsigned service, Value a, Value b) {
  const Value value = short_cut(m, a, b);
  return value != 0 ? value : m.serve_pair(m, service, a, b);
}

}  // namespace hoist::pack::cells
// NOLINTEND(*-avoid-c-arrays, google-runtime-int, *-int-to-ptr)

#endif
