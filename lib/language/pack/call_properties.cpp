#include "hoist/pack/detail/call_properties.hpp"

#include <utility>
#include <vector>

#include "hoist/pack/detail/plan_walk.hpp"

namespace hoist::pack::detail {
namespace {

constexpr Properties harmless{true, false, unbounded};

/// The plans that one walk has met, each with the joint properties of the leaves that were found below it.
class MetPlans {
 public:
  /// Whether it is new.
  bool add(const Plan& plan, const Plan* parent) {
    const auto [node, is_new] = nodes_.try_emplace(&plan);
    if (parent != nullptr) node->second.parents.push_back(parent);
    return is_new;
  }

  /// Joins `properties` into those of `leaf` and of all above it. A plan can change only twice.
  void spread(const Plan& leaf, Properties properties) {
    for (std::vector<const Plan*> pending = {&leaf}; !pending.empty();) {
      Node& node = nodes_.at(pending.back());
      pending.pop_back();
      const Properties before = std::exchange(node.properties, node.properties | properties);
      if (!same(before, node.properties))
        pending.insert(pending.end(), node.parents.begin(), node.parents.end());
    }
  }

  /// Returns the root's. A walk leaves out some calls, so a plan may reach more than was found below it; but
  /// not more than the root does. So only the plans that agree with the root are certain.
  Properties settle(const Plan& root, std::unordered_map<const Plan*, Properties>& known) const {
    const Properties joint = nodes_.at(&root).properties;
    for (const auto& [plan, node] : nodes_) {
      if (same(node.properties, joint)) known.emplace(plan, joint);
    }
    return joint;
  }

 private:
  struct Node {
    Properties properties = harmless;
    std::vector<const Plan*> parents = {};
  };

  static bool same(Properties a, Properties b) {
    return a.pure == b.pure && a.reads_context == b.reads_context;
  }

  std::unordered_map<const Plan*, Node> nodes_;
};

}  // namespace

Properties CallProperties::of(const Plan& call, const OfLeaf& of_leaf) {
  MetPlans met;
  std::vector<const Plan*> leaves;
  walk_plans(call, [&](const Plan& plan, const Plan* parent) {
    if (!met.add(plan, parent)) return false;
    const bool is_leaf =
        plan.operation == Operation::rules || plan.operation == Operation::native || known_.contains(&plan);
    if (is_leaf) leaves.push_back(&plan);
    return !is_leaf;
  });
  for (const Plan* leaf : leaves) {
    const auto known = known_.find(leaf);
    const std::optional<Properties> found = known != known_.end() ? known->second : of_leaf(*leaf);
    met.spread(*leaf, found.value_or(Properties()));
    if (!found) break;  // nothing is worse
  }
  return met.settle(call, known_);
}

}  // namespace hoist::pack::detail
