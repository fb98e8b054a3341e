#pragma once

// What the adapters know of a node's fields: which hold children, and how the others compare and print.

#include <array>
#include <charconv>
#include <cmath>
#include <cstddef>
#include <iomanip>
#include <optional>
#include <sstream>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "hoist/core/detail/enum_names.hpp"

namespace hoist::detail {

/// Specialised for a struct whose members are known: `with_fields(record, use)` calls `use(members...)`.
template <class T>
struct Record {};

template <class T>
concept IsRecord = requires {
  Record<T>::is_known;
};

template <class T>
inline constexpr bool is_vector = false;
template <class T, class Allocator>
inline constexpr bool is_vector<std::vector<T, Allocator>> = true;

template <class T>
inline constexpr bool is_optional = false;
template <class T>
inline constexpr bool is_optional<std::optional<T>> = true;

/// Without its namespaces, and without RTTI.
template <class T>
std::string_view type_name() {
  std::string_view text = __PRETTY_FUNCTION__;
  text.remove_prefix(text.find("T = ") + 4);
  text = text.substr(0, text.find_first_of(";]"));
  const std::size_t qualifier = text.rfind("::", text.find('<'));
  return qualifier == std::string_view::npos ? text : text.substr(qualifier + 2);
}

/// As for terms, `0.0` differs from `-0.0`, and a NaN equals itself.
template <class A, class B>
bool same_datum(const A& a, const B& b) {
  if constexpr (std::is_floating_point_v<A> && std::is_floating_point_v<B>) {
    return (a == b && std::signbit(a) == std::signbit(b)) || (std::isnan(a) && std::isnan(b));
  } else {
    return a == b;
  }
}

template <class T>
std::string datum_text(const T& datum) {
  if constexpr (std::is_enum_v<T>) {
    std::string found;
    for_each_enum_name<T>([&](T value, std::string_view name) {
      if (value == datum && found.empty()) found = name;
    });
    if (!found.empty()) return found;
  }
  std::ostringstream out;
  if constexpr (std::is_convertible_v<const T&, std::string_view>) {
    out << std::quoted(std::string_view(datum));
  } else if constexpr (std::is_floating_point_v<T>) {
    std::array<char, 64> digits{};
    return {digits.data(), std::to_chars(digits.data(), digits.data() + digits.size(), datum).ptr};
  } else if constexpr (requires { out << to_string(datum); }) {
    out << to_string(datum);
  } else if constexpr (requires { out << datum; }) {
    out << std::boolalpha << datum;
  } else if constexpr (std::is_enum_v<T>) {
    out << static_cast<long long>(datum);
  } else {
    out << '<' << type_name<T>() << '>';
  }
  return out.str();
}

/// A child is a field of one of these types that is not null, also within vectors, optionals and records.
template <class... Handles>
struct Fields {
  template <class T>
  static constexpr bool is_handle = (std::is_same_v<std::remove_const_t<T>, Handles> || ...);

  /// Calls `use(first, count)` on each run of adjacent children, until it returns true.
  template <class Field, class Use>
  static bool for_each_run(Field& field, const Use& use) {
    using Plain = std::remove_const_t<Field>;
    if constexpr (is_handle<Plain>) {
      return field != nullptr && use(&field, std::size_t{1});
    } else if constexpr (is_optional<Plain>) {
      return field && for_each_run(*field, use);
    } else if constexpr (is_vector<Plain>) {
      using Element = typename Plain::value_type;
      if constexpr (is_handle<Element>) {
        return use(field.data(), field.size());
      } else if constexpr (std::is_class_v<Element>) {
        for (auto& element : field) {
          if (for_each_run(element, use)) return true;
        }
      }
      return false;
    } else if constexpr (IsRecord<Plain>) {
      return Record<Plain>::with_fields(field,
                                        [&](auto&... each) { return (for_each_run(each, use) || ...); });
    } else {
      return false;
    }
  }

  /// Compares data itself, and leaves pairs of children to `children`.
  template <class Field, class Children>
  static bool same(const Field& a, const Field& b, const Children& children) {
    if constexpr (is_handle<Field>) {
      return a == b || (a != nullptr && b != nullptr && children(a, b));
    } else if constexpr (is_optional<Field>) {
      return a && b ? same(*a, *b, children) : !a && !b;
    } else if constexpr (is_vector<Field>) {
      bool equal = a.size() == b.size();
      for (std::size_t i = 0; equal && i < a.size(); ++i) equal = same(a[i], b[i], children);
      return equal;
    } else if constexpr (IsRecord<Field>) {
      return same_members<Record<Field>>(a, b, children);
    } else {
      return same_datum(a, b);
    }
  }
  template <class Layout, class T, class Children>
  static bool same_members(const T& a, const T& b, const Children& children) {
    return Layout::with_fields(a, [&](const auto&... left) {
      return Layout::with_fields(b,
                                 [&](const auto&... right) { return (same(left, right, children) && ...); });
    });
  }

  /// Gives `out` pieces of text, and children.
  template <class Field, class Out>
  static void spell(const Field& field, Out& out) {
    if constexpr (is_handle<Field>) {
      field != nullptr ? out.child(field) : out.text("none");
    } else if constexpr (is_optional<Field>) {
      field ? spell(*field, out) : out.text("none");
    } else if constexpr (is_vector<Field>) {
      out.text("[");
      for (std::size_t i = 0; i < field.size(); ++i) {
        out.text(i == 0 ? "" : ", ");
        spell(field[i], out);
      }
      out.text("]");
    } else if constexpr (IsRecord<Field>) {
      spell_members<Record<Field>>(field, out);
    } else {
      out.text(datum_text(field));
    }
  }
  template <class Layout, class T, class Out>
  static void spell_members(const T& record, Out& out) {
    out.text(type_name<T>());
    Layout::with_fields(record, [&](const auto&... each) {
      [[maybe_unused]] std::string_view separator = "(";
      ((out.text(separator), separator = ", ", spell(each, out)), ...);
      out.text(sizeof...(each) > 0 ? ")" : "");
      return true;
    });
  }
};

}  // namespace hoist::detail
