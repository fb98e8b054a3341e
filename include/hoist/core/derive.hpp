#pragma once

/// \file
/// Derives a traversal from a `std::variant` of structs whose members Boost.Hana knows, by
/// BOOST_HANA_DEFINE_STRUCT or BOOST_HANA_ADAPT_STRUCT.

#include <cstddef>
#include <memory>
#include <type_traits>
#include <utility>
#include <variant>

#include <boost/hana/accessors.hpp>
#include <boost/hana/adapt_struct.hpp>
#include <boost/hana/concept/struct.hpp>
#include <boost/hana/define_struct.hpp>
#include <boost/hana/second.hpp>
#include <boost/hana/unpack.hpp>

#include "hoist/core/adapt.hpp"

namespace hoist {
namespace detail {

template <class T>
requires(boost::hana::Struct<T>::value) struct Record<T> {
  static constexpr bool is_known = true;

  template <class Object, class Use>
  static bool with_fields(Object& object, const Use& use) {
    return boost::hana::unpack(boost::hana::accessors<T>(), [&](const auto&... member) {
      return use(boost::hana::second(member)(object)...);
    });
  }
};

template <class T>
struct NoFields {
  static_assert(std::is_empty_v<T>,
                "hoist: list this struct's members with BOOST_HANA_ADAPT_STRUCT or BOOST_HANA_DEFINE_STRUCT");

  template <class Object, class Use>
  static bool with_fields(Object& /*object*/, const Use& use) {
    return use();
  }
};

template <class... Classes>
std::variant<Classes...>& as_variant(std::variant<Classes...>& variant) {
  return variant;
}
template <class... Classes>
const std::variant<Classes...>& as_variant(const std::variant<Classes...>& variant) {
  return variant;
}

template <auto Member, class Node>
auto& variant_in(Node& node) {
  if constexpr (std::is_null_pointer_v<decltype(Member)>) {
    return as_variant(node);
  } else {
    return node.*Member;
  }
}

template <class Class, class... Classes>
constexpr std::size_t index_in(const std::variant<Classes...>* /*variant*/) {
  return first_true(std::is_same_v<Class, Classes>...);
}

}  // namespace detail

/// For `Adapt`: a sort held by `SharedPtr`, whose node derives from a `std::variant`, or has one as `Member`.
template <class SharedPtr, auto Member = nullptr>
struct Variant {
  /// The pointer by which the tree holds a node.
  using Handle = SharedPtr;
  /// What a handle points to.
  using Node = std::remove_const_t<typename Handle::element_type>;
  /// The `std::variant` of the structs.
  using Alternatives = std::remove_reference_t<decltype(detail::variant_in<Member>(std::declval<Node&>()))>;
  /// Gives access to the listed members of `Class`.
  template <class Class>
  using Layout = std::conditional_t<detail::IsRecord<Class>, detail::Record<Class>, detail::NoFields<Class>>;

  /// The number of structs.
  static constexpr std::size_t kinds = std::variant_size_v<Alternatives>;
  /// The number of `Class` among the structs, or `kinds` if it is not one of them.
  template <class Class>
  static constexpr std::size_t kind_of = detail::index_in<Class>(static_cast<const Alternatives*>(nullptr));

  /// The number of the struct that `node` holds.
  static std::size_t kind(const Node& node) { return detail::variant_in<Member>(node).index(); }
  /// The struct that `node` holds, which must be a `Class`.
  template <class Class>
  static const Class& as(const Node& node) {
    return *std::get_if<Class>(&detail::variant_in<Member>(node));
  }
  /// Calls `use` with the struct that `node` holds.
  template <class AnyNode, class Use>
  static void visit(AnyNode& node, const Use& use) {
    std::visit(use, detail::variant_in<Member>(node));
  }
  /// A new node with the same data and children.
  static std::shared_ptr<Node> copy(const Node& node) { return std::make_shared<Node>(node); }
  /// A new node that holds `object`.
  template <class Class>
  static Handle wrap(Class object) {
    auto node = std::make_shared<Node>();
    detail::variant_in<Member>(*node).template emplace<Class>(std::move(object));
    return node;
  }
};

}  // namespace hoist
