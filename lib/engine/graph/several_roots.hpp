#pragma once

#include <functional>
#include <span>
#include <vector>

#include "editor.hpp"

namespace hoist::graph {

/// Finds where a left side such as `[sdiv(?a, ?b), srem(?a, ?b)]` might match. Each later root must have a
/// value in common with the first, so it is looked for among the users of what lies below that.
class RootFinder {
 public:
  explicit RootFinder(const Term& left);

  /// Calls `attempt` with lists of distinct roots that start with `first`, until it returns true.
  bool any(Editor& editor, Value first, const std::function<bool(std::span<const Value>)>& attempt) const;
  /// Whether the value has the symbol of one of the roots.
  [[nodiscard]] bool may_be_root(Ir& ir, Value value, std::size_t index) const;

 private:
  [[nodiscard]] std::vector<Value> neighbours(Editor& editor, Value first) const;
  std::size_t note_symbols(const Term& pattern);

  /// For each root, its symbol; empty if it may have several.
  std::vector<term::Symbol> heads_;
  std::vector<term::Symbol> symbols_;
  std::size_t depth_ = 0;
};

}  // namespace hoist::graph
