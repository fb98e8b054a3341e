#include "snapshot.hpp"

#include <numeric>

namespace hoist::egraph {

void Snapshot::take(Graph& graph, Pulse& pulse) {
  const bool is_first = std::exchange(operators_, &graph.operators()) == nullptr;
  const Epoch since = is_first ? 0 : graph.epoch();
  epoch_ = graph.epoch();
  orders_.clear();
  std::erase_if(members_, [&](const Member& member) {
    pulse.beat();
    if (!graph.is_class(member.owner)) graph.touch(member.node);
    return graph.stamp(member.node) >= since;
  });
  graph.begin_epoch();
  merge_in(changed_nodes(graph, since, pulse), graph, pulse);
  index(graph, pulse);
}

auto Snapshot::changed_nodes(const Graph& graph, Epoch since, Pulse& pulse) -> LargeVector<Key> {
  // A counting sort by class. Each count stands one place on, so that the sums are the starts.
  LargeVector<Id> nodes;
  starts_.assign(std::size_t{graph.size()} + 1, 0);
  for (Id node = 0; node < graph.size(); ++node) {
    if (graph.stamp(node) < since || !graph.is_live(node)) continue;
    nodes.push_back(node);
    ++starts_[graph.class_of(node) + 1];
  }
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  LargeVector<Key> keys(nodes.size());
  for (const Id node : nodes) {
    pulse.beat();
    const std::span<const Id> children = graph.children(node);
    keys[starts_[graph.class_of(node)]++] = key_of(graph.class_of(node), operators_->shape(graph.op(node)),
                                                   children.empty() ? 0 : children[0], node);
  }
  for (std::size_t start = 0, end = 0; start < keys.size(); start = end) {
    pulse.beat();
    end = starts_[keys[start].first >> 32U];
    if (end - start > 1) std::sort(keys.data() + start, keys.data() + end);
  }
  return keys;
}

void Snapshot::merge_in(const LargeVector<Key>& changed, const Graph& graph, Pulse& pulse) {
  std::size_t kept = members_.size();
  members_.resize(kept + changed.size());
  for (std::size_t left = changed.size(); left > 0; --left) {
    pulse.beat();
    const Key& key = changed[left - 1];
    for (; kept > 0 && key < key_of(members_[kept - 1]); --kept)
      members_[kept - 1 + left] = members_[kept - 1];
    const auto node = static_cast<Id>(key.second);
    const Op op = graph.op(node);
    const std::span<const Id> children = graph.children(node);
    members_[kept + left - 1] = {static_cast<Op>(key.first),
                                 {children.empty() ? 0 : children[0], children.size() < 2 ? 0 : children[1]},
                                 graph.stamp(node),
                                 graph.class_of(node),
                                 op,
                                 node};
  }
}

void Snapshot::index(const Graph& graph, Pulse& pulse) {
  summaries_.assign(graph.size(), {});
  shape_starts_.assign(operators_->size() + 2, 0);
  wide_children_.clear();
  Id next_class = 0;
  for (std::uint32_t position = 0; position < members_.size(); ++position) {
    pulse.beat();
    Member& member = members_[position];
    while (next_class <= member.owner) starts_[next_class++] = position;
    Summary& summary = summaries_[member.owner];
    summary = {std::max(summary.newest, member.stamp), summary.shapes | bit_of(member.shape)};
    ++shape_starts_[index_of(member.shape) + 2];
    if (!is_wide(member.op)) continue;
    member.operands[1] = static_cast<Id>(wide_children_.size());
    const std::span<const Id> children = graph.children(member.node);
    wide_children_.insert(wide_children_.end(), children.begin(), children.end());
  }
  std::fill(starts_.begin() + next_class, starts_.end(), static_cast<std::uint32_t>(members_.size()));

  std::partial_sum(shape_starts_.begin(), shape_starts_.end(), shape_starts_.begin());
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
