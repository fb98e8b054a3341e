#pragma once

// The types, functions and macros that a generated file defines for its own use.

#include <string>
#include <string_view>
#include <vector>

#include "hoist/loops/ir.hpp"

namespace hoist::loops::detail {

/// What comparing two vectors of this type gives: integers as wide as its lanes, each 0 or -1.
[[nodiscard]] Type mask_type(const Type& vector);

/// A call of the helper for this operation and type. `fma` takes floats and their vectors. The others take
/// only vectors: `min`, `max`, `select` (a mask first), `fabs` and `sqrt` of floats, and `exp` of `float`s.
[[nodiscard]] Node helper_call(std::string_view operation, std::vector<Node> arguments, const Type& type);

/// The directives and definitions that the nodes of a file need, each after those that it uses.
[[nodiscard]] std::vector<std::string> helpers_of(const Node& file);

}  // namespace hoist::loops::detail
