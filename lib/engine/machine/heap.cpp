#include "heap.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <memory>
#include <span>
#include <unordered_set>

namespace hoist::pack::engine {
namespace {

using native::address_of;
using native::tag_of;

/// Small enough to stay in the second-level cache.
constexpr std::uint32_t least_nursery_values = 1U << 15;
/// Past this, a larger nursery costs more in fresh pages than it saves in copying.
constexpr std::uint32_t ample_nursery_values = 1U << 20;
constexpr std::uint32_t least_old_values = 1U << 20;
constexpr std::uint32_t huge_page_values = 1U << 18;
constexpr std::uint32_t page_values = 1U << 13;

/// Four equal parts: the nursery, the two old spaces, and the constants and the stack.
Reservation& heap_reservation() {
  thread_local Reservation reservation(std::size_t{8} << 30, std::size_t{32} << 20);
  return reservation;
}

/// Always inlined, so that `Heap::equal_nodes` pays nothing for a budget.
template <class MayGoOn>
[[gnu::always_inline]] inline bool compare_values(Value left, Value right, const Value* heap,
                                                  const std::uint32_t* widths,
                                                  std::vector<std::pair<Value, Value>>& pending,
                                                  const MayGoOn& may_go_on) {
  // Shared nodes could make the walk exponential; remembering pairs is slow, so it starts late.
  constexpr std::size_t steps_before_remembering = std::size_t{1} << 22;
  std::unique_ptr<std::unordered_set<std::uint64_t>> seen;
  const auto is_new = [&](Value one, Value other) {
    if (!seen) seen = std::make_unique<std::unordered_set<std::uint64_t>>();
    return seen->insert(native::make_value(address_of(one), address_of(other))).second;
  };
  pending.clear();
  for (std::size_t steps = 0; may_go_on(); ++steps) {
    if (left != right && !native::may_be_equal(left, right)) return false;
    const std::uint32_t width = left == right ? 0 : widths[tag_of(left)];
    if (width != 0 && (steps < steps_before_remembering || is_new(left, right))) {
      const Value* one = heap + address_of(left);
      const Value* other = heap + address_of(right);
      for (std::uint32_t i = width - 1; i > 0; --i) pending.emplace_back(one[i], other[i]);
      left = one[0];
      right = other[0];
    } else if (pending.empty()) {
      return true;
    } else {
      std::tie(left, right) = pending.back();
      pending.pop_back();
    }
  }
  return false;
}

/// Moves nodes out of one range of the heap. It is passed by value, so that it stays in registers.
struct Copier {
  Value* heap;
  const std::uint32_t* widths;
  std::uint32_t from;
  std::uint32_t size;
  std::uint32_t top;

  [[nodiscard]] bool is_due(Value value) const { return address_of(value) - from < size; }

  [[gnu::always_inline]] std::uint32_t forward(Value* node, std::uint32_t width) {
    if (tag_of(node[0]) == Tags::moved) return address_of(node[0]);
    // Most nodes are small, and a little too much is harmless to read and to write.
    heap[top] = node[0];
    heap[std::size_t{top} + 1] = node[1];
    for (std::uint32_t i = 2; i < width; ++i) heap[top + i] = node[i];
    node[0] = native::make_value(Tags::moved, top);
    return std::exchange(top, top + width);
  }

  /// The second child of a pair follows it at once, so that a list stays in one piece.
  [[gnu::always_inline]] void move(Value& first) {
    Value* place = &first;
    for (Value value = first; is_due(value);) {
      Value* const node = heap + address_of(value);
      const std::uint32_t width = widths[tag_of(value)];
      if (width != 2 || tag_of(node[0]) == Tags::moved) {
        if (width != 0) *place = native::make_value(tag_of(value), forward(node, width));
        return;
      }
      const Value second = node[1];
      *place = native::make_value(tag_of(value), forward(node, 2));
      place = heap + top - 1;
      value = second;
    }
  }

