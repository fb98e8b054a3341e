#pragma once

#include "hoist/array/detail/expr.hpp"

namespace hoist::lower::detail {

/// Whether the step of a reduction may overwrite its accumulator as it goes: that is, whether each new
/// scalar depends on no old scalar but the one that it replaces.
[[nodiscard]] bool updates_in_place(const array::detail::Expr& reduction);

}  // namespace hoist::lower::detail
