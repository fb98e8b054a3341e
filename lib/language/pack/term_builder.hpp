#pragma once

#include <cstdint>
#include <optional>
#include <unordered_map>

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
  Strategy<Term> faster(const Plan& plan, Strategy<Term> made) override;
  Strategy<Term> native(const Plan& plan);
  Strategy<Term> cheapest(const Plan& plan);
  /// Its parts with all names expanded. One that spends fuel for its own parts counts as one.
  std::uint64_t expanded_parts(const Plan& plan);

  Workspace& workspace_;
  std::unordered_map<const Plan*, std::uint64_t> expanded_parts_;
};

}  // namespace hoist::pack::detail
