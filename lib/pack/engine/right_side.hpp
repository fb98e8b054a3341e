#pragma once

#include <cstdint>
#include <vector>

#include "engine/skeleton.hpp"

namespace hoist::pack::engine {

/// A first-order right side as a flat program for a stack of terms. A repeated subterm is built once.
class RightSide {
 public:
  RightSide(const Term& right, const Skeleton& skeleton, const Positions& positions);

  /// `children` is as `DecisionTree::match` left it.
  [[nodiscard]] Term build(const Term* const* children) const;

 private:
  enum class Action : std::uint8_t { copy_match, make, make_leaf, save, copy_saved };

  struct Step {
    Action action;
    /// The arity to make, or the slot to save in.
    std::uint32_t number = 0;
    Position place = {};
    const Term* pattern = nullptr;
  };

  Term build_in(Term* slots, const Term* const* children) const;

  std::vector<Step> steps_;
  /// The saved terms come first, and the stack after them.
  std::uint32_t saved_count_ = 0;
  std::uint32_t slot_count_ = 0;
};

}  // namespace hoist::pack::engine
