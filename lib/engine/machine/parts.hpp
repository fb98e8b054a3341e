#pragma once

#include <cstddef>
#include <cstdint>
#include <set>
#include <span>
#include <vector>

#include "program.hpp"

namespace hoist::pack::engine {

/// A piece of a procedure that becomes a C++ function of its own, since a compiler takes time out of all
/// proportion over a long one. Each but the first starts with a label.
struct Part {
  static constexpr std::size_t least_instructions = 200;

  /// A label of a later part.
  struct Exit {
    std::size_t part;
    const Instruction* label;
  };

  std::span<const Instruction> code;
  /// The labels that earlier parts go to, and the slots that are in use at any of them.
  std::set<std::uint32_t> entrances = {};
  std::set<std::uint32_t> slots_given = {};
  /// The labels that it jumps to, or runs on into.
  std::vector<Exit> exits = {};
};

/// A procedure of the usual length is one part.
[[nodiscard]] std::vector<Part> cut_into_parts(const Procedure& procedure);

}  // namespace hoist::pack::engine
