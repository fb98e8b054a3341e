#pragma once

#include <optional>
#include <string_view>

#include "hoist/loops/passes.hpp"

namespace hoist::loops::detail {

/// The native rule of the pack `loops` that has this name.
[[nodiscard]] std::optional<Strategy<Node>> native_rule(std::string_view name, int vector_bits);

}  // namespace hoist::loops::detail
