#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "hoist/match/detail/variables.hpp"
#include "hoist/match/rule.hpp"

namespace hoist::pack::matching {

/// A right side, or the value of a condition, as a flat program. A repeated subterm is built once.
class Builder {
 public:
  Builder() = default;
  /// With `calling`, calls of that rule's functions are evaluated. Refuses an unbound variable.
  Builder(const Term& source, const Variables& variables, const support::Place& place,
          const Rule* calling = nullptr);

  /// `binders` are the nodes that the pattern's binders matched. Null if a function has no result.
  /// Throws `GaveUp` if runs would give a node more than `most_children`.
  [[nodiscard]] Term build(std::span<const Binding> bindings, std::span<const Term* const> binders) const;

 private:
  /// One step can multiply a run many times over, faster than any watch on memory could act.
  static constexpr std::size_t most_children = std::size_t{1} << 27U;

  struct Step {
    enum class Action : std::uint8_t { constant, variable, run, node, call };

    Action action = Action::constant;
    Term source;
    /// Earlier steps.
    std::vector<std::uint32_t> operands;
    std::uint32_t slot = 0;
    std::uint32_t depth = 0;
    const Function* function = nullptr;
    /// It lies in the argument of a strategy, where only other strategies are called.
    bool quoted = false;
    bool has_run = false;
    /// A binder whose variable stands for that of the pattern's binder `slot`: it keeps its name and type.
    bool inherits = false;
  };
  class Compiler;

  [[nodiscard]] static Term combine(const Step& step, std::span<Term> operands,
                                    std::span<const Binding> bindings, std::span<const Term* const> binders);
  [[nodiscard]] std::vector<Term> splice(const Step& step, std::span<const Term> results,
                                         std::span<const Binding> bindings) const;

  std::vector<Step> steps_;
};

}  // namespace hoist::pack::matching
