#include "hoist/match/detail/large_stack.hpp"

#include <boost/context/fiber.hpp>
#include <exception>
#include <memory>
#include <optional>

#include "hoist/core/context.hpp"
#include "hoist/match/detail/reservation.hpp"

// Defined only under the address sanitizer, which must be told when the stack changes.
// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming)
extern "C" [[gnu::weak]] void __sanitizer_start_switch_fiber(void** saved, const void* bottom,
                                                             std::size_t size);
extern "C" [[gnu::weak]] void __sanitizer_finish_switch_fiber(void* saved, const void** bottom,
                                                              std::size_t* size);
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)

namespace hoist::pack {
namespace {

constexpr std::size_t large_stack_bytes = std::size_t{2} << 30;
constexpr std::size_t least_stack_bytes = std::size_t{32} << 20;
/// Left for whatever runs between two checks.
constexpr std::size_t stack_margin_bytes = std::size_t{1} << 20;

struct StackSwitch {
  void (*function)(void*);
  void* argument;
  std::exception_ptr exception = {};
};

thread_local std::unique_ptr<engine::Reservation> large_stack;
thread_local StackSwitch* current_switch = nullptr;

/// Lends the thread's large stack to a fiber.
struct LentStack {
  static boost::context::stack_context allocate() {
    boost::context::stack_context stack;
    stack.size = large_stack->size();
    stack.sp = large_stack->data() + stack.size;
    return stack;
  }
  static void deallocate(boost::context::stack_context& /*stack*/) {}
};

boost::context::fiber run_switched_function(boost::context::fiber&& caller) {
  const void* outer_bottom = nullptr;
  std::size_t outer_size = 0;
  if (__sanitizer_finish_switch_fiber != nullptr) {
    __sanitizer_finish_switch_fiber(nullptr, &outer_bottom, &outer_size);
  }
  try {
    std::optional<StackLimit> limit;
    if (Context* context = Context::current())
      limit.emplace(*context, large_stack->data() + stack_margin_bytes);
    current_switch->function(current_switch->argument);
  } catch (...) {
    current_switch->exception = std::current_exception();
  }
  if (__sanitizer_start_switch_fiber != nullptr)
    __sanitizer_start_switch_fiber(nullptr, outer_bottom, outer_size);
  return std::move(caller);
}

/// Gives back the pages that a deep recursion has touched, and keeps those near the top.
void trim_large_stack() {
  constexpr std::size_t kept_bytes = std::size_t{4} << 20;
  engine::Reservation::discard(large_stack->data(), large_stack->size() - kept_bytes);
}

}  // namespace

bool detail::stack_is_low() {
  Context* context = Context::current();
  if (current_switch != nullptr || context == nullptr) return false;
  // Well before the run's own limit, which anything called from here might otherwise reach first.
  constexpr std::size_t headroom = std::size_t{256} << 10;
  const std::uintptr_t position = hoist::detail::stack_position();
  const std::uintptr_t floor = hoist::detail::thread_stack_floor(position);
  return floor == 0 || position < floor + headroom || context->stack_is_low();
}

void detail::call_on_large_stack(void (*function)(void*), void* argument) {
  if (current_switch != nullptr) return function(argument);
  if (!large_stack) large_stack = std::make_unique<engine::Reservation>(large_stack_bytes, least_stack_bytes);
  StackSwitch call{function, argument};
  current_switch = &call;
  void* sanitizer_state = nullptr;
  if (__sanitizer_start_switch_fiber != nullptr)
    __sanitizer_start_switch_fiber(&sanitizer_state, large_stack->data(), large_stack->size());
  boost::context::fiber(std::allocator_arg, LentStack(), run_switched_function).resume();
  if (__sanitizer_finish_switch_fiber != nullptr)
    __sanitizer_finish_switch_fiber(sanitizer_state, nullptr, nullptr);
  current_switch = nullptr;
  trim_large_stack();
  if (call.exception) std::rethrow_exception(call.exception);
}

std::size_t engine::large_stack_left() {
  const std::uintptr_t floor = reinterpret_cast<std::uintptr_t>(large_stack->data()) + stack_margin_bytes;
  const std::uintptr_t position = hoist::detail::stack_position();
  return position > floor ? position - floor : 0;
}

}  // namespace hoist::pack
