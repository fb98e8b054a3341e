#pragma once

#include <cstddef>
#include <string_view>
#include <type_traits>

namespace hoist::detail {

/// Calls `use(value, name)` for each name that the user's `enum_names(T)` lists, if there is such a function.
/// It lists names for 0, 1, ..., or pairs of a value and its name.
template <class T, class Use>
void for_each_enum_name([[maybe_unused]] const Use& use) {
  if constexpr (requires(T value) { enum_names(value); }) {
    [[maybe_unused]] std::size_t position = 0;
    for (const auto& entry : enum_names(T{})) {
      if constexpr (std::is_convertible_v<decltype(entry), std::string_view>) {
        use(static_cast<T>(position++), std::string_view(entry));
      } else {
        use(entry.first, std::string_view(entry.second));
      }
    }
  }
}

}  // namespace hoist::detail
