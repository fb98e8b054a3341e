#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <span>
#include <unordered_map>
#include <vector>

#include "hoist/core/limits.hpp"
#include "node_index.hpp"
#include "operators.hpp"

namespace hoist::egraph {

/// Counts the looks that have been taken at a graph.
using Epoch = std::uint32_t;

/// A set of ids.
class Bits {
 public:
  explicit Bits(std::size_t size = 0) { make_room(size); }
  void make_room(std::size_t size) { words_.resize(size / 64 + 1); }
  [[nodiscard]] bool operator[](Id id) const { return (words_[id / 64] >> (id % 64) & 1U) != 0; }
  void set(Id id) { words_[id / 64] |= std::uint64_t{1} << (id % 64); }
  void reset(Id id) { words_[id / 64] &= ~(std::uint64_t{1} << (id % 64)); }

 private:
  std::vector<std::uint64_t> words_;
};

/// Thrown to leave a saturation. The run has stopped.
struct Stopped {};

/// Polls a run's limits seldom enough for an inner loop.
class Pulse {
 public:
  explicit Pulse(Limits& limits) : limits_(limits) {}
  /// Throws `Stopped`.
  void beat() {
    if (++beats_ % 4096 == 0) check();
  }
  void check() {
    if (!limits_.poll_now()) throw Stopped();
  }

 private:
  Limits& limits_;
  std::uint32_t beats_ = 0;
};

/// Nodes in classes. Uniting is cheap, and `rebuild` draws its consequences for a whole batch at once. A node
/// takes 20 bytes and a slot of 4 in the index; no class lists its nodes or its users.
class Graph {
 public:
  explicit Graph(Operators& operators) : operators_(&operators) {}

  /// The class of that node, which is added if it is new. Unused operands are 0.
  Id add(Op op, Id first, Id second) { return add(hash_of(op, first, second), op, first, second); }
  Id add(Op op, std::span<const Id> children, term::Symbol binder_name = {});
  /// `known` gives the class of a subterm that need not be walked, or `no_id`.
  Id import(const Term& term, Pulse& pulse, const std::function<Id(const Term&)>& known = {});

  // Adding in stages lets the cache misses of many nodes overlap. The operands must be as `find` gives them.

  [[nodiscard]] static Hash hash_of(Op op, Id first, Id second) {
    const Hash mixed = ((Hash{first} << 32U | second) + op * 0xD6E8FEB86659FD93U) * 0x9E3779B97F4A7C15U;
    return (mixed ^ mixed >> 32U) * 0xD6E8FEB86659FD93U;
  }
  void prefetch_slot(Hash hash) const { index_.prefetch(hash); }
  void prefetch_node(Hash hash) {
    if (const NodeIndex::Slot slot = index_.find(hash, [](Id /*node*/) { return true; }); slot.node != no_id)
      __builtin_prefetch(&nodes_[slot.node]);
  }
  [[gnu::always_inline]] Id add(Hash hash, Op op, Id first, Id second) {
    const NodeIndex::Slot slot = index_.find(hash, [&](Id id) {
      const Node& node = nodes_[id];
      return node.op == op && node.operands[0] == first && node.operands[1] == second;
    });
    return slot.node != no_id ? find(nodes_[slot.node].parent) : create(slot, hash, op, first, second);
  }

  [[nodiscard]] Id find(Id id) {
    while (displaced_[id]) {
      Id& parent = nodes_[id].parent;
      if (displaced_[parent]) parent = nodes_[parent].parent;
      id = parent;
    }
    return id;
  }
  /// Whether they were apart.
  bool unite(Id left, Id right) {
    left = find(left);
    right = find(right);
    if (left == right) return false;
    if (left > right) std::swap(left, right);
    nodes_[right].parent = left;
    displaced_.set(right);
    if (right < lowest_displaced_) lowest_displaced_ = right;
    --class_count_;
    return true;
  }
  /// Unites the nodes whose children have become equal, and tells `on_congruence` of each pair that was
  /// apart.
  void rebuild(Pulse& pulse, const std::function<void(Id, Id)>& on_congruence = {});
  /// Right after `rebuild`: if many of this epoch's nodes have turned out to be others, gives their ids to
  /// the rest. Returns whether it has. The ids of earlier epochs stay.
  bool compact(Pulse& pulse);
  /// Frees the index. Nothing can be added or united afterwards.
  void freeze() { index_ = NodeIndex(); }

