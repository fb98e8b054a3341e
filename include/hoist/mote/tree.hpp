#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string_view>
#include <utility>

#include <hoist/core/traversal.hpp>
#include <hoist/trace/codec.hpp>

namespace hoist::mote {

namespace detail {
struct Node;
}

/// The program that the compiler rewrites. From outside it can be walked and traced, and no more.
class Tree {
 public:
  Tree() = default;
  /// For the compiler: the tree with this root.
  explicit Tree(std::shared_ptr<const detail::Node> node) : node_(std::move(node)) {}

  /// False for a default-constructed tree.
  explicit operator bool() const { return node_ != nullptr; }
  /// For the compiler: the root.
  const detail::Node& operator*() const { return *node_; }
  /// For the compiler: the root's members.
  const detail::Node* operator->() const { return node_.get(); }
  /// One child.
  const Tree& operator[](std::size_t index) const;

 private:
  std::shared_ptr<const detail::Node> node_;
};

}  // namespace hoist::mote

/// Lets strategies and traces walk a MotePy program.
template <>
struct hoist::Traversal<hoist::mote::Tree> {
  /// The number of children.
  static std::size_t arity(const mote::Tree& tree);
  /// One child.
  static const mote::Tree& child(const mote::Tree& tree, std::size_t index) { return tree[index]; }
  /// The same node over other children.
  static mote::Tree rebuild(const mote::Tree& tree, std::span<mote::Tree> children);
  /// The node's address.
  static const void* identity(const mote::Tree& tree) { return tree.operator->(); }
};

/// How a trace holds the nodes of a MotePy program. They cannot be built again from it.
template <>
struct hoist::trace::Codec<hoist::mote::Tree> {
  /// The name that the trace's header gives the codec.
  static constexpr std::string_view name = "mote";
  /// The form of the tree's root.
  static Form describe(const mote::Tree& tree);
};
