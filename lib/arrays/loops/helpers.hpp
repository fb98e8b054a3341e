#pragma once

// The types, functions and macros that a generated file defines for its own use.

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "hoist/loops/ir.hpp"

namespace hoist::loops::detail {

/// Takes a number of bytes. `free` gives them back.
inline constexpr std::string_view allocate_function = "hoist_allocate";
/// Takes a workspace, its bytes, an offset and a number of bytes, which it allocates if they do not fit.
inline constexpr std::string_view borrow_function = "hoist_borrow";
/// Takes a workspace, its bytes, and what was borrowed.
inline constexpr std::string_view give_back_function = "hoist_give_back";
/// The number of the thread that calls it, and how many a parallel loop would have.
inline constexpr std::string_view thread_function = "hoist_thread";
inline constexpr std::string_view threads_function = "hoist_threads";

/// What comparing two vectors of this type gives: integers as wide as its lanes, each 0 or -1.
[[nodiscard]] Type mask_type(const Type& vector);

/// Whether `operation` may be given vectors of this number.
[[nodiscard]] bool has_vector_form(Operator op, Number number);

/// The helper, or the function of C's library, that computes an operation or a cast. Empty if C has a sign
/// for it.
[[nodiscard]] std::string function_of(const Node& node);

/// The unsigned vectors in which an operation on signed ones is done, so that it may wrap.
[[nodiscard]] std::optional<Type> unsigned_detour(const Node& node);

/// The directives and definitions that the nodes of a file need, each after those that it uses.
[[nodiscard]] std::vector<std::string> helpers_of(const Node& file);

}  // namespace hoist::loops::detail
