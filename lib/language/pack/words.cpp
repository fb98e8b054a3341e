#include "hoist/pack/detail/words.hpp"

#include <algorithm>
#include <array>
#include <limits>

#include "hoist/support/diagnostic.hpp"
#include "hoist/term/binders.hpp"
#include "hoist/term/printer.hpp"
#include "hoist/term/tokens.hpp"

namespace hoist::pack::detail {

support::Place place_of_name(const Pack& pack, const Term& node) {
  support::Place range = pack.place_of(node);
  const std::string word = (node.is(term::Kind::call) ? "" : "?") + std::string(node.name());
  term::Tokens tokens(support::make_source("", std::string(range.text())));
  while (tokens.peek().kind != term::TokenKind::end) {
    const term::Token& token = tokens.next();
    if (tokens.text(token) == word) return {range.source, range.offset + token.offset, token.length};
  }
  return range;
}

std::string count_of(std::size_t count, std::string_view noun) {
  return (count == 0 ? "no" : std::to_string(count)) + " " + std::string(noun) + (count == 1 ? "" : "s");
}

std::string joined(std::span<const std::string> parts, std::string_view separator) {
  std::string text;
  for (const std::string& part : parts) text.append(&part == parts.data() ? "" : separator).append(part);
  return text;
}

std::string heading_of(const Definition& definition) {
  if (definition.parameters.empty()) return definition.name;
  return definition.name + "(" + joined(definition.parameters, ", ") + ")";
}

std::string_view keyword_of(Clause::Kind kind) {
  constexpr std::array<std::string_view, 4> keywords = {"function", "analysis", "merge", "claim"};
  return keywords[static_cast<std::size_t>(kind)];
}

std::vector<Term> pattern_variables(const Term& pattern) {
  std::vector<Term> found;
  if (!pattern) return found;
  term::for_each_part(pattern, [&](const Term& node, std::uint32_t) {
    if ((node.is(term::Kind::meta) || node.is(term::Kind::meta_run)) && !node.symbol().empty())
      found.push_back(node);
    return true;
  });
  return found;
}

std::vector<Term> condition_calls(const Definition& rule) {
  std::vector<Term> calls;
  for (const Condition& condition : rule.conditions) {
    term::for_each_subterm(condition.value, [&](const Term& node, std::uint32_t) {
      if (node.is(term::Kind::call)) calls.push_back(node);
      return true;
    });
  }
  return calls;
}

Rule rule_of(const Definition& rule, std::span<const Term> arguments) {
  const auto filled = [&](const Term& term) -> Term {
    return term && term.loose() != 0 ? term::instantiate(term, arguments).share() : term;
  };
  for (const Term& argument : arguments) {
    if (!argument) continue;
    term::for_each_part(argument, [&](const Term& part, std::uint32_t) {
      if (!part.is(term::Kind::meta) && !part.is(term::Kind::meta_run) && !part.is(term::Kind::form))
        return true;
      throw support::InputError(rule.place, "'" + rule.name + "' is given the pattern " +
                                                term::print(argument) +
                                                ", but a rule's argument is a plain term");
    });
  }
  Rule made;
  made.name = rule.name;
  made.place = rule.place;
  made.places = rule.pack->places;
  made.left = filled(rule.left);
  made.right = filled(rule.right);
  for (const Condition& condition : rule.conditions) {
    made.conditions.push_back(
        {filled(condition.pattern), filled(condition.value), condition.place, condition.negated});
  }
  made.laws = rule.pack->laws;
  return made;
}

Rule rule_of(const Clause& clause) {
  Rule made;
  made.name = clause.name;
  made.place = clause.place;
  made.places = clause.pack->places;
  made.left = clause.left;
  made.right = clause.right;
  made.conditions = clause.conditions;
  made.laws = clause.pack->laws;
  made.is_clause = true;
  return made;
}

std::vector<Term> stand_ins(const Definition& definition) {
  std::vector<Term> symbols;
  for (const std::string& parameter : definition.parameters) symbols.push_back(Term::call(parameter));
  return symbols;
}

std::optional<std::size_t> parameter_index(const Expression& call, std::span<const std::string> parameters) {
  if (call.form != Expression::Form::call || !call.qualifier.empty()) return std::nullopt;
  const auto found = std::ranges::find(parameters, call.name);
  if (found == parameters.end()) return std::nullopt;
  return static_cast<std::size_t>(found - parameters.begin());
}

bool mentions_parameter(const Term& term, std::size_t index, std::size_t count) {
  return term::uses_variable(term, static_cast<std::uint32_t>(count - 1 - index));
}

Term as_term(const Expression& argument, std::span<const std::string> parameters) {
  if (argument.form == Expression::Form::term) return argument.term;
  if (argument.form != Expression::Form::call || !argument.qualifier.empty()) return {};
  std::vector<Term> operands;
  for (const Expression& operand : argument.operands) {
    if (!operands.emplace_back(as_term(operand, parameters))) return {};
  }
  Term head = Term::call(argument.name);
  if (const auto index = parameter_index(argument, parameters)) {
    head = Term::variable(static_cast<std::uint32_t>(parameters.size() - 1 - *index));
  } else if (argument.place.text() == "inf") {
    head = Term::real(std::numeric_limits<double>::infinity());
  } else if (argument.place.text() == "nan") {
    head = Term::real(std::numeric_limits<double>::quiet_NaN());
  }
  return Term::apply(head.with_attributes(argument.attributes), operands);
}

}  // namespace hoist::pack::detail
