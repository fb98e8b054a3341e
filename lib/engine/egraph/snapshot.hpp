#pragma once

#include <algorithm>
#include <array>
#include <span>
#include <vector>

#include "graph.hpp"

namespace hoist::egraph {

/// A node, as a snapshot has it.
struct Member {
  Op shape;
  /// A wide node has its first child here, and then the place of all its children.
  std::array<Id, 2> operands;
  /// When it was added, got other children or came into another class.
  Epoch stamp;
  Id owner;
  Op op;
  Id node;
};

/// The classes of a graph at the start of an iteration. Matching reads only this, so each match can be
/// applied as soon as it is found, and none need be stored.
class Snapshot {
 public:
  /// Looks at a rebuilt graph, and begins its next epoch.
  void take(Graph& graph, Pulse& pulse);

  /// Ordered by class, then by shape, then by first child.
  [[nodiscard]] std::span<const Member> all() const { return members_; }
  [[nodiscard]] std::span<const Member> members(Id owner) const {
    return {members_.data() + starts_[owner], members_.data() + starts_[owner + 1]};
  }
  /// The positions in `all` of a class's members that have this shape, and `key` as child `index`.
  [[nodiscard]] std::span<const std::uint32_t> with_child(Id owner, Op shape, std::uint32_t index,
                                                          Id key) const;
  /// The positions in `all`.
  [[nodiscard]] std::span<const std::uint32_t> with_shape(Op shape) const {
    const std::size_t index = index_of(shape);
    if (index + 1 >= shape_starts_.size()) return {};
    return {by_shape_.data() + shape_starts_[index], by_shape_.data() + shape_starts_[index + 1]};
  }
  [[nodiscard]] const Id* first_child(const Member& member) const {
    return is_wide(member.op) ? &wide_children_[member.operands[1]] : member.operands.data();
  }
  [[nodiscard]] std::span<const Id> children(const Member& member) const {
    return {first_child(member), operators_->arity(member.op)};
  }
  /// The latest stamp in a class.
  [[nodiscard]] Epoch newest(Id owner) const { return newest_[owner]; }
  /// One more than the highest id.
  [[nodiscard]] Id size() const { return static_cast<Id>(newest_.size()); }
  /// The latest stamp that it can hold.
  [[nodiscard]] Epoch epoch() const { return epoch_; }

 private:
  /// The positions, ordered within each class by shape and by one child. A class is sorted at the first need.
  struct Order {
    LargeVector<std::uint32_t> positions;
    Bits is_sorted;
  };

  const Operators* operators_ = nullptr;
  LargeVector<Member> members_;
  LargeVector<std::uint32_t> starts_;
  LargeVector<Epoch> newest_;
  std::vector<Id> wide_children_;
  LargeVector<std::uint32_t> by_shape_;
  std::vector<std::uint32_t> shape_starts_;
  /// By the index of that child.
  mutable std::vector<Order> orders_;
  Epoch epoch_ = 0;
};

}  // namespace hoist::egraph
