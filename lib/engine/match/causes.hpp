#pragma once

#include <string>
#include <vector>

#include "hoist/match/detail/compiled_rule.hpp"
#include "hoist/match/near_miss.hpp"

namespace hoist::pack::matching {

/// Tries the rule again, and follows the call that makes it fail to its innermost cause: the lines of
/// `NearMiss::causes`. Needs an ambient run.
[[nodiscard]] std::vector<std::string> find_causes(const CompiledRule& rule, const Site& site);

}  // namespace hoist::pack::matching
