#pragma once

// What native rules and conditions want to know about a term.

#include <optional>
#include <vector>

#include "builtins.hpp"
#include "hoist/array/type.hpp"

namespace hoist::array::detail {

/// The primitive that `term` calls with all its arguments, or null.
[[nodiscard]] const Builtin* called_builtin(const Term& term);
[[nodiscard]] bool calls(const Term& term, Primitive primitive);

/// The types of data that stands in the scope of the node at which a rule is being tried: several if it is in
/// a function that is used at several. None if it, or what it depends on, is open or ill typed.
[[nodiscard]] std::vector<Type> types_here(const Term& term);

/// The type of such an array, if it has one shape.
[[nodiscard]] std::optional<Type> array_type_here(const Term& array);

/// The length of such an array: a size, or else in terms of `length`, with as few variables as can be.
[[nodiscard]] Term length_here(const Term& array);

/// A term in the same scope, with each variable that a `let` or an applied function binds replaced by its
/// value. Nothing if that does not close it.
[[nodiscard]] std::optional<Term> closed_here(const Term& term);

[[nodiscard]] bool is_layout(const Term& term);
[[nodiscard]] bool is_size(const Term& term);
/// `join`, `take`, `transpose` and the like, or a map of these: its last argument may be a loop.
[[nodiscard]] bool is_layout_step(const Term& term);

}  // namespace hoist::array::detail
