#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>

#include "hoist/support/detail/large_vector.hpp"

namespace hoist::egraph {

using support::detail::LargeVector;

/// A node; or a class, which has the number of its oldest node. So a node's children have lower numbers than
/// it.
using Id = std::uint32_t;
inline constexpr Id no_id = ~Id{0};
using Hash = std::uint64_t;

/// A hash table of ids. The bits of a slot that no id needs hold some of the hash, which spares nearly all
/// looks at the wrong node. It cannot grow: its owner makes a new one when it is full.
class NodeIndex {
 public:
  struct Slot {
    std::uint32_t* bits;
    /// `no_id` if the slot is free.
    Id node;
  };

  /// It has room for at least half as many again as `nodes`, whose ids are below `ids`.
  explicit NodeIndex(std::size_t nodes = 0, std::size_t ids = 0)
      : slots_(std::bit_ceil(std::max<std::size_t>(nodes / 2 * 5, 256))),
        shift_(64 - static_cast<unsigned>(std::countr_zero(slots_.size()))),
        last_(slots_.size() - 1),
        room_(slots_.size() / 8 * 5),
        id_mask_(
            static_cast<std::uint32_t>(std::min<std::size_t>(std::bit_ceil(ids + room_ + 2) - 1, no_id))) {}

  void prefetch(Hash hash) const { __builtin_prefetch(&slots_[hash >> shift_]); }

  /// The slot of the node for which `is_same` holds, or else the free one in which it belongs.
  template <class IsSame>
  [[nodiscard, gnu::always_inline]] Slot find(Hash hash, const IsSame& is_same) {
    for (std::size_t at = hash >> shift_;; at = (at + 1) & last_) {
      std::uint32_t& bits = slots_[at];
      if (bits == 0) return {&bits, no_id};
      if (const std::uint32_t rest = bits ^ mark_of(hash); rest <= id_mask_ && is_same(rest - 1))
        return {&bits, rest - 1};
    }
  }
  void fill(Slot slot, Hash hash, Id node) {
    *slot.bits = mark_of(hash) | (node + 1);
    --room_;
  }
  [[nodiscard]] bool is_full() const { return room_ == 0; }

 private:
  [[nodiscard]] std::uint32_t mark_of(Hash hash) const {
    return static_cast<std::uint32_t>(hash) & ~id_mask_;
  }

  LargeVector<std::uint32_t> slots_;
  unsigned shift_;
  std::size_t last_;
  std::size_t room_;
  std::uint32_t id_mask_;
};

}  // namespace hoist::egraph
