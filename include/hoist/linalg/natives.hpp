#pragma once

namespace hoist::pack {
class Registry;
}

namespace hoist::linalg {

/// Adds the rules and conditions that the pack `linalg` takes from C++. They call no BLAS, so a program
/// that uses nothing else of this layer does not load one.
void register_natives(pack::Registry& registry);

}  // namespace hoist::linalg
