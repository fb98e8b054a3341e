#pragma once

#include <cstddef>
#include <optional>
#include <string_view>
#include <type_traits>
#include <utility>
#include <variant>

#include "hoist/core/rule.hpp"

namespace hoist {

/// The program type of a tree with several sorts of node, such as expressions inside statements:
/// a handle of any one of them.
template <class... Handles>
class Sorts {
 public:
  /// Holds a node of any of the sorts.
  template <class Handle>
  requires(std::is_convertible_v<Handle, Handles> || ...) Sorts(Handle handle) : handle_(std::move(handle)) {}

  /// The node's handle, or null if the node is of another sort.
  template <class Handle>
  [[nodiscard]] const Handle* get_if() const {
    return std::get_if<Handle>(&handle_);
  }
  /// The node's handle. Requires a node of that sort.
  template <class Handle>
  [[nodiscard]] const Handle& get() const {
    return std::get<Handle>(handle_);
  }
  /// Calls `visitor` with the node's handle.
  template <class Visit>
  decltype(auto) visit(const Visit& visitor) const {
    return std::visit(visitor, handle_);
  }

 private:
  std::variant<Handles...> handle_;
};

/// A rule for one sort of a `P = Sorts<...>`: it fails on the others, so that traversals pass over them.
/// The function takes a `const Sort&`, and maybe `Context&`, and returns `std::optional<Sort>`.
template <class P, class Sort, class Function>
[[nodiscard]] auto rule_for(std::string_view name, Function function) {
  constexpr bool valid =
      std::is_convertible_v<typename detail::Returned<Function, Sort>::Type, std::optional<Sort>>;
  static_assert(valid,
                "hoist: write a rule_for<P, Sort> as [](const Sort& node) -> std::optional<Sort> { ... }");
  const auto is_of_sort = [](const P& node) { return node.template get_if<Sort>() != nullptr; };
  const auto widen = [](std::optional<Sort> result) {
    return result ? std::optional<P>(std::move(*result)) : std::nullopt;
  };
  if constexpr (!valid) {
    return rule<P>(name, detail::NeverApplies<P>());
  } else if constexpr (detail::TakesNode<Function, Sort>) {
    return rule<P>(name, [=](const P& node) { return widen(function(node.template get<Sort>())); })
        .on(is_of_sort);
  } else {
    return rule<P>(name,
                   [=](const P& node, Context& context) {
                     return widen(function(node.template get<Sort>(), context));
                   })
        .on(is_of_sort);
  }
}

}  // namespace hoist
