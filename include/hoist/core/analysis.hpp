#pragma once

/// \file
/// An analysis defines a fact about a node, such as its type or its range, by the facts about other nodes:
///
///     struct Height {
///       using Value = int;
///       template <class P>
///       std::optional<int> operator()(const P& node, hoist::Facts<P>& facts) const {
///         int height = 0;
///         for (std::size_t i = 0; i < facts.traversal().arity(node); ++i) {
///           const std::optional<int> below = facts.of(*this, facts.child(node, i));
///           if (!below) return std::nullopt;
///           height = std::max(height, *below + 1);
///         }
///         return height;
///       }
///       static int merge(int a, int b) { return std::min(a, b); }  // optional: for an e-class
///     };
///
///     if (hoist::fact_of(Height(), node) > 3) ...  // in a rule
///
/// A definition must have no effects: a call whose question nests too deep is answered with no value, thrown
/// away, and made again when the answer is known. An analysis that has data members is known by its address,
/// so it must outlive the store.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <iterator>
#include <memory>
#include <optional>
#include <type_traits>
#include <unordered_map>
#include <unordered_set>
#include <utility>
#include <variant>
#include <vector>

#include "hoist/core/context.hpp"
#include "hoist/core/detail/run_scope.hpp"

namespace hoist {

/// The definition of a fact about a node, such as its type or its range. It has a type `Value`, and a call
/// operator that takes a node and a `Facts` and gives a `std::optional<Value>`. See `Facts` for an example.
template <class A>
concept Analysis = std::is_copy_constructible_v<typename A::Value>;

/// Computes and keeps the facts of any number of analyses about nodes of type `P`, for one thread. Most rules
/// just call `fact_of`, which uses the store of the current run.
///
/// \snippet reference/main.cpp Facts
///
/// Each fact is computed when it is first asked for, in time linear in the distinct nodes and in bounded
/// stack. A fact that is asked for while it is being computed, as in a loop of a graph, has no value yet.
/// Without `identity` nothing can be kept, and definitions recurse.
///
/// The store holds the nodes, and lets go of those that nothing else holds. Where it cannot tell, it drops
/// what has not been asked for lately: without `is_shared`, and for facts that may hold their own node (the
/// `Value` is a `P`, or the analysis has a member `holds_nodes`). Two more members of `Traversal<P>` count:
///
///     static constexpr bool changes_in_place = true;  // facts are kept until `invalidate`
///     Range members(const P&);  // the nodes of an e-class: implies the above, and needs == on values
///
/// The fact of an e-class is the `merge` of its members' facts, or else the first. Around a cycle of classes,
/// facts are revised until they settle, at most 64 times each.
template <class P>
class Facts {
 public:
  /// An empty store, for a `Traversal` that holds no state.
  Facts() requires std::is_empty_v<Traversal<P>> : traversal_(detail::stateless_traversal<P>) {}
  /// An empty store. `traversal` must outlive it.
  explicit Facts(Traversal<P>& traversal) : traversal_(traversal) {}
  Facts(const Facts&) = delete;
  Facts& operator=(const Facts&) = delete;

  /// The fact about `node`, if it has one. Once the current run has stopped there is none, and nothing
  /// unfinished is kept.
  template <Analysis A>
  [[nodiscard]] std::optional<typename A::Value> of(const A& analysis, const P& node) {
    if constexpr (HasIdentity<P>) {
      if constexpr (!is_mutable) {
        if (jobs_.empty() && entries_.size() >= sweep_at_) sweep();
      }
      Entry& entry = read(node);
      FactOf<A>& fact = fact_in(entry, analysis);
      if (fact.state == State::unknown && !waiting_) compute({&entry, &fact});
      return fact.value;
    } else {
      Context* context = Context::current();
      if (context != nullptr && !(context->poll() && context->check_stack())) return std::nullopt;
      return analysis(node, *this);
    }
  }

