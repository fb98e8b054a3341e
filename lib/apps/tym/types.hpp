#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace hoist::tym {

enum class Element {
  /// Not inferred yet.
  unknown,
  logical,
  integer,
  single,
  real,
  /// A machine integer, which only the optimiser introduces.
  index,
  /// Any Octave value; the interpreter operates on it.
  untyped,
};

struct Type {
  Element element = Element::unknown;
  bool is_array = false;

  bool operator==(const Type&) const = default;

  [[nodiscard]] bool is_known() const { return element != Element::unknown; }
  [[nodiscard]] bool is_untyped() const { return element == Element::untyped; }
  [[nodiscard]] bool is_scalar() const { return !is_array && !is_untyped(); }
  [[nodiscard]] Type with(Element other) const { return {other, is_array}; }
  [[nodiscard]] Type scalar() const { return {element, false}; }
  /// The array of this element; an untyped value stays as it is.
  [[nodiscard]] Type array() const { return {element, !is_untyped()}; }
};

inline constexpr Type bool_type{Element::logical};
inline constexpr Type int_type{Element::integer};
inline constexpr Type real_type{Element::real};
inline constexpr Type index_type{Element::index};
inline constexpr Type untyped{Element::untyped};

/// As a declaration spells it.
[[nodiscard]] std::string type_name(Type type);
[[nodiscard]] std::optional<Type> type_named(std::string_view name);

/// The narrowest type that holds the values of both unchanged.
[[nodiscard]] Type join(Type first, Type second);

/// The element of a sum or a concatenation of the two: int wins over float, float over real, real over bool.
[[nodiscard]] Element dominant(Element first, Element second);

}  // namespace hoist::tym
