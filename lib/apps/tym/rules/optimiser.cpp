#include <hoist/core.hpp>
#include <hoist/tym/compiler.hpp>

#include "rules/rules.hpp"

namespace hoist::tym {
namespace {

using Rewrite = std::function<Tree(const Tree&)>;

Strategy<Tree> tree_rule(std::string_view name, const Rewrite& rewrite) {
  return rule<Tree>(name, [rewrite](const Tree& tree) -> std::optional<Tree> {
    Tree result = rewrite(tree);
    if (!result) return std::nullopt;
    return result;
  });
}

Strategy<Tree> downwards(const Strategy<Tree>& step) { return alltd(try_(step)); }
Strategy<Tree> upwards(const Strategy<Tree>& step) { return allbu(try_(step)); }

}  // namespace

Tree rules::substitute(const Tree& tree, const Rewrite& replacement) {
  const Mute mute(*Context::current());
  const RewriteResult<Tree> result = downwards(tree_rule("substitute", replacement))(tree);
  return result ? *result : tree;  // if the run has stopped, nothing reads this
}

std::string rules::fresh_name(const std::string& hint) {
  // `_7` becomes `7_i`: a user's name cannot start with a digit, and the checker's have no hint.
  return Context::current()->fresh("").substr(1) + "_" + hint;
}

Strategy<Tree> optimiser() {
  const Strategy<Tree> simplify =
      tree_rule("foldConstants", rules::fold_constants) | tree_rule("dropIdentity", rules::drop_identity) |
      tree_rule("narrowToInt", rules::narrow_to_int) | tree_rule("squarePower", rules::square_power) |
      tree_rule("foldBranch", rules::fold_branch);
  const Strategy<Tree> fuse = upwards(tree_rule("elementwiseLoop", rules::elementwise_loop)) >>
                              upwards(tree_rule("fuseElementwise", rules::fuse_elementwise));
  const Strategy<Tree> checks = downwards(tree_rule("hoistRangeChecks", rules::hoist_range_checks)) >>
                                downwards(tree_rule("proveRangeChecks", rules::prove_range_checks));
  // One sweep lets a loop sink to the bottom of its nest; three sort the nests that arrays can have.
  const Strategy<Tree> sweep = downwards(tree_rule("interchangeLoops", rules::interchange_loops) |
                                         tree_rule("distributeLoop", rules::distribute_loop));
  return named("fold", upwards(repeat(simplify))) >> named("fuse", fuse) >> named("checks", checks) >>
         named("reorder", sweep >> sweep >> sweep) >>
         named("invariants", downwards(tree_rule("hoistInvariants", rules::hoist_invariants)));
}

}  // namespace hoist::tym
