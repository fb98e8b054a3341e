#pragma once

#include <optional>

#include "hoist/pack/builder.hpp"
#include "hoist/term/traversal.hpp"

namespace hoist::pack::detail {

class Workspace;

/// Strategies over the built-in terms.
class TermBuilder final : public Builder<Term> {
 public:
  explicit TermBuilder(Workspace& workspace) : workspace_(workspace) {}

 private:
  Strategy<Term> rules(const Plan& plan) override;
  std::optional<Strategy<Term>> special(const Plan& plan) override;
  Strategy<Term> native(const Plan& plan);
  Strategy<Term> cheapest(const Plan& plan);

  Workspace& workspace_;
};

}  // namespace hoist::pack::detail
