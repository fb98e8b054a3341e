#include "hoist/pack/plan.hpp"

#include <unordered_set>

namespace hoist::pack {

std::vector<const Plan*> reachable(const Plan& root) {
  std::vector<const Plan*> found;
  std::unordered_set<const Plan*> seen;
  std::unordered_set<const Definition*> followed;
  for (std::vector<const Plan*> pending = {&root}; !pending.empty();) {
    const Plan* plan = pending.back();
    pending.pop_back();
    if (!seen.insert(plan).second) continue;
    found.push_back(plan);
    if (plan->operation == Operation::call && followed.insert(plan->definition).second) {
      pending.push_back(&plan->target());
    }
    pending.insert(pending.end(), plan->operands.rbegin(), plan->operands.rend());
  }
  return found;
}

}  // namespace hoist::pack
