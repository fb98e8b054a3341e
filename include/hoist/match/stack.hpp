#pragma once

#include <optional>
#include <type_traits>
#include <utility>

namespace hoist::pack {

namespace detail {
[[nodiscard]] bool stack_is_low();
void call_on_large_stack(void (*function)(void*), void* argument);
}  // namespace detail

/// Calls `function`; first moves to a large stack on the heap if the thread's own is running low. Past
/// the end of that one, the run stops at its depth limit. Exceptions pass through.
template <class Function>
std::invoke_result_t<Function&> with_stack_room(Function&& function) {
  if (!detail::stack_is_low()) return function();
  std::optional<std::invoke_result_t<Function&>> result;
  auto call = [&] { result.emplace(function()); };
  detail::call_on_large_stack([](void* erased) { (*static_cast<decltype(call)*>(erased))(); }, &call);
  return std::move(*result);  // NOLINT(bugprone-unchecked-optional-access): set by the call
}

}  // namespace hoist::pack
