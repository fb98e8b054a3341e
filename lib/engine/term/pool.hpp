#pragma once

// Memory for nodes: a free list per size and thread. Memory goes back to the pool, not to the system.

#include <array>
#include <cstddef>
#include <cstdint>
#include <new>

#include "hoist/term/detail/node.hpp"

namespace hoist::term::detail {

#if defined(__SANITIZE_ADDRESS__)
#define HOIST_TERM_UNPOOLED
#elif defined(__has_feature)
#if __has_feature(address_sanitizer)
#define HOIST_TERM_UNPOOLED
#endif
#endif

/// Nodes with fewer slots (children and payload words) than this are pooled.
#ifdef HOIST_TERM_UNPOOLED
inline constexpr std::size_t pooled_sizes = 0;
#else
inline constexpr std::size_t pooled_sizes = 8;
#endif

struct FreeCell {
  FreeCell* next;
};

struct ThreadPool {
  std::array<FreeCell*, pooled_sizes + 1> free;
  /// A thread hands its lists back now and then, so that they neither pile up nor stay shuffled.
  std::uint32_t frees_until_handover;
};

// Position-independent code would otherwise reach it by a call. glibc keeps room for this in a library that
// is loaded late.
#ifdef __GLIBC__
#define HOIST_DIRECT_TLS [[gnu::tls_model("initial-exec")]]
#else
#define HOIST_DIRECT_TLS
#endif

HOIST_DIRECT_TLS extern constinit thread_local ThreadPool thread_pool;

[[gnu::noinline]] FreeCell* refill(std::size_t slots);
[[gnu::noinline]] void hand_over() noexcept;

constexpr std::size_t node_bytes(std::size_t slots) { return sizeof(Node) + slots * sizeof(std::uint64_t); }

inline void* allocate(std::size_t slots) {
  if (slots + 1 > pooled_sizes) return ::operator new(node_bytes(slots));
  FreeCell* cell = thread_pool.free[slots];
  if (cell == nullptr) [[unlikely]] {
    cell = refill(slots);
  }
  thread_pool.free[slots] = cell->next;
  return cell;
}

inline void deallocate(void* memory, std::size_t slots) noexcept {
  if (slots + 1 > pooled_sizes) {
    ::operator delete(memory);
    return;
  }
  thread_pool.free[slots] = new (memory) FreeCell{thread_pool.free[slots]};
  if (thread_pool.frees_until_handover-- == 0) [[unlikely]] {
    hand_over();
  }
}

}  // namespace hoist::term::detail
