#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "hoist/core/detail/enum_names.hpp"
#include "hoist/match/functions.hpp"
#include "hoist/term/term.hpp"

namespace hoist::pack {

/// How packs see a C++ value, such as an attribute of your nodes. Specialise it for a type of your own:
///
///     static Term write(const T&);                // null if packs cannot see this value
///     static std::optional<T> read(const Term&);  // nothing if the term is no T
///
/// Numbers and strings are literals, a `bool` is `true` or `false`, a vector is a list, and an empty optional
/// is `none`. An enum is its number, unless a function beside it gives names to 0, 1, ..., or to any values:
///
///     constexpr auto enum_names(Type) { return std::array{"u8", "i32"}; }
///     constexpr auto enum_names(Flag) { return std::array{std::pair{Flag::exact, "exact"}}; }
template <class T>
struct AsTerm {};

/// `AsTerm<T>` is specialised, so that packs can see a `T`.
template <class T>
concept WritesAsTerm = requires(const T& value) {
  AsTerm<T>::write(value);
};

/// Packs see a term as itself.
template <>
struct AsTerm<Term> {
  /// The term itself.
  static Term write(const Term& value) { return value; }
  /// The term itself; it never fails.
  static std::optional<Term> read(const Term& term) { return term; }
};

/// Packs see a `bool` as `true` or `false`.
template <>
struct AsTerm<bool> {
  /// The symbol for `value`.
  static Term write(bool value) { return truth(value); }
  /// The value of `true` or `false`, and nothing for any other term.
  static std::optional<bool> read(const Term& term) {
    if (term.is(truth(true).symbol(), 0)) return true;
    return term.is(truth(false).symbol(), 0) ? std::optional(false) : std::nullopt;
  }
};

/// Packs see an integer as a literal.
template <class T>
requires(std::is_integral_v<T> && sizeof(T) <= sizeof(std::uint64_t)) struct AsTerm<T> {
  /// Whether some values need a big integer.
  static constexpr bool exceeds_int64 = std::is_unsigned_v<T> && sizeof(T) == sizeof(std::uint64_t);

  /// The literal for `value`.
  static Term write(T value) {
    if constexpr (exceeds_int64) return Term::from_limbs(false, std::array<std::uint64_t, 1>{value});
    return Term::integer(static_cast<std::int64_t>(value));
  }
  /// The value of an integer literal, if it fits in a `T`.
  static std::optional<T> read(const Term& term) {
    if (term.is(term::Kind::integer) &&
        std::cmp_less_equal(+std::numeric_limits<T>::min(), term.as_integer()) &&
        std::cmp_less_equal(term.as_integer(), +std::numeric_limits<T>::max())) {
      return static_cast<T>(term.as_integer());
    }
    if (exceeds_int64 && term.is(term::Kind::big_integer) && !term.is_negative() && term.limbs().size() == 1)
      return static_cast<T>(term.limbs()[0]);
    return std::nullopt;
  }
};

/// Packs see a floating-point number as a literal.
template <class T>
requires std::is_floating_point_v<T>
struct AsTerm<T> {
  /// The literal for `value`.
  static Term write(T value) { return Term::real(static_cast<double>(value)); }
  /// The value of a floating-point literal.
  static std::optional<T> read(const Term& term) {
    return term.is(term::Kind::real) ? std::optional(static_cast<T>(term.as_real())) : std::nullopt;
  }
};

/// Packs see a string as a literal.
template <>
struct AsTerm<std::string> {
  /// The literal for `value`.
  static Term write(const std::string& value) { return Term::string(value); }
  /// The text of a string literal.
  static std::optional<std::string> read(const Term& term) {
    return term.is(term::Kind::string) ? std::optional(std::string(term.as_string())) : std::nullopt;
  }
};

/// Packs see an enum as the name that `enum_names` gives it, or else as its number.
template <class T>
requires std::is_enum_v<T>
struct AsTerm<T> {
  /// The enum's underlying type.
  using Number = std::underlying_type_t<T>;

  /// The symbol or the number for `value`.
  static Term write(T value) {
    for (const auto& [named, name] : names()) {
      if (named == value) return Term::call(name);
    }
    return AsTerm<Number>::write(static_cast<Number>(value));
  }
  /// The value with that name; or with that number, if the enum has no names.
  static std::optional<T> read(const Term& term) {
    for (const auto& [named, name] : names()) {
      if (term.is(name, 0)) return named;
    }
    const std::optional<Number> number = names().empty() ? AsTerm<Number>::read(term) : std::nullopt;
    return number ? std::optional(static_cast<T>(*number)) : std::nullopt;
  }

 private:
  static const std::vector<std::pair<T, term::Symbol>>& names() {
    static const auto all = [] {
      std::vector<std::pair<T, term::Symbol>> found;
      hoist::detail::for_each_enum_name<T>(
          [&](T value, std::string_view name) { found.emplace_back(value, term::Symbol(name)); });
      return found;
    }();
    return all;
  }
};

/// Packs see an optional as its value, or as `none`.
template <WritesAsTerm T>
struct AsTerm<std::optional<T>> {
  /// The term for the value, or `none`.
  static Term write(const std::optional<T>& value) {
    return value ? AsTerm<T>::write(*value) : Term::call("none");
  }
  /// An optional that holds what the term is, or an empty one for `none`.
  static std::optional<std::optional<T>> read(const Term& term) {
    if (std::optional<T> value = AsTerm<T>::read(term)) return std::make_optional(std::move(value));
    if (term.is_symbol() && term.name() == "none") return std::make_optional(std::optional<T>());
    return std::nullopt;
  }
};

/// Packs see a vector as a list.
template <WritesAsTerm T>
struct AsTerm<std::vector<T>> {
  /// The list of the values; null if packs cannot see one of them.
  static Term write(const std::vector<T>& values) {
    std::vector<Term> elements;
    for (const T& value : values) {
      if (!elements.emplace_back(AsTerm<T>::write(value))) return {};
    }
    return Term::list(elements);
  }
  /// The elements of a list, if each is a `T`.
  static std::optional<std::vector<T>> read(const Term& term) {
    if (!term.is(term::Kind::list)) return std::nullopt;
    std::vector<T> values;
    for (const Term& element : term.children()) {
      std::optional<T> value = AsTerm<T>::read(element);
      if (!value) return std::nullopt;
      values.push_back(std::move(*value));
    }
    return values;
  }
};

}  // namespace hoist::pack
