#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include <hoist/support/detail/large_vector.hpp>

namespace hoist::trace::detail {

constexpr std::uint64_t mix(std::uint64_t hash, std::uint64_t value) {
  hash = (hash ^ value) * 0x9E3779B97F4A7C15ULL;
  return hash ^ (hash >> 32U);
}

/// Interns values that its owner keeps in a vector, at eight bytes a slot.
class IdTable {
 public:
  /// The id for which `equals` holds; otherwise `fresh`, which is added.
  template <class Equals>
  std::uint32_t intern(std::uint64_t full_hash, std::uint32_t fresh, const Equals& equals) {
    if (4 * used_ >= 3 * slots_.size()) grow();
    const auto hash = static_cast<std::uint32_t>(full_hash);
    Slot& slot = slots_[probe(hash, equals)];
    if (slot.id != vacant) return slot.id;
    slot = {hash, fresh};
    ++used_;
    return fresh;
  }

  /// The id for which `equals` holds, or `vacant`.
  template <class Equals>
  [[nodiscard]] std::uint32_t find(std::uint64_t full_hash, const Equals& equals) const {
    return slots_.empty() ? vacant : slots_[probe(static_cast<std::uint32_t>(full_hash), equals)].id;
  }

  static constexpr std::uint32_t vacant = UINT32_MAX;

 private:
  template <class Equals>
  [[nodiscard]] std::size_t probe(std::uint32_t hash, const Equals& equals) const {
    const std::size_t mask = slots_.size() - 1;
    std::size_t at = hash & mask;
    while (slots_[at].id != vacant && (slots_[at].hash != hash || !equals(slots_[at].id)))
      at = (at + 1) & mask;
    return at;
  }

  struct Slot {
    std::uint32_t hash = 0;
    std::uint32_t id = vacant;
  };

  void grow() {
    support::detail::LargeVector<Slot> larger(std::max<std::size_t>(64, 2 * slots_.size()));
    const std::size_t mask = larger.size() - 1;
    for (const Slot& slot : slots_) {
      if (slot.id == vacant) continue;
      std::size_t at = slot.hash & mask;
      while (larger[at].id != vacant) at = (at + 1) & mask;
      larger[at] = slot;
    }
    slots_.swap(larger);
  }

  support::detail::LargeVector<Slot> slots_;
  std::size_t used_ = 0;
};

}  // namespace hoist::trace::detail
