#pragma once

#include <string>

#include "hoist/loops/ir.hpp"

namespace hoist::loops::detail {

[[nodiscard]] std::string c_type(const Type& type);
[[nodiscard]] std::string c_expression(const Node& node);

}  // namespace hoist::loops::detail
