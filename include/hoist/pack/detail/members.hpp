#pragma once

// What a derived mapping knows of the members of a struct that Boost.Hana describes.

#include <cctype>
#include <cstddef>
#include <optional>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include <boost/hana/first.hpp>
#include <boost/hana/string.hpp>

#include "hoist/core/derive.hpp"
#include "hoist/match/as_term.hpp"

namespace hoist::pack {
namespace detail {

/// Calls `use(name, member)` on each, in order, while it gives true.
template <class Object, class Use>
bool all_members([[maybe_unused]] Object& object, [[maybe_unused]] const Use& use) {
  using Struct = std::remove_const_t<Object>;
  if constexpr (hoist::detail::IsRecord<Struct>) {
    return boost::hana::unpack(boost::hana::accessors<Struct>(), [&](const auto&... member) {
      return (use(boost::hana::to<const char*>(boost::hana::first(member)),
                  boost::hana::second(member)(object)) &&
              ...);
    });
  } else {
    return true;
  }
}

/// Whether a `T` can hold one of the handles that `Fields` knows. `Around` are the structs that it is in.
template <class Fields, class T, class... Around>
bool holds_children() {
  if constexpr (hoist::detail::is_vector<T> || hoist::detail::is_optional<T>) {
    return holds_children<Fields, typename T::value_type, Around...>();
  } else if constexpr (hoist::detail::IsRecord<T> && !(std::is_same_v<T, Around> || ...)) {
    const T object{};
    return !all_members(object, []<class Member>(const char* /*name*/, const Member& /*member*/) {
      return !holds_children<Fields, Member, T, Around...>();
    });
  } else {
    return Fields::template is_handle<T>;
  }
}

/// `add` for `Add`.
template <class Struct>
term::Symbol symbol_of_struct() {
  static const term::Symbol symbol = [] {
    std::string name(hoist::detail::type_name<Struct>());
    name.front() = static_cast<char>(std::tolower(static_cast<unsigned char>(name.front())));
    return term::Symbol(name);
  }();
  return symbol;
}

}  // namespace detail

/// A struct that Hana describes is a call: `Vector{u8, 4}` is `vector(u8, 4)`.
template <hoist::detail::IsRecord T>
struct AsTerm<T> {
  static Term write(const T& object) {
    std::vector<Term> parts;
    const bool whole = detail::all_members(
        object, [&]<class Member>(const char* /*name*/, [[maybe_unused]] const Member& member) {
          if constexpr (WritesAsTerm<Member>)
            return static_cast<bool>(parts.emplace_back(AsTerm<Member>::write(member)));
          return false;
        });
    return whole ? Term::call(detail::symbol_of_struct<T>(), parts) : Term();
  }
  static std::optional<T> read(const Term& term) {
    if (!term.is(detail::symbol_of_struct<T>())) return std::nullopt;
    T object{};
    std::size_t next = 0;
    const bool whole =
        detail::all_members(object, [&]<class Member>(const char* /*name*/, [[maybe_unused]] Member& member) {
          if constexpr (WritesAsTerm<Member>) {
            std::optional<Member> value =
                next < term.arity() ? AsTerm<Member>::read(term[next++]) : std::nullopt;
            if (value) member = std::move(*value);
            return value.has_value();
          }
          return false;
        });
    return whole && next == term.arity() ? std::optional(std::move(object)) : std::nullopt;
  }
};

}  // namespace hoist::pack
