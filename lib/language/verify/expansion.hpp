#pragma once

#include "generator.hpp"
#include "hoist/pack/syntax.hpp"

namespace hoist::pack::soundness {

struct Expansion {
  Term left;
  /// Only for its types: it has the same runs and samples.
  Term right;
};

/// One of the shapes that a rule's left side stands for: see `schema_of_pattern`.
[[nodiscard]] Expansion expand(const Definition& rule, Random& random, std::size_t depth);

}  // namespace hoist::pack::soundness
