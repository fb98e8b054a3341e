#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>

#include "hoist/match/rule.hpp"
#include "hoist/term/term.hpp"

namespace hoist::pack {

namespace matching {
struct CompiledRule;
}

/// One way in which a rule applies.
struct Match {
  /// What each variable matched, by its name without the `?`. A run is a list, and the body `?b[x]` is `fun x
  /// => …`.
  std::map<std::string, Term> bindings;
  /// The right side, built with these bindings.
  Term result;
};

/// One rule, ready to be applied at the root of a term: any pattern, with its laws and conditions. The term
/// may have loose variables. Copies share their state, and threads may share them.
///
/// \snippet reference/main.cpp Matcher
///
/// The stack that it uses depends on the pattern alone, and a term of the wrong shape costs no allocation. A
/// search modulo laws that grows too large stops the current run, as a limit.
class Matcher {
 public:
  /// Compiles the rule. Throws `support::InputError` if it is ill-formed.
  explicit Matcher(std::shared_ptr<const Rule> rule);

  /// The right side, for the first match whose conditions hold. Spends no fuel and records no step.
  [[nodiscard]] std::optional<Term> apply(const Term& term) const;

  /// Calls `visit` on every match whose conditions hold, until it returns false. Modulo laws, a match
  /// may come more than once.
  void for_each_match(const Term& term, const std::function<bool(const Match&)>& visit) const;

  /// The rule that it was made from.
  [[nodiscard]] const Rule& rule() const;

 private:
  std::shared_ptr<const matching::CompiledRule> compiled_;
};

/// Checks a rule without compiling it. Throws `support::InputError` if `Matcher` would: for an unbound
/// variable, a variable used in two ways (`?x` and `?x...`, `?b` and `?b[x]`), a run where none is allowed,
/// or a pattern that is too large.
void validate(const Rule& rule);

}  // namespace hoist::pack
