#pragma once

#include <atomic>
#include <cstdint>

namespace hoist::term::detail {

/// The header of a node. Its children follow it in memory, and then the payload of its kind.
struct alignas(8) Node {
  /// Positive while one thread owns the node, and counted without locked instructions.
  /// Negative, and counted atomically, once `Term::share` has marked it.
  std::atomic<std::int32_t> owners;
  std::uint32_t head;
  std::uint32_t arity;
  std::uint32_t loose : 31;
  /// If so, their list is in one more slot, after the payload.
  std::uint32_t has_attributes : 1;
  std::uint32_t hash;
  std::uint32_t size;
};

/// Frees a node that has lost its last owner, and all that only it held. Uses no recursion.
void destroy(Node* node) noexcept;

inline void retain(Node* node) noexcept {
  const std::int32_t owners = node->owners.load(std::memory_order_relaxed);
  if (owners > 0) [[likely]] {
    node->owners.store(owners + 1, std::memory_order_relaxed);
  } else {
    node->owners.fetch_sub(1, std::memory_order_relaxed);
  }
}

/// Gives up one share of the node; true if it was the last.
inline bool drop(Node* node) noexcept {
  const std::int32_t owners = node->owners.load(std::memory_order_relaxed);
  if (owners > 0) [[likely]] {
    node->owners.store(owners - 1, std::memory_order_relaxed);
    return owners == 1;
  }
  return node->owners.fetch_add(1, std::memory_order_acq_rel) == -1;
}

struct Access;

}  // namespace hoist::term::detail
