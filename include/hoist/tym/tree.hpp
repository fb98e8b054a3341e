#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string_view>

#include <hoist/core/traversal.hpp>
#include <hoist/trace/codec.hpp>

namespace hoist::tym {

struct Node;
/// A typed program, or a part of one. It is immutable and opaque; strategies can walk it, and traces show it.
using Tree = std::shared_ptr<const Node>;

}  // namespace hoist::tym

template <>
struct hoist::Traversal<hoist::tym::Tree> {
  static std::size_t arity(const tym::Tree& tree);
  static const tym::Tree& child(const tym::Tree& tree, std::size_t position);
  static tym::Tree rebuild(const tym::Tree& tree, std::span<tym::Tree> children);
  static const void* identity(const tym::Tree& tree) { return tree.get(); }
};

template <>
struct hoist::trace::Codec<hoist::tym::Tree> {
  static constexpr std::string_view name = "tym";
  static Form describe(const tym::Tree& tree);
};
