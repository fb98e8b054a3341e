#pragma once

#include <optional>
#include <span>
#include <string>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "hoist/pack/detail/callables.hpp"

namespace hoist::pack::detail {

/// Finds the errors that parsing cannot: unknown names, wrong arguments, unbound variables. What passes can
/// be planned.
class Checker {
 public:
  Checker(Catalog& catalog, Callables& callables) : catalog_(catalog), callables_(callables) {}

  void check(const Pack& pack, Errors& errors);
  /// These throw `InputError`.
  void require(const Definition& definition);
  void require(const Expression& expression, const Pack* within);

  /// What an argument must be. A strategy's parameters get their kinds from their uses; an unused one has
  /// none.
  [[nodiscard]] std::optional<ParameterKind> kind_of(const Callee& callee, std::size_t index);

 private:
  using Kinds = std::vector<std::optional<ParameterKind>>;
  /// For a strategy, those that give it an argument whose kind is not known yet.
  using Waiting = std::unordered_map<const Definition*, std::vector<const Definition*>>;

  /// Where an expression stands.
  struct Site {
    const Pack* pack;
    std::span<const std::string> parameters;
    const Kinds* kinds;
    Errors& errors;
  };

  const Kinds& kinds_of(const Definition& strategy);
  /// Whether a part of the body showed the kind of one more parameter.
  bool infer(const Expression& expression, const Definition& strategy, Waiting& waiting);

  void check(const Definition& definition, Errors& errors);
  void check_native(const Definition& definition, Errors& errors);
  void check(const Clause& clause, Errors& errors);
  /// `rule` is the body, as the matcher is to compile it.
  void check_body(const Body& body, std::span<const std::string> parameters, Rule rule, Errors& errors);
  void check_conditions(const Body& body, Errors& errors);
  /// Checks each `$( )` of a term that is no rule's.
  void check_computed(const Pack& pack, const Term& variables, const Term& value, const support::Place& place,
                      Errors& errors);
  void check_strategy(const Expression& expression, const Site& site);
  void check_call(const Expression& call, const Site& site);
  static void check_term(const Expression& argument, const Expression& call, ParameterKind kind,
                         const Site& site);

  Catalog& catalog_;
  Callables& callables_;
  std::unordered_map<const Definition*, Kinds> kinds_;
  std::unordered_set<const Definition*> good_;
};

}  // namespace hoist::pack::detail