  [[gnu::always_inline]] void move_hole(Value& hole) {
    if (!is_due(hole)) return;
    const std::uint32_t index = tag_of(hole) & 0xFFFFU;
    const std::uint32_t width = (tag_of(hole) - native::hole_tag(0, 0)) >> 16U;
    hole = native::make_value(tag_of(hole), forward(heap + address_of(hole) - index, width) + index);
  }
};

/// Moves all that the nodes from `scanned` on can reach, breadth first. Returns the new top.
std::uint32_t finish_copying(Copier copier, std::uint32_t scanned) {
  constexpr std::uint32_t fetched_ahead = 32;
  for (; scanned < copier.top; ++scanned) {
    if (scanned + fetched_ahead < copier.top)
      __builtin_prefetch(copier.heap + address_of(copier.heap[scanned + fetched_ahead]));
    copier.move(copier.heap[scanned]);
  }
  return copier.top;
}

}  // namespace

Heap::Heap(native::Registers& registers, const Program& program, const Tags& tags)
    : registers_(registers),
      tags_(tags),
      space_(static_cast<std::uint32_t>(heap_reservation().size() / sizeof(Value) / 4)),
      nursery_(static_cast<std::uint32_t>((program.constants.size() / page_values + 1) * page_values)),
      old_(nursery_ + space_),
      old_top_(old_),
      old_allowance_(std::min(least_old_values, space_ / 8 * 3)) {
  if (nursery_ > space_ / 2) throw std::bad_alloc();
  registers.heap = reinterpret_cast<Value*>(heap_reservation().data());
  std::ranges::copy(program.constants, registers.heap);
  registers.top = nursery_;
  registers.limit = nursery_ + least_nursery_values;
  registers.roots = stack_bottom();
}

Heap::~Heap() {
  if (!has_grown_) return;
  Reservation::discard(heap_reservation().data(), heap_reservation().size());
  madvise(heap_reservation().data(), heap_reservation().size(), MADV_NOHUGEPAGE);
}

/// Faults on small pages would take much of the time of a run that needs megabytes.
void Heap::note_growth() {
  if (!std::exchange(has_grown_, true))
    madvise(heap_reservation().data(), heap_reservation().size(), MADV_HUGEPAGE);
}

std::size_t Heap::stack_room(const Value* stack_top) {
  if (stack_top - stack_bottom() > huge_page_values) note_growth();
  return std::min<std::size_t>(static_cast<std::size_t>(stack_end() - stack_top), space_ / 4);
}

/// Copies what is reachable in `[from, from_end)` to `old_top_`. Returns the number of roots.
std::size_t Heap::evacuate(std::uint32_t from, std::uint32_t from_end,
                           const std::function<void(const Visit&)>& visit_roots) {
  Copier copier{registers_.heap, tags_.widths().data(), from, from_end - from, old_top_};
  for (const std::uint32_t filled : std::exchange(open_holes_, {})) {
    if (from == nursery_) copier.move(registers_.heap[filled]);
  }
  std::size_t roots = 0;
  visit_roots([&](Value* first, Value* last) {
    roots += static_cast<std::size_t>(last - first) + 1;
    Copier own = copier;
    for (Value& root : std::span(first, last)) {
      if (!native::is_hole(root)) {
        own.move(root);
        continue;
      }
      own.move_hole(root);
      open_holes_.push_back(address_of(root));
    }
    copier = own;
  });
  old_top_ = finish_copying(copier, old_top_);
  return roots;
}

bool Heap::collect(const std::function<void(const Visit&)>& visit_roots) {
  const std::uint32_t old_top = old_top_;
  const std::size_t roots = evacuate(nursery_, registers_.top, visit_roots);
  // Every collection walks the whole stack and copies what is live, so much of either must make them rare.
  const std::size_t for_survivors =
      std::min<std::size_t>(16 * std::size_t{old_top_ - old_top}, ample_nursery_values);
  const std::size_t nursery_values =
      std::clamp<std::size_t>(std::max(2 * roots, for_survivors), least_nursery_values, space_ / 4);
  if (nursery_values > huge_page_values || old_top_ - old_ > huge_page_values) note_growth();
  registers_.top = nursery_;
  registers_.limit = nursery_ + static_cast<std::uint32_t>(nursery_values);
  if (old_top_ - old_ <= old_allowance_) return true;

  const std::uint32_t from = old_;
  const std::uint32_t from_end = old_top_;
  old_ = old_top_ = nursery_ + (old_ == nursery_ + space_ ? 2 : 1) * space_;
  evacuate(from, from_end, visit_roots);
  if (from_end - from > least_old_values * 3 / 2) {
    Reservation::discard(registers_.heap + from, std::size_t{from_end - from} * sizeof(Value));
  }
  const std::uint32_t live = old_top_ - old_;
  old_allowance_ = std::min(std::max(4 * live, least_old_values), space_ / 8 * 3);
  return live <= space_ / 4;
}

bool Heap::equal_nodes(Value left, Value right) {
  return compare_values(left, right, registers_.heap, tags_.widths().data(), comparing_, [] { return true; });
}

bool Heap::equal_within(Value left, Value right, std::size_t& budget) {
  if (native::is_hole(left)) return left == right;
  return compare_values(left, right, registers_.heap, tags_.widths().data(), comparing_, [&] {
    if (budget == 0) return false;
    --budget;
    return true;
  });
}

}  // namespace hoist::pack::engine
