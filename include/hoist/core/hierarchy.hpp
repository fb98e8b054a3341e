#pragma once

#include <cstddef>
#include <memory>
#include <tuple>
#include <type_traits>
#include <typeinfo>
#include <utility>

#include "hoist/core/adapt.hpp"

namespace hoist {

/// For `Hierarchy`: a copyable class, and the members that hold its children and its data, in order.
template <class T, auto... Members>
struct Class {
  /// The class that is described.
  using Type = T;

  /// Calls `use` with the listed members of `object`.
  template <class Object, class Use>
  static bool with_fields([[maybe_unused]] Object& object, const Use& use) {
    return use(object.*Members...);
  }
};

/// For `Adapt`: a sort held by a `SharedPtr` to the base of these classes, which need no change.
/// A node's class is found by LLVM's `classof` if all have it, and else by `typeid`. A node of a class that
/// is not listed is a leaf that equals only itself.
template <class SharedPtr, class... Classes>
struct Hierarchy {
  /// The pointer by which the tree holds a node.
  using Handle = SharedPtr;
  /// The base class.
  using Node = std::remove_const_t<typename Handle::element_type>;

  /// The number of listed classes.
  static constexpr std::size_t kinds = sizeof...(Classes);
  /// The number of `T` among the listed classes, or `kinds` if it is not one of them.
  template <class T>
  static constexpr std::size_t kind_of = detail::first_true(std::is_same_v<T, typename Classes::Type>...);
  /// The `Class` that describes `T`.
  template <class T>
  using Layout = std::tuple_element_t<kind_of<T>, std::tuple<Classes...>>;

  /// The number of the class of `node`, or `kinds` if that is not listed.
  static std::size_t kind(const Node& node) {
    if constexpr ((requires { Classes::Type::classof(&node); } && ...)) {
      return detail::first_true(Classes::Type::classof(&node)...);
    } else {
#if defined(__cpp_rtti)
      // Comparing two different types compares their names, so look at the addresses first.
      const std::type_info& type = typeid(node);
      const std::size_t found = detail::first_true((&type == &typeid(typename Classes::Type))...);
      return found < kinds ? found : detail::first_true((type == typeid(typename Classes::Type))...);
#else
      static_assert(kinds == 0, "hoist: without RTTI, each class needs static bool classof(const Base*)");
      return kinds;
#endif
    }
  }
  /// `node` as a `T`, which must be its class.
  template <class T>
  static const T& as(const Node& node) {
    return static_cast<const T&>(node);
  }
  /// Calls `use` with `node` as its own class, if that is listed.
  template <class AnyNode, class Use>
  static void visit(AnyNode& node, const Use& use) {
    const std::size_t found = kind(node);
    static_cast<void>(
        ((found == kind_of<typename Classes::Type> && (use(cast<typename Classes::Type>(node)), true)) ||
         ...));
  }
  /// A new node with the same class, data and children.
  static std::shared_ptr<Node> copy(const Node& node) {
    std::shared_ptr<Node> copied;
    visit(node, [&]<class T>(const T& object) { copied = std::make_shared<T>(object); });
    return copied;
  }
  /// A new node that is `object`.
  template <class T>
  static Handle wrap(T object) {
    return std::make_shared<T>(std::move(object));
  }

 private:
  template <class T, class AnyNode>
  static auto& cast(AnyNode& node) {
    return static_cast<std::conditional_t<std::is_const_v<AnyNode>, const T&, T&>>(node);
  }
};

}  // namespace hoist
