#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "program.hpp"

namespace hoist::pack::engine {

// The kinds of code, for their enumeration and for the table of their handlers. The members of a family are
// for 0 to 4 values, and for any number. NOLINTBEGIN(*-macro-usage)
// clang-format off
#define HOIST_CODE_FAMILY(X, name) X(name##0) X(name##1) X(name##2) X(name##3) X(name##4) X(name##_many)
#define HOIST_CODE_KINDS(X)                                                                                \
  HOIST_CODE_FAMILY(X, expect) HOIST_CODE_FAMILY(X, call) HOIST_CODE_FAMILY(X, tail_call)                  \
  HOIST_CODE_FAMILY(X, call_selecting) HOIST_CODE_FAMILY(X, tail_call_selecting)                           \
  HOIST_CODE_FAMILY(X, make) HOIST_CODE_FAMILY(X, finish_making) HOIST_CODE_FAMILY(X, extend)              \
  HOIST_CODE_FAMILY(X, count_down) HOIST_CODE_FAMILY(X, look_up) HOIST_CODE_FAMILY(X, finish_looking_up)   \
  X(expect_successor) X(make_successor) X(add) X(open_hole) X(jump) X(dispatch) X(dispatch_count)          \
  X(select) X(project) X(expect_equal) X(expect_different) X(finish_making_successor) X(finish)           \
  X(finish_in_hole) X(halt)
// clang-format on
#define HOIST_ENUMERATOR(name) name,
// NOLINTEND(*-macro-usage)

/// An instruction as the interpreter runs it: specialised by arity, with its jumps resolved. A constant is a
/// node that is made of no values. A `look_up` comes before a call, and skips it if the table has the result.
/// A `select` is a dispatch on a few tags: the codes after it are its cases, which it searches. A call of a
/// function that starts with one runs that too, and needs no frame for a case that only returns a child,
/// which is a `project`.
struct Code {
  enum class Kind : std::uint8_t { HOIST_CODE_KINDS(HOIST_ENUMERATOR) };
  /// Stands for a count that only the instruction's source knows.
  static constexpr std::size_t many = 5;
  /// A search lets the processor run ahead on a guess, where a table makes it wait for the entry. A `select`
  /// always has so many cases, of which the spare ones have no tag, and then one for all other tags.
  static constexpr std::size_t most_cases = 8;
  /// Below a frame's slots lie the caller's frame, and the call to go back to.
  static constexpr std::uint32_t frame_header = 2;

  [[nodiscard]] bool is_call() const { return kind >= Kind::call0 && kind <= Kind::tail_call_many; }

  Kind kind;
  std::uint8_t fuel = 0;
  /// The result and the operands; but for an `expect` or a case, the subject and the places of its children.
  /// A `project` has the number of its child in place of the subject.
  std::uint32_t slot = 0;
  std::array<std::uint32_t, many - 1> slots = {};
  /// For a call, how far above the caller's slots the callee's start. For a dispatch, the last entry of its
  /// table, which is for all other values. For a case of a `select`, the number of children that it copies.
  std::uint32_t extent = 0;
  /// For a call that selects, the caller's slot for the argument that is tested.
  std::uint32_t subject = 0;
  /// A constant; a tag, in the high half; the zero of a numeral; or for a dispatch, its least tag.
  Value value = 0;
  union {
    const Code* target = nullptr;
    /// For a dispatch.
    const Code* const* table;
    /// The reference to a hole in a node at address 0.
    Value hole;
    const Lookup* lookup;
  };
  const Instruction* source = nullptr;
};

/// Holds pointers into itself and into the program: it can be moved, but not copied.
struct Bytecode {
  Bytecode() = default;
  explicit Bytecode(const Program& program);
  Bytecode(Bytecode&&) = default;
  Bytecode& operator=(Bytecode&&) = default;

  /// The first two are a call that stands for the world outside, and the `halt` that it returns to.
  std::vector<Code> code;
  std::vector<const Code*> entries;
  std::vector<std::vector<const Code*>> tables;
};

}  // namespace hoist::pack::engine
