#pragma once

/// \file
/// Makes a whole `Traversal` from a description of nodes that are held by `std::shared_ptr`:
///
///     template <> struct hoist::Traversal<Expr> : hoist::Adapt<hoist::Variant<Expr>> {};
///
/// A sort is described by `Variant` (derive.hpp) or `Hierarchy` (hierarchy.hpp), which offer:
///
///     Handle, Node, kinds, kind_of<Class>   // kind_of is `kinds` for a class of another sort
///     kind(node), as<Class>(node), visit(node, use), copy(node), wrap(Class)
///     Layout<Class>::with_fields(object, use)

#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <unordered_map>
#include <utility>
#include <vector>

#include "hoist/core/detail/fields.hpp"
#include "hoist/core/sorts.hpp"

namespace hoist {

/// A sort whose nodes have a source location, such as `&Node::where`. At each step, the new nodes whose
/// location still equals a default one take that of the node that was rewritten.
template <class Sort, auto Member>
struct Located : Sort {
  /// The member of `node` that holds its location.
  template <class Node>
  static auto& location(Node& node) {
    return node.*Member;
  }
};

namespace detail {

template <class... Descriptions>
struct ProgramOfSorts {
  using Type = Sorts<typename Descriptions::Handle...>;
};
template <class Description>
struct ProgramOfSorts<Description> {
  using Type = typename Description::Handle;
};

/// The index of the first true, or the number of flags.
template <class... Flags>
constexpr std::size_t first_true(Flags... flags) {
  std::size_t index = 0;
  static_cast<void>(((flags || (++index, false)) || ...));
  return index;
}

/// The classes of nodes that are equal unless a comparison that is under way finds a difference.
class AssumedEqual {
 public:
  /// False if they were in one class already. The first few pairs cost less to compare again than to keep.
  bool join(const void* a, const void* b) {
    if (++pairs_ <= 64) return true;
    a = leader(a);
    b = leader(b);
    return a != b && parents_.emplace(a, b).second;
  }

 private:
  const void* leader(const void* node) {
    for (auto link = parents_.find(node); link != parents_.end(); link = parents_.find(node)) {
      if (const auto next = parents_.find(link->second); next != parents_.end()) link->second = next->second;
      node = link->second;
    }
    return node;
  }

  std::size_t pairs_ = 0;
  std::unordered_map<const void*, const void*> parents_;
};

template <class Sort>
concept HasLocation = requires(typename Sort::Node& node) {
  Sort::location(node);
};

}  // namespace detail

/// Makes a whole `Traversal` from a description of nodes that are held by `std::shared_ptr`. A description is
/// a `Variant` or a `Hierarchy`. The traversal has identity, equality, a head and a printer, none of which
/// recurses.
///
/// \snippet reference/main.cpp Adapt
///
/// With one description, the program type is its handle; with several, it is `Sorts<Handle...>`. A vector of
/// children must hold no null handle.
template <class... Descriptions>
class Adapt {
  using P = typename detail::ProgramOfSorts<Descriptions...>::Type;
  using Fields = detail::Fields<typename Descriptions::Handle...>;
  static constexpr bool one_sort = sizeof...(Descriptions) == 1;

  template <class Handle>
  using SortOf =
      std::tuple_element_t<detail::first_true(std::is_same_v<Handle, typename Descriptions::Handle>...),
                           std::tuple<Descriptions...>>;
  template <class Class>
  using SortWith = std::tuple_element_t<detail::first_true(
                                            (Descriptions::template kind_of<Class> < Descriptions::kinds)...),
                                        std::tuple<Descriptions...>>;

  /// Heads are numbered through all sorts, with one more in each for a class that is not listed.
  template <class Sort>
  static constexpr std::size_t first_head = [] {
    std::size_t heads = 0;
    static_cast<void>(
        ((std::is_same_v<Sort, Descriptions> || (heads += Descriptions::kinds + 1, false)) || ...));
    return heads;
  }();

 public:
  /// The number of children, over all the listed members.
  static std::size_t arity(const P& program) {
    std::size_t count = 0;
    with_handle(program, [&]<class Handle>(const Handle& handle) {
      for_each_run<SortOf<Handle>>(std::as_const(*handle), [&](const auto* /*first*/, std::size_t length) {
        count += length;
        return false;
      });
    });
    return count;
  }

