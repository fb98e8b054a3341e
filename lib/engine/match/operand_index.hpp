#pragma once

// Finding the operands of a long sum without looking at each.

#include <algorithm>
#include <bit>
#include <cstdint>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "theory.hpp"

namespace hoist::pack::matching {

using Indices = Few<std::uint32_t>;
inline constexpr std::uint32_t no_operand = UINT32_MAX;

template <class Test>
void erase_from(Indices& indices, const Test& test) {
  indices.erase(std::remove_if(indices.begin(), indices.end(), test), indices.end());
}

/// Finds operands by their canonical forms.
class EqualOperands {
 public:
  explicit EqualOperands(std::vector<Term> canonical)
      : canonical_(std::move(canonical)),
        next_(canonical_.size()),
        first_(std::bit_ceil(canonical_.size() + 1), no_operand) {
    for (auto index = static_cast<std::uint32_t>(canonical_.size()); index-- > 0;)
      next_[index] = std::exchange(first_[bucket_of(canonical_[index])], index);
  }

  [[nodiscard]] const Term& canonical(std::uint32_t index) const { return canonical_[index]; }

  /// The first operand with that canonical form whose entry in `taken` is 0, or `no_operand`.
  [[nodiscard]] std::uint32_t find(const Term& canonical, std::span<const std::uint8_t> taken) const {
    std::uint32_t index = first_[bucket_of(canonical)];
    while (index != no_operand && (taken[index] != 0 || canonical_[index] != canonical)) index = next_[index];
    return index;
  }

 private:
  [[nodiscard]] std::size_t bucket_of(const Term& term) const { return term.hash() & (first_.size() - 1); }

  std::vector<Term> canonical_;
  Indices next_;
  Indices first_;
};

/// Finds the operands that may hold a term, by the symbols and literals in it that no law can take away.
class OperandsByContent {
 public:
  explicit OperandsByContent(const Rule& rule) : rule_(rule) {}

  void add(std::uint32_t index, const Term& operand) {
    if (operand.size() > largest_searched) return large_.push_back(index);
    for_each_key(operand, [&](std::uint32_t key) { entries_.emplace_back(key, index); });
  }
  void close() {
    std::ranges::sort(entries_);
    entries_.erase(std::unique(entries_.begin(), entries_.end()), entries_.end());
  }

  /// Replaces `candidates` with those that may hold `part`, in order, if they are fewer.
  void narrow(const Term& part, std::optional<Indices>& candidates) const {
    if (part.size() > largest_searched) return;
    for_each_key(part, [&](std::uint32_t key) {
      const auto first = std::ranges::lower_bound(entries_, key, {}, &Entry::first);
      const std::span<const Entry> holders(first, std::ranges::upper_bound(entries_, key, {}, &Entry::first));
      if (holders.size() + large_.size() >= (candidates ? candidates->size() : most_listed + large_.size()))
        return;
      candidates = large_;
      for (const Entry& entry : holders) candidates->push_back(entry.second);
      std::ranges::sort(*candidates);
    });
  }

 private:
  using Entry = std::pair<std::uint32_t, std::uint32_t>;
  static constexpr std::uint32_t largest_searched = 128;
  static constexpr std::size_t most_listed = 64;

  template <class Use>
  void for_each_key(const Term& term, const Use& use) const {
    const auto is_its_unit = [&](const Laws& laws) { return laws.unit && has_label_of(term, laws.unit); };
    if (std::ranges::any_of(rule_.laws, is_its_unit) || term.is(term::Kind::variable)) return;
    if (term.is(term::Kind::call) ? rule_.laws_of(term.symbol()) == nullptr : term.arity() == 0)
      use(term.is(term::Kind::call) ? term.head() : term.hash());
    for (const Term& child : term.children()) for_each_key(child, use);
  }

  const Rule& rule_;
  /// A key, and an operand that has it.
  std::vector<Entry> entries_;
  Indices large_;
};

/// Calls `use` with each subset of `size` of the `candidates`, in lexicographic order, until it returns true.
/// `twin_before[i]` is the last candidate before `i` that equals it: of equal ones, only the first are taken.
template <class Use>
bool for_each_subset(const Indices& candidates, const Indices& twin_before, std::size_t size,
                     const Use& use) {
  Indices chosen;
  Indices subset(size);
  std::vector<bool> is_chosen(candidates.size());
  for (std::uint32_t next = 0;; ++next) {
    if (chosen.size() == size) {
      std::ranges::transform(chosen, subset.begin(), [&](std::uint32_t i) { return candidates[i]; });
      if (use(subset)) return true;
    }
    if (chosen.size() == size || next + size > candidates.size() + chosen.size()) {
      if (chosen.empty()) return false;
      next = chosen.back();
      is_chosen[next] = false;
      chosen.pop_back();
    } else if (twin_before[next] == no_operand || is_chosen[twin_before[next]]) {
      is_chosen[next] = true;
      chosen.push_back(next);
    }
  }
}

}  // namespace hoist::pack::matching
