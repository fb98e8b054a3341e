#include "expansion.hpp"

#include <algorithm>
#include <string>
#include <unordered_map>

#include "hoist/term/binders.hpp"
#include "hoist/term/printer.hpp"

namespace hoist::pack::soundness {
namespace {

/// `?c:int` asks `isInt`.
std::string predicate_of(const Term& test) {
  std::string name(test.name());
  for (const char* kind : {"int", "float", "number", "string", "symbol", "list"}) {
    if (name == kind) return "is" + std::string(1, static_cast<char>(name[0] - 'a' + 'A')) + name.substr(1);
  }
  return name;
}

class Expander {
 public:
  Expander(const Pack& pack, const Meanings& meanings, Random& random, Expansion& result)
      : pack_(pack), meanings_(meanings), random_(random), result_(result) {}

  /// What each variable of one pattern has become: a list for a run.
  using Choices = std::unordered_map<term::Symbol, Term>;

  /// In a sample, `renaming` keeps the variables apart from those of every other draw.
  Term expand(const Term& pattern, Choices& choices, std::size_t depth, bool renaming) {
    if (pattern.is(term::Kind::form) && !pattern.is(term::Form::computed))
      return expand_form(pattern, choices, depth, renaming);
    if (pattern.is(term::Kind::meta) && pattern.arity() == 0) {
      Term chosen = pattern.name().empty() ? Term() : choices[pattern.symbol()];
      if (!chosen) choices[pattern.symbol()] = chosen = draw(pattern.symbol(), depth, renaming);
      return with_attributes_of(pattern, chosen, choices, depth, renaming);
    }
    std::vector<Term> children;
    for (const Term& child : pattern.children()) {
      const auto index = static_cast<std::size_t>(&child - pattern.children().data());
      if (const term::Symbol name = meanings_.sampled_parameter(pattern, index); name != term::Symbol()) {
        children.push_back(draw(name, depth, true));
        continue;
      }
      if (!child.is(term::Kind::meta_run)) {
        children.push_back(expand(child, choices, depth, renaming));
        continue;
      }
      Term& run = choices[child.symbol()];
      if (!run || child.name().empty()) run = draw_run(child.symbol(), depth);
      children.insert(children.end(), run.children().begin(), run.children().end());
    }
    return with_attributes_of(pattern, pattern.arity() == 0 ? pattern : pattern.rebuild(children), choices,
                              depth, renaming);
  }

  /// A function or an analysis looks at the form of its argument, so a literal there would try one clause
  /// only. Such a variable becomes a symbol, or a term that one of the clauses matches.
  void shape_arguments(const Term& left, const Term& right, std::span<const Condition> conditions,
                       Choices& choices, std::size_t depth) {
    const auto shape = [&](const Term& call) {
      const auto clauses = meanings_.clauses_of(call.is(term::Kind::call) ? call.symbol() : term::Symbol());
      for (std::size_t i = 0; !clauses.empty() && i < call.arity(); ++i) {
        const Term& variable = call[i];
        if (!variable.is(term::Kind::meta) || variable.arity() != 0 || choices.contains(variable.symbol()))
          continue;
        if (!is_plain_in(left, variable) || meanings_.sample_for(variable.symbol()) != nullptr ||
            random_.one_in(4))
          continue;
        const Clause& clause = *random_.pick(clauses);
        const bool fits =
            depth > 0 && i < clause.left.arity() && is_program(clause.left[i]) && !random_.one_in(4);
        choices[variable.symbol()] = fits ? expand_clause(clause, i, depth - 1) : named(variable.symbol());
      }
      return false;
    };
    for (const Condition& condition : conditions) static_cast<void>(has_part(condition.value, shape));
    static_cast<void>(has_part(right, shape));
  }

  /// Some of the variables that nothing constrains become symbols.
  void name_some(const Term& expanded) {
    static_cast<void>(has_part(expanded, [&](const Term& part) {
      const bool is_free =
          part.is(term::Kind::meta) && part.arity() == 0 && !result_.ranges.contains(part.symbol());
      if (is_free && random_.one_in(2)) result_.guards.try_emplace(part.symbol(), named_guard);
      return false;
    }));
  }

