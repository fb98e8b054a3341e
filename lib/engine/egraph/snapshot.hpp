#pragma once

#include <algorithm>
#include <array>
#include <span>
#include <utility>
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
  /// Looks at a rebuilt graph, and begins its next epoch. Only the nodes that have changed since the last
  /// look are sorted.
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
  [[nodiscard]] Epoch newest(Id owner) const { return summaries_[owner].newest; }
  /// False if the class has no member of that shape.
  [[nodiscard]] bool may_have(Id owner, Op shape) const {
    return (summaries_[owner].shapes & bit_of(shape)) != 0;
  }
  /// One more than the highest id.
  [[nodiscard]] Id size() const { return static_cast<Id>(summaries_.size()); }
  /// The latest stamp that it can hold.
  [[nodiscard]] Epoch epoch() const { return epoch_; }

 private:
  /// The positions, ordered within each class by shape and by one child. A class is sorted at the first need.
  struct Order {
    LargeVector<std::uint32_t> positions;
    Bits is_sorted;
  };

  struct Summary {
    Epoch newest = 0;
    std::uint32_t shapes = 0;
  };
  /// Compares as the members are ordered.
  using Key = std::pair<std::uint64_t, std::uint64_t>;

  [[nodiscard]] static std::uint32_t bit_of(Op shape) { return 1U << (index_of(shape) % 32); }
  [[nodiscard]] static Key key_of(Id owner, Op shape, Id first_child, Id node) {
    return {std::uint64_t{owner} << 32U | shape, std::uint64_t{first_child} << 32U | node};
  }
  [[nodiscard]] static Key key_of(const Member& member) {
    return key_of(member.owner, member.shape, member.operands[0], member.node);
  }
  [[nodiscard]] LargeVector<Key> changed_nodes(const Graph& graph, Epoch since, Pulse& pulse);
  void merge_in(const LargeVector<Key>& changed, const Graph& graph, Pulse& pulse);
  void index(const Graph& graph, Pulse& pulse);

  const Operators* operators_ = nullptr;
  LargeVector<Member> members_;
  LargeVector<std::uint32_t> starts_;
  LargeVector<Summary> summaries_;
  std::vector<Id> wide_children_;
  LargeVector<std::uint32_t> by_shape_;
  std::vector<std::uint32_t> shape_starts_;
  /// By the index of that child.
  mutable std::vector<Order> orders_;
  Epoch epoch_ = 0;
};

}  // namespace hoist::egraph
