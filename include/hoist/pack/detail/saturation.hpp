#pragma once

// `saturate` and `reach`, from their plans.

#include <functional>

#include "hoist/egraph/saturation.hpp"
#include "hoist/pack/plan.hpp"

namespace hoist::pack::detail {

[[nodiscard]] inline bool is_saturation(Operation operation) {
  return operation == Operation::saturate || operation == Operation::reach;
}

/// Sets the option that is written `name: value`, and held as `name(value)`. Throws `support::InputError`. A
/// value that is a strategy's parameter passes.
void set_option(egraph::Options& options, Operation operation, const Term& option,
                const support::Place& place);

/// `build` makes the strategy that a cost names; without it, a cost must be `size` or a function. Rules that
/// `admits` does not are left out. Throws `support::InputError`.
[[nodiscard]] egraph::Saturation saturation_of(const Plan& plan,
                                               const std::function<Strategy<Term>(const Plan&)>& build,
                                               const std::function<bool(const Rule&)>& admits = {});

}  // namespace hoist::pack::detail
