#pragma once

#include <optional>

#include "hoist/match/detail/compiled_rule.hpp"
#include "hoist/match/near_miss.hpp"
#include "hoist/match/subject.hpp"

namespace hoist::pack {

/// Why a rule does not match at one node of a program that is no term. Nothing if it does, or if the node
/// has another symbol than the pattern's root. The result has no site.
[[nodiscard]] std::optional<NearMiss> near_miss_at(const matching::CompiledRule& rule, Subject& subject,
                                                   Subject::Node node);

}  // namespace hoist::pack
