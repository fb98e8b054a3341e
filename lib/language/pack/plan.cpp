#include "hoist/pack/plan.hpp"

#include <unordered_set>
#include <utility>

#include "hoist/pack/detail/plan_walk.hpp"

namespace hoist::pack {

void detail::walk_plans(const Plan& root, const std::function<bool(const Plan&, const Plan*)>& enter) {
  std::unordered_set<const Definition*> followed;
  for (std::vector<std::pair<const Plan*, const Plan*>> pending = {{&root, nullptr}}; !pending.empty();) {
    const auto [plan, parent] = pending.back();
    pending.pop_back();
    if (!enter(*plan, parent)) continue;
    if (plan->operation == Operation::call && followed.insert(plan->definition).second) {
      pending.emplace_back(&plan->target(), plan);
    }
    for (std::size_t index = plan->operands.size(); index-- > 0;)
      pending.emplace_back(plan->operands[index], plan);
  }
}

std::vector<const Plan*> reachable(const Plan& root) {
  std::vector<const Plan*> found;
  std::unordered_set<const Plan*> seen;
  detail::walk_plans(root, [&](const Plan& plan, const Plan* /*parent*/) {
    const bool is_new = seen.insert(&plan).second;
    if (is_new) found.push_back(&plan);
    return is_new;
  });
  return found;
}

const Plan* innermost_rules(const Plan& plan) {
  const Plan* body = &plan;
  while (body->operation == Operation::named) body = body->operands.front();
  if (body->operation != Operation::innermost) return nullptr;
  const Plan* operand = body->operands.front();
  return operand->operation == Operation::rules ? operand : nullptr;
}

}  // namespace hoist::pack
