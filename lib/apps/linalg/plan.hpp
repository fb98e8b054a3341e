#pragma once

// An optimised term as a list of calls. Making it takes no decisions: each node is one step, or a view.

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "hoist/term/term.hpp"
#include "pass.hpp"

namespace hoist::linalg::detail {

/// A leaf of the term that stands for a stored matrix.
struct Input {
  Term term;
  Shape shape;
  bool varies = false;
  bool holds_factors = false;
};

/// What a step reads: part of a slot, or a constant. The inputs are the first slots, and the steps the rest.
struct Operand {
  std::optional<std::size_t> slot;
  double constant = 0;
  Shape shape;
  std::int64_t offset = 0;
  std::int64_t row_stride = 0;
  std::int64_t column_stride = 0;
  /// It stands for a matrix of any shape.
  bool is_scalar = false;
  /// LU factors, which only `solve` and `luInverse` read; of the transpose, if `transposed`.
  bool holds_factors = false;
  bool transposed = false;
  /// How the part is written after the slot's name: `'`, `[:, 3]`.
  std::string suffix;
};

struct Step {
  /// `pass`, `sum`, `softmax`, `identity`, `lu`, `lu_inverse`, `solve`, `diag_product` or a call of BLAS.
  Operation operation = Operation::pass;
  Shape shape;
  /// With a third, `gemm` and `gemv` add `beta` times that.
  std::vector<Operand> operands;
  double alpha = 1;
  double beta = 0;
  /// Of `pass` and `sum`, with the shape that it runs over.
  Formula formula;
  Shape extent;
  double flops = 0;
  /// Its result is kept between runs, as some user depends on more inputs that vary than it does.
  bool retained = false;
  /// The slots that no later step reads.
  std::vector<std::size_t> last_reads;
};

struct Plan {
  std::size_t inputs = 0;
  std::vector<Step> steps;
  std::size_t result = 0;
};

/// Throws `Error` unless the term is a well-shaped expression over the inputs, like `result`.
[[nodiscard]] Plan make_plan(const Term& term, std::span<const Input> inputs, Shape result,
                             bool result_is_factors);

/// Carries out a step. `names` of the inputs are for errors.
[[nodiscard]] Value run_step(const Step& step, std::span<const Value> slots,
                             std::span<const std::string> names);

/// The step as a call, over these names of the slots.
[[nodiscard]] std::string describe_step(const Step& step, std::span<const std::string> names);

}  // namespace hoist::linalg::detail
