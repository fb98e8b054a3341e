#pragma once

/// \file
/// Derives a `Mapping` from the structs of a tree whose `Traversal` is an `Adapt` of `Variant`s.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <variant>
#include <vector>

#include "hoist/core/derive.hpp"
#include "hoist/pack/detail/members.hpp"
#include "hoist/pack/embed.hpp"

namespace hoist::pack {
namespace detail {

template <class Class, class Datum, bool IsName>
struct AsLeaf {
  Datum Class::*member;
};
template <class Class>
struct AsSymbol {
  std::string_view name;
};

template <class P, class... Descriptions>
class DerivedMapping {
  using Tree = Adapt<Descriptions...>;
  using Fields = hoist::detail::Fields<typename Descriptions::Handle...>;

 public:
  template <class... Options>
  static Mapping<P> derive(const Options&... options) {
    DerivedMapping made;
    (made.add_sort(static_cast<const typename Descriptions::Alternatives*>(nullptr), options...), ...);
    made.add_attributes();
    return std::move(made.mapping_);
  }

 private:
  enum class Role : std::uint8_t { children, attribute, datum };

  struct Member {
    term::Symbol name;
    Role role;
    const void* type;
    std::ptrdiff_t offset;
    /// Null if packs cannot see it.
    Term (*write)(const void*);
  };
  struct Shape {
    const void* (*object)(const P&) = nullptr;
    std::vector<Member> members;
    std::size_t fixed_children = 0;
    /// An optional or a vector counts once. With more than one, a row of children does not tell their places.
    std::size_t open_members = 0;

    [[nodiscard]] const void* address(const P& node, const Member& member) const {
      return static_cast<const char*>(object(node)) + member.offset;
    }
  };
  /// By head.
  using Shapes = std::vector<Shape>;

  template <class T>
  static constexpr bool is_open = (hoist::detail::is_optional<T> || hoist::detail::is_vector<T>)&&requires {
    requires Fields::template is_handle<typename T::value_type>;
  };

  template <class... Classes, class... Options>
  void add_sort(const std::variant<Classes...>* /*sort*/, const Options&... options) {
    (add_class<Classes>(options...), ...);
  }

  template <class Class, class... Options>
  void add_class(const Options&... options) {
    constexpr std::size_t head = Tree::template head_of<Class>;
    shapes_->resize(std::max(shapes_->size(), head + 1));
    (*shapes_)[head] = shape_of<Class>();
    if ((0 + ... + add_as(static_cast<const Class*>(nullptr), options)) == 0)
      add_as(static_cast<const Class*>(nullptr), AsSymbol<Class>{symbol_of_struct<Class>().name()});
  }

  template <class Class>
  static std::ptrdiff_t offset_in(const Class& object, const void* member) {
    return static_cast<const char*>(member) - reinterpret_cast<const char*>(std::addressof(object));
  }

  template <class Class>
  static Shape shape_of() {
    Shape shape;
    shape.object = [](const P& node) -> const void* { return Tree::template get_if<Class>(node); };
    const Class object{};
    all_members(object, [&]<class T>(const char* name, const T& member) {
      const Role role = holds_children<Fields, T>() ? Role::children : Role::attribute;
      shape.members.push_back({term::Symbol(name), role, &hoist::detail::type_tag<T>,
                               offset_in(object, std::addressof(member)), nullptr});
      if constexpr (WritesAsTerm<T>) {
        shape.members.back().write = [](const void* value) {
          return AsTerm<T>::write(*static_cast<const T*>(value));
        };
      }
      if (Fields::template is_handle<T>) {
        ++shape.fixed_children;
      } else if (role == Role::children) {
        shape.open_members += is_open<T> ? 1 : 2;
      }
      return true;
    });
    return shape;
  }

  // Each gives 1 if the option is about the class.

  template <class Class, class Other>
  int add_as(const Class* /*kind*/, const Other& /*option*/) {
    return 0;
  }

  template <class Class>
  int add_as(const Class* /*kind*/, const AsSymbol<Class>& option) {
    constexpr std::size_t head = Tree::template head_of<Class>;
    const Shape& shape = (*shapes_)[head];
    mapping_.symbol(option.name, head, shape.open_members == 0 ? shape.fixed_children : any_arity,
                    [shapes = shapes_](std::span<P> children, const NewNode<P>& node) {
                      return build(*shapes, Class{}, children, node);
                    });
    return 1;
  }

