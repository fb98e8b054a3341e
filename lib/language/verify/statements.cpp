#include <map>
#include <string>

#include "hoist/verify/detail/tester.hpp"

namespace hoist::pack::soundness {

std::vector<Statement> statements_of(const Pack& pack, const Meanings& meanings) {
  std::vector<Statement> statements;
  for (const Definition& rule : pack.definitions) {
    if (rule.is_rule()) statements.push_back({.rule = &rule});
  }
  std::map<std::string, std::size_t> counts;
  for (const Clause& clause : pack.clauses) {
    const bool is_merge = clause.kind == Clause::Kind::merge;
    if (!is_merge && clause.kind != Clause::Kind::analysis) continue;
    if (meanings.claims_of(term::Symbol(clause.name)).empty()) continue;
    const std::string family = (is_merge ? "merge " : "") + clause.name;
    const std::size_t index = counts[family]++;
    auto rule = std::make_shared<Definition>();
    rule->name = family + "#" + std::to_string(index + 1);
    rule->place = clause.place;
    rule->pack = &pack;
    rule->domain = clause.domain;
    if (is_merge) {
      const Term first = Term::meta(term::Symbol("first"));
      const Term second = Term::meta(term::Symbol("second"));
      rule->left = Term::list({first, second});
      rule->right = Term::list({Term::call(clause.name, {first}), Term::call(clause.name, {second})});
    } else {
      rule->left = clause.left[0];
      rule->right = clause.right;
      rule->conditions = clause.conditions;
    }
    statements.push_back({rule.get(), &clause, index, rule});
  }
  return statements;
}

}  // namespace hoist::pack::soundness
