// The types of Octave's operators and functions.
#pragma once

#include <optional>

#include "node.hpp"

namespace hoist::tym {

/// A call that Octave makes. Its result is converted to `type`.
[[nodiscard]] Tree octave_call(const std::string& name, Trees arguments, Type type = untyped);

[[nodiscard]] Tree runtime_call(const std::string& name, Trees arguments, Type type);

/// A function as machine code, or null if these arguments are left to Octave.
[[nodiscard]] Tree native_call(const std::string& name, const Trees& arguments);

/// The type of result `position` of `wanted` of a function that Octave computes. Nothing if tym does not
/// know the function.
[[nodiscard]] std::optional<Type> library_result(const std::string& name, const Trees& arguments,
                                                 std::size_t position = 0, std::size_t wanted = 1);

[[nodiscard]] std::vector<std::string> library_names();

/// The first value, step and last value of a range, as ints or as reals; empty if they are anything else.
[[nodiscard]] Trees range_bounds(const Trees& bounds);

/// The element that dominates those of the values.
[[nodiscard]] Element dominant(const Trees& values);
[[nodiscard]] bool all_scalar(std::span<const Tree> values);

}  // namespace hoist::tym
