#include "snapshot.hpp"

#include <numeric>

namespace hoist::egraph {

void Snapshot::take(Graph& graph, Pulse& pulse) {
  for (const Member& member : members_) {
    if (!graph.is_class(member.owner)) graph.touch(member.node);
  }
  operators_ = &graph.operators();
  epoch_ = graph.epoch();
  graph.begin_epoch();

  // Two counting sorts. Each count stands two places on, so that filling leaves the starts behind.
  starts_.assign(std::size_t{graph.size()} + 2, 0);
  shape_starts_.assign(operators_->size() + 2, 0);
  for (Id node = 0; node < graph.size(); ++node) {
    if (!graph.is_live(node)) continue;
    ++starts_[graph.class_of(node) + 2];
    ++shape_starts_[index_of(operators_->shape(graph.op(node))) + 2];
  }
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  std::partial_sum(shape_starts_.begin(), shape_starts_.end(), shape_starts_.begin());

  orders_.clear();
  members_.clear();
  members_.resize(graph.node_count());
  newest_.assign(graph.size(), 0);
  wide_children_.clear();
  for (Id node = 0; node < graph.size(); ++node) {
    pulse.beat();
    if (!graph.is_live(node)) continue;
    const Op op = graph.op(node);
    const Id owner = graph.class_of(node);
    const std::span<const Id> children = graph.children(node);
    Member& member = members_[starts_[owner + 1]++];
    member = {operators_->shape(op),
              {children.empty() ? 0 : children[0], children.size() < 2 ? 0 : children[1]},
              graph.stamp(node),
              owner,
              op,
              node};
    newest_[owner] = std::max(newest_[owner], member.stamp);
    if (!is_wide(op)) continue;
    member.operands[1] = static_cast<Id>(wide_children_.size());
    wide_children_.insert(wide_children_.end(), children.begin(), children.end());
  }

  const auto precedes = [](const Member& left, const Member& right) {
    if (left.shape != right.shape) return left.shape < right.shape;
    return left.operands[0] != right.operands[0] ? left.operands[0] < right.operands[0]
                                                 : left.node < right.node;
  };
  for (Id owner = 0; owner < graph.size(); ++owner) {
    pulse.beat();
    if (starts_[owner + 1] - starts_[owner] > 1)
      std::sort(members_.data() + starts_[owner], members_.data() + starts_[owner + 1], precedes);
  }
  by_shape_.resize(members_.size());
  for (std::uint32_t position = 0; position < members_.size(); ++position)
    by_shape_[shape_starts_[index_of(members_[position].shape) + 1]++] = position;
}

std::span<const std::uint32_t> Snapshot::with_child(Id owner, Op shape, std::uint32_t index, Id key) const {
  if (index >= orders_.size()) orders_.resize(index + 1);
  Order& order = orders_[index];
  if (order.positions.empty()) order = {LargeVector<std::uint32_t>(members_.size()), Bits(size())};
  const std::span positions(order.positions.data() + starts_[owner], starts_[owner + 1] - starts_[owner]);
  const auto key_at = [&](std::uint32_t position) {
    const Member& member = members_[position];
    return std::uint64_t{member.shape} << 32U |
           (index < operators_->arity(member.op) ? first_child(member)[index] : 0);
  };
  if (!order.is_sorted[owner]) {
    order.is_sorted.set(owner);
    std::iota(positions.begin(), positions.end(), starts_[owner]);
    std::ranges::stable_sort(positions, {}, key_at);
  }
  const std::uint64_t wanted = std::uint64_t{shape} << 32U | key;
  const auto first = std::ranges::lower_bound(positions, wanted, {}, key_at);
  return {first,
          std::find_if(first, positions.end(), [&](std::uint32_t at) { return key_at(at) != wanted; })};
}

}  // namespace hoist::egraph
