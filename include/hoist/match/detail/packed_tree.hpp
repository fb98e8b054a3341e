#pragma once

#include <cstdint>
#include <vector>

#include "hoist/core/detail/inline.hpp"
#include "hoist/match/detail/decision_tree.hpp"

namespace hoist::pack::engine {

/// A decision tree laid out for matching. With thousands of rules a step costs what it misses in the cache,
/// so a test sits beside its cases, and a case names its rule directly.
class PackedTree {
 public:
  explicit PackedTree(const DecisionTree& tree);

  /// Calls `attempt(rule)` until it returns true. `shape_at(position, place)` is asked about each position
  /// that is tested, and only after the one above it.
  template <class ShapeAt, class Attempt>
  bool walk(const ShapeAt& shape_at, const Attempt& attempt) const {
    return walk_from(root_, shape_at, attempt);
  }

  /// The same on a term. `children[p]` is set to the children of each position that has been tested; the
  /// caller sets it for `Positions::above_root`.
  template <class Attempt>
  HOIST_INLINE bool match(const Term** children, const Attempt& attempt) const {
    const auto shape_at = [children](std::uint32_t position, Position place) {
      const Term& subject = children[place.parent][place.index];
      children[position] = subject.children().data();
      return Shape::of(subject);
    };
    const Term& root = *children[Positions::above_root];
    children[Positions::root] = root.children().data();
    const bool has_entrance = root.head() < entrance_count_ && entrances_[root.head()].arity == root.arity();
    return walk_from(has_entrance ? entrances_[root.head()].link : root_, shape_at, attempt);
  }

 private:
  /// Where a decision's words start; or a rule after which nothing is left to try, with `last_attempt`.
  using Link = std::uint32_t;
  static constexpr Link failure = 0;
  static constexpr Link last_attempt = 1U << 31;

  /// A test's kind is its number of cases, which follow it: a list, or past `few_cases` a hash table.
  static constexpr std::uint32_t attempt_kind = 0;
  static constexpr std::uint32_t few_cases = 4;
  enum Word : std::uint8_t {
    kind_word,
    next_word,
    rule_word,
    position_word = rule_word,
    parent_word,
    index_word,
    cases_word
  };
  enum CaseWord : std::uint8_t { head_word, low_word, high_word, target_word, case_words };
  /// In a case's head. No node has the head `vacant`.
  static constexpr std::uint32_t any_arity = 1U << 31;
  static constexpr std::uint32_t vacant = term::Symbol::first_id - 1;

  /// Where the test of the root leads, for one symbol.
  struct Entrance {
    std::uint32_t arity = UINT32_MAX;
    Link link = failure;
  };

  template <class ShapeAt, class Attempt>
  HOIST_INLINE bool walk_from(Link at, const ShapeAt& shape_at, const Attempt& attempt) const {
    while (at != failure) {
      std::uint32_t rule = at & ~last_attempt;
      if ((at & last_attempt) != 0) {
        at = failure;
      } else if (const std::uint32_t* words = &words_[at]; words[kind_word] == attempt_kind) {
        rule = words[rule_word];
        at = words[next_word];
      } else {
        at = choose(words, shape_at(words[position_word], Position{words[parent_word], words[index_word]}));
        continue;
      }
      if (attempt(rule)) return true;
    }
    return false;
  }

  static std::uint32_t slot_of(std::uint32_t head, std::uint64_t detail, std::uint32_t slots) {
    constexpr std::uint64_t golden = 0x9E3779B97F4A7C15ULL;
    const std::uint64_t hash = (((detail ^ (detail >> 32U)) * golden + (head & ~any_arity)) * golden) >> 32U;
    return static_cast<std::uint32_t>((hash * slots) >> 32U);
  }

  static bool is_case_for(const std::uint32_t* option, std::uint32_t head, std::uint64_t detail) {
    return option[head_word] == head &&
           (std::uint64_t{option[high_word]} << 32U | option[low_word]) == detail;
  }

  /// The case for a shape, or null.
  static const std::uint32_t* find(const std::uint32_t* words, std::uint32_t head, std::uint64_t detail) {
    const std::uint32_t slots = words[kind_word];
    std::uint32_t slot = slots <= few_cases ? 0 : slot_of(head, detail, slots);
    for (std::uint32_t left = slots; left > 0; --left, slot = slot + 1 == slots ? 0 : slot + 1) {
      const std::uint32_t* option = words + cases_word + std::size_t{slot} * case_words;
      if (is_case_for(option, head, detail)) return option;
      if (option[head_word] == vacant) break;
    }
    return nullptr;
  }

  [[nodiscard]] HOIST_INLINE Link choose(const std::uint32_t* words, Shape shape) const {
    // Most tests have one case.
    if (words[kind_word] == 1 && is_case_for(words + cases_word, shape.head, shape.detail))
      return (words + cases_word)[target_word];
    const std::uint32_t* option = words[kind_word] == 1 ? nullptr : find(words, shape.head, shape.detail);
    if (option == nullptr && has_any_arity_) option = find(words, shape.head | any_arity, 0);
    return option == nullptr ? words[next_word] : option[target_word];
  }

  Link add_test(const Decision& test, const std::vector<Link>& links);

  std::vector<std::uint32_t> words_{0};
  std::vector<Entrance> entrances_;
  std::uint32_t entrance_count_ = 0;
  Link root_ = failure;
  bool has_any_arity_ = false;
};

}  // namespace hoist::pack::engine
