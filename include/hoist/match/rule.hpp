#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "hoist/support/source.hpp"
#include "hoist/term/parser.hpp"

namespace hoist::pack {

class Clauses;
class RuleSet;

/// The laws of one operator, as in `operator add: assoc comm unit(0)`.
struct Laws {
  /// The operator.
  term::Symbol symbol;
  /// Whether brackets do not count.
  bool associative = false;
  /// Whether the order of operands does not count.
  bool commutative = false;
  /// The operator's unit, or null if it has none.
  Term unit;
};

/// What a name in a condition calls: a standard or registered C++ function, or a strategy of the pack.
struct Function {
  /// The name by which conditions call it.
  term::Symbol name;
  /// The fewest arguments that it takes.
  std::size_t min_arity = 1;
  /// The most arguments that it takes.
  std::size_t max_arity = 1;
  /// The same arguments always give the same result, and nothing else happens.
  bool pure = true;
  /// It looks at the scope or the ancestors of the place where the rule is tried.
  bool reads_context = false;
  /// Computes its value. No result makes the condition false. A predicate gives the symbol `true` or `false`.
  std::function<std::optional<Term>(std::span<const Term>)> call;
  /// Set for a strategy: the rules, if it is exactly `innermost` of a choice of rules, else null. A
  /// function, since those rules may be the very ones that call it.
  std::function<const RuleSet*()> innermost_of;
  /// One of `standard_functions()`, and not a replacement under the same name.
  bool is_standard = false;
  /// False if it reads the context only where that is a term's, and so serves a user's tree too.
  bool needs_scope = true;
  /// It takes one node of a program that is no term, and `Subject::call` answers for it. On a term, `call`
  /// does, if set.
  bool on_subject = false;
  /// Only `$( )` calls it. Elsewhere its name builds a term.
  bool only_computed = false;
  /// It is a strategy with parameters, called as `name(parameters)(term)`. `call` gets them all in one list.
  bool is_curried = false;
  /// Set for a function or an analysis of a pack. Its library owns it.
  const Clauses* clauses = nullptr;
};

/// One clause of a `where`. In `value`, a call of one of the rule's functions is evaluated, innermost
/// first, and all else is built as on a right side. Comparisons are the calls `eq`, `ne`, `lt`, ….
struct Condition {
  /// `pattern = value` matches and binds; with a null pattern, `value` must come to `true`.
  Term pattern;
  /// The expression that is evaluated.
  Term value;
  /// Where the condition was written.
  support::Place place;
  /// `!(pattern = value)`: it holds if that would not, and binds nothing.
  bool negated = false;
};

/// A rule as loaded, its parameters filled in. Its terms are marked with `Term::share`.
struct Rule {
  /// Its name, as traces and messages give it: `mapFusion`, `splitJoin(4)`.
  std::string name;
  /// Where it was defined.
  support::Place place;
  /// The pattern that a term must match.
  Term left;
  /// What takes the place of that term.
  Term right;
  /// The clauses of its `where`, in order.
  std::vector<Condition> conditions;
  /// The laws of the file that the rule is in.
  std::vector<Laws> laws;
  /// The functions that its conditions call.
  std::vector<std::shared_ptr<const Function>> functions;
  /// Where its subterms were written. Null for a rule that was not read from a pack.
  std::shared_ptr<const term::SourceMap> places = {};

  /// The place of a node of its terms, or `otherwise` if that is not known.
  [[nodiscard]] support::Place place_of(const Term& part, const support::Place& otherwise) const {
    return places ? places->find(part).value_or(otherwise) : otherwise;
  }
  /// It is a clause of a function: its left side is a call, and its right side may call the pack's functions.
  bool is_clause = false;

  /// The laws of an operator, or null if it has none.
  [[nodiscard]] const Laws* laws_of(term::Symbol symbol) const {
    for (const Laws& candidate : laws) {
      if (candidate.symbol == symbol) return &candidate;
    }
    return nullptr;
  }

  /// Whether some operator has a unit. If so, a node below the root may stand beside a unit, whatever the
  /// pattern has there.
  [[nodiscard]] bool has_units() const {
    for (const Laws& candidate : laws) {
      if (candidate.unit) return true;
    }
    return false;
  }

  /// The function that a call in a condition stands for, or null.
  [[nodiscard]] const Function* function_of(const Term& call) const {
    for (const auto& function : functions) {
      if (!function->only_computed && call.is(function->name) && call.arity() >= function->min_arity &&
          call.arity() <= function->max_arity) {
        return function.get();
      }
    }
    return nullptr;
  }

  /// The same inside `$( )`.
  [[nodiscard]] const Function* computed_function_of(const Term& call) const {
    const bool is_curried = call.is(term::Kind::apply) && call.arity() == 2;
    const Term& head = is_curried ? call[0] : call;
    const std::size_t count = head.arity() + (is_curried ? 1 : 0);
    for (const auto& function : functions) {
      if (head.is(function->name) && function->is_curried == is_curried && count >= function->min_arity &&
          count <= function->max_arity)
        return function.get();
    }
    return nullptr;
  }

  /// The name of that function if it is a standard one, and so known by its name; else empty.
  [[nodiscard]] std::string_view standard_name(const Term& call) const {
    const Function* function = function_of(call);
    return function != nullptr && function->is_standard ? call.name() : std::string_view();
  }
};

}  // namespace hoist::pack
