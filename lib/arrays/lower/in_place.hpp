#pragma once

#include "hoist/array/detail/expr.hpp"

namespace hoist::lower::detail {

/// Whether the step of a fold may overwrite its accumulator as it goes: that is, whether each new
/// scalar depends on no old scalar but the one that it replaces.
[[nodiscard]] bool updates_in_place(const array::detail::Expr& fold);

}  // namespace hoist::lower::detail
