#pragma once

// Choosing the cheapest term of each class of a rebuilt graph.

#include <cstdint>
#include <unordered_map>
#include <vector>

#include "graph.hpp"
#include "hoist/egraph/saturation.hpp"

namespace hoist::egraph {

struct Smallest {
  std::uint32_t size = ~std::uint32_t{0};
  Id node = no_id;
};

/// For each class, the root of its smallest term. Among equals, a constant wins.
[[nodiscard]] LargeVector<Smallest> smallest_nodes(const Graph& graph, Pulse& pulse);

/// A term and its cost. Of two that cost the same, the smaller is the cheaper; no term is dearer than any.
struct Priced {
  Term term = {};
  double cost = 0;

  [[nodiscard]] bool is_cheaper_than(const Priced& other) const {
    return term &&
           (!other.term || cost < other.cost || (cost == other.cost && term.size() < other.term.size()));
  }
};

/// The cheapest term that has been offered for each class.
class Offers {
 public:
  explicit Offers(Id size) : best_(size), improvements_(size) {}

  [[nodiscard]] const Priced& operator[](Id owner) const { return best_[owner]; }
  /// Whether it is taken.
  bool offer(Id owner, Priced priced) {
    if (improvements_[owner] == most_improvements || !priced.is_cheaper_than(best_[owner])) return false;
    best_[owner] = std::move(priced);
    ++improvements_[owner];
    return true;
  }

 private:
  /// A cost by which a term may be cheaper than its own part could fall for ever round a cycle.
  static constexpr std::uint16_t most_improvements = 1000;

  std::vector<Priced> best_;
  std::vector<std::uint16_t> improvements_;
};

/// Works out costs, once for each distinct subterm.
class Pricer {
 public:
  /// An empty cost counts nodes. Both must outlive it.
  Pricer(const Cost& cost, Pulse& pulse) : cost_(cost), pulse_(pulse) {}

  [[nodiscard]] Priced operator()(const Term& term);
  /// Each distinct subterm pays once for what it adds to the costs of its children.
  [[nodiscard]] Priced shared(const Term& term);
  /// What the root adds to the costs of its children.
  [[nodiscard]] double own_cost(const Term& term);

 private:
  const Cost& cost_;
  Pulse& pulse_;
  std::unordered_map<Term, double> known_;
};

/// For each class, the cheapest term among those whose children are the cheapest of their classes.
[[nodiscard]] Offers cheapest_terms(const Graph& graph, const Cost& cost, Pulse& pulse);

/// A term of the class `root` that is cheap if shared subterms count once. The best is NP-hard to find, so
/// this starts from the cheapest tree, and changes one class at a time while that helps.
[[nodiscard]] Term cheapest_with_sharing(Graph& graph, Id root, const Cost& cost, Pulse& pulse);

}  // namespace hoist::egraph
