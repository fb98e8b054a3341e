#pragma once

#include "hoist/pack/registry.hpp"

namespace hoist::graph {

/// The strategy `greedy`, which on a term is `innermost`, and the rules `foldConstants` and `shareEqual`.
void register_natives(pack::Registry& registry);

}  // namespace hoist::graph