  /// The traversal by which a definition reads a node.
  [[nodiscard]] Traversal<P>& traversal() const { return traversal_; }
  /// A child, for a definition to look at: if that is invalidated, so is the fact being computed.
  [[nodiscard]] P child(const P& node, std::size_t index) {
    P found = traversal_.child(node, index);
    depend_on(found);
    return found;
  }
  /// The same, for a node that a definition has reached in another way.
  void depend_on([[maybe_unused]] const P& node) {
    if constexpr (is_mutable) read(node);
  }

  /// Forgets the facts about a node that has changed or is about to be erased, and all that came from them.
  /// Not for a definition to call.
  void invalidate(const P& node) {
    for (std::vector<std::uint64_t> pending{identity_of(traversal_, node)}; !pending.empty();) {
      const auto gone = entries_.extract(pending.back());
      pending.pop_back();
      if constexpr (is_mutable) {
        if (gone) pending.insert(pending.end(), gone.mapped().readers.begin(), gone.mapped().readers.end());
      }
    }
  }

  /// The number of nodes that it holds.
  [[nodiscard]] std::size_t size() const { return entries_.size(); }

 private:
  static constexpr bool has_classes = requires(Traversal<P> & traversal, const P& node) {
    traversal.members(node);
  };
  static constexpr bool is_mutable = has_classes || requires { requires Traversal<P>::changes_in_place; };
  static constexpr int max_nesting = 16;
  static constexpr int max_revisions = 64;
  static constexpr int tries_of_a_wide_node = 4;

  enum class State : std::uint8_t { unknown, open, known, unsettled };
  struct Entry;

  struct Fact {
    virtual ~Fact() = default;
    /// Runs the definition. True if the fact of an e-class has changed.
    virtual bool update(Facts& facts, const P& node) = 0;
    /// The same analysis's fact about another node.
    virtual Fact& sibling(Entry& entry) const = 0;

    const void* type = nullptr;
    State state = State::unknown;
    bool holds_nodes = false;
    int revisions = 0;
  };

  struct Entry {
    explicit Entry(P held) : node(std::move(held)) {}

    P node;
    std::vector<std::unique_ptr<Fact>> facts;
    /// The nodes whose facts came from this one.
    std::conditional_t<is_mutable, std::unordered_set<std::uint64_t>, std::monostate> readers;
    bool is_recent = true;
  };

  template <class A>
  struct FactOf final : Fact {
    using Value = typename A::Value;

    explicit FactOf(const A& given) : analysis(given) {
      this->type = &detail::type_tag<A>;
      this->holds_nodes = std::is_same_v<Value, P> || requires { A::holds_nodes; };
    }
    bool update(Facts& facts, const P& node) override {
      constexpr bool merges = requires(const A& definition, const Value& one) { definition.merge(one, one); };
      std::optional<Value> found;
      facts.for_each_member(node, [&](const P& member) {
        if (found && !merges) return;
        std::optional<Value> next = analysis(member, facts);
        if constexpr (merges) {
          if (found && next) next = analysis.merge(*found, *next);
        }
        if (next) found = std::move(next);
      });
      if (facts.is_interrupted()) return false;
      if constexpr (has_classes) {
        if (found == value) return false;
      }
      value = std::move(found);
      return true;
    }
    Fact& sibling(Entry& entry) const override { return fact_in<A>(entry, analysis); }

    std::conditional_t<std::is_empty_v<A>, A, const A&> analysis;
    std::optional<Value> value;
  };

  struct Job {
    Entry* entry;
    Fact* fact;
    int tries = 0;
  };

  template <class A>
  static FactOf<A>& fact_in(Entry& entry, const A& analysis) {
    for (const std::unique_ptr<Fact>& fact : entry.facts) {
      if (fact->type != &detail::type_tag<A>) continue;
      auto& typed = static_cast<FactOf<A>&>(*fact);
      if (std::is_empty_v<A> || &typed.analysis == &analysis) return typed;
    }
    return static_cast<FactOf<A>&>(*entry.facts.emplace_back(std::make_unique<FactOf<A>>(analysis)));
  }

