#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "hoist/core/context.hpp"

namespace hoist::detail {

/// What a pure strategy made of the subterms that may come up again, by identity and scope.
template <class P>
class Memo {
 public:
  struct Entry {
    std::uint64_t identity;
    std::uint64_t scope;      // 0 if the result holds in any
    std::optional<P> node;    // kept alive, so that its identity is not given to another
    std::optional<P> result;  // if it changed
    Status status;
    std::size_t shallowest_step = 0;  // for `norm`: how far below the node
  };

  /// The state of the run when work on a node began.
  struct Ticket {
    Reads reads{};
    std::uint64_t visits = 0;
  };

  static constexpr std::uint64_t visits_worth_an_entry = 12;

  Memo(Context& context, bool pure)
      : context_(context), traversal_(traversal_of<P>(context)), enabled_(HasIdentity<P> && pure) {}

  [[nodiscard]] bool enabled() const { return HasIdentity<P> && enabled_; }

  /// Whether a node can be in the table, or belongs there. Ask before copying the handle.
  [[nodiscard]] bool may_recur([[maybe_unused]] const P& node) const {
    if constexpr (HasSharingTest<P>) {
      return enabled() && traversal_.is_shared(node);
    } else {
      return enabled();
    }
  }

  [[nodiscard]] const Entry* find([[maybe_unused]] const P& node) {
    if constexpr (HasIdentity<P>) {
      if (entries_.empty()) return nullptr;
      const std::uint64_t identity = identity_of(traversal_, node);
      if (const std::uint32_t slot = slots_[slot_of(identity, 0)]) return &entries_[slot - 1];
      if (!scoped_) return nullptr;
      if (const std::uint32_t slot = slots_[slot_of(identity, state_of(context_).scope_key())]) {
        ++state_of(context_).reads.scope;
        return &entries_[slot - 1];
      }
    }
    return nullptr;
  }

  /// The earlier outcome, once more.
  Outcome<P> reuse(const Entry& entry, const P& node) {
    ++visits_;
    if (!entry.result) return entry.status;
    context_.reuse(node, *entry.result);
    return Outcome<P>(P(*entry.result));
  }

  Ticket begin() { return {state_of(context_).reads, visits_++}; }
  void count_visit() { ++visits_; }

  /// Records a node's outcome, unless it depended on the node's position. Where every node comes here
  /// (`sparsely`), an outcome without change is kept only if it took a few visits to find.
  Entry* finish(const Ticket& ticket, const P& node, const Outcome<P>& outcome, bool sparsely) {
    const RunState& state = state_of(context_);
    if (outcome.stopped() || state.reads.position != ticket.reads.position) return nullptr;
    if (!outcome.changed() && (sparsely || !HasSharingTest<P>)) {
      if (visits_ - ticket.visits < visits_worth_an_entry) return nullptr;
    }
    visits_ = ticket.visits + 1;
    return insert(node, state.reads.scope != ticket.reads.scope ? state.scope_key() : 0, outcome);
  }

 private:
  [[nodiscard]] std::size_t slot_of(std::uint64_t identity, std::uint64_t scope) const {
    const std::size_t mask = slots_.size() - 1;
    auto slot = static_cast<std::size_t>(((identity + (scope << 24U)) * 0x9e3779b97f4a7c15U) >> 32U) & mask;
    for (; slots_[slot] != 0; slot = (slot + 1) & mask) {
      const Entry& entry = entries_[slots_[slot] - 1];
      if (entry.identity == identity && entry.scope == scope) break;
    }
    return slot;
  }

  [[gnu::noinline]] Entry* insert([[maybe_unused]] const P& node, [[maybe_unused]] std::uint64_t scope,
                                  [[maybe_unused]] const Outcome<P>& outcome) {
    if constexpr (HasIdentity<P>) {
      if (2 * entries_.size() >= slots_.size()) make_room();
      const std::uint64_t identity = identity_of(traversal_, node);
      std::uint32_t& slot = slots_[slot_of(identity, scope)];
      if (slot != 0) return nullptr;
      entries_.push_back({identity, scope, node, std::nullopt, outcome.status()});
      if (outcome.changed()) entries_.back().result.emplace(*outcome);
      slot = static_cast<std::uint32_t>(entries_.size());
      scoped_ = scoped_ || scope != 0;
      return &entries_.back();
    } else {
      return nullptr;
    }
  }

  void make_room() {
    if constexpr (HasSharingTest<P>) {
      // A node that only the table holds cannot come up again. Parents stand after their children.
      for (std::size_t i = entries_.size(); i-- > 0;) {
        if (traversal_.is_shared(*entries_[i].node)) continue;
        entries_[i].node.reset();
        entries_[i].result.reset();
      }
      std::erase_if(entries_, [](const Entry& entry) { return !entry.node; });
    }
    std::size_t size = 32;
    while (size < 4 * entries_.size()) size *= 2;
    slots_.assign(size, 0);
    for (std::size_t i = 0; i < entries_.size(); ++i) {
      slots_[slot_of(entries_[i].identity, entries_[i].scope)] = static_cast<std::uint32_t>(i + 1);
    }
  }

  Context& context_;
  Traversal<P>& traversal_;
  bool enabled_;
  bool scoped_ = false;
  std::uint64_t visits_ = 0;
  std::vector<Entry> entries_;
  std::vector<std::uint32_t> slots_;  // open addressing: an entry's index plus one, or 0
};

}  // namespace hoist::detail
