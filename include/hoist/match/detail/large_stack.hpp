#pragma once

#include <cstddef>

#include "hoist/match/stack.hpp"

namespace hoist::pack::engine {

/// Calls `function` on the thread's large stack, wherever the caller is.
template <class Function>
void on_large_stack(Function function) {
  detail::call_on_large_stack([](void* erased) { (*static_cast<Function*>(erased))(); }, &function);
}

/// The bytes left on the large stack. The caller must be on it.
[[nodiscard]] std::size_t large_stack_left();

}  // namespace hoist::pack::engine
