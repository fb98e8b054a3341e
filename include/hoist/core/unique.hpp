#pragma once

/// \file
/// Trees whose nodes own their children by `std::unique_ptr`. The program type is `const Node*`:
///
///     template <> struct hoist::Traversal<const Node*> : hoist::UniqueTree<Node> {
///       static std::size_t arity(const Node* node);
///       static std::unique_ptr<Node>& slot(Node& node, std::size_t i);
///       static std::unique_ptr<Node> shell(const Node& node);  // a copy whose slots are empty
///     };
///
/// During a run the input is only read. A new node's slots point to nodes that they do not own, and are
/// released before it is freed. Ownership is settled once, after a success.

#include <cstddef>
#include <initializer_list>
#include <memory>
#include <span>
#include <unordered_set>
#include <utility>
#include <vector>

#include "hoist/core/run.hpp"

namespace hoist {

/// `hoist::run` on a tree that `root` owns. After a success, `root` owns the result: nodes that stay are
/// not moved in memory, and one that is used twice is copied. Otherwise, or if a rule throws, it is
/// untouched.
template <class S, class Node>
RewriteResult<const Node*> rewrite_in_place(const S& strategy, std::unique_ptr<Node>& root,
                                            RunOptions options = {});

/// The base of a `Traversal<const Node*>`, for a tree whose nodes own their children by `std::unique_ptr`.
/// The derived class gives `arity(node)`, `slot(node, i)`, and `shell(node)`, which is a copy whose slots are
/// empty. Run strategies with `rewrite_in_place`.
///
/// \snippet reference/main.cpp UniqueTree
template <class Node>
class UniqueTree {
 public:
  UniqueTree() = default;
  UniqueTree(const UniqueTree&) = delete;
  UniqueTree& operator=(const UniqueTree&) = delete;
  ~UniqueTree() { free_linked(); }

  /// The node in slot `index`.
  static const Node* child(const Node* node, std::size_t index) { return slot_of(node, index).get(); }
  /// The node's address.
  static const void* identity(const Node* node) { return node; }
  /// A copy of `node` over other children. The traversal owns it until the run ends.
  const Node* rebuild(const Node* node, std::span<const Node* const> children) {
    return link(Shape::shell(*node), children);
  }

  /// See `hoist::adopt`.
  const Node* link(std::unique_ptr<Node> node, std::span<const Node* const> children) {
    if (!has_owner_ && Context::current() != nullptr) {
      // The new nodes would die with the run, under the caller's feet.
      Context::current()->stop(StopReason::error,
                               "rewrite a tree of unique_ptr with hoist::rewrite_in_place");
    }
    if (children.empty()) {
      owned_.push_back(std::move(node));
      return owned_.back().get();
    }
    linked_.push_back({node.get(), children.size()});
    const Node* made = node.release();
    for (std::size_t i = 0; i < children.size(); ++i) slot_of(made, i).reset(const_cast<Node*>(children[i]));
    return made;
  }

 private:
  using Shape = Traversal<const Node*>;
  template <class S, class Root>
  friend RewriteResult<const Root*> rewrite_in_place(const S&, std::unique_ptr<Root>&, RunOptions);

  using Copies = std::vector<std::pair<std::unique_ptr<Node>*, const Node*>>;

  struct Linked {
    const Node* node;
    std::size_t arity;
  };

  /// Makes `result` the tree that `root` owns, and frees what it does not use. If this throws, `root` is
  /// as it was.
  void commit(std::unique_ptr<Node>& root, const Node* result) {
    std::unordered_set<const Node*> kept{result};
    const Copies copies = copy_repeats(result, kept);
    std::vector<Linked> unused;
    find_unused(root.get(), kept, unused);
    for (const auto& tree : owned_) find_unused(tree.get(), kept, unused);
    for (const Linked& made : linked_) {
      if (!kept.contains(made.node)) unused.push_back(made);
    }

    for (const auto& copy : copies) point(*copy.first, copy.second);
    point(root, result);
    for (auto& tree : owned_) point(tree, nullptr);
    linked_.swap(unused);
    free_linked();
  }

  static std::unique_ptr<Node>& slot_of(const Node* node, std::size_t index) {
    return Shape::slot(const_cast<Node&>(*node), index);
  }
  /// Without freeing what it pointed to.
  static void point(std::unique_ptr<Node>& slot, const Node* node) {
    [[maybe_unused]] const Node* owned_elsewhere = slot.release();
    slot.reset(const_cast<Node*>(node));
  }

  /// A node has one owner, so each further use gets a copy. Gives the slots that must point to them.
  Copies copy_repeats(const Node* result, std::unordered_set<const Node*>& kept) {
    Copies copies;
    std::vector<const Node*> children;
    for (std::vector<const Node*> pending{result}; !pending.empty();) {
      const Node* parent = pending.back();
      pending.pop_back();
      for (std::size_t index = 0; index < Shape::arity(parent); ++index) {
        const Node* node = child(parent, index);
        if (kept.contains(node)) {
          children.clear();
          for (std::size_t i = 0; i < Shape::arity(node); ++i) children.push_back(child(node, i));
          node = rebuild(node, children);
          copies.emplace_back(&slot_of(parent, index), node);
        }
        kept.insert(node);
        pending.push_back(node);
      }
    }
    return copies;
  }

  static void find_unused(const Node* tree, const std::unordered_set<const Node*>& kept,
                          std::vector<Linked>& unused) {
    for (std::vector<const Node*> pending{tree}; !pending.empty();) {
      const Node* node = pending.back();
      pending.pop_back();
      if (kept.contains(node)) continue;  // and so is all below it, here or in another place
      unused.push_back({node, Shape::arity(node)});
      for (std::size_t index = 0; index < unused.back().arity; ++index) pending.push_back(child(node, index));
    }
  }

  void free_linked() {
    for (const Linked& made : std::exchange(linked_, {})) {
      for (std::size_t index = made.arity; index-- > 0;) point(slot_of(made.node, index), nullptr);
      delete made.node;
    }
  }

  bool has_owner_ = false;
  std::vector<Linked> linked_;                // new nodes whose slots own nothing
  std::vector<std::unique_ptr<Node>> owned_;  // new trees that own their children
};

/// In a rule: a new node for the result. Either all its slots are empty and take `children`, which are
/// nodes of the program or adopted ones; or it is a whole tree of its own.
template <class Node>
[[nodiscard]] const Node* adopt(std::unique_ptr<Node> node,
                                std::initializer_list<const Node*> children = {}) {
  if (Context::current() == nullptr) detail::misuse("hoist: call adopt in a rule, under rewrite_in_place\n");
  return Context::current()->state<Traversal<const Node*>>().link(std::move(node),
                                                                  {children.begin(), children.size()});
}

template <class S, class Node>
RewriteResult<const Node*> rewrite_in_place(const S& strategy, std::unique_ptr<Node>& root,
                                            RunOptions options) {
  Traversal<const Node*> arena;
  arena.has_owner_ = true;
  options.state.emplace_back(arena);
  RewriteResult<const Node*> result = hoist::run(strategy, static_cast<const Node*>(root.get()), options);
  if (result.changed()) arena.commit(root, *result);
  return result;
}

}  // namespace hoist
