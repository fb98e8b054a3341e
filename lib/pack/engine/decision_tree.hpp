#pragma once

#include <cstdint>
#include <span>
#include <unordered_map>
#include <vector>

#include "engine/skeleton.hpp"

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

  /// Calls `attempt(rule)` until it returns true. `children[p]` is set to the children of each position that
  /// has been tested; the caller sets it for `Positions::above_root`.
  template <class Attempt>
  bool match(const Term** children, const Attempt& attempt) const {
    for (std::uint32_t at = root_; at != failure;) {
      const Decision& decision = decisions_[at];
      if (decision.kind == Decision::Kind::test) {
        const Term& subject = children[decision.place.parent][decision.place.index];
        children[decision.position] = subject.children().data();
        at = decision.cases.size() <= few_cases ? scan(decision, subject) : look_up(at, subject);
      } else if (decision.kind == Decision::Kind::alternatives) {
        at = decision.first;
      } else if (attempt(decision.rule)) {
        return true;
      } else {
        at = decision.next;
      }
    }
    return false;
  }

 private:
  static constexpr std::size_t few_cases = 8;

  static std::uint32_t scan(const Decision& decision, const Term& subject) {
    for (const Decision::Case& option : decision.cases) {
      if (option.shape.head != subject.head()) continue;
      const bool is_call = subject.is(term::Kind::call);
      if (option.shape.any_arity ||
          option.shape.detail == (is_call ? subject.arity() : Shape::of(subject).detail)) {
        return option.target;
      }
    }
    return decision.next;
  }
  [[nodiscard]] std::uint32_t look_up(std::uint32_t decision, const Term& subject) const;
  [[nodiscard]] std::size_t slot_of(std::uint32_t decision, const Shape& shape) const;
  void index_cases();

  /// An open-addressed table of the cases of all the decisions that have many.
  struct Slot {
    Shape shape;
    std::uint32_t decision = failure;
    std::uint32_t target = failure;
  };

  std::vector<Decision> decisions_{1};
  std::vector<Slot> slots_;
  std::uint32_t root_ = failure;
};

}  // namespace hoist::pack::engine
