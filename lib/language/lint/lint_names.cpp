#include <algorithm>
#include <map>
#include <unordered_map>

#include "hoist/pack/detail/words.hpp"
#include "hoist/term/binders.hpp"
#include "lint.hpp"

namespace hoist::pack::detail {
namespace {

void lint_variables(Inspection& inspection, const Body& rule) {
  std::map<std::string_view, std::vector<Term>> uses;
  for (const Term& part : terms_of(rule)) {
    for (const Term& variable : pattern_variables(part)) uses[variable.name()].push_back(variable);
  }
  for (const auto& [name, found] : uses) {
    if (found.size() > 1 || name.starts_with('_')) continue;
    inspection.warn("unused-variable", place_of_name(*rule.pack, found.front()),
                    "'?" + std::string(name) + "' is never used",
                    "if that is meant, call it '?_" + std::string(name) + "'");
  }
}

bool uses_parameter(const Expression& expression, std::span<const std::string> parameters,
                    std::size_t index) {
  if (expression.term) return mentions_parameter(expression.term, index, parameters.size());
  const auto in_option = [&](const Term& option) {
    return mentions_parameter(option, index, parameters.size());
  };
  return parameter_index(expression, parameters) == index ||
         std::ranges::any_of(expression.attributes, in_option) ||
         std::ranges::any_of(expression.operands, [&](const Expression& operand) {
           return uses_parameter(operand, parameters, index);
         });
}

void lint_parameters(Inspection& inspection, const Definition& definition) {
  const std::vector<std::string>& parameters = definition.parameters;
  for (std::size_t index = 0; index < parameters.size(); ++index) {
    const auto in_term = [&](const Term& part) { return mentions_parameter(part, index, parameters.size()); };
    if (parameters[index].starts_with('_') || std::ranges::any_of(terms_of(body_of(definition)), in_term) ||
        uses_parameter(definition.body, parameters, index)) {
      continue;
    }
    inspection.warn("unused-parameter", definition.parameter_places[index],
                    "the parameter '" + parameters[index] + "' is never used",
                    "remove it, or call it '_" + parameters[index] + "'");
  }
}

void lint_unused_rules(Inspection& inspection) {
  const Pack& pack = inspection.pack;
  if (std::ranges::all_of(pack.definitions, &Definition::is_rule)) return;
  std::unordered_set<const Definition*> used;
  for (const Definition& definition : pack.definitions) {
    for (const Callee& callee : inspection.workspace().callees(definition)) used.insert(callee.definition);
  }
  for (const Clause& clause : pack.clauses) {
    for (const Callee& callee : inspection.workspace().callees(body_of(clause)))
      used.insert(callee.definition);
  }
  // A rule with a comment and a test of its own is there for other packs to use.
  for (const Test& test : pack.tests) {
    for (const Callee& callee : inspection.workspace().callees(test.strategy, &pack)) {
      if (callee.definition != nullptr && !callee.definition->comment.empty()) used.insert(callee.definition);
    }
  }
  for (const Definition& definition : pack.definitions) {
    if (!definition.is_rule() || used.contains(&definition)) continue;
    inspection.warn("unused-rule", definition.place, "no strategy uses the rule '" + definition.name + "'",
                    "add it to one; or, if it is there for others, give it a '##' comment and a test");
  }
}

using Names = std::unordered_set<std::string_view>;

void add_symbols(const Term& whole, Names& names, std::string_view except = {}) {
  if (!whole) return;
  term::for_each_part(whole, [&](const Term& node, std::uint32_t) {
    if (node.is(term::Kind::call) && node.name() != except) names.insert(node.name());
    return true;
  });
}

/// A strategy's argument may name a function: a cost, or a test that a rule takes as its parameter.
void add_symbols(const Expression& expression, Names& names) {
  names.insert(expression.name);
  add_symbols(expression.term, names);
  for (const Term& option : expression.attributes) add_symbols(option[0], names);
  for (const Expression& operand : expression.operands) add_symbols(operand, names);
}

void lint_unused_functions(Inspection& inspection) {
  const Pack& pack = inspection.pack;
  if (pack.definitions.empty() || pack.clauses.empty()) return;
  Names used;
  Names tested;
  for (const Body& body : bodies_of(pack)) {
    for (const Term& part : terms_of(body)) add_symbols(part, used, body.is_clause ? body.left.name() : "");
  }
  for (const Definition& definition : pack.definitions) add_symbols(definition.body, used);
  for (const Meaning& meaning : pack.meanings) add_symbols(meaning.right, used);
  for (const Test& test : pack.tests) {
    add_symbols(test.strategy, tested);
    if (test.input.is(term::Form::computed)) add_symbols(test.input, tested);
  }
  for (const Clause& clause : pack.clauses) {
    if (!clause.comment.empty() && tested.contains(clause.name)) used.insert(clause.name);
  }
  for (const Clause& clause : pack.clauses) {
    const bool defines = clause.kind == Clause::Kind::function || clause.kind == Clause::Kind::analysis;
    if (!defines || !used.insert(clause.name).second) continue;
    inspection.warn("unused-function", clause.place,
                    "nothing calls the " + std::string(keyword_of(clause.kind)) + " '" + clause.name + "'",
                    "remove it; or, if it is there for others, give it a '##' comment and a test");
  }
}

/// One letter dropped, added or changed, or two swapped. Short names are too alike for a changed one to
/// count.
bool is_one_slip_from(std::string_view written, std::string_view known) {
  if (written == known || std::max(written.size(), known.size()) < 3) return false;
  const std::size_t length = written.size();
  while (!written.empty() && !known.empty() && written.front() == known.front()) {
    written.remove_prefix(1);
    known.remove_prefix(1);
  }
  while (!written.empty() && !known.empty() && written.back() == known.back()) {
    written.remove_suffix(1);
    known.remove_suffix(1);
  }
  if (written.size() == 2 && known.size() == 2) return written[0] == known[1] && written[1] == known[0];
  if (written.size() == 1 && known.size() == 1) return length > 3;
  return written.size() + known.size() == 1;
}

/// How well established each symbol is, by name and number of arguments.
class Vocabulary {
 public:
  void count(const Term& whole, std::size_t weight) {
    if (!whole) return;
    term::for_each_subterm(whole, [&](const Term& node, std::uint32_t) {
      if (node.is(term::Kind::call)) {
        weights_[{node.arity(), node.name()}] += weight;
        totals_[node.name()] += weight;
      }
      return true;
    });
  }

