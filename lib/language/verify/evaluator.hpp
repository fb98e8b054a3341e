#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <unordered_map>

#include "meanings.hpp"
#include "value.hpp"

namespace hoist::pack::soundness {

/// Gives closed terms their values, strictly but for the branches of `if`. Arithmetic on arrays goes element
/// by element, and a number beside an array stands for an array full of it. Throws `NoValue`.
class Evaluator {
 public:
  /// With `reals`, a float that is not finite is no value.
  Evaluator(const Meanings& meanings, bool reals, std::uint64_t max_steps)
      : meanings_(meanings), reals_(reals), max_steps_(max_steps) {}

  [[nodiscard]] Value evaluate(const Term& term) { return evaluate(term, nullptr, false); }
  [[nodiscard]] Value apply(const Value& function, std::span<const Value> arguments);

  void spend(std::uint64_t steps);
  [[nodiscard]] std::uint64_t steps() const { return steps_; }

 private:
  using Scope = std::shared_ptr<const Environment>;
  class Nesting;

  Value evaluate(const Term& term, const Scope& scope, bool standard);
  Value evaluate_list(const Term& list, const Scope& scope, bool standard);
  std::vector<Value> evaluate_all(std::span<const Term> terms, const Scope& scope, bool standard);
  Value call(term::Symbol symbol, std::span<const Value> arguments, bool standard);
  Value compute(const matching::ScalarOperation& operation, std::span<const Value> operands);
  Value compute_scalar(const matching::ScalarOperation& operation, std::span<const Value> operands) const;

  const Meanings& meanings_;
  bool reals_;
  std::uint64_t max_steps_;
  std::uint64_t steps_ = 0;
  std::size_t depth_ = 0;
  /// A literal array in a loop is read once.
  std::unordered_map<Term, Value> closed_lists_;
};

}  // namespace hoist::pack::soundness
