#pragma once

#include <algorithm>
#include <array>
#include <string_view>

namespace hoist::pack::matching {

/// Whether the standard function of this name holds only for a term with no children.
[[nodiscard]] inline bool is_leaf_test(std::string_view name) {
  constexpr std::array<std::string_view, 7> names{"isInt",    "isFloat",    "isNumber", "isString",
                                                  "isSymbol", "isVariable", "isAtom"};
  return std::ranges::find(names, name) != names.end();
}

}  // namespace hoist::pack::matching
