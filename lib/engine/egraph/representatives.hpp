#pragma once

#include <unordered_map>
#include <vector>

#include "snapshot.hpp"

namespace hoist::egraph {

/// The smallest term of each class of a snapshot. It is what a condition sees of a variable.
class Representatives {
 public:
  Representatives(const Graph& graph, const Snapshot& snapshot) : graph_(graph), snapshot_(snapshot) {}

  /// Follows the snapshot, which has just been taken.
  void update(Pulse& pulse);

  [[nodiscard]] const Member& member(Id owner) const { return snapshot_.all()[positions_[owner]]; }
  [[nodiscard]] const Term& term(Id owner);
  /// The same term, in an explainer's graph.
  [[nodiscard]] Id ground(Id owner, Graph& terms);
  /// When the class last got another member as the root of that term, or another fact.
  [[nodiscard]] Epoch changed(Id owner) const { return choices_[owner].since; }
  void note_new_fact(Id owner) { choices_[owner].since = snapshot_.epoch(); }
  /// The class for which `term` gave this very node, or `no_id`.
  [[nodiscard]] Id class_of(const Term& term);

  /// Visits each class after those of its smallest term.
  template <class Visit>
  void for_each_class_upwards(const Visit& visit) const {
    Bits is_done(snapshot_.size());
    const auto was_visited = [&](Id owner) { return is_done[owner]; };
    const auto finish = [&](Id owner) {
      visit(owner);
      is_done.set(owner);
    };
    for (Id owner = 0; owner < snapshot_.size(); ++owner) {
      if (is_done[owner] || snapshot_.members(owner).empty()) continue;
      if (std::ranges::all_of(snapshot_.children(member(owner)), was_visited)) {
        finish(owner);
      } else {
        fill(owner, was_visited, finish);
      }
    }
  }

 private:
  template <class IsDone, class Finish>
  void fill(Id root, const IsDone& is_done, const Finish& finish) const {
    in_post_order(
        root, is_done, [this](Id owner) { return snapshot_.children(member(owner)); }, finish);
  }

  struct Choice {
    Id node = no_id;
    Epoch since = 0;
  };

  const Graph& graph_;
  const Snapshot& snapshot_;
  std::vector<std::uint32_t> positions_;
  std::vector<Choice> choices_;

  // These are filled on demand.
  std::vector<Term> terms_;
  std::vector<Id> grounds_;
  std::vector<Id> unlisted_;
  std::unordered_map<const void*, Id> classes_;
};

}  // namespace hoist::egraph
