#pragma once

#include <deque>
#include <optional>
#include <unordered_map>
#include <vector>

#include "egraph.hpp"
#include "extraction.hpp"
#include "hoist/match/detail/compiled_rule.hpp"

namespace hoist::egraph {

/// A pattern in which `contains(p)` stands for any term with a subterm that fits `p`, itself included. It is
/// cut at each `contains` into ordinary patterns, which the general matcher finds from the inside out.
class Sketch {
 public:
  /// Throws `support::InputError`.
  Sketch(const Term& source, support::Place place);
  Sketch(const Sketch&) = delete;
  Sketch& operator=(const Sketch&) = delete;

  /// The cheapest term of the class that fits, or null. The graph must be as its snapshot has it.
  [[nodiscard]] Term cheapest(Egraph& egraph, Id root, const Cost& cost) const;

 private:
  /// A pattern with no `contains` and no choice. Its right side lists its holes.
  struct Piece {
    pack::Rule rule;
    std::optional<pack::matching::CompiledRule> compiled;
    std::uint32_t depth = 0;
    /// For each hole, the part that it must contain, if any.
    std::vector<std::optional<std::size_t>> holes;
  };
  /// The whole sketch, or the argument of a `contains`: its alternatives.
  using Part = std::vector<const Piece*>;

  class Cutter;
  class Finder;

  std::size_t add_part(const Term& source);

  support::Place place_;
  std::deque<Piece> pieces_;
  /// Each comes after those that it contains.
  std::vector<Part> parts_;
  std::unordered_map<Term, std::size_t> part_numbers_;
};

}  // namespace hoist::egraph
