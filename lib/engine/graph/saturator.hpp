#pragma once

#include <vector>

#include "region.hpp"
#include "rewriter.hpp"

namespace hoist::graph {

/// Applies `saturate` or `reach` to the pure operations below a value. The IR makes each right side for a
/// moment, to give it its types and defaults. The result is then reached by the steps of its explanation.
class Saturator {
 public:
  Saturator(Editor& editor, Rewriter& rewriter, const Vocabulary& vocabulary, Context& context)
      : editor_(editor), rewriter_(rewriter), vocabulary_(vocabulary), context_(context) {}

  /// If it changes anything, `focus` becomes what has replaced it.
  Status apply(const Action& action, Value& focus);
  /// The operations that the last call has dealt with.
  [[nodiscard]] const std::vector<Op>& covered() const { return covered_; }

 private:
  Region region_at(Value root, bool opens_shared);
  egraph::Result search(const Action& action, Region& region, Value root);
  Status follow(const Action& action, const egraph::Result& result, Region& region, Value& focus);

  Editor& editor_;
  Rewriter& rewriter_;
  const Vocabulary& vocabulary_;
  Context& context_;
  std::vector<Op> covered_;
};

}  // namespace hoist::graph
