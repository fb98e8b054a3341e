#pragma once

#include <array>
#include <cstddef>
#include <memory>
#include <new>
#include <span>
#include <utility>

#include "hoist/core/detail/inline.hpp"
#include "hoist/core/result.hpp"
#include "hoist/core/traversal.hpp"

namespace hoist::detail {

/// The children of a node that is being rebuilt. Allocates only for a wide node.
template <class P>
class NewChildren {
 public:
  NewChildren(Traversal<P>& traversal, const P& node, std::size_t arity)
      : traversal_(traversal),
        node_(node),
        arity_(arity),
        items_(arity <= inline_capacity ? reinterpret_cast<P*>(storage_.data())
                                        : std::allocator<P>().allocate(arity)) {}
  NewChildren(const NewChildren&) = delete;
  NewChildren& operator=(const NewChildren&) = delete;
  ~NewChildren() {
    for (std::size_t i = 0; i < size_; ++i) items_[i].~P();
    if (arity_ > inline_capacity) std::allocator<P>().deallocate(items_, arity_);
  }

  /// Indices must come in rising order; those passed over keep their child.
  void set(std::size_t index, P&& child) {
    keep_up_to(index);
    new (items_ + size_) P(std::move(child));
    ++size_;
  }
  P rebuild() {
    keep_up_to(arity_);
    return traversal_.rebuild(node_, std::span<P>(items_, arity_));
  }

 private:
  static constexpr std::size_t inline_capacity = 4;

  void keep_up_to(std::size_t index) {
    for (; size_ < index; ++size_) new (items_ + size_) P(traversal_.child(node_, size_));
  }

  Traversal<P>& traversal_;
  const P& node_;
  std::size_t arity_;
  std::size_t size_ = 0;
  alignas(
      P) std::array<std::byte, inline_capacity * sizeof(P)> storage_;  // NOLINT(bugprone-sizeof-expression)
  P* items_;
};

template <class P>
P with_child(Traversal<P>& traversal, const P& node, std::size_t index, P child) {
  NewChildren<P> children(traversal, node, traversal.arity(node));
  children.set(index, std::move(child));
  return children.rebuild();
}

/// On how many children a strategy must succeed.
enum class Quantifier : std::uint8_t { one, some, all };

/// `one`, `some` or `all` of `visit(child, index)`. The node is rebuilt only if a child changed.
template <Quantifier How, class P, class Visit>
HOIST_INLINE Outcome<P> visit_children(Traversal<P>& traversal, const P& node, std::size_t arity,
                                       const Visit& visit) {
  bool succeeded = How == Quantifier::all;
  for (std::size_t index = 0; index < arity; ++index) {
    Outcome<P> first = visit(traversal.child(node, index), index);
    if (first.changed()) {
      NewChildren<P> children(traversal, node, arity);
      children.set(index, std::move(*first));
      while (How != Quantifier::one && ++index < arity) {
        Outcome<P> next = visit(traversal.child(node, index), index);
        if (next.changed()) {
          children.set(index, std::move(*next));
        } else if (next.stopped() || (How == Quantifier::all && next.failed())) {
          return next.status();
        }
      }
      return Outcome<P>(children.rebuild());
    }
    if (first.succeeded()) {
      if (How == Quantifier::one) return Status::unchanged;
      succeeded = true;
    } else if (How == Quantifier::all || first.stopped()) {
      return first.status();
    }
  }
  return succeeded ? Status::unchanged : Status::failed;
}

}  // namespace hoist::detail