  /// The same sums, reordered and regrouped at random. The root may gain an operand.
  Term shuffle(const Term& pattern, bool is_root) {
    const auto laws = std::ranges::find(pack_.laws, pattern.symbol(), &Laws::symbol);
    if (!pattern.is(term::Kind::call) || pattern.arity() != 2 || pattern.has_attributes() ||
        laws == pack_.laws.end()) {
      if (pattern.arity() == 0) return pattern;
      std::vector<Term> children;
      for (const Term& child : pattern.children()) children.push_back(shuffle(child, false));
      return pattern.rebuild(children);
    }
    std::vector<Term> operands;
    for (const Term& child : pattern.children()) gather(child, *laws, operands);
    if (laws->associative && is_root && random_.one_in(2)) {
      // A copy of an operand has the right type, whatever the operator means.
      Choices apart;
      const Term extra =
          has_body(operands.back()) ? operands.back() : expand(operands.back(), apart, 0, true);
      operands.insert(random_.one_in(2) ? operands.begin() : operands.end(), extra);
    }
    if (laws->unit && random_.one_in(3))
      operands.insert(random_.one_in(2) ? operands.begin() : operands.end(), laws->unit);
    for (std::size_t i = operands.size(); laws->commutative && i > 1; --i) {
      std::swap(operands[i - 1], operands[random_.below(i)]);
    }
    while (operands.size() > 1) {
      const std::size_t i = random_.below(operands.size() - 1);
      operands[i] = Term::call(laws->symbol, {operands[i], operands[i + 1]});
      operands.erase(operands.begin() + static_cast<std::ptrdiff_t>(i) + 1);
    }
    return operands.front();
  }

 private:
  Term expand_form(const Term& form, Choices& choices, std::size_t depth, bool renaming) {
    if (form.is(term::Form::either)) return expand(random_.pick(form.children()), choices, depth, renaming);
    Term part = expand(form[form.is(term::Form::alias) ? 1 : 0], choices, depth, renaming);
    if (form.is(term::Form::alias)) {
      const Term& variable = form[0].is(term::Form::test) ? form[0][0] : form[0];
      // A variable that has stood before must get the same term again.
      if (Term earlier = variable.name().empty() ? Term() : choices[variable.symbol()]) return earlier;
      choices[variable.symbol()] = part;
    } else if (part.is(term::Kind::meta)) {
      result_.guards[part.symbol()] = predicate_of(form[1]);
    }
    return with_attributes_of(form, part, choices, depth, renaming);
  }

  Term with_attributes_of(const Term& pattern, Term term, Choices& choices, std::size_t depth,
                          bool renaming) {
    for (const Term& attribute : pattern.attributes())
      term = term.with_attribute(attribute.symbol(), expand(attribute[0], choices, depth, renaming));
    return term;
  }

  Term expand_clause(const Clause& clause, std::size_t argument, std::size_t depth) {
    Choices inner;
    shape_arguments(clause.left[argument], clause.right, clause.conditions, inner, depth);
    Term expanded = expand(clause.left[argument], inner, depth, true);
    name_some(expanded);
    return expanded;
  }

  Term named(term::Symbol name) {
    Term variable = Term::meta(renamed(name));
    result_.guards[variable.symbol()] = named_guard;
    return variable;
  }

  term::Symbol renamed(term::Symbol name) {
    return term::Symbol((name.name().empty() ? "x" : std::string(name.name())) + "_" +
                        std::to_string(++renamed_));
  }

  /// Whether the pattern binds the variable, with no test and no pattern of its own.
  static bool is_plain_in(const Term& pattern, const Term& variable) {
    return has_part(pattern, [&](const Term& part) { return part == variable; }) &&
           !has_part(pattern, [&](const Term& part) {
             return (part.is(term::Form::test) || part.is(term::Form::alias)) && part[0] == variable;
           });
  }

  /// Whether all its symbols have meanings.
  [[nodiscard]] bool is_program(const Term& pattern) const {
    if (pattern.is(term::Form::test)) return true;
    if (pattern.is(term::Kind::meta_run) ||
        (pattern.is(term::Kind::call) && !pattern.has_attributes() && !meanings_.knows(pattern)))
      return false;
    return std::ranges::all_of(pattern.children(), [&](const Term& child) { return is_program(child); });
  }

