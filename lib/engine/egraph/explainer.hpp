#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "graph.hpp"
#include "hoist/egraph/saturation.hpp"
#include "prepared_rule.hpp"

namespace hoist::egraph {

/// Finds the steps between two terms that a saturation has made equal. It stands apart from the e-graph,
/// which is the same whether a run is traced or not: it only hears of each application that united two
/// classes, as an equation between two terms, and later closes those under congruence again.
class Explainer {
 public:
  using EvidenceId = std::uint32_t;
  static constexpr EvidenceId no_evidence = ~EvidenceId{0};

  /// What a fact of a class rests on, beside the one term that stands for the class.
  struct Evidence {
    std::vector<std::pair<Id, Id>> equal_terms = {};
    std::vector<EvidenceId> earlier = {};
  };

  /// With no rule, the two have one operator and equal children, or are two ways to write one term.
  struct Equation {
    const PreparedRule* rule;
    Id from;
    Id to;
    Epoch epoch = 0;
    EvidenceId evidence = no_evidence;
    /// Set if the two terms are the sides of this rule, node for node, over the terms of its variables.
    const CutRule* sides = nullptr;
  };

  explicit Explainer(Operators& operators) : terms_(operators) {}
  Explainer(const Explainer&) = delete;
  Explainer& operator=(const Explainer&) = delete;

  /// Holds the sides of equations. Nothing in it is ever united, so each id is one term.
  [[nodiscard]] Graph& terms() { return terms_; }
  /// The rule gives `to` from `from`. That may rest on what was noted in earlier epochs.
  void note(const Equation& equation) { equations_.push_back(equation); }
  /// Whether its rule gives the one term from the other, with no evidence.
  [[nodiscard]] bool is_instance(const Equation& equation);
  [[nodiscard]] const Term& term(Id id) { return term_of_(id); }
  [[nodiscard]] const Evidence& evidence(EvidenceId id) const { return evidence_[id]; }
  /// `no_evidence` if it says nothing.
  [[nodiscard]] EvidenceId add(Evidence evidence);

  /// The equations must make the terms equal.
  [[nodiscard]] std::vector<Move> explain(const Term& from, const Term& to, Pulse& pulse);

 private:
  [[nodiscard]] std::vector<Equation> spellings_of_calls();
  /// The equations that first made the terms equal, congruences included. They form a forest.
  [[nodiscard]] std::vector<Equation> close(Id from, Id to, Pulse& pulse);

  Graph terms_;
  TermMaker term_of_{terms_};
  std::vector<Equation> equations_;
  std::vector<Evidence> evidence_;
};

}  // namespace hoist::egraph
