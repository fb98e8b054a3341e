#pragma once

#include <deque>
#include <utility>
#include <vector>

#include "hoist/match/clauses.hpp"
#include "representatives.hpp"

namespace hoist::egraph {

class ClassSubject;

/// The facts of a pack's analyses for each class: those of its members, merged. Each is computed when it is
/// asked for, at most once in an iteration. Round a cycle, a class gives what is known of it so far, and the
/// next iteration goes on from there.
class ClassFacts {
 public:
  struct Known {
    /// Null if there is none.
    Term value = {};
    /// For explanations: the term, in the explainer's graph, that last added to the value.
    Id witness = no_id;
    Epoch computed = 0;
  };

  ClassFacts(ClassSubject& subject, const Snapshot& snapshot, const Representatives& representatives,
             bool finds_witnesses)
      : subject_(subject),
        snapshot_(snapshot),
        representatives_(representatives),
        finds_witnesses_(finds_witnesses) {}

  /// Follows the snapshot, which has just been taken of this graph.
  void update(const Graph& graph);
  [[nodiscard]] Known of(const pack::Clauses& analysis, Id owner);
  /// Whether a fact has changed since `update`.
  [[nodiscard]] bool have_changed() const { return have_changed_; }

 private:
  struct Table {
    const pack::Clauses* analysis;
    /// How many levels its patterns have.
    std::uint32_t depth;
    std::vector<Known> facts;
  };

  Table& table_of(const pack::Clauses& analysis);
  /// Whether the member has a fact.
  bool learn_from(const Member& member, Table& table);

  ClassSubject& subject_;
  const Snapshot& snapshot_;
  const Representatives& representatives_;
  bool finds_witnesses_;
  std::deque<Table> tables_;
  bool have_changed_ = false;
};

}  // namespace hoist::egraph
