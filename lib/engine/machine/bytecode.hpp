#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "program.hpp"

namespace hoist::pack::engine {

/// An instruction as the interpreter runs it: specialised by arity, with its jumps resolved.
struct Code {
  /// A family's members are for 0, 1, 2, 3 and any number of values, in that order.
  enum class Kind : std::uint8_t {
    // clang-format off
    expect0, expect1, expect2, expect3, expect_many,
    call0, call1, call2, call3, call_many,
    tail_call0, tail_call1, tail_call2, tail_call3, tail_call_many,
    constant, make1, make2, make3, make_many,
    // clang-format on
    jump,
    dispatch,
    expect_equal,
    expect_different,
    finish,
    finish_constant,
    halt,
  };

  Kind kind;
  std::uint8_t fuel = 0;
  std::uint32_t result = 0;
  std::array<std::uint32_t, 3> operands = {};
  /// For a call, how far above the caller's slots the callee's start. For a dispatch, the size of its table.
  std::uint32_t extent = 0;
  /// A constant; a tag, in the high half; or for a dispatch, its least tag and where its table starts.
  Value value = 0;
  const Code* target = nullptr;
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
  std::vector<const Code*> tables;
};

}  // namespace hoist::pack::engine
