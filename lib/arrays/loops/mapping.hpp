#pragma once

#include "hoist/loops/passes.hpp"
#include "hoist/match/mapping.hpp"

namespace hoist::loops::detail {

/// What the nodes are called in packs.
[[nodiscard]] const pack::Mapping<Node>& node_mapping();

}  // namespace hoist::loops::detail