  Entry& read(const P& node) {
    Entry& entry = entries_.try_emplace(identity_of(traversal_, node), node).first->second;
    entry.is_recent = true;
    if constexpr (is_mutable) {
      if (reader_ != nullptr) entry.readers.insert(identity_of(traversal_, reader_->node));
    }
    return entry;
  }

  template <class Visit>
  void for_each_member(const P& node, const Visit& visit) {
    if constexpr (has_classes) {
      for (const P& member : traversal_.members(node)) visit(member);
    } else {
      visit(node);
    }
  }

  bool is_interrupted() {
    if (Context* context = Context::current(); context != nullptr && !context->poll()) waiting_ = true;
    return waiting_;
  }

  /// Definitions call each other up to `max_nesting`. Then they all return, and leave their jobs on the
  /// stack.
  void compute(Job job) {
    jobs_.push_back(job);
    if (nesting_ == 0) return finish_jobs();
    waiting_ = nesting_ == max_nesting;
    if (!waiting_) try_top_job();
  }

  void try_top_job() {
    const Job job = jobs_.back();
    if (job.fact->state == State::unknown || job.fact->state == State::open) {
      const detail::Override<int> deeper(nesting_, nesting_ + 1);
      const detail::Override<Entry*> reading(reader_, job.entry);
      job.fact->state = State::open;
      const bool changed = job.fact->update(*this, job.entry->node);
      if (waiting_) return;
      job.fact->state = State::known;
      if (changed) unsettle_readers(*job.entry);
    }
    jobs_.pop_back();
  }

  void finish_jobs() {
    const auto abandon = [](Facts* self) {
      for (const Job& job : self->jobs_) job.fact->state = State::unknown;
      for (const Job& job : self->unsettled_) job.fact->state = State::unknown;
      self->jobs_.clear();
      self->unsettled_.clear();
      self->waiting_ = false;
    };
    const std::unique_ptr<Facts, decltype(abandon)> after_a_stop_or_exception(this, abandon);
    Context* context = Context::current();
    for (const Fact* awaited = nullptr; !jobs_.empty();) {
      if (context != nullptr && jobs_.size() > context->max_depth()) {
        context->stop(StopReason::depth, "an analysis goes deeper than the run's max_depth");
      }
      if (context != nullptr && context->stopped()) return;
      waiting_ = false;
      // Or a wide node would start again for each of its deep children.
      if (++jobs_.back().tries == tries_of_a_wide_node) queue_children(jobs_.back().entry->node, *awaited);
      awaited = jobs_.back().fact;
      try_top_job();
      if (!jobs_.empty() || unsettled_.empty()) continue;
      jobs_.push_back(unsettled_.front());
      unsettled_.pop_front();
      jobs_.back().fact->state = State::unknown;
    }
  }

  void queue_children(const P& node, const Fact& like) {
    for_each_member(node, [&](const P& member) {
      for (std::size_t i = traversal_.arity(member); i-- > 0;) {
        Entry& entry = read(traversal_.child(member, i));
        if (Fact& fact = like.sibling(entry); fact.state == State::unknown) jobs_.push_back({&entry, &fact});
      }
    });
  }

  /// A reader that is finished already has read the fact too early, by way of a cycle.
  void unsettle_readers([[maybe_unused]] const Entry& entry) {
    if constexpr (has_classes) {
      for (const std::uint64_t identity : entry.readers) {
        const auto reader = entries_.find(identity);
        if (reader == entries_.end()) continue;
        for (const std::unique_ptr<Fact>& fact : reader->second.facts) {
          if (fact->state != State::known || fact->revisions == max_revisions) continue;
          ++fact->revisions;
          fact->state = State::unsettled;
          unsettled_.push_back({&reader->second, fact.get()});
        }
      }
    }
  }

  void sweep() {
    std::vector<P> dying;
    for (auto next = entries_.begin(); next != entries_.end();) {
      Entry& entry = next->second;
      bool is_dead = !std::exchange(entry.is_recent, false);
      if (is_dead) std::erase_if(entry.facts, [](const auto& fact) { return fact->holds_nodes; });
      if constexpr (HasSharingTest<P>) is_dead = !traversal_.is_shared(entry.node);
      if (is_dead) dying.push_back(std::move(entry.node));
      next = is_dead ? entries_.erase(next) : std::next(next);
    }
    if constexpr (HasSharingTest<P>) release(dying);
    sweep_at_ = std::max(sweep_at_, 2 * entries_.size());
  }

