#pragma once

#include "hoist/match/stack.hpp"

namespace hoist::array::detail {

/// Calls `function` on a stack that has room for recursion `max_nesting` deep. Exceptions pass through.
template <class Function>
void on_large_stack(Function function) {
  pack::detail::call_on_large_stack([](void* erased) { (*static_cast<Function*>(erased))(); }, &function);
}

}  // namespace hoist::array::detail
