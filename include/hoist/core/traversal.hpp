#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <type_traits>

namespace hoist {

/// Specialise this to let strategies walk a tree of `P`, a cheap handle to a node. `Adapt` writes one for the
/// usual kinds of tree. This whole program writes one by hand:
///
/// \include ast/main.cpp
///
/// Three members are required:
///
///     static std::size_t arity(const P&);
///     static P child(const P&, std::size_t i);            // better: const P&
///     static P rebuild(const P&, std::span<P> children);  // may move from the children
///
/// Each of these is optional:
///
///     const void* identity(const P&);      // or an integer; shared subterms are then rewritten once
///     bool is_shared(const P&);            // false if the node has one owner: skips the sharing table
///     bool equal(const P&, const P&);      // finds cycles
///     std::size_t hash(const P&);          // in constant time; equal programs have equal hashes
///     Head head(const P&);                 // any value with ==; `rebuild` keeps it
///     bool may_reshape(const P&, std::size_t i);  // ...unless a new child i can change head or arity
///     bool may_reshape(const P&, std::size_t i, const P& child);  // beside that: can this new child?
///     std::string print(const P&);         // for traces
///     std::size_t size(const P&);          // the number of nodes, in constant time
///     void share(const P&);                // called before a subtree is handed to another thread
///     P carry(const P& from, P to);        // at each step: moves a source location to the new node
///     using Scope = ...;                   // what `Context::scope` gives, kept by these two:
///     bool enter(const P& parent, std::size_t i, Scope&);  // false if the scope is as it was; or void
///     void leave(const P& parent, std::size_t i, Scope&);  // after every `enter`
///     learn, runs, join                    // let the scope follow the flow of control: see flow.hpp
///
/// Members need not be static. A traversal that holds state, such as an arena, is passed to `run`
/// in `RunOptions::state`; it may keep the scope itself, with `enter(parent, i)` and `leave(parent, i)`.
template <class P>
struct Traversal {};

/// `Traversal<P>` has the three required members.
template <class P>
concept Traversable = requires(Traversal<P>& traversal, const P& node, std::span<P> children) {
  { traversal.arity(node) } -> std::convertible_to<std::size_t>;
  { traversal.child(node, std::size_t{}) } -> std::convertible_to<P>;
  { traversal.rebuild(node, children) } -> std::convertible_to<P>;
};

/// `Traversal<P>` has `identity`.
template <class P>
concept HasIdentity = requires(Traversal<P>& traversal, const P& node) {
  traversal.identity(node);
};
/// `Traversal<P>` has `is_shared`.
template <class P>
concept HasSharingTest = requires(Traversal<P>& traversal, const P& node) {
  traversal.is_shared(node);
};
/// `Traversal<P>` has `equal`.
template <class P>
concept HasEquality = requires(Traversal<P>& traversal, const P& node) {
  traversal.equal(node, node);
};
/// `Traversal<P>` has `hash`.
template <class P>
concept HasHash = requires(Traversal<P>& traversal, const P& node) {
  traversal.hash(node);
};
/// `Traversal<P>` has `head`.
template <class P>
concept HasHead = requires(Traversal<P>& traversal, const P& node) {
  traversal.head(node);
};
/// `Traversal<P>` has `print`.
template <class P>
concept HasPrinter = requires(Traversal<P>& traversal, const P& node) {
  traversal.print(node);
};
/// `Traversal<P>` has `size`.
template <class P>
concept HasSize = requires(Traversal<P>& traversal, const P& node) {
  traversal.size(node);
};
/// `Traversal<P>` has a type `Scope`.
template <class P>
concept HasScope = requires {
  typename Traversal<P>::Scope;
};

/// A node's identity as an integer. It is unique only while the node lives.
template <HasIdentity P>
[[nodiscard]] std::uint64_t identity_of(Traversal<P>& traversal, const P& node) {
  if constexpr (std::is_pointer_v<decltype(traversal.identity(node))>) {
    return reinterpret_cast<std::uintptr_t>(traversal.identity(node));
  } else {
    return static_cast<std::uint64_t>(traversal.identity(node));
  }
}

namespace detail {

template <class P>
concept LearnsScope = requires(Traversal<P>& traversal, const P& node, typename Traversal<P>::Scope& scope) {
  traversal.learn(node, std::span<const P>(), scope);
};
template <class P>
concept HasEnter = requires(Traversal<P>& traversal, const P& node, typename Traversal<P>::Scope& scope) {
  traversal.enter(node, std::size_t{}, scope);
};
/// A scope that only learns needs no `enter` and `leave`.
template <class P>
concept EntersScope = HasEnter<P> ||(HasScope<P> && !LearnsScope<P>);

template <class P>
concept KeepsOwnScope = requires(Traversal<P>& traversal, const P& node) {
  traversal.enter(node, std::size_t{});
};

/// Whether `P` can be traversed; if not, the one compile error that says what to write.
template <class P>
constexpr bool check_traversal() {
  constexpr bool has_arity = requires(Traversal<P> & traversal, const P& node) {
    { traversal.arity(node) } -> std::convertible_to<std::size_t>;
  };
  constexpr bool has_child = requires(Traversal<P> & traversal, const P& node) {
    { traversal.child(node, std::size_t{}) } -> std::convertible_to<P>;
  };
  constexpr bool specialised = has_arity || has_child;
  static_assert(specialised,
                "hoist: no Traversal for this type; write template <> struct hoist::Traversal<P> with "
                "arity(p), child(p, i) and rebuild(p, children)");
  static_assert(!specialised || has_arity, "hoist: Traversal<P> needs static std::size_t arity(const P&)");
  static_assert(!specialised || has_child,
                "hoist: Traversal<P> needs static P child(const P&, std::size_t i)");
  static_assert(!has_arity || !has_child || Traversable<P>,
                "hoist: Traversal<P> needs static P rebuild(const P&, std::span<P> children)");
  return Traversable<P>;
}

/// Its address stands for `T`, without RTTI.
template <class T>
inline char type_tag = 0;

}  // namespace detail
}  // namespace hoist