  void count(const Pack& pack, std::size_t rule_weight) {
    for (const Body& body : bodies_of(pack)) {
      for (const Term& part : terms_of(body)) count(part, rule_weight);
    }
    for (const Clause& clause : pack.clauses) totals_[clause.name] += established;
    for (const Meaning& meaning : pack.meanings) count(meaning.left, established);
    for (const Laws& laws : pack.laws) totals_[laws.symbol.name()] += established;
  }

  /// For a symbol that was seen once, the established one that it nearly spells.
  [[nodiscard]] std::string_view meant_by(const Term& node) const {
    const std::string_view name = node.name();
    if (totals_.at(name) >= established || name.find_first_of("0123456789'") != std::string_view::npos)
      return {};
    for (auto known = weights_.lower_bound({node.arity(), ""});
         known != weights_.end() && known->first.first == node.arity(); ++known) {
      if (known->second >= established && is_one_slip_from(name, known->first.second))
        return known->first.second;
    }
    return {};
  }

  static constexpr std::size_t established = 2;

 private:
  std::map<std::pair<std::size_t, std::string_view>, std::size_t> weights_;
  std::unordered_map<std::string_view, std::size_t> totals_;
};

void lint_symbols(Inspection& inspection) {
  const Pack& pack = inspection.pack;
  const auto held = inspection.workspace().lock();
  Catalog& catalog = inspection.workspace().catalog();
  Vocabulary vocabulary;
  vocabulary.count(pack, 1);
  for (const Test& test : pack.tests) {
    vocabulary.count(test.input, Vocabulary::established);
    vocabulary.count(test.expected, Vocabulary::established);
  }
  std::vector<const Pack*> others = catalog.visible_from(pack);
  for (const PackText& text : catalog.registry().packs()) {
    if (!text.gives_way) others.push_back(&catalog.builtin(text.name));
  }
  for (const Pack* other : others) {
    if (other != &pack) vocabulary.count(*other, Vocabulary::established);
  }
  for (const std::string& name : catalog.function_names()) {
    const auto& functions = catalog.functions(term::Symbol(name));
    if (functions.empty()) continue;  // a pack's own, whose clauses are counted
    const std::vector<Term> arguments(functions.front()->min_arity, Term::integer(0));
    vocabulary.count(Term::call(term::Symbol(name), arguments), Vocabulary::established);
  }

  for (const Body& body : bodies_of(pack)) {
    for (const Term& part : terms_of(body)) {
      term::for_each_subterm(part, [&](const Term& node, std::uint32_t) {
        // There, loading has checked the names.
        if (node.is(term::Form::test) || node.is(term::Form::computed)) return false;
        const std::string meant(node.is(term::Kind::call) ? vocabulary.meant_by(node) : "");
        if (meant.empty()) return true;
        inspection.warn("similar-symbol", place_of_name(pack, node),
                        "'" + std::string(node.name()) + "' occurs only here, and is one letter away from '" +
                            meant + "'",
                        "did you mean '" + meant + "'? If not, use it in a test");
        return true;
      });
    }
  }
}

}  // namespace

void lint_names(Inspection& inspection) {
  for (const Definition& definition : inspection.pack.definitions) {
    if (!definition.native) lint_parameters(inspection, definition);
  }
  for (const Body& body : bodies_of(inspection.pack)) lint_variables(inspection, body);
  lint_unused_rules(inspection);
  lint_unused_functions(inspection);
  lint_symbols(inspection);
}

}  // namespace hoist::pack::detail
