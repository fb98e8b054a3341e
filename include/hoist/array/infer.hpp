#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "hoist/array/type.hpp"
#include "hoist/term/parser.hpp"
#include "hoist/term/term.hpp"

namespace hoist::array {

/// A program, with its functions and `let`s expanded, nests at most this deep.
inline constexpr std::size_t max_nesting = 10'000;

/// One parameter of a program.
struct Parameter {
  /// The name that the program gives it.
  std::string name;
  /// Its declared type.
  Type type;
};

/// What the types cannot settle, and so must be checked once the sizes are known.
struct Requirement {
  /// What is required of a size.
  enum class Kind : bool {
    whole,         ///< it is a whole number
    not_negative,  ///< it is at least 0
  };

  /// What is required of `size`.
  Kind kind;
  /// The size, in terms of the program's size variables.
  Size size;
  /// The requirement in words, such as `split needs 4 to divide N`.
  std::string message;

  /// Whether it is met when the size variables have these values.
  [[nodiscard]] bool holds(const Size::Values& sizes) const;
};

/// The type of a whole program: what it takes, what it gives, and what it requires of its sizes.
struct Signature {
  /// The size variables, in order of first appearance.
  std::vector<std::string> sizes;
  /// The parameters, in order.
  std::vector<Parameter> parameters;
  /// The type of the result.
  Type result;
  /// What must be checked once the sizes are known.
  std::vector<Requirement> requirements;
};

/// The type of a closed program: data, or a function whose parameters have declared types.
/// Throws `support::InputError`, with a place if `places` has one.
[[nodiscard]] Signature infer(const Term& program, const term::SourceMap* places = nullptr);

}  // namespace hoist::array