  /// The child at `index`, counting through the listed members in order.
  static std::conditional_t<one_sort, const P&, P> child(const P& program, std::size_t index) {
    std::conditional_t<one_sort, const P*, std::optional<P>> found{};
    with_handle(program, [&]<class Handle>(const Handle& handle) {
      for_each_run<SortOf<Handle>>(std::as_const(*handle), [&](const auto* first, std::size_t length) {
        if (index >= length) {
          index -= length;
          return false;
        }
        if constexpr (one_sort) {
          found = first + index;
        } else {
          found.emplace(first[index]);
        }
        return true;
      });
    });
    return *found;
  }

  /// A copy of the node, with all its data, over other children.
  static P rebuild(const P& program, std::span<P> children) {
    return with_handle(program, [&]<class Handle>(const Handle& handle) -> P {
      auto copy = SortOf<Handle>::copy(*handle);
      auto next = children.begin();
      for_each_run<SortOf<Handle>>(*copy, [&](auto* first, std::size_t length) {
        for (std::size_t i = 0; i < length; ++i) assign(first[i], *next++);
        return false;
      });
      return Handle(std::move(copy));
    });
  }

  /// The node's address.
  static const void* identity(const P& program) {
    return with_handle(program, [](const auto& handle) -> const void* { return handle.get(); });
  }
  /// Whether the node has more than one owner. It exists only for a tree of one sort: with several, `child`
  /// gives a copy, which always counts as an owner.
  template <class Handle>
  requires(one_sort) static bool is_shared(const Handle& handle) { return handle.use_count() > 1; }

  /// A number for the node's class.
  static std::size_t head(const P& program) {
    return with_handle(program, []<class Handle>(const Handle& handle) {
      return first_head<SortOf<Handle>> + SortOf<Handle>::kind(*handle);
    });
  }
  /// The head of the nodes of a class: for `Rule::on`.
  template <class Class>
  static constexpr std::size_t head_of =
      first_head<SortWith<Class>> + SortWith<Class>::template kind_of<Class>;

  /// Whether two trees have the same classes and listed members. Takes time about linear in the distinct
  /// nodes.
  static bool equal(const P& left, const P& right) {
    if (identity(left) == identity(right)) return true;
    std::vector<std::pair<P, P>> pending;
    detail::AssumedEqual assumed;
    const auto later = [&](const auto& a, const auto& b) {
      const bool may_recur = a.use_count() > 1 || b.use_count() > 1;
      if (!may_recur || assumed.join(a.get(), b.get())) pending.emplace_back(a, b);
      return true;
    };
    bool equal = same_node(left, right, later);
    while (equal && !pending.empty()) {
      const std::pair<P, P> next = std::move(pending.back());
      pending.pop_back();
      equal = same_node(next.first, next.second, later);
    }
    return equal;
  }

  /// The tree as text, such as `Add(Variable("x"), Number(1))`.
  static std::string print(const P& program) {
    std::string text;
    std::vector<Piece> pending{{"", program}};
    while (!pending.empty()) {
      const Piece piece = std::move(pending.back());
      pending.pop_back();
      text += piece.text;
      if (!piece.child) continue;
      const std::vector<Piece> pieces = spell(*piece.child);
      pending.insert(pending.end(), pieces.rbegin(), pieces.rend());
    }
    return text;
  }

  /// Gives the location of `from` to the new nodes of `to`. It exists only for `Located` sorts.
  template <class Program>
  requires(detail::HasLocation<Descriptions> || ...) static P carry(const Program& from, P to) {
    with_handle(from, [&]<class Handle>(const Handle& source) {
      if constexpr (detail::HasLocation<SortOf<Handle>>) {
        const auto& location = SortOf<Handle>::location(*source);
        if (location == std::remove_cvref_t<decltype(location)>{}) return;
        to = with_handle(to, [&](const auto& target) -> P { return located(target, location, 0); });
      }
    });
    return to;
  }

