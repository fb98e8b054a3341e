#pragma once

#include <optional>

#include "program.hpp"

namespace hoist::pack::engine {

/// A function that only picks a constant or an argument, by which leaves or small numerals it is given, as a
/// table. Its callers then need no call, and no branch that depends on the data. Nothing for other functions.
[[nodiscard]] std::optional<Lookup> tabulate(const Procedure& procedure, const Tags& tags);

}  // namespace hoist::pack::engine
