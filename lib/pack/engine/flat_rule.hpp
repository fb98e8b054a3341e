#pragma once

#include <cstdint>
#include <vector>

#include "engine/skeleton.hpp"

namespace hoist::pack::engine {

/// What is left of a first-order rule once its skeleton has matched: its repeated variables, its conditions
/// and its right side, as a flat program for a stack of terms. A subterm that the right side repeats is built
/// once.
class FlatRule {
 public:
  [[nodiscard]] static bool can_hold(const Rule& rule, const Skeleton& skeleton);
  FlatRule(const Rule& rule, const Skeleton& skeleton, const Positions& positions);

  /// Null if the rule does not apply. `children` is as `DecisionTree::match` left it.
  [[nodiscard]] Term apply(const Term* const* children) const;

 private:
  class Writer;

  enum class Action : std::uint8_t {
    copy_match,
    copy_saved,
    copy_pattern,
    make,
    make_leaf,
    call,
    /// Leaves the top of the stack where it is.
    save,
    bind,
    require_true,
  };

  struct Step {
    Action action;
    /// A number of operands, or a slot.
    std::uint32_t number = 0;
    Position place = {};
    const Term* pattern = nullptr;
    const Function* function = nullptr;
  };

  /// A condition such as `isInt(?a)`. Most tries fail at one, so they are made before anything is built.
  struct KindTest {
    Position place;
    /// A bit for each `term::Kind` that passes.
    std::uint32_t kinds;
  };

  Term run(Term* slots, const Term* const* children) const;

  std::vector<KindTest> kind_tests_;
  std::vector<std::pair<Position, Position>> repeats_;
  std::vector<Step> steps_;
  /// The saved terms come first, and the stack after them.
  std::uint32_t saved_count_ = 0;
  std::uint32_t stack_height_ = 0;
};

}  // namespace hoist::pack::engine
