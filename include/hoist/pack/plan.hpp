#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "hoist/machine/rule_set.hpp"
#include "hoist/pack/syntax.hpp"

namespace hoist::pack {

struct Native;

/// What the root of a `Plan` does.
enum class Operation : std::uint8_t {
  rules,         ///< a choice of rules written in packs
  native,        ///< a rule or a strategy written in C++
  named,         ///< a pack's strategy, around its body
  call,          ///< a pack's strategy that is expanded only when it is reached: recursion
  id,            ///< `id`
  fail,          ///< `fail`
  sequence,      ///< `a ; b`
  choice,        ///< `a <+ b`
  try_,          ///< `try(s)`
  repeat,        ///< `repeat(s)`
  one,           ///< `one(s)`
  all,           ///< `all(s)`
  some,          ///< `some(s)`
  topdown,       ///< `topdown(s)`
  bottomup,      ///< `bottomup(s)`
  alltd,         ///< `alltd(s)`
  allbu,         ///< `allbu(s)`
  stoptd,        ///< `stoptd(s)`
  sometd,        ///< `sometd(s)`
  somebu,        ///< `somebu(s)`
  try_all,       ///< `tryAll(s)`
  norm,          ///< `norm(s)`
  innermost,     ///< `innermost(s)`
  not_,          ///< `not(s)`
  probe,         ///< `probe(s)`
  child,         ///< `child(i, s)`
  if_then_else,  ///< `ifThenElse(test, a, b)`
  repeat_n,      ///< `repeatN(n, s)`
  downup,        ///< `downup(s)`
  contains,      ///< `contains(s)`
  best,          ///< the first operand gives the cost
  size,          ///< the cost that counts nodes
  body,          ///< `body(s)`
  function,      ///< `function(s)`
  argument,      ///< `argument(s)`
  is_call,       ///< succeeds on a call of the first term, with as many arguments as the second says
  saturate,      ///< the operands are the rules, and perhaps the cost
  reach,         ///< the same, and the term is the sketch
  cost,          ///< a pack's function or analysis, as the cost of a saturation
};

/// A strategy with its names resolved, its parameters filled in and each choice of rules flattened. It does
/// not depend on the type of the programs. Its library owns it, and gives equal plans one address.
struct Plan {
  /// Where an entry of a choice of rules came from.
  struct Origin {
    /// The rule's declaration.
    const Definition* definition = nullptr;
    /// The terms for its parameters.
    std::vector<Term> arguments;
  };

  /// What it does.
  Operation operation = Operation::id;
  /// As a user would write it; cut short if it is long and no rule.
  std::string text;
  /// The operator at the top of the text.
  Binding binding = Binding::none;
  /// Where it was first written.
  support::Place place;
  /// The arguments that are strategies, in order.
  std::vector<const Plan*> operands;
  /// The arguments that are terms, in order.
  std::vector<Term> terms;
  /// The length of the longest chain of operands.
  std::size_t height = 0;

  /// For `rules`: the rules of the choice, in order.
  std::vector<RuleSet::Entry> entries;
  /// For `rules`: where each entry came from.
  std::vector<Origin> origins;
  /// For `named`, `call` and a `native` that a pack declares: the declaration.
  const Definition* definition = nullptr;
  /// For `native`: what was registered.
  const Native* native = nullptr;
  /// For `call`: gives the plan that is called, expanding it if need be.
  std::function<const Plan&()> target;
  /// For `saturate` and `reach`: the options, each as the call `name(value)`.
  std::vector<Term> options = {};
  /// For `cost`: the function or the analysis.
  std::shared_ptr<const Function> function = {};
};

/// `root` and the plans below it, each once, in order of first mention. A recursive call is followed once
/// for each definition. What a native strategy is made of is not known, and so not listed.
[[nodiscard]] std::vector<const Plan*> reachable(const Plan& root);

/// The choice of rules, if `plan` is exactly `innermost` of one, under any number of names. Else null.
[[nodiscard]] const Plan* innermost_rules(const Plan& plan);

}  // namespace hoist::pack
