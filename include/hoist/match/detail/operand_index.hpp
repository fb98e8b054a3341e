#pragma once

#include <bit>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "hoist/match/detail/theory.hpp"

namespace hoist::pack::matching {

/// Finds the operands of a sum that equal a term modulo the laws.
class OperandIndex {
 public:
  static constexpr std::uint32_t none = UINT32_MAX;

  OperandIndex(Theory& theory, std::span<const Term* const> operands)
      : entries_(std::bit_ceil(operands.size() + 1)) {
    for (auto index = static_cast<std::uint32_t>(operands.size()); index-- > 0;) {
      Entry& entry = entries_[index];
      entry.canonical = theory.canonical(*operands[index]);
      entry.next = std::exchange(entries_[bucket_of(entry.canonical)].first_in_bucket, index);
    }
  }

  [[nodiscard]] const Term& canonical(std::uint32_t index) const { return entries_[index].canonical; }

  /// The first operand with that canonical form whose entry in `taken` is 0, or `none`.
  [[nodiscard]] std::uint32_t find(const Term& canonical, std::span<const std::uint8_t> taken) const {
    std::uint32_t index = entries_[bucket_of(canonical)].first_in_bucket;
    while (index != none && (taken[index] != 0 || entries_[index].canonical != canonical)) {
      index = entries_[index].next;
    }
    return index;
  }

 private:
  /// An operand and a bucket, in one allocation.
  struct Entry {
    Term canonical;
    std::uint32_t next = none;
    std::uint32_t first_in_bucket = none;
  };

  [[nodiscard]] std::size_t bucket_of(const Term& term) const { return term.hash() & (entries_.size() - 1); }

  std::vector<Entry> entries_;
};

}  // namespace hoist::pack::matching
