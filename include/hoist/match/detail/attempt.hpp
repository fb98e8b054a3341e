#pragma once

// Applying one compiled rule at the root of a node.

#include <functional>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "hoist/match/detail/compiled_rule.hpp"
#include "hoist/match/detail/skeleton.hpp"
#include "hoist/match/subject.hpp"

namespace hoist::pack::matching {

/// Whether the pattern's symbols are all there. Allocates nothing.
[[nodiscard]] bool may_match(const CompiledRule& rule, const Term& subject);

/// The right side, for the first match whose conditions hold; else null.
[[nodiscard]] Term apply(const CompiledRule& rule, const Term& subject);
[[nodiscard]] std::optional<Subject::Node> apply(const CompiledRule& rule, Subject& subject,
                                                 Subject::Node node);

/// Calls `visit` with the right side of every match whose conditions hold, until it returns false.
void for_each_result(const CompiledRule& rule, Subject& subject, Subject::Node node,
                     const std::function<bool(Subject::Node)>& visit);
void for_each_result(const CompiledRule& rule, const Term& subject,
                     const std::function<bool(const Term&)>& visit);
/// The right side, if the tests of variables and the conditions hold of what a back end has bound: a node for
/// each variable of the left side, by its slot.
[[nodiscard]] std::optional<Subject::Node> finish(const CompiledRule& rule, Subject& subject,
                                                  std::span<const Subject::Node> by_slot);

/// A rule in a decision tree. Where the tree's tests are the whole match, it takes the variables from the
/// positions that they have visited, and searches no further.
class IndexedRule {
 public:
  IndexedRule(const Rule& rule, const engine::Skeleton& skeleton, const engine::Positions& positions);

  /// `children` is as `PackedTree::match` left it.
  [[nodiscard]] Term apply(const Term* const* children) const {
    const Term* part = projected(children);
    return part != nullptr ? *part : test_and_build(children);
  }
  /// The result, if all that the rule does is to give a part of its subject; else null.
  [[nodiscard]] const Term* projected(const Term* const* children) const {
    return projection_ ? &children[projection_->parent][projection_->index] : nullptr;
  }
  [[nodiscard]] const CompiledRule& compiled() const { return rule_; }

 private:
  struct Source {
    engine::Position position;
    std::uint32_t slot;
    std::uint32_t kinds;
    bool only_leaves;
    /// The variable has been bound already.
    bool repeats;

    [[nodiscard]] const Term& in(const Term* const* children) const {
      return children[position.parent][position.index];
    }
  };

  /// A step of a right side that has only symbols, small integers, the variables of the left side, and
  /// `eval` of one operation on those.
  struct PlainStep {
    Builder::Action action;
    std::uint32_t count;
    term::Symbol symbol;
    engine::Position position;
    std::int64_t integer;
    Computed<std::int64_t> (*folds)(std::int64_t, std::int64_t);
  };
  static constexpr std::size_t most_plain_operands = 8;

  /// False if it cannot be done. `unused` are the conditions whose variables have not been met yet.
  bool add_plain_steps(const Builder& builder, std::vector<const CompiledCondition*>& unused);
  [[nodiscard]] Term test_and_build(const Term* const* children) const;
  [[nodiscard, gnu::noinline]] Term bind_and_build(const Term* const* children) const;
  [[nodiscard, gnu::noinline]] Term build_plainly(const Term* const* children) const;

  /// Set if the result is the node there, and nothing is left to test.
  std::optional<engine::Position> projection_;
  /// Empty unless the tests of kinds are all that is left to do before these.
  std::vector<PlainStep> plain_steps_;
  std::vector<Source> sources_;
  bool is_exact_;
  bool tests_kinds_ = false;
  CompiledRule rule_;
};

}  // namespace hoist::pack::matching
