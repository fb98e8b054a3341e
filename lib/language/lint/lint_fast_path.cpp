#include "hoist/machine/detail/general.hpp"
#include "lint.hpp"

namespace hoist::pack::detail {
namespace {

void warn_of(Inspection& inspection, const std::string& what, const support::Place& place,
             const general::Obstacle& obstacle) {
  inspection.warn(
      "slow-rule", place,
      what + (obstacle.is_partial ? " is compiled only in part: " : " is not compiled: ") + obstacle.reason,
      obstacle.leaves_machine ? "a strategy that needs it runs step by step"
                              : "only the nodes that it may match are slower");
}

}  // namespace

void lint_fast_path(Inspection& inspection) {
  for (const Definition& definition : inspection.pack.definitions) {
    if (!definition.is_rule()) continue;
    const std::optional<general::Obstacle> obstacle =
        definition.native ? general::Obstacle{"it is written in C++", true}
                          : general::obstacle_of(*inspection.resolved(body_of(definition)));
    if (obstacle) warn_of(inspection, "the rule '" + definition.name + "'", definition.place, *obstacle);
  }
  for (const Clause& clause : inspection.pack.clauses) {
    if (clause.kind != Clause::Kind::function && clause.kind != Clause::Kind::analysis) continue;
    if (const auto obstacle = general::obstacle_of(*inspection.resolved(body_of(clause))))
      warn_of(inspection, "this clause of '" + clause.name + "'", clause.place, *obstacle);
  }
}

}  // namespace hoist::pack::detail
