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

/// Lets strategies and traces walk a tym program.
template <>
struct hoist::Traversal<hoist::tym::Tree> {
  /// The number of children.
  static std::size_t arity(const tym::Tree& tree);
  /// One child.
  static const tym::Tree& child(const tym::Tree& tree, std::size_t position);
  /// The same node over other children.
  static tym::Tree rebuild(const tym::Tree& tree, std::span<tym::Tree> children);
  /// The node's address.
  static const void* identity(const tym::Tree& tree) { return tree.get(); }
};

/// How a trace holds the nodes of a tym program. They cannot be built again from it.
template <>
struct hoist::trace::Codec<hoist::tym::Tree> {
  /// The name that the trace's header gives the codec.
  static constexpr std::string_view name = "tym";
  /// The form of the tree's root.
  static Form describe(const tym::Tree& tree);
};
