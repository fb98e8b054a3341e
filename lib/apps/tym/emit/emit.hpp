#pragma once

#include <set>

#include "node.hpp"

namespace hoist::tym {

/// The whole source of an oct-file that defines the `exported` functions. `file` is named in `#line`.
[[nodiscard]] std::string emit(const Tree& program, const std::set<std::string>& exported,
                               const std::string& file);

}  // namespace hoist::tym
