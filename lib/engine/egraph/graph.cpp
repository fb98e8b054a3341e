#include "graph.hpp"

#include <algorithm>
#include <utility>

namespace hoist::egraph {

Hash Graph::hash_of(const Node& node) const {
  if (!is_wide(node.op)) return hash_of(node.op, node.operands[0], node.operands[1]);
  Hash hash = 0;
  for (const Id child : std::span(wide_children_).subspan(node.operands[0], node.operands[1]))
    hash = hash_of(node.op, static_cast<Id>(hash >> 32U), child);
  return hash;
}

NodeIndex::Slot Graph::slot_for(Hash hash, const Node& wanted) {
  return index_.find(hash, [&](Id id) {
    const Node& node = nodes_[id];
    if (node.op != wanted.op) return false;
    if (!is_wide(node.op))
      return node.operands[0] == wanted.operands[0] && node.operands[1] == wanted.operands[1];
    const Id* children = &wide_children_[node.operands[0]];
    return std::equal(children, children + node.operands[1], &wide_children_[wanted.operands[0]]);
  });
}

Id Graph::add(Op op, std::span<const Id> children, term::Symbol binder_name) {
  const Id next = size();
  Id added = 0;
  if (!is_wide(op)) {
    added = add(op, children.empty() ? 0 : find(children[0]), children.size() < 2 ? 0 : find(children[1]));
  } else {
    const Node wanted{op, {static_cast<Id>(wide_children_.size()), static_cast<Id>(children.size())}, next};
    for (const Id child : children) wide_children_.push_back(find(child));
    const Hash hash = hash_of(wanted);
    const NodeIndex::Slot slot = slot_for(hash, wanted);
    if (slot.node != no_id) wide_children_.resize(wanted.operands[0]);
    added =
        slot.node != no_id ? find(slot.node) : create(slot, hash, op, wanted.operands[0], wanted.operands[1]);
  }
  if (added == next && !binder_name.empty()) binder_names_.emplace(added, binder_name);
  return added;
}

Id Graph::create(NodeIndex::Slot slot, Hash hash, Op op, Id first, Id second) {
  const Id id = size();
  if (id == nodes_.capacity()) {
    // Pages take memory only once they are touched, so a large step costs less than the copies that it
    // spares.
    const std::size_t room = id < (1U << 14U)   ? 2 * std::size_t{id} + 64
                             : id < (1U << 22U) ? 16 * std::size_t{id}
                                                : 2 * std::size_t{id};
    nodes_.reserve(room);
    stamps_.reserve(room);
  }
  if (id % 4096 == 0) displaced_.make_room(id + 4096);
  nodes_.push_back({op, {first, second}, id});
  stamps_.push_back(epoch_);
  ++class_count_;
  if ((op & wide) == 0 && is_constant(operators_->form(op))) constants_.push_back(id);
  fill(slot, hash, id);
  return id;
}

void Graph::fill(NodeIndex::Slot slot, Hash hash, Id node) {
  index_.fill(slot, hash, node);
  if (index_.is_full()) index_anew();
}

void Graph::index_anew() {
  index_ = NodeIndex();  // so that two large ones never live at once
  // Where most ids are dead, a small index would fill up before it had paid for this pass.
  index_ = NodeIndex(std::max<std::size_t>(node_count(), size() / 8), size());
  // A node waits here while its slot is fetched.
  std::array<Hash, 32> hashes{};
  for (std::size_t next = 0; next < size() + hashes.size(); ++next) {
    Hash& hash = hashes[next % hashes.size()];
    if (const auto id = static_cast<Id>(next - hashes.size()); next >= hashes.size() && is_live(id))
      index_.fill(index_.find(hash, [](Id /*node*/) { return false; }), hash, id);
    if (next < size() && is_live(static_cast<Id>(next))) index_.prefetch(hash = hash_of(nodes_[next]));
  }
}

Id Graph::import(const Term& term, Pulse& pulse, const std::function<Id(const Term&)>& known) {
  std::unordered_map<const void*, Id> shared;
  std::vector<std::pair<const Term*, std::uint32_t>> path;
  std::vector<Id> done;
  const auto enter = [&](const Term& part) {
    Id id = known && part.is_shared() ? known(part) : no_id;
    if (const auto found = id == no_id && part.is_shared() ? shared.find(part.identity()) : shared.end();
        found != shared.end())
      id = found->second;
    if (id == no_id) return static_cast<void>(path.emplace_back(&part, 0));
    done.push_back(id);
  };
  for (enter(term); !path.empty();) {
    pulse.beat();
    const Term& part = *path.back().first;
    const std::span<const Term> below = open_children(part);
    if (const std::uint32_t next = path.back().second++; next < below.size()) {
      enter(below[next]);
      continue;
    }
    const Id id = add(operators_->of(part, below.size()), std::span(done).last(below.size()),
                      is_binder(part) ? part.symbol() : term::Symbol());
    done.resize(done.size() - below.size());
    done.push_back(id);
    if (!below.empty() && part.is_shared()) shared.emplace(part.identity(), id);
    path.pop_back();
  }
  return done.back();
}

bool Graph::update_children(Node& node) {
  const std::span<Id> children = is_wide(node.op)
                                     ? std::span(wide_children_).subspan(node.operands[0], node.operands[1])
                                     : std::span<Id>(node.operands);
  bool changed = false;
  for (Id& child : children) {
    if (!displaced_[child]) continue;
    child = find(child);
    changed = true;
  }
  return changed;
}

void Graph::rebuild(Pulse& pulse, const std::function<void(Id, Id)>& on_congruence) {
  if (lowest_displaced_ == no_id) return;
  // A node waits here while its slot is fetched.
  struct Changed {
    Hash hash;
    Id node;
  };
  std::array<Changed, 16> waiting{};
  std::size_t waiting_count = 0;
  const auto settle = [&] {
    for (const Changed& changed : std::span(waiting).first(waiting_count)) prefetch_node(changed.hash);
    for (const Changed& changed : std::span(waiting).first(std::exchange(waiting_count, 0))) {
      // It must not find itself, in case the index has just been made anew.
      const Node wanted = nodes_[changed.node];
      nodes_[changed.node].op = dead;
      const NodeIndex::Slot slot = slot_for(changed.hash, wanted);
      if (slot.node == no_id) {
        nodes_[changed.node].op = wanted.op;
        fill(slot, changed.hash, changed.node);
        continue;
      }
      nodes_[changed.node].operands = {0, 0};
      ++dead_count_;
      if (unite(changed.node, slot.node) && on_congruence) on_congruence(changed.node, slot.node);
    }
  };
  Id lowest = no_id;
  for (int sweeps = 0; lowest_displaced_ != no_id; ++sweeps) {
    lowest = std::min(lowest, lowest_displaced_);
    // A long chain of consequences goes up in one sweep only if each is drawn at once.
    const std::size_t batch = sweeps < 2 ? waiting.size() : 1;
    for (Id id = std::exchange(lowest_displaced_, no_id); id < size(); ++id) {
      if (id % 4096 == 0) pulse.check();
      Node& node = nodes_[id];
      if (!is_wide(node.op) && !displaced_[node.operands[0]] && !displaced_[node.operands[1]]) continue;
      if (!update_children(node)) continue;
      touch(id);
      waiting[waiting_count] = {hash_of(node), id};
      prefetch_slot(waiting[waiting_count].hash);
      if (++waiting_count == batch) settle();
    }
    settle();
    pulse.beat();
  }
  for (Node& node : std::span(nodes_).subspan(lowest)) {
    if (displaced_[node.parent]) node.parent = nodes_[node.parent].parent;
  }
}

bool Graph::compact(Pulse& pulse) {
  const Id first = before_epoch_.ids;
  const auto is_needed = [this](Id id) { return is_live(id) || is_class(id); };
  std::size_t spare = 0;
  for (Id id = first; id < size(); ++id) spare += is_needed(id) ? 0 : 1;
  if (spare <= node_count() / 2) return false;
  pulse.check();

  // Until the end, the stamps of this epoch's nodes, which are all alike, hold the new ids.
  const auto renumbered = [&](Id id) { return id < first ? id : stamps_[id]; };
  Id next = first;
  std::size_t next_child = before_epoch_.wide_children;
  for (Id id = first; id < size(); ++id) {
    const bool stays = is_needed(id);
    displaced_.reset(id);
    auto name = binder_names_.empty() ? decltype(binder_names_)::node_type() : binder_names_.extract(id);
    if (!stays) continue;
    stamps_[id] = next;
    Node node = nodes_[id];
    if (is_wide(node.op)) {
      const std::span<const Id> old = children(id);
      node.operands[0] = static_cast<Id>(next_child);
      for (const Id child : old) wide_children_[next_child++] = renumbered(child);
    } else {
      node.operands = {renumbered(node.operands[0]), renumbered(node.operands[1])};
    }
    node.parent = renumbered(node.parent);
    if (node.parent != next) displaced_.set(next);
    if (name) binder_names_.emplace(next, name.mapped());
    nodes_[next++] = node;
  }
  std::ranges::transform(constants_, constants_.begin(), renumbered);
  nodes_.resize(next);
  stamps_.resize(first);
  stamps_.resize(next, epoch_);
  wide_children_.resize(next_child);
  dead_count_ -= spare;
  index_anew();
  return true;
}

term::Symbol Graph::binder_name(Id node) const {
  const auto found = binder_names_.empty() ? binder_names_.end() : binder_names_.find(node);
  return found == binder_names_.end() ? term::Symbol() : found->second;
}

const Term& TermMaker::operator()(Id root) {
  std::vector<Term> children;
  in_post_order(
      root, [&](Id id) { return made_.contains(id); }, [&](Id id) { return graph_.children(node_of_(id)); },
      [&](Id id) {
        const Id node = node_of_(id);
        children.clear();
        for (const Id child : graph_.children(node)) children.push_back(made_.at(child));
        made_.emplace(id, graph_.operators().make(graph_.op(node), children, graph_.binder_name(node)));
      });
  return made_.at(root);
}

}  // namespace hoist::egraph
