#pragma once

// What an encoder remembers of the nodes that it has added, by their identities.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <vector>

#include <hoist/core/traversal.hpp>
#include <hoist/trace/nodes.hpp>

namespace hoist::trace::detail {

/// It keeps each node alive, so that its identity is not used again.
template <class P>
class KeptNodes {
 public:
  /// `IdTable::vacant` if the node is not here.
  [[nodiscard]] NodeId find(Traversal<P>& traversal, const P& node) const {
    const std::uint64_t identity = identity_of(traversal, node);
    const std::uint32_t found = table_.find(mix(0, identity), [&](std::uint32_t index) {
      return identity_of(traversal, entries_[index].first) == identity;
    });
    return found == IdTable::vacant ? found : entries_[found].second;
  }

  void add(Traversal<P>& traversal, const P& node, NodeId id) {
    table_.intern(mix(0, identity_of(traversal, node)), static_cast<std::uint32_t>(entries_.size()),
                  [](std::uint32_t) { return false; });
    entries_.emplace_back(node, id);
  }

 private:
  std::deque<std::pair<P, NodeId>> entries_;
  IdTable table_;
};

/// The last thousand nodes or so. It holds only the roots that they lie under, so they do not become shared.
/// What it forgets does not depend on addresses, since the same run must give the same trace.
template <class P>
class RecentNodes {
 public:
  static constexpr std::size_t capacity = 1024;

  /// `IdTable::vacant` if the node is not here.
  [[nodiscard]] NodeId find(std::uint64_t identity) const {
    return slots_.empty() ? IdTable::vacant : slots_[slot_of(identity)].id;
  }

  void add(Traversal<P>& traversal, const P& root, std::uint64_t identity, NodeId id) {
    if (room_ == 0) {
      slots_.assign(slot_count, {});
      roots_.clear();
      room_ = capacity;
    }
    if (roots_.empty() || identity_of(traversal, roots_.back()) != identity_of(traversal, root))
      roots_.push_back(root);
    --room_;
    slots_[slot_of(identity)] = {identity, id};
  }

 private:
  static constexpr unsigned slot_bits = 12;
  static constexpr std::size_t slot_count = std::size_t{1} << slot_bits;
  static_assert(slot_count >= 2 * capacity);

  struct Slot {
    std::uint64_t identity = 0;
    NodeId id = IdTable::vacant;
  };

  [[nodiscard]] std::size_t slot_of(std::uint64_t identity) const {
    auto slot = static_cast<std::size_t>(mix(0, identity) >> (64 - slot_bits));
    while (slots_[slot].id != IdTable::vacant && slots_[slot].identity != identity)
      slot = (slot + 1) % slot_count;
    return slot;
  }

  std::vector<Slot> slots_;
  std::vector<P> roots_;
  std::size_t room_ = 0;
};

}  // namespace hoist::trace::detail
