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
  explicit Tree(std::shared_ptr<const detail::Node> node) : node_(std::move(node)) {}

  explicit operator bool() const { return node_ != nullptr; }
  const detail::Node& operator*() const { return *node_; }
  const detail::Node* operator->() const { return node_.get(); }
  const Tree& operator[](std::size_t index) const;

 private:
  std::shared_ptr<const detail::Node> node_;
};

}  // namespace hoist::mote

template <>
struct hoist::Traversal<hoist::mote::Tree> {
  static std::size_t arity(const mote::Tree& tree);
  static const mote::Tree& child(const mote::Tree& tree, std::size_t index) { return tree[index]; }
  static mote::Tree rebuild(const mote::Tree& tree, std::span<mote::Tree> children);
  static const void* identity(const mote::Tree& tree) { return tree.operator->(); }
};

template <>
struct hoist::trace::Codec<hoist::mote::Tree> {
  static constexpr std::string_view name = "mote";
  static Form describe(const mote::Tree& tree);
};
