#pragma once

#include <cstdint>
#include <vector>

#include "hoist/match/detail/skeleton.hpp"

namespace hoist::pack::engine {

/// What is left of a first-order rule once its skeleton has matched: its repeated variables, its conditions
/// and its right side, as a flat program for a stack of terms. A subterm that the right side repeats is built
/// once.
class FlatRule {
 public:
  [[nodiscard]] static bool can_hold(const Rule& rule, const Skeleton& skeleton);
  FlatRule(const Rule& rule, const Skeleton& skeleton, const Positions& positions);

  /// Null if the rule does not apply. `children` is as `PackedTree::match` left it.
  [[nodiscard]] Term apply(const Term* const* children) const;

 private:
  class Writer;

  enum class Action : std::uint8_t {
    /// A condition such as `isInt(?a)`; `number` has a bit for each `term::Kind` that passes. Most tries fail
    /// at one, so they come first, and are made before anything is built.
    require_kind,
    require_same,
    require_true,
    copy_match,
    copy_saved,
    copy_pattern,
    make_call,
    make_list,
    make_integer,
    make_real,
    call,
    /// Leaves the top of the stack where it is.
    save,
    bind,
  };

  /// It holds all that it needs, so that a step reads nothing of the rule's terms.
  struct Step {
    Action action;
    /// A number of operands, or a slot.
    std::uint32_t number = 0;
    union {
      Position place = {};
      std::uint32_t symbol;
      std::int64_t integer;
      double real;
      const Term* pattern;
      const Function* function;
    };
  };

  Term run(const Step* step, Term* slots, const Term* const* children) const;

  std::vector<Step> steps_;
  /// The saved terms come first, and the stack after them.
  std::uint32_t saved_count_ = 0;
  std::uint32_t stack_height_ = 0;
};

}  // namespace hoist::pack::engine
