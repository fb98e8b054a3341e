#include "hoist/match/subject_miss.hpp"

#include "explanation.hpp"

namespace hoist::pack {

std::optional<NearMiss> near_miss_at(const matching::CompiledRule& rule, Subject& subject,
                                     Subject::Node node) try {
  const Term& left = rule.rule.left;
  if (left.is(term::Kind::call) && !subject.answers_to(node, left)) return std::nullopt;
  matching::Obstacle obstacle;
  matching::SubjectNodes nodes(subject);
  if (matching::Search(rule, nodes, &obstacle).find(matching::SubjectNodes::at(node), [] { return true; }) ||
      (obstacle.pattern == nullptr && !obstacle.condition))
    return std::nullopt;
  NearMiss miss{.score = obstacle.progress};
  matching::explain(rule, obstacle, miss);
  return miss;
} catch (const matching::GaveUp&) {
  return std::nullopt;
}

}  // namespace hoist::pack