  template <class Class, class Datum, bool IsName>
  int add_as(const Class* /*kind*/, const AsLeaf<Class, Datum, IsName>& option) {
    constexpr std::size_t head = Tree::template head_of<Class>;
    const Class blank{};
    for (Member& each : (*shapes_)[head].members) {
      if (each.offset == offset_in(blank, std::addressof(blank.*option.member))) each.role = Role::datum;
    }
    const auto get = [member = option.member](const P& node) {
      return Tree::template get_if<Class>(node)->*member;
    };
    const auto make = [member = option.member, shapes = shapes_](const Datum& datum, const NewNode<P>& node) {
      Class object{};
      object.*member = datum;
      return build(*shapes, std::move(object), {}, node);
    };
    if constexpr (IsName) {
      mapping_.names(head, get, make);
    } else if constexpr (std::is_same_v<Datum, bool>) {
      mapping_.truths(head, get, make);
    } else if constexpr (std::is_same_v<Datum, std::string>) {
      mapping_.strings(head, get, make);
    } else if constexpr (std::is_floating_point_v<Datum>) {
      mapping_.reals(head, get, [make](double value, const NewNode<P>& node) {
        return make(static_cast<Datum>(value), node);
      });
    } else {
      static_assert(WritesAsTerm<Datum>,
                    "hoist: to make this type an integer literal, specialise hoist::pack::AsTerm");
      const auto make_if_it_fits = [make](const Term& term, const NewNode<P>& node) {
        const std::optional<Datum> datum = AsTerm<Datum>::read(term);
        return datum ? make(*datum, node) : std::nullopt;
      };
      if constexpr (std::is_integral_v<Datum> && std::is_signed_v<Datum> &&
                    sizeof(Datum) <= sizeof(std::int64_t)) {
        mapping_.integers(head, get, [make_if_it_fits](std::int64_t value, const NewNode<P>& node) {
          return make_if_it_fits(Term::integer(value), node);
        });
      } else {
        mapping_.big_integers(
            head, [get](const P& node) { return AsTerm<Datum>::write(get(node)); }, make_if_it_fits);
      }
    }
    return 1;
  }

  void add_attributes() {
    for (const Shape& shape : *shapes_) {
      for (const Member& member : shape.members) {
        if (member.role != Role::attribute || member.write == nullptr ||
            std::ranges::count(mapping_.vocabulary().attributes, member.name) != 0)
          continue;
        mapping_.attribute(member.name.name(), [shapes = shapes_, name = member.name](const P& node) {
          const Shape& own = (*shapes)[Tree::head(node)];
          const Member* found = attribute_in(own, name);
          return found != nullptr && found->write != nullptr ? found->write(own.address(node, *found))
                                                             : Term();
        });
      }
    }
  }

  static const Member* attribute_in(const Shape& shape, term::Symbol name) {
    const auto found = std::ranges::find(shape.members, name, &Member::name);
    return found != shape.members.end() && found->role == Role::attribute ? &*found : nullptr;
  }

  /// The member of this name and type in the replaced node, or else in the first child that has one.
  static const void* inherited(const Shapes& shapes, const Member& wanted, std::span<const P> children,
                               const NewNode<P>& node) {
    const auto in = [&](const P& source) {
      const Shape& shape = shapes[Tree::head(source)];
      const Member* found = attribute_in(shape, wanted.name);
      return found != nullptr && found->type == wanted.type ? shape.address(source, *found) : nullptr;
    };
    const void* value = node.replaced() != nullptr ? in(*node.replaced()) : nullptr;
    for (std::size_t i = 0; value == nullptr && i < children.size(); ++i) value = in(children[i]);
    return value;
  }

  template <class T>
  static bool set_attribute(T& value, const Term& written, const void* inherited) {
    if (written) {
      if constexpr (WritesAsTerm<T>) {
        std::optional<T> read = AsTerm<T>::read(written);
        if (read) value = std::move(*read);
        return read.has_value();
      }
      return false;
    }
    if (inherited != nullptr) value = *static_cast<const T*>(inherited);
    return inherited != nullptr || hoist::detail::is_optional<T> || !WritesAsTerm<T>;
  }

