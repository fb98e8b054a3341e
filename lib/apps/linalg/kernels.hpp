#pragma once

// The vectorised loops. `out` may be one of the inputs.

#include <cstdint>
#include <span>

#include "storage.hpp"

namespace hoist::linalg::detail {

/// `count` numbers, or one that stands for them all.
struct Lane {
  const double* data = nullptr;
  bool uniform = false;
};

void apply_unary(Operation operation, const double* in, double* out, std::int64_t count);
/// If both operands are uniform, `count` is 1.
void apply_binary(Operation operation, Lane left, Lane right, double* out, std::int64_t count);

/// A formula of cheap operations runs on so few elements at a time that the processor reads all its operands
/// at once, as it would in one compiled loop.
inline constexpr std::int64_t strip_elements = 64;

/// An operand in memory, or a strip of scratch that stays where it is.
struct Strip {
  const double* data = nullptr;
  /// All ones if it moves along with the elements, or else 0.
  std::int64_t moves = 0;
};

struct StripStep {
  Operation operation;
  Strip left;
  Strip right;
  /// Null for the last step.
  double* scratch;
};

constexpr bool suits_strips(Operation operation) {
  return is_elementwise(operation) && effort(operation) == 1;
}
/// Puts the elements from `first` on in `out`. `count` is a multiple of `strip_elements`.
void run_strips(std::span<const StripStep> steps, std::int64_t first, std::int64_t count, double* out);

[[nodiscard]] double add_up(const double* in, std::int64_t count);

/// The first `count` elements of the diagonal of a product. The columns of both factors are contiguous,
/// and `count` is at least 8.
void diagonal_by_columns(const View& left, const View& right, double* out, std::int64_t count);

}  // namespace hoist::linalg::detail
