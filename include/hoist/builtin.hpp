#pragma once

#include "hoist/pack/library.hpp"
#include "hoist/pack/registry.hpp"

namespace hoist::builtin {

/// The built-in packs, and the rules, strategies and conditions that they take from C++. Add your own to
/// it, and give it to a `pack::Library`. Nothing is parsed here.
[[nodiscard]] pack::Registry registry();

}  // namespace hoist::builtin