  /// Nodes that are added or changed from now on get a later stamp.
  void begin_epoch() {
    ++epoch_;
    before_epoch_ = {size(), wide_children_.size()};
  }
  [[nodiscard]] Epoch epoch() const { return epoch_; }
  [[nodiscard]] Epoch stamp(Id node) const { return stamps_[node]; }
  void touch(Id node) { stamps_[node] = epoch_; }

  /// One more than the highest id.
  [[nodiscard]] Id size() const { return static_cast<Id>(nodes_.size()); }
  /// Exact after `rebuild`; before it, too high.
  [[nodiscard]] std::size_t node_count() const { return nodes_.size() - dead_count_; }
  [[nodiscard]] std::size_t class_count() const { return class_count_; }

  /// False for a node that has turned out to be another.
  [[nodiscard]] bool is_live(Id node) const { return nodes_[node].op != dead; }
  [[nodiscard]] bool is_class(Id id) const { return !displaced_[id]; }
  /// Only right after `rebuild`.
  [[nodiscard]] Id class_of(Id node) const { return nodes_[node].parent; }
  [[nodiscard]] Op op(Id node) const { return nodes_[node].op; }
  [[nodiscard]] std::span<const Id> children(Id id) const {
    const Node& node = nodes_[id];
    if (is_wide(node.op)) return {&wide_children_[node.operands[0]], node.operands[1]};
    return {node.operands.data(), node.op & wide};
  }
  /// Empty unless the node is a binder.
  [[nodiscard]] term::Symbol binder_name(Id node) const;
  /// The nodes for which `is_constant` holds.
  [[nodiscard]] std::span<const Id> constants() const { return constants_; }
  [[nodiscard]] Operators& operators() const { return *operators_; }

 private:
  /// It has no children, and no operator has its number.
  static constexpr Op dead = ~wide;

  struct Node {
    Op op;
    /// For a wide node: where its children start, and their number.
    std::array<Id, 2> operands;
    Id parent;
  };

  [[nodiscard]] NodeIndex::Slot slot_for(Hash hash, const Node& wanted);
  [[nodiscard]] Hash hash_of(const Node& node) const;
  Id create(NodeIndex::Slot slot, Hash hash, Op op, Id first, Id second);
  void fill(NodeIndex::Slot slot, Hash hash, Id node);
  void index_anew();
  bool update_children(Node& node);

  Operators* operators_;
  LargeVector<Node> nodes_;
  LargeVector<Epoch> stamps_;
  std::vector<Id> wide_children_;
  /// The ids that are no longer classes. It fits in a cache where `nodes_` does not.
  Bits displaced_;
  Id lowest_displaced_ = no_id;

  /// The slot of a node that has changed stays behind, and matches nothing.
  NodeIndex index_;

  std::unordered_map<Id, term::Symbol> binder_names_;
  std::vector<Id> constants_;
  std::size_t dead_count_ = 0;
  std::size_t class_count_ = 0;
  Epoch epoch_ = 1;
  struct Sizes {
    Id ids = 0;
    std::size_t wide_children = 0;
  } before_epoch_;
};

/// Calls `finish` for `root` and all below it that is not `is_done`, children first. The children must form
/// no cycle.
template <class IsDone, class Children, class Finish>
void in_post_order(Id root, const IsDone& is_done, const Children& children, const Finish& finish) {
  if (is_done(root)) return;
  for (std::vector<std::pair<Id, std::uint32_t>> path{{root, 0}}; !path.empty();) {
    const Id id = path.back().first;
    const std::span<const Id> below = children(id);
    if (const std::uint32_t next = path.back().second++; next < below.size()) {
      if (!is_done(below[next])) path.emplace_back(below[next], 0);
    } else {
      finish(id);
      path.pop_back();
    }
  }
}

/// Makes the terms that a choice of one node for each class stands for.
class TermMaker {
 public:
  /// By default, each id stands for its own node.
  explicit TermMaker(
      const Graph& graph, std::function<Id(Id)> node_of = [](Id id) { return id; })
      : graph_(graph), node_of_(std::move(node_of)) {}

  const Term& operator()(Id root);

 private:
  const Graph& graph_;
  std::function<Id(Id)> node_of_;
  std::unordered_map<Id, Term> made_;
};

}  // namespace hoist::egraph
