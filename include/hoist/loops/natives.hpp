#pragma once

namespace hoist::pack {
class Registry;
}

namespace hoist::loops {

/// Adds the names of the native rules that the pack `loops` declares. They rewrite `Node`s, through `passes`,
/// and so fail on every term.
void register_natives(pack::Registry& registry);

}  // namespace hoist::loops
