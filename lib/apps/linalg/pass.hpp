#pragma once

// An element-wise formula, run over its operands one cache-sized block at a time.

#include <cstddef>
#include <span>
#include <vector>

#include "storage.hpp"

namespace hoist::linalg::detail {

struct Instruction {
  /// `matrix` reads operand `left`. Any other works on the results of instructions `left` and `right`.
  Operation operation = Operation::matrix;
  std::size_t left = 0;
  std::size_t right = 0;
  /// Which scratch block takes its result.
  std::size_t block = 0;
};

struct Formula {
  /// The last gives the result.
  std::vector<Instruction> instructions;
  std::size_t blocks = 0;

  /// Lets instructions share the blocks of results that are no longer needed.
  void assign_blocks();
};

/// The operands have the shape of `out`, or are uniform.
void run_pass(const Formula& formula, std::span<const View> operands, Dense& out);
/// The sum of the formula's elements, none of which is stored.
[[nodiscard]] double sum_pass(const Formula& formula, std::span<const View> operands, Shape shape);

/// Replaces each row by its softmax; a single column, by that of the column.
void softmax_in_place(Dense& matrix);

}  // namespace hoist::linalg::detail