  /// The node's object if it is a `Class`, or null. Takes a program or a handle of any sort.
  template <class Class, class Handle>
  static const Class* get_if(const Handle& handle) {
    using Sort = SortWith<Class>;
    if constexpr (std::is_same_v<Handle, typename Sort::Handle>) {
      if (handle == nullptr || Sort::kind(*handle) != Sort::template kind_of<Class>) return nullptr;
      return &Sort::template as<Class>(*handle);
    } else {
      const auto* of_sort = handle.template get_if<typename Sort::Handle>();
      return of_sort != nullptr ? get_if<Class>(*of_sort) : nullptr;
    }
  }
  /// A new node, as a handle of its sort.
  template <class Class>
  static typename SortWith<Class>::Handle make(Class object) {
    return SortWith<Class>::wrap(std::move(object));
  }
  /// Calls `use` with the object's listed members.
  template <class Class, class Use>
  static bool with_fields(Class& object, const Use& use) {
    using Plain = std::remove_const_t<Class>;
    return SortWith<Plain>::template Layout<Plain>::with_fields(object, use);
  }
  /// Equality for a member of any type.
  template <class Field>
  static bool equal_fields(const Field& a, const Field& b) {
    return Fields::same(a, b, [](const auto& left, const auto& right) { return equal(left, right); });
  }

 private:
  struct Piece {
    std::string text;
    std::optional<P> child;  // after the text
  };
  struct Speller {
    std::vector<Piece> pieces{1};

    void text(std::string_view more) { pieces.back().text += more; }
    void child(const P& next) {
      pieces.back().child = next;
      pieces.emplace_back();
    }
  };

  template <class Use>
  static decltype(auto) with_handle(const P& program, const Use& use) {
    if constexpr (one_sort) {
      return use(program);
    } else {
      return program.visit(use);
    }
  }

  template <class Sort, class Node, class Use>
  static void for_each_run(Node& node, const Use& use) {
    Sort::visit(node, [&](auto& object) {
      with_fields(object, [&](auto&... each) { return (Fields::for_each_run(each, use) || ...); });
    });
  }

  template <class Handle>
  static void assign(Handle& slot, P& child) {
    if constexpr (one_sort) {
      slot = std::move(child);
    } else if (const Handle* handle = child.template get_if<Handle>()) {
      slot = *handle;
    } else if (Context* context = Context::current()) {
      context->stop(StopReason::error, "a rule gave a node of another sort than its place takes", 1);
    }
  }

  template <class Later>
  static bool same_node(const P& left, const P& right, const Later& later) {
    bool same = false;
    if (head(left) != head(right)) return false;
    with_handle(left, [&]<class Handle>(const Handle& handle) {
      SortOf<Handle>::visit(std::as_const(*handle), [&]<class Class>(const Class& object) {
        using Layout = typename SortOf<Handle>::template Layout<Class>;
        same = Fields::template same_members<Layout>(object, *get_if<Class>(right), later);
      });
    });
    return same;
  }

  static std::vector<Piece> spell(const P& program) {
    Speller speller;
    with_handle(program, [&]<class Handle>(const Handle& handle) {
      if (SortOf<Handle>::kind(*handle) == SortOf<Handle>::kinds) speller.text("<node>");
      SortOf<Handle>::visit(std::as_const(*handle), [&]<class Class>(const Class& object) {
        Fields::template spell_members<typename SortOf<Handle>::template Layout<Class>>(object, speller);
      });
    });
    return std::move(speller.pieces);
  }

  /// New nodes are those near the top that have no location and no other owner.
  template <class Handle, class Location>
  static Handle located(const Handle& handle, const Location& location, int level) {
    using Sort = SortOf<Handle>;
    constexpr int deepest_new_node = 16;
    if constexpr (requires(typename Sort::Node & node) { Sort::location(node) = location; }) {
      if (Sort::location(*handle) == Location{} && Sort::kind(*handle) < Sort::kinds) {
        auto copy = Sort::copy(*handle);
        Sort::location(*copy) = location;
        for_each_run<Sort>(*copy, [&](auto* first, std::size_t length) {
          for (std::size_t i = 0; i < length && level < deepest_new_node; ++i) {
            if (first[i].use_count() <= 2) first[i] = located(first[i], location, level + 1);
          }
          return false;
        });
        return copy;
      }
    }
    return handle;
  }
};

}  // namespace hoist
