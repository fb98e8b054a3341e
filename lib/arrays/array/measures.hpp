#pragma once

// What a schedule measures of a program before it chooses: ranks, the width of numbers, strides and work.

#include "hoist/term/term.hpp"

namespace hoist::pack {
class Registry;
}

namespace hoist::array::detail {

/// 8 if the program that holds `part` declares a parameter with `f64` in it, and else 4.
[[nodiscard]] int scalar_bytes(const Term& part);

void register_measures(pack::Registry& registry);

}  // namespace hoist::array::detail
