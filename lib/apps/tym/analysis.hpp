// Questions that the rules and the emitter ask of a tree.
#pragma once

#include <set>
#include <string>

#include "node.hpp"

namespace hoist::tym {

using Names = std::set<std::string>;

/// What a statement may change.
struct Changes {
  /// Variables that are assigned as a whole or by slices, and counters.
  Names assigned;
  /// Arrays that are assigned by elements.
  Names stored;

  explicit Changes(const Tree& statement);
  [[nodiscard]] bool touches(const std::string& name) const {
    return assigned.contains(name) || stored.contains(name);
  }
};

/// Whether the node itself is scalar work that has no effect and cannot raise an error.
[[nodiscard]] bool is_harmless(const Node& node);

/// Whether the whole expression is harmless, so that it may be computed early, twice or never.
[[nodiscard]] bool is_harmless(const Tree& expression);

/// Whether the expression is `a:b:c` of reals.
[[nodiscard]] bool is_real_range(const Tree& expression);

[[nodiscard]] bool mentions_any(const Tree& tree, const Names& variables);

/// An offset of the form `counter + shift`.
struct ShiftedCounter {
  /// Empty if the offset has another form.
  std::string counter;
  double shift = 0;
};

[[nodiscard]] ShiftedCounter as_shifted_counter(const Tree& offset);

/// The element nodes whose checks a guard has taken over.
[[nodiscard]] Trees proved_elements(const Tree& tree);

}  // namespace hoist::tym
