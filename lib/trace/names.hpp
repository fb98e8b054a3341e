#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include <hoist/trace/detail/id_table.hpp>

namespace hoist::trace::detail {

/// The index of `name` in `names`, to which it is added if new. `table` belongs with `names`.
inline std::uint32_t intern_name(std::string_view name, std::vector<std::string>& names, IdTable& table) {
  const auto fresh = static_cast<std::uint32_t>(names.size());
  const std::uint32_t id = table.intern(std::hash<std::string_view>()(name), fresh,
                                        [&](std::uint32_t known) { return names[known] == name; });
  if (id == fresh) names.emplace_back(name);
  return id;
}

}  // namespace hoist::trace::detail
