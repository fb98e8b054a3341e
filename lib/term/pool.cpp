#include "pool.hpp"

#include <mutex>
#include <utility>
#include <vector>

namespace hoist::term::detail {

constinit thread_local ThreadPool thread_pool{};

namespace {

constexpr std::size_t chunk_bytes = std::size_t{32} * 1024;
constexpr std::uint32_t frees_between_handovers = 1U << 16;

/// A free list that no thread holds. The link to the next one lives in its first cell.
struct SpareList {
  FreeCell first;
  SpareList* next;
};

struct Depot {
  std::mutex mutex;
  std::array<SpareList*, pooled_sizes + 1> lists{};
  std::vector<void*> chunks;
};

Depot& depot() {
  // Never destroyed: terms in statics are freed after it would be.
  static auto* shared = new Depot;
  return *shared;
}

void give_lists_to_depot() noexcept {
  const std::lock_guard lock(depot().mutex);
  for (std::size_t slots = 0; slots < thread_pool.free.size(); ++slots) {
    if (FreeCell* list = std::exchange(thread_pool.free[slots], nullptr)) {
      const FreeCell first = *list;
      depot().lists[slots] = new (list) SpareList{first, depot().lists[slots]};
    }
  }
}

void hand_over_at_thread_exit() noexcept {
  struct AtExit {
    ~AtExit() { give_lists_to_depot(); }
  };
  thread_local const AtExit at_exit;
}

}  // namespace

void hand_over() noexcept {
  hand_over_at_thread_exit();
  thread_pool.frees_until_handover = frees_between_handovers;
  give_lists_to_depot();
}

FreeCell* refill(std::size_t slots) {
  hand_over_at_thread_exit();
  const std::lock_guard lock(depot().mutex);
  if (SpareList* spare = depot().lists[slots]) {
    depot().lists[slots] = spare->next;
    return &spare->first;
  }
  auto* chunk = static_cast<std::byte*>(depot().chunks.emplace_back(::operator new(chunk_bytes)));
  const std::size_t bytes = node_bytes(slots);
  FreeCell* list = nullptr;
  for (std::size_t cell = chunk_bytes / bytes; cell-- > 0;) list = new (chunk + cell * bytes) FreeCell{list};
  return list;
}

}  // namespace hoist::term::detail