  void gather(const Term& operand, const Laws& laws, std::vector<Term>& operands) {
    if (laws.associative && operand.is(laws.symbol, 2) && !operand.has_attributes()) {
      for (const Term& child : operand.children()) gather(child, laws, operands);
    } else {
      operands.push_back(shuffle(operand, false));
    }
  }

  static bool has_body(const Term& term) {
    return has_part(term, [](const Term& part) { return part.is(term::Kind::meta) && part.arity() != 0; });
  }

  Term draw(term::Symbol name, std::size_t depth, bool renaming) {
    const Sample* sample = meanings_.sample_for(name);
    if (sample == nullptr || sample->is_range) {
      Term variable = Term::meta(renaming || name.name().empty() ? renamed(name) : name);
      if (sample != nullptr) result_.ranges[variable.symbol()] = sample->choices;
      return variable;
    }
    constexpr std::size_t most_draws = 200;
    if (++draws_ > most_draws) out_of_range("its samples never end");
    const auto is_sampled = [&](const Term& part) {
      return (part.is(term::Kind::meta) || part.is(term::Kind::meta_run)) &&
             meanings_.sample_for(part.symbol()) != nullptr;
    };
    std::vector<Term> choices;
    for (const Term& choice : sample->choices.children()) {
      if (!is_small_enough(choice) || choice.is(term::Kind::meta_run))
        out_of_range("a sample cannot be used");
      if (depth > 0 || !has_part(choice, is_sampled)) choices.push_back(choice);
    }
    const Term choice = choices.empty() ? random_.pick(sample->choices.children()) : random_.pick(choices);
    if (!renaming && choice.arity() == 0 && !choice.is(term::Kind::meta))
      result_.drawn.push_back("?" + std::string(name.name()) + " = " + term::print(choice));
    Choices inner;
    return expand(choice, inner, depth == 0 ? 0 : depth - 1, true);
  }

  Term draw_run(term::Symbol name, std::size_t depth) {
    std::vector<Term> elements(random_.below(4));
    for (Term& element : elements) element = draw(name, depth, true);
    return Term::list(elements);
  }

  const Pack& pack_;
  const Meanings& meanings_;
  Random& random_;
  Expansion& result_;
  std::size_t renamed_ = 0;
  std::size_t draws_ = 0;
};

}  // namespace

Expansion expand(const Statement& statement, const Meanings& meanings, Random& random, std::size_t depth) {
  const Definition& rule = *statement.rule;
  Expansion result;
  Expander expander(*rule.pack, meanings, random, result);
  Expander::Choices choices;
  for (const Condition& condition : rule.conditions) {
    // `f(?y) = ?x` says what `?x` is.
    const bool opens_variable = condition.pattern && !condition.negated &&
                                condition.value.is(term::Kind::meta) && condition.value.arity() == 0;
    if (opens_variable && condition.pattern.arity() != 0 && condition.pattern.loose() == 0 &&
        !choices.contains(condition.value.symbol())) {
      Term opened = expander.expand(condition.pattern, choices, depth, false);
      choices[condition.value.symbol()] = std::move(opened);
    }
    // `isMember(?op, [add, mul])` is as good as a sample.
    const Term& test = condition.value;
    if (condition.pattern || test.name() != "isMember" || test.arity() != 2) continue;
    const Term& members = test[1];
    if (!test[0].is(term::Kind::meta) || !members.is(term::Kind::list) || members.arity() == 0) continue;
    const Term member = random.pick(members.children());
    if (member.arity() == 0 && member.loose() == 0 && !member.is(term::Kind::meta_run) &&
        !member.is(term::Kind::meta)) {
      choices[test[0].symbol()] = member;
    }
  }
  expander.shape_arguments(rule.left, rule.right, rule.conditions, choices, depth + 1);
  result.left = expander.expand(rule.left, choices, depth, false);
  const std::size_t drawn_on_left = result.drawn.size();
  result.right =
      statement.clause != nullptr ? result.left : expander.expand(rule.right, choices, depth, false);
  result.drawn.resize(drawn_on_left);
  if (!is_small_enough(result.left) || !is_small_enough(result.right))
    out_of_range("an instance is too large");
  if (!rule.pack->laws.empty()) result.left = expander.shuffle(result.left, true);
  if (statement.clause != nullptr) expander.name_some(result.left);
  return result;
}

}  // namespace hoist::pack::soundness