  /// Lets go of these nodes, and of all that only they and the store hold.
  void release(std::vector<P>& dying) {
    while (!dying.empty()) {
      if (const auto held = entries_.find(identity_of(traversal_, dying.back())); held != entries_.end()) {
        dying.pop_back();
        if (traversal_.is_shared(held->second.node)) continue;
        dying.push_back(std::move(held->second.node));
        entries_.erase(held);
      }
      const P node = std::move(dying.back());
      dying.pop_back();
      if (traversal_.is_shared(node)) continue;
      for (std::size_t i = traversal_.arity(node); i-- > 0;) dying.push_back(traversal_.child(node, i));
    }
  }

  Traversal<P>& traversal_;
  std::unordered_map<std::uint64_t, Entry> entries_;
  std::vector<Job> jobs_;
  std::deque<Job> unsettled_;
  Entry* reader_ = nullptr;
  std::size_t sweep_at_ = 64;
  int nesting_ = 0;
  bool waiting_ = false;
};

/// A fact, from the `Facts<P>` in `RunOptions::state` if there is one, or else from a store that lasts as
/// long as this thread's run. Outside any run, it makes one. A `Traversal` that holds state needs the former.
template <Analysis A, class P>
[[nodiscard]] std::optional<typename A::Value> fact_of(const A& analysis, const P& node) {
  Context* context = Context::current();
  if (context == nullptr) {
    return detail::RunScope::in_new_context([&](Context& /*made*/) { return fact_of(analysis, node); });
  }
  if constexpr (std::is_empty_v<Traversal<P>>) {
    if (context->find_state<Facts<P>>() == nullptr) return context->local<Facts<P>>().of(analysis, node);
  }
  return context->state<Facts<P>>().of(analysis, node);
}

/// The number of nodes when all sharing is unfolded, exact however large. Of an e-class, the least.
struct TreeSize {
  /// A natural number of any size.
  struct Value {
    /// Its digits in base 2^32, least first.
    std::vector<std::uint32_t> digits;

    /// Adds `other`.
    Value& operator+=(const Value& other) {
      digits.resize(std::max(digits.size(), other.digits.size()));
      std::uint64_t carry = 0;
      for (std::size_t i = 0; i < digits.size(); ++i, carry >>= 32U) {
        carry += std::uint64_t{digits[i]} + (i < other.digits.size() ? other.digits[i] : 0);
        digits[i] = static_cast<std::uint32_t>(carry);
      }
      if (carry != 0) digits.push_back(1);
      return *this;
    }
    /// Whether they are the same number.
    friend bool operator==(const Value&, const Value&) = default;
    /// Whether `a` is the smaller number.
    friend bool operator<(const Value& a, const Value& b) {
      if (a.digits.size() != b.digits.size()) return a.digits.size() < b.digits.size();
      return std::lexicographical_compare(a.digits.rbegin(), a.digits.rend(), b.digits.rbegin(),
                                          b.digits.rend());
    }
  };

  /// The size of `node`, from those of its children.
  template <class P>
  std::optional<Value> operator()(const P& node, Facts<P>& facts) const {
    if constexpr (HasSize<P>) {
      // A traversal's own count may stop at the greatest that 32 bits hold.
      const std::size_t size = facts.traversal().size(node);
      if (size < UINT32_MAX) return Value{{static_cast<std::uint32_t>(size)}};
    }
    Value size{{1}};
    for (std::size_t i = facts.traversal().arity(node); i-- > 0;) {
      const std::optional<Value> below = facts.of(*this, facts.child(node, i));
      if (!below) return std::nullopt;
      size += *below;
    }
    return size;
  }
  /// The size of an e-class: the smaller of two.
  static Value merge(const Value& a, const Value& b) { return b < a ? b : a; }
};

}  // namespace hoist
