#pragma once

#include <cstdint>
#include <optional>
#include <unordered_map>
#include <vector>

#include "hoist/term/term.hpp"
#include "native_interface.hpp"

namespace hoist::pack::engine {

/// Numbers the kinds of node in the machine: a symbol with an arity, a list's length, each distinct leaf.
class Tags {
 public:
  /// No node has it: it marks one that has been moved.
  static constexpr std::uint32_t moved = 0;

  /// Goes on from the numbers of `base`, which must outlive it.
  explicit Tags(const Tags* base = nullptr);

  std::uint32_t add(const Term& term);
  /// Gives two kinds of node that have no tags yet those of a successor and its zero. No `add` may come
  /// between two calls of this.
  void add_numerals(const Term& successor, const Term& zero);
  [[nodiscard]] bool is_successor(std::uint32_t tag) const {
    return tag >= numerals_begin_ && tag < numerals_end_ && (tag - numerals_begin_) % 2 == 0;
  }
  [[nodiscard]] static native::Value zero_of(std::uint32_t successor) {
    return native::make_value(successor + 1, 0);
  }
  /// The value of a node with one child, if it is a numeral.
  [[nodiscard]] std::optional<native::Value> numeral(std::uint32_t tag, native::Value child) const {
    if (!is_successor(tag) || zero_of(tag) - child >= native::greatest_count) return std::nullopt;
    return child - 1;
  }
  /// Leaves out the tags of `base`.
  [[nodiscard]] std::optional<std::uint32_t> find(const Term& term) const;
  /// Attributes make a tag of their own, which no pattern expects. That is right only for a node that the
  /// rules in `base` would not match without them either.
  [[nodiscard]] bool can_hold(const Term& term) const;
  /// Any node with this tag.
  [[nodiscard]] const Term& example(std::uint32_t tag) const;
  /// For each tag, the values that a node holds.
  [[nodiscard]] const std::vector<std::uint32_t>& widths() const { return widths_; }

 private:
  const Tags* base_;
  std::uint32_t first_;
  std::uint32_t numerals_begin_ = 0;
  std::uint32_t numerals_end_ = 0;
  std::vector<std::uint32_t> widths_;
  std::vector<Term> examples_;
  std::unordered_map<std::uint64_t, std::uint32_t> by_head_and_arity_;
  std::unordered_map<Term, std::uint32_t> by_label_;
};

}  // namespace hoist::pack::engine
