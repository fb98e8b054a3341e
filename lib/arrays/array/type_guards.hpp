#pragma once

#include "hoist/pack/registry.hpp"

namespace hoist::array::detail {

/// Replaces the standard `keepsTypeBeside` by one that knows the types of array programs.
void register_type_guards(pack::Registry& registry);

}  // namespace hoist::array::detail
