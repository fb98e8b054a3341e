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

struct Parameter {
  std::string name;
  Type type;
};

/// What the types cannot settle, and so must be checked once the sizes are known.
struct Requirement {
  enum class Kind : bool { whole, not_negative };

  Kind kind;
  Size size;
  /// `split needs 4 to divide N`.
  std::string message;

  [[nodiscard]] bool holds(const Size::Values& sizes) const;
};

struct Signature {
  /// The size variables, in order of first appearance.
  std::vector<std::string> sizes;
  std::vector<Parameter> parameters;
  Type result;
  std::vector<Requirement> requirements;
};

/// The type of a closed program: data, or a function whose parameters have declared types.
/// Throws `support::InputError`, with a place if `places` has one.
[[nodiscard]] Signature infer(const Term& program, const term::SourceMap* places = nullptr);

}  // namespace hoist::array
