#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "hoist/match/rule.hpp"
#include "hoist/term/term.hpp"

namespace hoist::pack::matching {

inline constexpr std::uint32_t no_slot = ~std::uint32_t{0};

/// What a pattern variable has matched, as seen from the place where the rule is tried: the binders of the
/// pattern are gone from it, but for one around the value for each parameter of `?b[x, y]`. It is borrowed.
template <class Node>
struct Binding {
  /// The value, or the first element of a run.
  const Node* first = nullptr;
  std::uint32_t length = 0;
  bool bound = false;
  /// It is a run of the operands of an operator with laws.
  bool from_sum = false;

  [[nodiscard]] std::span<const Node> run() const { return {first, length}; }
};

/// `value`, moved under `depth` binders, with `arguments` (which live there) for its parameters.
[[nodiscard]] Term place(const Term& value, std::span<const Term> arguments, std::uint32_t depth);

[[nodiscard]] constexpr std::uint32_t bit_of(term::Kind kind) { return 1U << static_cast<unsigned>(kind); }
inline constexpr std::uint32_t all_kinds = ~std::uint32_t{0};

struct Variable {
  /// Empty for one that the rule does not name.
  term::Symbol name;
  bool is_run = false;
  /// For each parameter of `?b[x, y]`, the number of the pattern's binder that it was first written with.
  std::vector<std::uint32_t> binders = {};

  // What the rule demands of it. A search prunes by these.

  /// The conditions that test this variable alone, and are tried as soon as it is bound.
  std::vector<std::size_t> guards = {};
  /// A bit for each kind of term that the conditions accept.
  std::uint32_t kinds = all_kinds;
  bool only_leaves = false;
  /// It must be arithmetic over literals.
  bool only_constants = false;
  /// How often it stands in the patterns, and whether anything but the right side reads it.
  std::uint32_t occurrences = 0;
  bool is_read = false;
  /// If the rule matches with a sum under this operator for the variable, it does with one operand too.
  const Laws* needs_no_sum_of = nullptr;
};

/// The variables of one rule, numbered in order of first appearance.
class Variables {
 public:
  /// The number of the variable that `use` stands for. Refuses one that was written another way before.
  [[nodiscard]] std::uint32_t declare(const Term& use, const support::Place& place);
  [[nodiscard]] std::uint32_t declare_unnamed();
  /// Takes their names from the variables from `first` on.
  void forget_names(std::size_t first);
  /// The same as `declare`, but refuses a new one.
  [[nodiscard]] std::uint32_t find(const Term& use, const support::Place& place) const;

  [[nodiscard]] std::size_t size() const { return all_.size(); }
  Variable& operator[](std::size_t slot) { return all_[slot]; }
  const Variable& operator[](std::size_t slot) const { return all_[slot]; }

 private:
  std::vector<Variable> all_;
};

}  // namespace hoist::pack::matching
