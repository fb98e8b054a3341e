#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "changes.hpp"
#include "explainer.hpp"
#include "hoist/match/clauses.hpp"

namespace hoist::egraph {

class ClassSubject;

/// The facts of a pack's analyses for each class: those of its members, merged. A new class starts with the
/// fact of its smallest term, and a member is looked at again whenever something that it can see has changed.
class ClassFacts {
 public:
  struct Known {
    /// Null if there is none.
    Term value = {};
    /// For explanations: the term, in the explainer's graph, that last added to the value, and what that
    /// rests on.
    Id witness = no_id;
    Explainer::EvidenceId evidence = Explainer::no_evidence;
  };

  ClassFacts(ClassSubject& subject, const Snapshot& snapshot, Representatives& representatives,
             Explainer* explainer)
      : subject_(subject), snapshot_(snapshot), representatives_(representatives), explainer_(explainer) {}

  /// Before the first `update`. With `is_reference`, every member is looked at in each.
  void keep(const pack::Clauses& analysis, bool is_reference);
  /// Follows the snapshot, which has just been taken of this graph.
  void update(const Graph& graph, Changes& changes, Pulse& pulse);
  /// Null for an analysis that is not kept.
  [[nodiscard]] const Known* of(const pack::Clauses& analysis, Id owner);
  /// Whether another `update` would change nothing.
  [[nodiscard]] bool are_settled() const { return are_settled_; }

 private:
  struct Table {
    const pack::Clauses* analysis;
    /// How many levels its patterns have.
    std::uint32_t depth;
    bool merges;
    std::vector<Known> facts = {};
    /// The classes whose smallest terms have been looked at.
    Bits is_begun = Bits();
  };

  void begin(Table& table, Id owner);
  /// Whether the fact of the member's class has changed.
  bool learn_from(const Member& member, Table& table);
  void note_witness(Known& known, pack::Subject::Node node, bool needs_earlier);

  ClassSubject& subject_;
  const Snapshot& snapshot_;
  Representatives& representatives_;
  Explainer* explainer_;
  std::vector<Table> tables_;
  bool is_reference_ = false;

  /// The member whose fact is being worked out.
  const Member* asking_ = nullptr;
  /// A member has asked about a class that is not its child, and so may miss a change until the next update.
  bool has_far_reads_ = false;
  bool has_changed_ = false;
  bool are_settled_ = true;
};

}  // namespace hoist::egraph
