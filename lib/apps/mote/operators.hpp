#pragma once

// Builds the checked form of each operator: its type, its shape, and its value if that is a constant.

#include <cstdint>
#include <optional>
#include <string>

#include "node.hpp"

namespace hoist::mote::detail {

/// Throws unless the value is a number, an array of numbers, or of a type that only C knows.
void require_numeric(const Tree& value);
void require_scalar(const Tree& value, const std::string& what);

/// The value with its elements in another type, as an assignment converts it.
[[nodiscard]] Tree convert(const Tree& value, const std::string& element);
/// As `convert`, but a constant out of range wraps.
[[nodiscard]] Tree explicit_cast(const Tree& value, const std::string& element);
[[nodiscard]] Tree as_condition(const Tree& value);

[[nodiscard]] Tree unary_operator(const std::string& sign, const Tree& operand, const Place& place);
/// `*` of two arrays is their product; `(*)` multiplies elements.
[[nodiscard]] Tree binary_operator(const std::string& sign, const Tree& left, const Tree& right,
                                   const Place& place);

/// The number of arguments of a function that works on each element; 0 for any other name.
[[nodiscard]] std::size_t math_arity(const std::string& name);
[[nodiscard]] Tree math_function(const std::string& name, Trees arguments, const Place& place);

[[nodiscard]] bool is_comparison(const std::string& sign);
/// Nothing if the result is undefined or needs more than 64 bits.
[[nodiscard]] std::optional<std::int64_t> integer_result(const std::string& sign, std::int64_t left,
                                                         std::int64_t right);

}  // namespace hoist::mote::detail
