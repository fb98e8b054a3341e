#pragma once

#include <cstddef>
#include <functional>
#include <utility>

namespace hoist::term::detail {

struct PairHash {
  template <class First, class Second>
  std::size_t operator()(const std::pair<First, Second>& pair) const noexcept {
    return std::hash<First>()(pair.first) * 31 + std::hash<Second>()(pair.second);
  }
};

}  // namespace hoist::term::detail
