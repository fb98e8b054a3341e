#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "hoist/match/rule.hpp"
#include "hoist/term/term.hpp"

namespace hoist::pack::matching {

/// What a pattern variable has matched, as seen from the place where the rule is tried: the binders of the
/// pattern are gone from it, but for one around the value for each parameter of `?b[x, y]`.
struct Binding {
  /// For a run: null, or the list that holds its elements.
  Term value;
  std::span<const Term> run;
  bool bound = false;
};

/// `value`, moved under `depth` binders, with `arguments` (which live there) for its parameters.
[[nodiscard]] Term place(const Term& value, std::span<const Term> arguments, std::uint32_t depth);

struct Variable {
  term::Symbol name;
  bool is_run = false;
  /// For each parameter of `?b[x, y]`, the number of the pattern's binder that it was first written with.
  std::vector<std::uint32_t> binders;
  /// The conditions that test this variable alone. A search modulo laws tries them as soon as it binds it.
  std::vector<std::size_t> guards;
  /// A guard accepts only leaves, so it is no use to offer it a sum.
  bool only_leaves = false;
};

/// The variables of one rule, numbered in order of first appearance.
class Variables {
 public:
  /// The number of the variable that `use` stands for. Refuses one that was written another way before.
  [[nodiscard]] std::uint32_t declare(const Term& use, const support::Place& place);
  /// The same, but refuses a new one.
  [[nodiscard]] std::uint32_t find(const Term& use, const support::Place& place) const;

  [[nodiscard]] std::size_t size() const { return all_.size(); }
  Variable& operator[](std::size_t slot) { return all_[slot]; }
  const Variable& operator[](std::size_t slot) const { return all_[slot]; }

 private:
  std::vector<Variable> all_;
};

}  // namespace hoist::pack::matching
