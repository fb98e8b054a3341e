#pragma once

#include <vector>

#include "graph.hpp"
#include "hoist/egraph/saturation.hpp"

namespace hoist::egraph {

/// Finds the steps between two terms that a saturation has made equal. It stands apart from the e-graph,
/// which is the same whether a run is traced or not: it only hears of each application that united two
/// classes, as an equation between two terms, and later closes those under congruence again.
class Explainer {
 public:
  explicit Explainer(Operators& operators) : terms_(operators) {}

  /// Holds the sides of equations. Nothing in it is ever united, so each id is one term.
  [[nodiscard]] Graph& terms() { return terms_; }
  /// `rule` gives `to` from `from`. It may rest on what was noted in earlier epochs.
  void note(Name rule, Id from, Id to, Epoch epoch) { equations_.push_back({rule, from, to, epoch}); }

  /// The equations must make the terms equal.
  [[nodiscard]] std::vector<Move> explain(const Term& from, const Term& to, Pulse& pulse);

  /// With no rule, the two have one operator and equal children, or are two ways to write one term.
  struct Equation {
    Name rule;
    Id from;
    Id to;
    Epoch epoch = 0;
  };

 private:
  [[nodiscard]] std::vector<Equation> spellings_of_calls();
  /// The equations that first made the terms equal, congruences included. They form a forest.
  [[nodiscard]] std::vector<Equation> close(Id from, Id to, Pulse& pulse);

  Graph terms_;
  std::vector<Equation> equations_;
};

}  // namespace hoist::egraph
