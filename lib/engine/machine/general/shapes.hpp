#pragma once

#include <cstdint>
#include <map>
#include <utility>
#include <vector>

#include "cells.hpp"
#include "hoist/match/detail/skeleton.hpp"

namespace hoist::pack::general {

using cells::Value;
using engine::Shape;

/// What `?c:int` asks for.
inline constexpr Shape any_integer{static_cast<std::uint32_t>(term::Kind::integer), true, 0};

/// Numbers the shapes that a program tests or builds, in order of first mention, so that its code is the same
/// in every process.
class Shapes {
 public:
  static constexpr std::size_t most = 1U << 16U;

  Shapes();

  std::uint32_t add(const Shape& shape);
  [[nodiscard]] std::size_t size() const { return all_.size(); }
  [[nodiscard]] const Shape& operator[](std::uint32_t number) const { return all_[number]; }

  /// The number for a node that is no number.
  [[nodiscard]] std::uint32_t of(std::uint32_t head, std::size_t arity) const {
    if (head >= by_head_.size()) return cells::unknown_shape;
    std::uint32_t found = cells::unknown_shape;
    for (const auto& [shape, number] : by_head_[head]) {
      if (shape.any_arity) {
        found = number;
      } else if (shape.detail == arity) {
        return number;
      }
    }
    return found;
  }
  [[nodiscard]] std::uint32_t of(const Term& node) const;
  /// The numbers of all nodes that pass a test of this shape.
  [[nodiscard]] std::vector<std::uint32_t> passing(const Shape& shape) const;

 private:
  std::vector<Shape> all_{Shape()};
  std::map<Shape, std::uint32_t> numbers_;
  std::vector<std::vector<std::pair<Shape, std::uint32_t>>> by_head_;
};

}  // namespace hoist::pack::general
