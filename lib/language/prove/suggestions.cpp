#include "suggestions.hpp"

#include <algorithm>

#include "hoist/match/detail/scalar.hpp"
#include "hoist/term/binders.hpp"
#include "hoist/term/printer.hpp"

namespace hoist::pack::proving {
namespace {

/// The variables that only a number can match.
std::vector<Term> constants_of(const Definition& rule) {
  std::vector<Term> constants;
  const auto note = [&](const Term& variable) {
    if (variable.is(term::Kind::meta) && !variable.name().empty() &&
        std::ranges::count(constants, variable) == 0)
      constants.push_back(variable);
  };
  term::for_each_subterm(rule.left, [&](const Term& part, std::uint32_t) {
    if (part.is(term::Form::test) &&
        (part[1].name() == "int" || part[1].name() == "float" || part[1].name() == "number"))
      note(part[0]);
    return true;
  });
  for (const Condition& condition : rule.conditions) {
    const std::string_view name = condition.pattern ? "" : condition.value.name();
    if (name == "isInt" || name == "isFloat" || name == "isNumber" || name == "divides")
      std::ranges::for_each(condition.value.children(), note);
  }
  return constants;
}

}  // namespace

std::vector<std::vector<Term>> candidate_conditions(const Definition& rule) {
  const std::vector<Term> constants = constants_of(rule);
  std::vector<Term> tests;
  const auto against_zero = [&](std::initializer_list<const char*> relations) {
    for (const char* relation : relations) {
      for (const Term& constant : constants)
        tests.push_back(Term::call(relation, {constant, Term::integer(0)}));
    }
  };
  const auto between = [&](const char* relation, bool is_symmetric) {
    for (std::size_t i = 0; i < constants.size(); ++i) {
      for (std::size_t j = is_symmetric ? i + 1 : 0; j < constants.size(); ++j) {
        if (i != j) tests.push_back(Term::call(relation, {constants[i], constants[j]}));
      }
    }
  };
  against_zero({"ne", "ge", "gt", "le", "lt"});
  between("ne", true);
  between("le", false);
  between("lt", false);
  between("divides", false);
  std::vector<std::vector<Term>> candidates;
  for (const Term& test : tests) candidates.push_back({test});
  for (std::size_t i = 0; i < tests.size(); ++i) {
    for (std::size_t j = 0; j < i; ++j) {
      // Two tests of the same operands would pin them down to an equality, which is tried last.
      const bool have_same_operands = std::ranges::is_permutation(tests[i].children(), tests[j].children());
      if (!have_same_operands) candidates.push_back({tests[j], tests[i]});
    }
  }
  tests.clear();
  between("eq", true);
  for (const Term& test : tests) candidates.push_back({test});
  return candidates;
}

std::string condition_text(const Term& test) {
  const matching::ScalarOperation* comparison = matching::find_scalar_operation(test.symbol());
  if (comparison == nullptr) return term::print(test);
  return term::print(test[0]) + " " + std::string(comparison->in_c.on_integers) + " " + term::print(test[1]);
}

}  // namespace hoist::pack::proving
