// The scalar operations that compile to machine code. On arrays they work element by element.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace hoist::tym {

struct Operation {
  /// How the operands are converted, and what results.
  enum class Typing {
    arithmetic,  // an int with a real is computed as reals, then rounded
    comparison,
    logic,
    floating,  // an int counts as a real
    rounding,  // leaves an int alone
    matched,   // the operands are converted to the dominant element
    test,      // of a real
    internal,  // not callable by this name
  };

  /// The Octave function.
  std::string_view name;
  std::size_t arity;
  Typing typing;
  /// The C++ function. Where there is a `sign` too, it is for ints only.
  std::string_view function;
  /// The C++ operator.
  std::string_view sign = {};
  bool may_raise = false;
};

[[nodiscard]] const std::vector<Operation>& operations();

/// Null if there is none.
[[nodiscard]] const Operation* find_operation(std::string_view name);

}  // namespace hoist::tym
