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

/// Further arguments go through `Registers::arguments`, so that every tail call can be a jump.
constexpr unsigned register_arguments = 5;
constexpr unsigned most_arguments = 64;

/// The fields that change differ in type from `Value`, so that a store to the heap cannot alias them.
struct Registers {
  Value* heap;
  unsigned top;
  unsigned limit;
  /// Values below this pointer survive a collection.
  Value* roots;
  long long countdown;  // NOLINT(google-runtime-int)
  /// Both may abandon the computation, and never return.
  void (*collect)(Registers&);
  void (*poll)(Registers&, unsigned rule, unsigned function);
  bool (*equal)(Registers&, Value, Value);
  Value arguments[most_arguments];
};

inline bool are_equal(Registers& registers, Value left, Value right) {
  return left == right || (tag_of(left) == tag_of(right) && registers.equal(registers, left, right));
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
  /// As `PackedTree::match`.
  bool (*match)(const Matching&);
  /// Normalises a function's node over `arguments`. Null if the rules do not suit the machine.
  Value (*call)(Registers&, unsigned function);
};

}  // namespace hoist::pack::native
// NOLINTEND(*-avoid-c-arrays)

#endif
