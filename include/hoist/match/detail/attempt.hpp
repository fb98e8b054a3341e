#pragma once

// Applying one compiled rule at the root of a node.

#include <optional>
#include <utility>
#include <vector>

#include "hoist/match/detail/compiled_rule.hpp"
#include "hoist/match/detail/skeleton.hpp"
#include "hoist/match/subject.hpp"

namespace hoist::pack::matching {

/// The right side, for the first match whose conditions hold; else null.
[[nodiscard]] Term apply(const CompiledRule& rule, const Term& subject);
[[nodiscard]] std::optional<Subject::Node> apply(const CompiledRule& rule, Subject& subject,
                                                 Subject::Node node);

/// A rule in a decision tree. Where the tree's tests are the whole match, it takes the variables from the
/// positions that they have visited, and searches no further.
class IndexedRule {
 public:
  IndexedRule(const Rule& rule, const engine::Skeleton& skeleton, const engine::Positions& positions);

  /// `children` is as `PackedTree::match` left it.
  [[nodiscard]] Term apply(const Term* const* children) const;
  [[nodiscard]] const CompiledRule& compiled() const { return rule_; }

 private:
  struct Source {
    engine::Position position;
    std::uint32_t slot;
    std::uint32_t kinds;
    /// The variable has been bound already.
    bool repeats;
  };

  std::vector<Source> sources_;
  bool is_exact_;
  /// The result is the node at the last of `sources_`, and there is no more to test than they say.
  bool is_projection_ = false;
  CompiledRule rule_;
};

}  // namespace hoist::pack::matching
