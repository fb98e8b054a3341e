#pragma once

#include <unordered_map>

#include "hoist/pack/detail/on_machine.hpp"

namespace hoist::pack::detail {

/// The plans of one workspace that may run on the machine. The workspace's lock guards it.
class MachinePlans {
 public:
  explicit MachinePlans(Workspace& workspace) : workspace_(workspace) {}

  /// As `machine_for`.
  [[nodiscard]] const MachinePlan* find(const Plan& plan);

 private:
  /// What a plan does on every input. A recursive call is not followed, and counts as what suits the machine;
  /// a wrong guess costs only time.
  struct Habits {
    bool never_fails = false;
    bool sweeps = false;
    /// A part of it is one that the machine lacks.
    bool is_foreign = false;
  };

  Habits habits_of(const Plan& plan);
  Habits work_out(const Plan& plan);

  Workspace& workspace_;
  std::unordered_map<const Plan*, Habits> habits_;
  std::unordered_map<const Plan*, MachinePlan> plans_;
};

}  // namespace hoist::pack::detail
