#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "hoist/match/rule.hpp"

namespace hoist::pack::matching {

/// Thrown to leave a search that must not go on. The ambient run has been stopped.
struct GaveUp {};

/// Terms modulo the laws of one rule, for one attempt to apply it. No stack is used in proportion to a term.
class Theory {
 public:
  /// Matching modulo laws is NP-complete, so one attempt may handle only so many operands.
  static constexpr std::uint64_t max_effort = std::uint64_t{1} << 24U;

  explicit Theory(const Rule& rule) : rule_(rule) {}

  /// Counts work, and heeds the run's limits. Throws `GaveUp`.
  void spend(std::uint64_t effort) {
    effort_ += effort;
    if (effort_ >= next_check_) check_limits();
  }

  [[nodiscard]] bool equal(const Term& left, const Term& right);
  /// Equal for terms that are equal modulo the laws: operands flattened, sorted, and without units.
  [[nodiscard]] Term canonical(const Term& term);

  /// `x` for `x + 0` or `1 * (0 + x)`. The operator `except` is left as it is.
  [[nodiscard]] const Term& without_units(const Term& term, const Laws* except = nullptr) const;

  /// Appends the operands of `term`, which is one itself if it has another head. Of the units among them,
  /// the first `kept_units` stay. A non-associative operator is opened only if `open`, and only once.
  void flatten(const Term& term, const Laws& laws, std::vector<const Term*>& operands,
               std::uint32_t kept_units = 0, bool open = true);

  /// `a + b + c`, nested to the left; the unit if there are no operands.
  [[nodiscard]] Term join(const Laws& laws, std::span<const Term* const> operands);
  /// The same, but a long sum is balanced. A traversal tries a rule on every new node of a result, and the
  /// nodes of a chain of n operands hold n * n / 2 of them in all.
  [[nodiscard]] Term join_result(const Laws& laws, std::span<const Term* const> operands);

 private:
  [[nodiscard]] const Laws* laws_at(const Term& term) const {
    return term.arity() == 2 && term.is(term::Kind::call) ? rule_.laws_of(term.symbol()) : nullptr;
  }
  /// True only of a term that has no operator with laws; a large one is not searched.
  [[nodiscard]] bool is_plain(const Term& term) const;
  [[nodiscard]] Term join_canonical(const Laws& laws, std::span<const Term> operands);
  void check_limits();

  static constexpr std::uint64_t effort_between_checks = std::uint64_t{1} << 16U;

  const Rule& rule_;
  std::uint64_t effort_ = 0;
  std::uint64_t next_check_ = effort_between_checks;
  std::vector<const Term*> pending_;
};

}  // namespace hoist::pack::matching
