#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string_view>
#include <unordered_map>

#include "meanings.hpp"
#include "value.hpp"

namespace hoist::pack::soundness {

/// Gives closed terms their values, strictly but for the branches of `if`. Arithmetic on arrays goes element
/// by element, and a number beside an array stands for an array full of it. Throws `NoValue`.
class Evaluator {
 public:
  /// With `reals`, a float that is not finite is no value.
  Evaluator(const Meanings& meanings, bool reals, std::uint64_t max_steps,
            matching::Dialect dialect = matching::Dialect::conditions)
      : meanings_(meanings), reals_(reals), max_steps_(max_steps), dialect_(dialect) {}

  [[nodiscard]] Value evaluate(const Term& term) { return evaluate(term, nullptr, false); }
  [[nodiscard]] Value apply(const Value& function, std::span<const Value> arguments);

  void spend(std::uint64_t steps);
  [[nodiscard]] std::uint64_t steps() const { return steps_; }
  /// How programs differ from conditions on what has been evaluated. Empty if they do not, or if that is no
  /// program, since it has a pack's own symbols or ones that only conditions know.
  [[nodiscard]] std::string_view difference() const { return is_program_ ? difference_ : std::string_view(); }

 private:
  using Scope = std::shared_ptr<const Environment>;
  class Nesting;

  Value evaluate(const Term& term, const Scope& scope, bool standard);
  Value evaluate_list(const Term& list, const Scope& scope, bool standard);
  std::vector<Value> evaluate_all(std::span<const Term> terms, const Scope& scope, bool standard);
  Value call(term::Symbol symbol, std::span<const Value> arguments, bool standard);
  Value compute(const matching::ScalarOperation& operation, std::span<const Value> operands);
  Value compute_scalar(const matching::ScalarOperation& operation, std::span<const Value> operands);

  const Meanings& meanings_;
  bool reals_;
  std::uint64_t max_steps_;
  matching::Dialect dialect_;
  std::string_view difference_;
  bool is_program_ = true;
  std::uint64_t steps_ = 0;
  std::size_t depth_ = 0;
  /// A literal array in a loop is read once.
  std::unordered_map<Term, Value> closed_lists_;
};

}  // namespace hoist::pack::soundness
