#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string_view>
#include <unordered_map>

#include "hoist/verify/detail/meanings.hpp"
#include "value.hpp"

namespace hoist::pack::soundness {

/// Gives closed terms their values, strictly but for the branches of `if`. Arithmetic on arrays goes element
/// by element, and a number beside an array stands for an array full of it. Inside a pack's meanings,
/// integers have any size. Throws `NoValue`.
class Evaluator {
 public:
  /// With `reals`, a float that is not finite is no value.
  Evaluator(const Meanings& meanings, bool reals, std::uint64_t max_steps,
            matching::Dialect dialect = matching::Dialect::conditions)
      : meanings_(meanings), reals_(reals), max_steps_(max_steps), dialect_(dialect) {}

  [[nodiscard]] Value evaluate(const Term& term) { return evaluate(term, nullptr, false); }
  [[nodiscard]] Value apply(const Value& function, std::span<const Value> arguments);
  /// Of a claim, or of a pack's meaning: its loose variables have the values `parameters`.
  [[nodiscard]] Value evaluate_body(const Term& body, std::span<const Value> parameters);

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
  Value evaluate_computed(const Term& computed, const Scope& scope);
  Value evaluate_attributed(const Term& call, const Scope& scope);
  Value compute_exactly(const matching::ScalarOperation& operation, std::span<const Value> operands);
  Value call(term::Symbol symbol, std::span<const Value> arguments, bool standard);
  Value compute(const matching::ScalarOperation& operation, std::span<const Value> operands);
  Value compute_scalar(const matching::ScalarOperation& operation, std::span<const Value> operands);

  const Meanings& meanings_;
  bool reals_;
  std::uint64_t max_steps_;
  matching::Dialect dialect_;
  std::string_view difference_;
  bool is_program_ = true;
  bool in_meaning_ = false;
  std::uint64_t steps_ = 0;
  std::size_t depth_ = 0;
  /// A literal array in a loop is read once.
  std::unordered_map<Term, Value> closed_lists_;
};

/// What `compute` gives under a limit, since a pack's strategies and functions may never end. Throws
/// `NoValue`.
[[nodiscard]] std::optional<Term> with_fuel(const Term& subject,
                                            const std::function<std::optional<Term>(const Term&)>& compute);
[[nodiscard]] std::optional<Term> apply_with_fuel(const Matcher& matcher, const Term& subject);

}  // namespace hoist::pack::soundness
