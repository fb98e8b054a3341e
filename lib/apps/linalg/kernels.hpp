#pragma once

// The vectorised loops. `out` may be one of the inputs.

#include <cstdint>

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
[[nodiscard]] double add_up(const double* in, std::int64_t count);

/// The first `count` elements of the diagonal of a product. The columns of both factors are contiguous,
/// and `count` is at least 8.
void diagonal_by_columns(const View& left, const View& right, double* out, std::int64_t count);

}  // namespace hoist::linalg::detail
