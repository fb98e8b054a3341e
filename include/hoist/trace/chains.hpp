#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include <hoist/trace/detail/flat_array.hpp>
#include <hoist/trace/detail/id_table.hpp>

namespace hoist::trace {

/// Names one sequence in a `Chains`.
using ChainId = std::uint32_t;

/// Sequences of numbers that share their prefixes: paths, or stacks of strategies. Equal sequences have the
/// same id, and a prefix's id is the lower.
class Chains {
 public:
  /// The sequence with no values.
  static constexpr ChainId empty = 0;

  /// `chain` with `value` added at its end.
  ChainId extend(ChainId chain, std::uint32_t value);

  /// The number of distinct sequences.
  [[nodiscard]] std::size_t count() const { return links_.size(); }
  /// The number of values in `chain`.
  [[nodiscard]] std::uint32_t length(ChainId chain) const { return links_[chain].length; }
  /// The last value of `chain`, which must not be empty.
  [[nodiscard]] std::uint32_t last(ChainId chain) const { return links_[chain].value; }
  /// `chain` without its last value.
  [[nodiscard]] ChainId parent(ChainId chain) const { return links_[chain].parent; }
  /// At most the first `length` values. Linear in those that are dropped.
  [[nodiscard]] ChainId prefix(ChainId chain, std::size_t length) const;
  /// The longest shared prefix. Linear in the values after it.
  [[nodiscard]] ChainId common(ChainId left, ChainId right) const;
  /// The values, but for the first `skipped`.
  [[nodiscard]] std::vector<std::uint32_t> values(ChainId chain, std::size_t skipped = 0) const;

 private:
  struct Link {
    ChainId parent = empty;
    std::uint32_t value = 0;
    std::uint32_t length = 0;
  };

  ChainId find_or_add(ChainId chain, std::uint32_t value);

  detail::FlatArray<Link> links_{1, Link{}};
  /// The prefixes of the sequence that sorts last. A run from left to right needs no more than these to know
  /// that a path is new.
  detail::FlatArray<ChainId> greatest_{1, empty};
  /// Has the chains below `indexed_`, and catches up when it is needed.
  detail::IdTable table_;
  ChainId indexed_ = 1;
};

}  // namespace hoist::trace
