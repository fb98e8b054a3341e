// What generated rules and the engine know of each other. Generated files start with a copy of this one, and
// so it includes nothing.
#ifndef HOIST_NATIVE_INTERFACE
#define HOIST_NATIVE_INTERFACE

// NOLINTBEGIN(*-avoid-c-arrays)
namespace hoist::pack::native {

/// A term inside the machine: a tag for its shape in the high half, and in the low half where its children
/// are in the heap. Nodes have no header.
using Value = unsigned long;  // NOLINT(google-runtime-int)

constexpr unsigned tag_of(Value value) { return static_cast<unsigned>(value >> 32U); }
constexpr unsigned address_of(Value value) { return static_cast<unsigned>(value); }
constexpr Value make_value(unsigned tag, unsigned address) { return Value{tag} << 32U | address; }

/// A numeral, such as `s(s(z))`, takes no memory: it is the value of its zero, less its count. The tag of `s`
/// is one below that of `z`, so the numeral has the right tag, and an address past the heap's end. A node of
/// `s` is in the heap only if its child is no numeral, or has this count.
constexpr Value greatest_count = Value{1} << 26U;

constexpr bool is_past_heap(Value value) { return address_of(value) >> 31U != 0; }

/// The child of a node that has the tag of a successor.
inline Value predecessor(const Value* heap, Value value) {
  return __builtin_expect(is_past_heap(value), 1) != 0 ? value + 1 : heap[address_of(value)];
}

/// Takes in the count of what may be a numeral. It is none if the count is past `greatest_count`.
constexpr void bound_counts(Value count, Value& least, Value& most) {
  least = count < least ? count : least;
  most = count > most ? count : most;
}

/// If so, the sum is `term + numeral - zero`.
constexpr bool has_numeral_sum(Value zero, Value term, Value numeral) {
  return zero - term <= greatest_count - (zero - numeral);
}

/// Where a value is among `first` and those that follow it downwards in steps of `1 << shift`. It is a huge
/// number for a value between the steps.
constexpr Value place_in_table(Value value, Value first, unsigned shift) {
  return (first - value) >> shift | (first - value) << (-shift & 63U);
}

/// A hole is a child of a new node that a call has yet to fill. Its reference has the child's address, and in
/// place of a tag, what the collector needs to find the node.
constexpr unsigned hole_tag(unsigned width, unsigned index) { return 1U << 31U | width << 16U | index; }
constexpr bool is_hole(Value value) { return value >> 63U != 0; }

/// Further arguments go through `Registers::arguments`, so that every tail call can be a jump.
constexpr unsigned register_arguments = 4;
constexpr unsigned most_arguments = 64;

/// The fields that change differ in type from `Value`, so that a store to the heap cannot alias them.
struct Registers {
  Value* heap;
  unsigned top;
  unsigned limit;
  /// Values below this pointer survive a collection. Generated code sets it only as it calls the machine.
  Value* roots;
  long long countdown;  // NOLINT(google-runtime-int)
  /// The instruction that `poll` and `add` are called for: its function's number, and its place there.
  unsigned function;
  unsigned instruction;
  /// These may abandon the computation, and never return.
  void (*collect)(Registers&);
  /// Returns the function that the instruction calls.
  unsigned (*poll)(Registers&);
  Value (*add)(Registers&, Value term, Value numeral);
  bool (*equal)(Registers&, Value, Value);
  Value arguments[most_arguments];
};

inline Registers& at(Registers& registers, Value* roots, unsigned function, unsigned instruction) {
  registers.roots = roots;
  registers.function = function;
  registers.instruction = instruction;
  return registers;
}

/// Of two values that are not the same.
constexpr bool may_be_equal(Value left, Value right) {
  return tag_of(left) == tag_of(right) && !is_past_heap(left | right);
}

inline bool are_equal(Registers& registers, Value left, Value right) {
  return left == right || (may_be_equal(left, right) && registers.equal(registers, left, right));
}

/// The header of a `Term`'s node. Its children, or a number's bits, follow.
struct Node {
  int owners;
  unsigned head;
  unsigned arity;
  unsigned others[3];
};

inline const Node* const* children_of(const Node* node) {
  return reinterpret_cast<const Node* const*>(node + 1);
}

inline Value bits_of(const Node* node) {
  Value bits = 0;
  __builtin_memcpy(&bits, node + 1, sizeof bits);
  return bits;
}

struct Matching {
  /// For each position, the children of the node there. The caller sets entry 0 to the root's address.
  const Node* const** children;
  /// The generated code's own number for each head; 0 for one that no rule has.
  const unsigned* head_numbers;
  unsigned head_count;
  bool (*attempt)(void* state, unsigned rule);
  void* state;
};

inline unsigned head_number(const Matching& matching, const Node* node) {
  return node->head < matching.head_count ? matching.head_numbers[node->head] : 0;
}

/// The code for one choice of rules.
struct Module {
  /// As `PackedTree::match`. Null for a large tree, which would take long to build and gain little.
  bool (*match)(const Matching&);
  /// Normalises a function's node over `arguments`. Null if the rules do not suit the machine.
  Value (*call)(Registers&, unsigned function);
};

}  // namespace hoist::pack::native
// NOLINTEND(*-avoid-c-arrays)

#endif
