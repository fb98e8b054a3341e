#pragma once

#include <functional>
#include <optional>
#include <unordered_map>

#include "hoist/core.hpp"
#include "hoist/pack/plan.hpp"

namespace hoist::pack::detail {

/// Finds the properties of a call before its body is built: those of the rules and natives that it can reach.
/// What one call shows of the plans below it is kept, so a chain of calls takes linear time.
class CallProperties {
 public:
  /// Gives nothing if a leaf's properties cannot be known yet. It may call `of` again.
  using OfLeaf = std::function<std::optional<Properties>(const Plan&)>;

  [[nodiscard]] Properties of(const Plan& call, const OfLeaf& of_leaf);

 private:
  std::unordered_map<const Plan*, Properties> known_;
};

}  // namespace hoist::pack::detail
