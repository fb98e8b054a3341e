#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace hoist::mote::detail {

/// A number type that the compiler knows.
struct Number {
  std::string_view name;
  int bytes;  ///< The most that it takes on a 32-bit or 64-bit target.
  bool is_real;
  bool is_signed;
};

/// Null for a type that only C knows.
[[nodiscard]] const Number* find_number(std::string_view name);

struct Type {
  /// The type of one element, as C spells it. Empty for a value from C whose type is not known.
  std::string element = {};
  std::vector<std::int64_t> shape = {};
  bool is_ring = false;
  /// A real literal, or a list of them: it is `float` beside a `float`, and otherwise `double`.
  bool is_weak = false;

  [[nodiscard]] bool is_array() const { return !shape.empty(); }
  [[nodiscard]] bool is_void() const { return element == "void"; }
  [[nodiscard]] const Number* number() const { return find_number(element); }
  [[nodiscard]] bool is_real() const { return number() != nullptr && number()->is_real; }
  [[nodiscard]] bool is_firm_real() const { return is_real() && !is_weak; }
  [[nodiscard]] bool is_integer() const { return number() != nullptr && !number()->is_real; }
  [[nodiscard]] std::int64_t count() const;
  /// Requires a known element type.
  [[nodiscard]] std::int64_t bytes() const { return count() * number()->bytes; }
  /// The type of `x[i]`.
  [[nodiscard]] Type row() const { return {element, {shape.begin() + 1, shape.end()}}; }
  [[nodiscard]] std::string to_string() const;
};

inline constexpr std::size_t max_rank = 8;
inline constexpr std::int64_t max_elements = std::int64_t{1} << 27;

/// The element type of arithmetic on the two, by C's rules.
[[nodiscard]] std::string common_element(const Type& left, const Type& right);

}  // namespace hoist::mote::detail
