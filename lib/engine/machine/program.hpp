#pragma once

// First-order rules under `innermost`, as a program: a function for each symbol that has rules, which takes
// normal forms and returns one. The interpreter and the C++ generator both start from here.

#include <cstdint>
#include <memory>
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
    /// Jumps unless the operand has `tag`. If it has, its `count` children go to the slots from `result` on.
    expect,
    /// Jumps to the label for the operand's tag, if `targets` has one.
    dispatch,
    /// Jump unless the two operands are equal; unless they differ.
    expect_equal,
    expect_different,
    constant,
    /// A node with `tag` over the operands. May collect garbage.
    make,
    call,
    tail_call,
    finish,
  };

  Operation operation;
  std::vector<std::uint32_t> operands = {};
  std::uint32_t result = 0;
  std::uint32_t count = 0;
  std::uint32_t tag = 0;
  std::uint32_t function = 0;
  std::uint32_t label = 0;
  Value value = 0;
  std::vector<std::pair<std::uint32_t, std::uint32_t>> targets = {};
  /// A rule pays with its first call, or as it finishes; each call in a condition pays too. So no chain of
  /// calls grows without passing a poll.
  bool spends_fuel = false;
  std::uint32_t rule = 0;
  /// The slots that a collection must keep: during a `call`, or before a `make`.
  std::vector<std::uint32_t> live = {};
};

struct Procedure {
  std::uint32_t tag;
  /// The arguments come in the first slots.
  std::uint32_t arity;
  std::uint32_t slot_count = 0;
  std::vector<Instruction> code = {};
};

struct Program {
  static constexpr std::uint32_t no_function = ~std::uint32_t{0};

  Tags tags;
  std::vector<Procedure> functions;
  std::vector<std::uint32_t> function_of_tag;
  /// The start of every heap: the nodes of the right sides that are normal already. Address 0 is no node's.
  std::vector<Value> constants{0};
  std::uint32_t greatest_slot_count = 0;

  [[nodiscard]] std::uint32_t function_of(std::uint32_t tag) const {
    return tag < function_of_tag.size() ? function_of_tag[tag] : no_function;
  }
};

/// Null unless every rule is first-order, has a fixed root, and has only conditions that compare normal forms
/// under these same rules.
[[nodiscard]] std::unique_ptr<const Program> translate(const RuleSet::Compiled& rules);

/// Fills in `Instruction::live`.
void find_live_slots(Procedure& procedure);

}  // namespace hoist::pack::engine
