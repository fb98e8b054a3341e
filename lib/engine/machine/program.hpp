#pragma once

// First-order rules under `innermost`, as a program: a function for each symbol that has rules, which takes
// normal forms and returns one. The interpreter and the C++ generator both start from here.

#include <cstdint>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "hoist/machine/rule_set.hpp"
#include "native_interface.hpp"
#include "tags.hpp"

namespace hoist::pack::engine {

using native::Value;

struct Instruction {
  enum class Operation : std::uint8_t {
    /// Marks where jumps to `label` go. All jumps go forwards.
    label,
    jump,
    /// Jumps unless the operand has `tag`. If it has, its children go to the slots in `children`.
    expect,
    /// Jumps to the label for the operand's tag, if `targets` has one. Slots from `result` on are free.
    dispatch,
    /// The same for the count of a numeral over the zero in `value`.
    dispatch_count,
    /// Jump unless the two operands are equal; unless they differ.
    expect_equal,
    expect_different,
    constant,
    /// A node with `tag` over the operands. May collect garbage.
    make,
    /// If all operands are numerals over the zero in `value`, takes the least of them from each, in place,
    /// and
    /// spends that much fuel. The result is what it took.
    count_down,
    /// Puts as many nodes of the successor `tag` on the first operand as the second has. May collect garbage.
    add,
    /// The hole that is child number `hole` of the operand, a node with `tag` that has just been made.
    open_hole,
    /// Fills the hole in `result` with a node as `make` does, and puts there its child number `hole`.
    extend,
    call,
    tail_call,
    finish,
    /// Fills the hole in the second operand with the first, and returns nothing.
    finish_in_hole,
  };

  Operation operation;
  std::vector<std::uint32_t> operands = {};
  std::uint32_t result = 0;
  std::vector<std::uint32_t> children = {};
  std::uint32_t hole = 0;
  std::uint32_t tag = 0;
  std::uint32_t function = 0;
  std::uint32_t label = 0;
  Value value = 0;
  std::vector<std::pair<std::uint32_t, std::uint32_t>> targets = {};
  /// A rule pays with its first call, or as it finishes; each call in a condition pays too. So no chain of
  /// calls grows without passing a poll.
  bool spends_fuel = false;
  std::uint32_t rule = 0;
  /// The slots that a collection must keep: during a `call` or an `add`, or before a node is made. For a
  /// label, those that are in use there.
  std::vector<std::uint32_t> live = {};
};

/// The reference to the hole that an `open_hole` or an `extend` leaves, in a node at address 0.
[[nodiscard]] inline Value hole_reference(const Instruction& opening, const Tags& tags) {
  return native::make_value(native::hole_tag(tags.widths()[opening.tag], opening.hole), opening.hole);
}

/// A function's results, for some values of the arguments that it tests.
struct Lookup {
  /// An argument's values in the table are `first`, and those that follow it downwards in steps of `1 <<
  /// shift`.
  struct Key {
    Value first;
    std::uint32_t shift;
    std::uint32_t size;
    std::uint32_t argument;
  };

  static constexpr std::size_t most_keys = 4;
  /// An entry is a constant, or else has tag 0: it names an argument, or says that the function must be
  /// called.
  static constexpr Value miss = 0;
  static constexpr Value for_argument(std::size_t argument) { return argument + 1; }

  std::vector<Key> keys;
  /// The last key changes fastest. Each takes one step.
  std::vector<Value> entries;
};

struct Procedure {
  std::uint32_t tag;
  /// The arguments come in the first slots.
  std::uint32_t arity;
  std::uint32_t slot_count = 0;
  std::vector<Instruction> code = {};
  /// Whether its last argument is a hole for its result.
  bool fills_hole = false;
  std::optional<Lookup> lookup = {};
};

struct Program {
  static constexpr std::uint32_t no_function = ~std::uint32_t{0};

  Tags tags;
  std::vector<Procedure> functions;
  std::vector<std::uint32_t> function_of_tag;
  /// The start of every heap: the nodes of the right sides that are normal already. Address 0 is no node's.
  std::vector<Value> constants{0};
  std::uint32_t greatest_slot_count = 0;
  std::size_t greatest_length = 0;

  [[nodiscard]] std::uint32_t function_of(std::uint32_t tag) const {
    return tag < function_of_tag.size() ? function_of_tag[tag] : no_function;
  }
};

/// Null unless every rule is first-order, has a fixed root, and has only conditions that compare normal forms
/// under these same rules.
[[nodiscard]] std::unique_ptr<const Program> translate(const RuleSet::Compiled& rules);

/// Where a rule passes a child of its subject on in a tail call, takes the child straight to its place among
/// the arguments. A loop over a list then waits for one store less on each lap.
void bind_arguments_in_place(Procedure& procedure);

/// Fills in `Instruction::live`, and drops the constants that nothing uses.
void find_live_slots(Procedure& procedure);

}  // namespace hoist::pack::engine
