#pragma once

#include "hoist/match/near_miss.hpp"
#include "search.hpp"

namespace hoist::pack::matching {

/// Puts an obstacle into words: fills in all of `miss` but its site, which it reads, and its score.
void explain(const CompiledRule& rule, const Obstacle& obstacle, NearMiss& miss);

}  // namespace hoist::pack::matching
