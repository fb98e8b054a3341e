#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "hoist/array/detail/primitive.hpp"
#include "hoist/array/natives.hpp"
#include "hoist/term/term.hpp"

namespace hoist::array::detail {

/// One way to call a symbol of the language.
struct Builtin {
  std::string_view name;
  /// A letter for each argument: `f` function, `n` size, `a` array, `x` any data.
  std::string_view parameters;
  Primitive primitive = Primitive::derived;
  Schedule schedule = Schedule::none;
  const ScalarOperation* operation = nullptr;
  /// If it is derived, a closed function of all its arguments.
  Term definition = {};
};

/// The ways to call `symbol`, fewest arguments first. Where there are several, each ends in an array.
[[nodiscard]] std::span<const Builtin> builtins_named(term::Symbol symbol);

/// The way that takes `count` arguments, of which the last is or is not an array. Null if more must follow.
[[nodiscard]] const Builtin* select_builtin(std::span<const Builtin> ways, std::size_t count,
                                            bool ends_in_array);

/// The one way to call a scalar operation, such as `add`.
[[nodiscard]] inline const Builtin& operation_named(std::string_view name) {
  return builtins_named(term::Symbol(name)).front();
}

/// The first symbol of this primitive and schedule. Empty if there is none.
[[nodiscard]] std::string_view builtin_name(Primitive primitive, Schedule schedule);
[[nodiscard]] std::vector<std::string> builtin_names();

/// Replaces the standard `keepsTypeBeside`, `isSizedInteger` and `mayWrap` by ones that know the types of
/// array programs.
void register_type_guards(pack::Registry& registry);

}  // namespace hoist::array::detail