  /// Takes the first of the children, if it is of the right sort.
  template <class Handle>
  static bool take_child(Handle& slot, std::span<const P>& children) {
    const Handle* handle = nullptr;
    if constexpr (std::is_same_v<Handle, P>) {
      handle = &children.front();
    } else {
      handle = children.front().template get_if<Handle>();
    }
    children = children.subspan(1);
    if (handle != nullptr) slot = *handle;
    return handle != nullptr;
  }

  template <class T>
  static bool take_children([[maybe_unused]] T& member, [[maybe_unused]] std::span<const P>& children,
                            [[maybe_unused]] std::size_t spare) {
    if constexpr (Fields::template is_handle<T>) {
      return take_child(member, children);
    } else if constexpr (is_open<T> && hoist::detail::is_optional<T>) {
      return spare == 0 || (spare == 1 && take_child(member.emplace(), children));
    } else if constexpr (is_open<T>) {
      member.resize(spare);
      return std::ranges::all_of(member, [&](auto& slot) { return take_child(slot, children); });
    } else {
      return false;
    }
  }

  template <class Class>
  static std::optional<P> build(const Shapes& shapes, Class object, std::span<P> children,
                                const NewNode<P>& node) {
    const Shape& shape = shapes[Tree::template head_of<Class>];
    if (children.size() < shape.fixed_children) return std::nullopt;
    // Where the children do not tell their places, they take those of the replaced node's.
    const P* model = shape.open_members > 1 ? node.replaced() : nullptr;
    if (shape.open_members > 1 &&
        (model == nullptr || shape.object(*model) == nullptr || Tree::arity(*model) != children.size()))
      return std::nullopt;
    std::span<const P> left = children;
    auto next = shape.members.begin();
    const bool whole = all_members(object, [&]<class T>(const char* /*name*/, T& value) {
      const Member& member = *next++;
      if (member.role == Role::datum) return true;
      if (member.role == Role::attribute)
        return set_attribute(value, node.written(member.name), inherited(shapes, member, children, node));
      if (model == nullptr) return take_children(value, left, children.size() - shape.fixed_children);
      value = *static_cast<const T*>(shape.address(*model, member));
      return true;
    });
    if (!whole) return std::nullopt;
    const P made = Tree::make(std::move(object));
    return model != nullptr ? Tree::rebuild(made, children) : made;
  }

  Mapping<P> mapping_;
  std::shared_ptr<Shapes> shapes_ = std::make_shared<Shapes>();
};

template <class P, class... Descriptions>
DerivedMapping<P, Descriptions...> derived_mapping_for(const Adapt<Descriptions...>* traversal);

}  // namespace detail

/// For `derive_mapping`: the struct is a literal, whose value is this member. That is a number, a `bool`, a
/// `std::string`, or an integer of any size for which `AsTerm` is specialised.
template <class Class, class Datum>
[[nodiscard]] constexpr detail::AsLeaf<Class, Datum, false> as_literal(Datum Class::*member) {
  return {member};
}

/// For `derive_mapping`: the struct is a bare symbol, whose name is this member.
template <class Class>
[[nodiscard]] constexpr detail::AsLeaf<Class, std::string, true> as_name(std::string Class::*member) {
  return {member};
}

/// For `derive_mapping`: what packs call the struct.
template <class Class>
[[nodiscard]] constexpr detail::AsSymbol<Class> as_symbol(std::string_view name) {
  return {name};
}

/// The mapping in which each struct is a symbol, its name with a small first letter, and each member that is
/// no child is an attribute:
///
///     pack::derive_mapping<Expr>(pack::as_literal(&Number::value), pack::as_symbol<Less>("lt"))
///
/// An attribute that a right side leaves out is copied from the node that is replaced, or else from the first
/// child that has it. If there is none, the rule fails, unless the member is an optional, or one that packs
/// cannot see.
template <class P, class... Options>
[[nodiscard]] Mapping<P> derive_mapping(const Options&... options) {
  constexpr bool is_derived = requires(const Traversal<P>* traversal) {
    detail::derived_mapping_for<P>(traversal);
  };
  static_assert(is_derived,
                "hoist: derive_mapping needs a Traversal<P> that derives from Adapt<Variant<...>>");
  if constexpr (is_derived) {
    return decltype(detail::derived_mapping_for<P>(std::declval<const Traversal<P>*>()))::derive(options...);
  } else {
    return {};
  }
}

}  // namespace hoist::pack
