#pragma once

#include "hoist/match/detail/search.hpp"

namespace hoist::pack::matching {

/// Matches an operator that has laws. At the root, an associative one may leave operands over.
bool match_operands(Search& search, const Pattern& operation, const Term& subject, bool is_root, Next next);

}  // namespace hoist::pack::matching
