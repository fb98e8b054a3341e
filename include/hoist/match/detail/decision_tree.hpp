#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "hoist/match/detail/skeleton.hpp"

namespace hoist::pack::engine {

struct Decision {
  enum class Kind : std::uint8_t {
    fail,
    /// Go to the case for the shape at `position`, or else to `next`.
    test,
    /// The skeleton of `rule` has matched. If the rule fails all the same, go to `next`.
    attempt,
    /// Go to `first`, all of whose failures lead to `next`.
    alternatives,
  };

  struct Case {
    Shape shape;
    const Term* pattern;
    std::uint32_t target;
  };

  Kind kind = Kind::fail;
  std::uint32_t next = 0;
  std::uint32_t position = 0;
  Position place = {};
  std::uint32_t rule = 0;
  std::uint32_t first = 0;
  /// In order of first mention, but those for any arity last.
  std::vector<Case> cases = {};
};

/// Finds the rules whose skeletons match a subject, in their order, and looks at no node twice. Where that
/// would make the tree far larger than the rules, it tries groups of them in turn instead.
class DecisionTree {
 public:
  static constexpr std::uint32_t failure = 0;

  /// `is_certain[rule]`: the rule applies whenever its skeleton matches, so later ones are unreachable.
  DecisionTree(std::span<const Skeleton> skeletons, const std::vector<bool>& is_certain,
               const Positions& positions);

  [[nodiscard]] std::uint32_t root() const { return root_; }
  [[nodiscard]] const Decision& operator[](std::uint32_t decision) const { return decisions_[decision]; }
  [[nodiscard]] std::size_t size() const { return decisions_.size(); }

 private:
  std::vector<Decision> decisions_{1};
  std::uint32_t root_ = failure;
};

}  // namespace hoist::pack::engine
