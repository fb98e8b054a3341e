#pragma once

#include <cstdint>
#include <vector>

#include "explainer.hpp"

namespace hoist::egraph {

/// An equation, as it is passed on the way from one term to another.
struct Hop {
  const Explainer::Equation* equation;
  Id from;
  Id to;
  bool is_backwards;
};

/// The equations that first made terms equal. The path between two terms uses only those that were there when
/// the two became equal. So the paths that explain a congruence on it are older than that congruence, and
/// explaining comes to an end.
class Forest {
 public:
  Forest(Id size, std::vector<Explainer::Equation> edges);

  /// The terms must be of one tree.
  [[nodiscard]] std::vector<Hop> path(Id from, Id to) const;

 private:
  struct Place {
    std::uint32_t edge = no_id;
    std::uint32_t depth = 0;
  };

  [[nodiscard]] Id other_end(std::uint32_t edge, Id end) const {
    return edges_[edge].from == end ? edges_[edge].to : edges_[edge].from;
  }

  std::vector<Explainer::Equation> edges_;
  std::vector<Place> places_;
};

}  // namespace hoist::egraph
