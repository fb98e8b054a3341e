// `==` compares terms, so `?n % 2 == 0` is false whatever `?n` is. But `?e == ?a + 1` may well ask for a
// shape, so this lint speaks only where the rule shows that numbers are meant.

#include <algorithm>
#include <initializer_list>
#include <memory>

#include "hoist/match/detail/exact.hpp"
#include "hoist/pack/detail/words.hpp"
#include "hoist/term/binders.hpp"
#include "hoist/term/printer.hpp"
#include "lint.hpp"

namespace hoist::pack::detail {
namespace {

class ComparisonLinter {
 public:
  ComparisonLinter(Inspection& inspection, const Rule& rule) : inspection_(inspection), rule_(rule) {}

  void lint() {
    note_tested_numbers(rule_.left);
    for (const Condition& condition : rule_.conditions) note_numbers(condition);
    for (const Condition& condition : rule_.conditions) {
      if (condition.pattern && is_literal(condition.pattern) && is_arithmetic(condition.value)) {
        warn(rule_.place_of(condition.value, condition.place), "'=' matches",
             shown(condition.pattern) + " = " + evaluated(condition.value));
      }
      term::for_each_subterm(condition.value, [&](const Term& part, std::uint32_t) {
        if (calls_standard(part, {"eq", "ne"})) lint_comparison(condition, part);
        // Under a binder, or as the argument of a strategy, a comparison is part of a program.
        const Function* function = rule_.function_of(part);
        return part.is(term::Kind::call) &&
               (function == nullptr || (!function->innermost_of && function->clauses == nullptr));
      });
    }
  }

 private:
  static bool is_literal(const Term& term) { return term.is_integer() || term.is(term::Kind::real); }

  [[nodiscard]] bool calls_standard(const Term& term, std::initializer_list<std::string_view> names) const {
    return std::ranges::count(names, rule_.standard_name(term)) != 0;
  }

  /// An operation of which `eval` or `$( )` would make a number, and which no function of that name computes.
  [[nodiscard]] bool is_arithmetic(const Term& term) const {
    using Sort = matching::ScalarOperation::Sort;
    if (!term.is(term::Kind::call) || rule_.function_of(term) != nullptr) return false;
    const matching::ScalarOperation* operation = matching::find_scalar_operation(term.symbol());
    if (operation != nullptr) return operation->arity == term.arity() && operation->sort == Sort::arithmetic;
    const matching::ExactOperation* exact = matching::find_exact_operation(term.symbol());
    return exact != nullptr && exact->arity == term.arity();
  }

  [[nodiscard]] bool is_number(const Term& term) const {
    return is_literal(term) || numbers_.contains(term) ||
           calls_standard(term, {"eval", "sizeOf", "arityOf", "uses"});
  }

  void note_tested_numbers(const Term& pattern) {
    term::for_each_part(pattern, [&](const Term& part, std::uint32_t) {
      if (!part.is(term::Form::test)) return true;
      const std::string_view test = part[1].name();
      if (test == "int" || test == "float" || test == "number") numbers_.insert(part[0]);
      return false;
    });
  }

  void note_numbers(const Condition& condition) {
    const auto note = [&](const Term& term) {
      if (term.is(term::Kind::meta)) numbers_.insert(term);
    };
    if (condition.pattern) {
      note_tested_numbers(condition.pattern);
      if (is_number(condition.value)) note(condition.pattern);
    } else if (calls_standard(condition.value,
                              {"isInt", "isFloat", "isNumber", "divides", "lt", "le", "gt", "ge"})) {
      std::ranges::for_each(condition.value.children(), note);
    }
  }

  /// What the operations of an arithmetic term work on.
  [[nodiscard]] std::vector<Term> operands_of(const Term& arithmetic) const {
    std::vector<Term> operands;
    term::for_each_subterm(arithmetic, [&](const Term& part, std::uint32_t) {
      if (is_arithmetic(part)) return true;
      operands.push_back(part);
      return false;
    });
    return operands;
  }

  [[nodiscard]] bool needs_eval(const Term& side, const Term& other) const {
    if (!is_arithmetic(side)) return false;
    if (is_number(other)) return true;
    const std::vector<Term> operands = operands_of(side);
    const auto numeric = [&](const Term& operand) { return is_number(operand); };
    if (is_arithmetic(other)) return std::ranges::any_of(operands, numeric);
    return std::ranges::all_of(operands, numeric) && !std::ranges::all_of(operands, is_literal);
  }

  void lint_comparison(const Condition& condition, const Term& comparison) {
    const Term& left = comparison[0];
    const Term& right = comparison[1];
    if (!needs_eval(left, right) && !needs_eval(right, left)) return;
    const std::string sign = comparison.name() == "eq" ? "==" : "!=";
    warn(rule_.place_of(comparison, condition.place), "'" + sign + "' compares",
         evaluated(left) + " " + sign + " " + evaluated(right));
  }

  static std::string shown(const Term& term) {
    return term::print(term, {.limit = 200, .name_shared = false});
  }

  [[nodiscard]] std::string evaluated(const Term& side) const {
    if (!is_arithmetic(side)) return shown(side);
    bool suits_eval = true;
    term::for_each_subterm(side, [&](const Term& part, std::uint32_t) {
      const bool is_operation = is_arithmetic(part);
      if (part.is(term::Kind::big_integer) ||
          (is_operation && matching::find_scalar_operation(part.symbol()) == nullptr))
        suits_eval = false;
      return is_operation;
    });
    return shown(suits_eval ? Term::call("eval", {side}) : Term::form(term::Form::computed, {side}));
  }

  void warn(const support::Place& place, const std::string& action, const std::string& mended) {
    inspection_.warn("unevaluated-comparison", place,
                     action + " terms as they are written, and does not evaluate arithmetic",
                     "write " + mended);
  }

  Inspection& inspection_;
  const Rule& rule_;
  /// The variables that a condition treats as numbers.
  std::unordered_set<Term> numbers_;
};

}  // namespace

void lint_comparisons(Inspection& inspection) {
  for (const Definition& definition : inspection.pack.definitions) {
    if (definition.conditions.empty()) continue;
    const std::shared_ptr<const Rule> rule =
        inspection.library.instantiate(definition, stand_ins(definition));
    ComparisonLinter(inspection, *rule).lint();
  }
  for (const Clause& clause : inspection.pack.clauses) {
    if (!clause.conditions.empty())
      ComparisonLinter(inspection, *inspection.resolved(body_of(clause))).lint();
  }
}

}  // namespace hoist::pack::detail
