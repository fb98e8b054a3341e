#include "store.hpp"

#include <limits>

namespace hoist::pack::general {
namespace {

/// The second child of a node whose children are elsewhere is 0 and the third is not, as in no other node.
Value digest_of(std::span<const Value> children) {
  Value digest = 0;
  for (const Value child : children) digest = (digest ^ (digest >> 29U) ^ child) * 0x9E3779B97F4A7C15ULL;
  return digest | 1U;
}

}  // namespace

void Store::open(std::size_t note_count) {
  note_count_ = note_count;
  cell_bytes_ = sizeof(Cell) + note_count * sizeof(Value);
  table_.assign(std::size_t{1} << first_table_bits, nullptr);
  shift_ = 64 - first_table_bits;
  count_ = other_bytes_ = 0;
  least_ = greatest_ = 0;
  next_collection_ = first_collection;
  free_ = nullptr;
  if (chunks_.empty()) add_chunk();
  top_ = reinterpret_cast<std::byte*>(chunks_.front().get());
  end_ = top_ + chunk_words * sizeof(Value);
}

void Store::close() {
  if (chunks_.size() > 1) {
    *this = Store();
    return;
  }
  if (!labels_.empty()) label_numbers_.clear();
  if (!far_children_.empty()) far_children_.clear();
  labels_.clear();
  terms_.resize(1);
  free_terms_.clear();
  adopted_.clear();
  sources_.resize(1);
}

void Store::adopt(cells::CellWithNotes& leaf, Root root) {
  Cell*& first = bucket(root.head, 0, 0, 0);
  leaf.cell = {static_cast<unsigned short>(root.shape), 0, root.head, 0, 1, 0, 0, first, {}};
  std::fill_n(&leaf.notes[0], note_count_, 0);
  first = adopted_.emplace_back(&leaf.cell);
}

Cell*& Store::bucket(const Cell& cell) {
  return bucket(cell.head, cell.arity > cells::inline_children ? 0 : cell.children[0], cell.children[1],
                cell.children[2]);
}

void Store::add_chunk() {
  top_ = reinterpret_cast<std::byte*>(chunks_.emplace_back(new Value[chunk_words]).get());
  end_ = top_ + chunk_words * sizeof(Value);
}

[[gnu::always_inline]] inline Value Store::add(Cell*& first, Root root, std::span<const Value> children,
                                               Value a, Value b, Value c) {
  void* memory = free_;
  if (free_ != nullptr) {
    free_ = free_->next;
  } else {
    if (static_cast<std::size_t>(end_ - top_) < cell_bytes_) [[unlikely]]
      add_chunk();
    memory = std::exchange(top_, top_ + cell_bytes_);
  }
  std::uint64_t size = 1;
  unsigned flags = 0;
  for (const Value child : children) {
    if (is_small(child)) {
      ++size;
      least_ = std::min(least_, cells::number_of(child));
      greatest_ = std::max(greatest_, cells::number_of(child));
    } else {
      size += cell_of(child).size;
      flags |= cell_of(child).flags;
    }
  }
  flags &= cells::symbolic | cells::holds_label;
  if ((root.head & Root::label_bit) != 0) {
    flags |= cells::labelled | cells::holds_label;
  } else if (children.empty()) {
    flags = cells::symbolic;
  }
  first = new (memory) Cell{static_cast<unsigned short>(root.shape),
                            static_cast<unsigned short>(flags),
                            root.head,
                            static_cast<unsigned>(children.size()),
                            static_cast<unsigned>(std::min<std::uint64_t>(size, UINT32_MAX)),
                            0,
                            0,
                            first,
                            {a, b, c}};
  const auto value = reinterpret_cast<Value>(first);
  // A loop would become a call of `memset`, which costs more than the few stores.
  for (std::size_t note = 0; note < note_count_; ++note)
    static_cast<volatile Value*>(cells::notes_of(value))[note] = 0;
  if (++count_ > table_.size() / 2) [[unlikely]]
    grow_table();
  return value;
}

Value Store::add_narrow(Cell*& first, Root root, Value a, Value b, Value c) {
  const std::array children{a, b, c};
  if (b != 0 && c == 0) return add(first, root, std::span(children).first(2), a, b, c);
  return add(first, root, std::span(children).first(c != 0 ? 3 : a != 0 ? 1 : 0), a, b, c);
}

Value Store::node(Root root, std::span<const Value> children) {
  const auto at = [&](std::size_t index) { return index < children.size() ? children[index] : 0; };
  if (children.size() <= cells::inline_children) return node(root, at(0), at(1), at(2));
  const Value digest = digest_of(children);
  Cell*& first = bucket(root.head, 0, 0, digest);
  for (const Cell* cell = first; cell != nullptr; cell = cell->next) {
    const auto value = reinterpret_cast<Value>(cell);
    if (cell->head == root.head && cell->children[2] == digest &&
        std::ranges::equal(children_of(value), children))
      return value;
  }
  std::vector<Value> far(children.begin(), children.end());
  const Value value = add(first, root, children, reinterpret_cast<Value>(far.data()), 0, digest);
  far_children_.emplace(&cell_of(value), std::move(far));
  other_bytes_ += children.size_bytes();
  return value;
}

void Store::grow_table() {
  const std::vector<Cell*> old = std::exchange(table_, std::vector<Cell*>(table_.size() * 4));
  shift_ -= 2;
  for (Cell* cell : old) {
    while (cell != nullptr) {
      Cell*& first = bucket(*cell);
      Cell* next = std::exchange(cell->next, first);
      first = std::exchange(cell, next);
    }
  }
}

std::uint32_t Store::add_label(const Term& node) {
  std::vector<Term> blanks(node.arity(), node.arity() != 0 ? Term::integer(0) : Term());
  Term label = blanks.empty() ? node : node.rebuild(blanks);
  // Terms are equal whatever their binders are called, but the names are to be kept.
  const bool is_binder = node.is(term::Kind::lambda) || node.is(term::Kind::let);
  const auto [entry, is_new] = label_numbers_.try_emplace(
      is_binder ? Term::list({label, Term::call(node.symbol())}) : label, labels_.size());
  if (is_new) {
    constexpr std::size_t bytes_of_entry = 128;
    other_bytes_ += bytes_of_entry + node.arity() * sizeof(Term) +
                    (node.is(term::Kind::big_integer) ? node.limbs().size_bytes() : 0) +
                    (node.is(term::Kind::string) ? node.as_string().size() : 0);
    labels_.push_back(std::move(label));
  }
  return entry->second | Root::label_bit;
}

void Store::keep(Cell& cell, Term term) {
  if (free_terms_.empty()) {
    cell.term = static_cast<unsigned>(terms_.size());
    terms_.push_back(std::move(term));
  } else {
    cell.term = free_terms_.back();
    free_terms_.pop_back();
    terms_[cell.term] = std::move(term);
  }
}

void Store::keep_source(Cell& cell, Subject::Node node) {
  cell.source = static_cast<unsigned>(sources_.size());
  sources_.push_back(node);
}

void Store::mark(Value root) {
  const auto reach = [&](Value value) {
    // No cell has so low an address as the marks that a note may hold.
    if (is_small(value) || value < sizeof(Cell) || (cell_of(value).flags & cells::marked) != 0) return;
    cell_of(value).flags |= cells::marked;
    to_mark_.push_back(value);
  };
  for (reach(root); !to_mark_.empty();) {
    const Value value = to_mark_.back();
    to_mark_.pop_back();
    std::ranges::for_each(children_of(value), reach);
    std::for_each_n(cells::notes_of(value), note_count_, reach);
  }
}

std::uint64_t Store::count_references(Value value) {
  std::vector<Value> found{value};
  std::uint64_t references = 0;
  for (std::size_t next = 0; next < found.size(); ++next) {
    for (const Value child : children_of(found[next])) {
      ++references;
      if (is_small(child) || (cell_of(child).flags & cells::marked) != 0) continue;
      cell_of(child).flags |= cells::marked;
      found.push_back(child);
    }
  }
  for (const Value below : std::span(found).subspan(1)) cell_of(below).flags ^= cells::marked;
  return references;
}

void Store::forget(Cell& cell) {
  if (cell.term != 0) terms_[free_terms_.emplace_back(std::exchange(cell.term, 0))] = Term();
  if (cell.arity > cells::inline_children) {
    other_bytes_ -= std::exchange(cell.arity, 0) * sizeof(Value);
    far_children_.erase(&cell);
  }
  cell.next = std::exchange(free_, &cell);
}

/// It goes through memory in order, and builds the table anew: most cells are garbage, and the table's order
/// is random.
void Store::sweep() {
  const auto put_back = [&](Cell& cell) {
    cell.flags ^= cells::marked;
    cell.next = std::exchange(bucket(cell), &cell);
    ++count_;
  };
  std::ranges::fill(table_, nullptr);
  count_ = 0;
  free_ = nullptr;
  for (Cell* leaf : adopted_) put_back(*leaf);
  for (const auto& chunk : chunks_) {
    auto* const start = reinterpret_cast<std::byte*>(chunk.get());
    const auto used =
        chunk == chunks_.back() ? static_cast<std::size_t>(top_ - start) : chunk_words * sizeof(Value);
    for (std::size_t index = used / cell_bytes_; index-- > 0;) {
      Cell& cell = *reinterpret_cast<Cell*>(start + index * cell_bytes_);
      (cell.flags & cells::marked) != 0 ? put_back(cell) : forget(cell);
    }
  }
  // The next sweep passes the same memory, and so must wait until most of that is used again.
  const std::size_t room = (chunks_.size() - 1) * (chunk_words * sizeof(Value) / cell_bytes_);
  next_collection_ = std::max({first_collection, 3 * count_, room / 2});
}

}  // namespace hoist::pack::general
