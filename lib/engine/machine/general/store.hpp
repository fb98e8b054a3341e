#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <unordered_map>
#include <vector>

#include "hoist/match/subject.hpp"
#include "shapes.hpp"

namespace hoist::pack::general {

using cells::Cell;
using cells::cell_of;
using cells::is_small;

inline std::span<const Value> children_of(Value value) {
  if (is_small(value)) return {};
  const Cell& cell = cell_of(value);
  return {cell.arity > cells::inline_children ? cells::far_children_of(value) : &cell.children[0],
          cell.arity};
}

/// What the root of a node is, but for its children.
struct Root {
  std::uint32_t shape;
  /// As `Term::head`, or the number of a label with this bit set.
  std::uint32_t head;
  static constexpr std::uint32_t label_bit = 1U << 31U;
};

/// The cells of one run, each once, and the terms that stand for them. Cells do not move. A thread uses one
/// store for run after run, so that a short run allocates nothing.
class Store {
 public:
  void open(std::size_t note_count);
  /// Forgets all, and keeps a little memory.
  void close();
  /// Takes in a leaf that lives elsewhere, and is a root of every collection.
  void adopt(cells::CellWithNotes& leaf, Root root);

  /// The children that a node lacks are 0.
  [[gnu::always_inline]] Value node(Root root, Value a, Value b, Value c) {
    Cell*& first = bucket(root.head, a, b, c);
    for (Cell* cell = first; cell != nullptr; cell = cell->next) {
      if (cell->children[0] == a && cell->children[1] == b && cell->head == root.head &&
          cell->children[2] == c)
        return reinterpret_cast<Value>(cell);
    }
    return add_narrow(first, root, a, b, c);
  }
  Value node(Root root, std::span<const Value> children);

  /// The head for the root of a term that is no plain call or list.
  std::uint32_t add_label(const Term& node);
  /// That root, over children that mean nothing.
  [[nodiscard]] const Term& label(const Cell& cell) const { return labels_[cell.head & ~Root::label_bit]; }
  [[nodiscard]] std::span<const Term> labels() const { return labels_; }

  /// Null unless one has been kept.
  [[nodiscard]] const Term& term(const Cell& cell) const { return terms_[cell.term]; }
  void keep(Cell& cell, Term term);
  /// The node of a subject that a cell was made from, if `Cell::source` is not 0.
  [[nodiscard]] Subject::Node source(const Cell& cell) const { return sources_[cell.source]; }
  void keep_source(Cell& cell, Subject::Node node);

  /// The least and the greatest of the small integers that have been a cell's child.
  [[nodiscard]] std::pair<std::int64_t, std::int64_t> integer_range() const { return {least_, greatest_}; }
  [[nodiscard]] std::size_t bytes() const { return count_ * (cell_bytes_ + sizeof(void*)) + other_bytes_; }
  [[nodiscard]] bool wants_collection() const { return count_ > next_collection_; }
  /// To collect garbage, mark each root and then sweep.
  void mark(Value root);
  void sweep();
  /// How many children the distinct nodes of a value have in all.
  [[nodiscard]] static std::uint64_t count_references(Value value);

 private:
  static constexpr std::size_t chunk_words = std::size_t{1} << 15U;
  static constexpr unsigned first_table_bits = 10;
  static constexpr std::size_t first_collection = std::size_t{1} << 12U;

  Cell*& bucket(std::uint32_t head, Value a, Value b, Value c) {
    return table_[(head * 0x9E3779B97F4A7C15ULL + a * 0xC2B2AE3D27D4EB4FULL + b * 0xD6E8FEB86659FD93ULL +
                   c * 0xA0761D6478BD642FULL) >>
                  shift_];
  }
  Cell*& bucket(const Cell& cell);
  Value add_narrow(Cell*& first, Root root, Value a, Value b, Value c);
  Value add(Cell*& first, Root root, std::span<const Value> children, Value a, Value b, Value c);
  void add_chunk();
  void grow_table();
  void forget(Cell& cell);

  std::vector<Cell*> table_;
  unsigned shift_ = 0;
  std::size_t count_ = 0;
  std::size_t next_collection_ = 0;
  std::size_t note_count_ = 0;
  std::size_t cell_bytes_ = 0;
  std::size_t other_bytes_ = 0;
  std::int64_t least_ = 0;
  std::int64_t greatest_ = 0;

  std::vector<std::unique_ptr<Value[]>> chunks_;  // NOLINT(*-avoid-c-arrays)
  std::byte* top_ = nullptr;
  std::byte* end_ = nullptr;
  Cell* free_ = nullptr;
  std::vector<Cell*> adopted_;
  std::unordered_map<const Cell*, std::vector<Value>> far_children_;
  std::vector<Value> to_mark_;

  std::vector<Term> labels_;
  std::unordered_map<Term, std::uint32_t> label_numbers_;
  std::vector<Term> terms_{1};
  std::vector<std::uint32_t> free_terms_;
  std::vector<Subject::Node> sources_{0};
};

}  // namespace hoist::pack::general
