#pragma once

#include <cstdint>
#include <optional>
#include <unordered_map>
#include <vector>

#include "hoist/term/term.hpp"

namespace hoist::pack::engine {

/// Numbers the kinds of node in the machine: a symbol with an arity, a list's length, each distinct leaf.
class Tags {
 public:
  /// No node has it: it marks one that has been moved.
  static constexpr std::uint32_t moved = 0;

  /// Goes on from the numbers of `base`, which must outlive it.
  explicit Tags(const Tags* base = nullptr);

  std::uint32_t add(const Term& term);
  /// Attributes make a tag of their own, which no pattern expects. That is right only for a node that the
  /// rules in `base` would not match without them either.
  [[nodiscard]] bool can_hold(const Term& term) const;
  /// Any node with this tag.
  [[nodiscard]] const Term& example(std::uint32_t tag) const;
  /// For each tag, the values that a node holds.
  [[nodiscard]] const std::vector<std::uint32_t>& widths() const { return widths_; }

 private:
  [[nodiscard]] std::optional<std::uint32_t> find(const Term& term) const;

  const Tags* base_;
  std::uint32_t first_;
  std::vector<std::uint32_t> widths_;
  std::vector<Term> examples_;
  std::unordered_map<std::uint64_t, std::uint32_t> by_head_and_arity_;
  std::unordered_map<Term, std::uint32_t> by_label_;
};

}  // namespace hoist::pack::engine
