#pragma once

#include <cstdint>
#include <vector>

#include "hoist/match/detail/exact.hpp"
#include "hoist/match/detail/pattern.hpp"

namespace hoist::pack::matching {

/// A right side, or the value of a condition, as a flat program for a stack of nodes. A repeated subterm is
/// built once.
struct Builder {
  enum class Action : std::uint8_t {
    constant,
    integer,
    variable,
    /// A variable under binders, or with arguments.
    placed,
    run,
    saved,
    /// A symbol's node with no attributes and no run: nearly all that rules build.
    symbol,
    node,
    /// A node, or the value of a variable, with attributes that are worked out: they are its last operands.
    attributed,
    function,
    /// These are in `$( )`. `settled` gives a variable's value, or the number that it comes to.
    operation,
    settled,
    /// These run their `branches`, and only as far as they must.
    conditional,
    conjunction,
    disjunction,
  };

  struct Step {
    Action action = Action::constant;
    /// A binder whose variable stands for that of the pattern's binder `slot`: it keeps its name and type.
    bool inherits = false;
    /// It makes a node of the program. Elsewhere, as in a condition, it makes a term.
    bool in_program = false;
    /// A function's last argument is built for the call, and is no part of the program.
    bool is_built = false;
    /// How many operands it takes from the stack, beside the elements of `runs`.
    std::uint32_t count = 0;
    /// A variable's number. For a `symbol`, that of the matched node which it may turn out to be.
    std::uint32_t slot = no_slot;
    /// Where it leaves a copy of its result, for a later `saved`.
    std::uint32_t save = no_slot;
    std::uint32_t depth = 0;
    term::Symbol symbol = {};
    Term source;
    const Function* function = nullptr;
    const ExactOperation* operation = nullptr;
    /// Set for a standard comparison: its meaning on small integers.
    Computed<std::int64_t> (*compares)(std::int64_t, std::int64_t) = nullptr;
    /// Set for a symbol of arithmetic whose node goes straight to `eval`: what that gives on small integers.
    Computed<std::int64_t> (*folds)(std::int64_t, std::int64_t) = nullptr;
    std::vector<std::uint32_t> runs = {};
    std::vector<Builder> branches = {};
  };

  /// Calls of the rule's functions in `source` are evaluated. Refuses an unbound variable.
  [[nodiscard]] static Builder of_condition(const Rule& rule, const Term& source, Variables& variables,
                                            const support::Place& place);
  /// Gives a slot to each part of `left` that comes back on the right, so that it need not be built again.
  [[nodiscard]] static Builder of_right_side(const Rule& rule, Pattern& left, Variables& variables);

  std::vector<Step> steps;
  std::uint32_t saved_count = 0;
  /// Without the elements of runs.
  std::uint32_t stack_height = 0;
  bool has_runs = false;
  /// It has a `$( )` or a call, and so may have no value.
  bool may_fail = false;

  template <class Visit>
  void for_each_step(const Visit& visit) const {
    for (const Step& step : steps) {
      visit(step);
      for (const Builder& branch : step.branches) branch.for_each_step(visit);
    }
  }
};

}  // namespace hoist::pack::matching
