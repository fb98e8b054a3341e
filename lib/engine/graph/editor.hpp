#pragma once

#include <cstdint>
#include <optional>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "erasure_log.hpp"
#include "hoist/graph/rule.hpp"
#include "readings.hpp"

namespace hoist::graph {

/// Makes all changes to a graph, keeps use counts and facts current, and can take changes back.
///
/// While a transaction is open, an erased operation is only buried: it stays in the IR, and is hidden from
/// everything that asks the editor. So an adapter needs nothing for undoing.
class Editor {
 public:
  explicit Editor(Ir& ir) : ir_(ir), traversal_{ir} {}

  [[nodiscard]] Ir& ir() const { return ir_; }
  [[nodiscard]] Facts<Value>& facts() { return facts_ ? *facts_ : facts_.emplace(traversal_); }
  [[nodiscard]] Readings& readings() { return readings_; }

  [[nodiscard]] std::vector<Op> operations();
  [[nodiscard]] std::vector<Use> uses(Value value);
  [[nodiscard]] std::size_t use_count(Value value);
  /// From now on, a value's facts are forgotten when its use count changes.
  void let_facts_read_counts() { facts_read_counts_ = true; }
  /// The use count, or at least `most` if it is that or more.
  [[nodiscard]] std::size_t count_uses(Value value, std::size_t most);

  /// The IR may hand out an erased operation's address again, so whoever keeps an `Op` keeps this too.
  [[nodiscard]] std::uint64_t now() const { return erasures_; }
  /// Call it when no `Op` is kept any more.
  void forget_erasures() { erased_at_.clear(); }
  [[nodiscard]] bool was_erased_since(Op op, std::uint64_t time) const {
    return time != erasures_ && erased_at_.time_of(op) > time;
  }

  /// What has happened since `start_step`.
  struct Edits {
    /// When it began. Any of these operations may have been erased since.
    std::uint64_t time = 0;
    std::vector<Op> created;
    std::vector<Op> modified;
    std::vector<Op> erased;
    /// The only user that an erased operation's operand has left.
    std::vector<Op> last_users;
  };
  [[nodiscard]] const Edits& edits() const { return edits_; }
  void start_step();
  /// The number of steps that stand.
  [[nodiscard]] std::uint64_t steps() const { return steps_; }
  /// How many more operations have been created than erased.
  [[nodiscard]] std::int64_t growth() const { return growth_; }

  /// Takes in an operation that the IR has just created.
  void adopt(Op op);
  /// Erases one that has not been taken in.
  void discard(Op op);
  void replace(Value from, Value to);
  [[nodiscard]] bool is_dead(Op op);
  /// Erases those that are dead, and then what only they used.
  void erase_if_dead(std::span<const Op> candidates);
  /// The operations that use a phi, directly or not, if they are few and nothing else uses them.
  [[nodiscard]] std::vector<Op> dead_cycle_through(Op phi);
  /// Call `erase_if_dead` next, for what they used.
  void erase_together(std::span<const Op> ops);

  /// `erase_if_dead` leaves these.
  std::span<const Op> spared;

  /// The changes made while it lives are kept, unless `undo` is called.
  class Transaction {
   public:
    explicit Transaction(Editor& editor)
        : editor_(editor), length_(editor.journal_.size()), steps_(editor.steps_), growth_(editor.growth_) {
      ++editor.open_transactions_;
    }
    Transaction(const Transaction&) = delete;
    Transaction& operator=(const Transaction&) = delete;
    ~Transaction() {
      if (--editor_.open_transactions_ == 0) editor_.commit();
    }
    void undo();

   private:
    Editor& editor_;
    std::size_t length_;
    std::uint64_t steps_;
    std::int64_t growth_;
  };

 private:
  struct Entry {
    enum class Kind : std::uint8_t { created, set_operand, replaced, buried, buried_with_parent };
    Kind kind;
    Use use = {};
    Value from = {};
    Value to = {};
  };

  [[nodiscard]] bool is_buried(Op op) const { return !buried_.empty() && buried_.contains(op); }
  void note_uses(Value value, std::ptrdiff_t change);
  void forget_results(Op op);
  void release(Op op, Entry::Kind kind);
  void commit();

  Ir& ir_;
  Traversal<Value> traversal_;
  std::optional<Facts<Value>> facts_;
  bool facts_read_counts_ = false;
  /// Counting a long list of uses at each question would be quadratic.
  std::unordered_map<Value, std::size_t> large_counts_;

  std::uint64_t steps_ = 0;
  std::int64_t growth_ = 0;
  std::uint64_t erasures_ = 0;
  ErasureLog erased_at_;
  Readings readings_;
  Edits edits_;

  int open_transactions_ = 0;
  std::vector<Entry> journal_;
  std::unordered_set<Op> buried_;

  /// Operations that may have become dead, each with the time when it was known to be there.
  std::vector<std::pair<Op, std::uint64_t>> released_;
  std::vector<Use> few_uses_;
};

}  // namespace hoist::graph
