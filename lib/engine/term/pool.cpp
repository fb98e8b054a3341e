#include "pool.hpp"

#include <bit>
#include <mutex>
#include <utility>

#include "hoist/support/detail/large_vector.hpp"

namespace hoist::term::detail {

HOIST_DIRECT_TLS constinit thread_local ThreadPool thread_pool{};

namespace {

constexpr std::size_t chunk_bytes = std::size_t{32} << 10;
constexpr std::size_t chunks_per_block = 16;
constexpr std::size_t small_blocks = 8;
constexpr std::uint32_t frees_between_handovers = 1U << 12;

/// Cells of one size, after this header. A free list would stay as shuffled as the frees were, and later
/// terms would be scattered over memory; a bitmap hands the cells out in order again.
struct alignas(64) Chunk {
  static constexpr std::size_t word_bits = 64;

  /// The next chunk that has cells in the depot.
  Chunk* next = nullptr;
  bool is_listed = false;
  /// A bit for each eight bytes, set where a cell in the depot starts.
  std::array<std::uint64_t, chunk_bytes / 8 / word_bits> spare{};

  static Chunk& of(FreeCell* cell) {
    return *reinterpret_cast<Chunk*>(reinterpret_cast<std::byte*>(cell) - offset_of(cell));
  }
  static std::size_t offset_of(const FreeCell* cell) {
    return reinterpret_cast<std::uintptr_t>(cell) % chunk_bytes;
  }

  void put(std::size_t offset) {
    spare[offset / 8 / word_bits] |= std::uint64_t{1} << (offset / 8 % word_bits);
  }

  FreeCell* take_all() {
    FreeCell* first = nullptr;
    FreeCell** link = &first;
    for (std::size_t word = 0; word < spare.size(); ++word) {
      for (std::uint64_t bits = std::exchange(spare[word], 0); bits != 0; bits &= bits - 1) {
        const std::size_t offset = 8 * (word * word_bits + static_cast<std::size_t>(std::countr_zero(bits)));
        *link = new (reinterpret_cast<std::byte*>(this) + offset) FreeCell{nullptr};
        link = &(*link)->next;
      }
    }
    return first;
  }
};

/// The free cells that no thread holds.
class Depot {
 public:
  void take_lists(ThreadPool& pool) noexcept {
    const std::lock_guard lock(mutex_);
    for (std::size_t slots = 0; slots < pool.free.size(); ++slots) {
      for (FreeCell* cell = std::exchange(pool.free[slots], nullptr); cell != nullptr; cell = cell->next) {
        Chunk& chunk = Chunk::of(cell);
        chunk.put(Chunk::offset_of(cell));
        if (!std::exchange(chunk.is_listed, true)) chunk.next = std::exchange(listed_[slots], &chunk);
      }
    }
  }

  FreeCell* give_list(std::size_t slots) {
    const std::lock_guard lock(mutex_);
    Chunk* chunk = listed_[slots];
    if (chunk == nullptr) return new_chunk(node_bytes(slots)).take_all();
    listed_[slots] = chunk->next;
    chunk->is_listed = false;
    return chunk->take_all();
  }

 private:
  Chunk& new_chunk(std::size_t cell_bytes) {
    if (unused_ == block_end_) add_block();
    auto* chunk = new (std::exchange(unused_, unused_ + chunk_bytes)) Chunk;
    for (std::size_t offset = sizeof(Chunk); offset + cell_bytes <= chunk_bytes; offset += cell_bytes)
      chunk->put(offset);
    return *chunk;
  }

  /// Only a process that holds many terms gains by huge pages, which take long to clear.
  void add_block() {
    const bool is_huge = ++block_count_ > small_blocks;
    const std::size_t bytes = is_huge ? support::detail::huge_page : chunks_per_block * chunk_bytes;
    unused_ = static_cast<std::byte*>(is_huge ? support::detail::allocate_pages(bytes)
                                              : ::operator new (bytes, std::align_val_t{chunk_bytes}));
    block_end_ = unused_ + bytes;
  }

  std::mutex mutex_;
  std::size_t block_count_ = 0;
  std::array<Chunk*, pooled_sizes + 1> listed_{};
  std::byte* unused_ = nullptr;
  std::byte* block_end_ = nullptr;
};

Depot& depot() {
  // Never destroyed: terms in statics are freed after it would be.
  static auto* shared = new Depot;
  return *shared;
}

void hand_over_at_thread_exit() noexcept {
  struct AtExit {
    ~AtExit() { depot().take_lists(thread_pool); }
  };
  thread_local const AtExit at_exit;
}

}  // namespace

void hand_over() noexcept {
  hand_over_at_thread_exit();
  thread_pool.frees_until_handover = frees_between_handovers;
  depot().take_lists(thread_pool);
}

FreeCell* refill(std::size_t slots) {
  hand_over_at_thread_exit();
  return depot().give_list(slots);
}

}  // namespace hoist::term::detail
