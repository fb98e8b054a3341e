#include <doctest/doctest.h>

#include <map>
#include <random>
#include <string>

#include "harness/harness.hpp"
#include "hoist/pack/library.hpp"
#include "hoist/prove/prove.hpp"
#include "hoist/term/binders.hpp"
#include "hoist/term/printer.hpp"
#include "scale.hpp"

namespace mutants_test {
namespace {

using hoist::Term;
using hoist::pack::Definition;
using hoist::term::Kind;
using hoist::term::print;

/// Each differs from the term in one constant, comparison or order of operands.
std::vector<Term> mutants_of(const Term& term) {
  static const std::map<std::string_view, const char*> others{
      {"lt", "le"}, {"le", "lt"},   {"gt", "ge"},   {"ge", "gt"},   {"eq", "ne"},
      {"ne", "eq"}, {"add", "sub"}, {"sub", "add"}, {"min", "max"}, {"max", "min"}};
  std::vector<Term> all;
  if (term.is(Kind::integer))
    all = {Term::integer(term.as_integer() + 1), Term::integer(term.as_integer() - 1)};
  if (term.is(Kind::call) && others.contains(term.name()))
    all.push_back(Term::call(hoist::term::Symbol(others.at(term.name())), term.children()));
  const std::size_t last = term.arity() - 1;
  if (term.is(Kind::call) && term.arity() >= 2)
    all.push_back(term.with_child(last, term[last - 1]).with_child(last - 1, term[last]));
  for (std::size_t i = 0; i < term.arity(); ++i) {
    for (const Term& child : mutants_of(term[i])) all.push_back(term.with_child(i, child));
  }
  return all;
}

std::vector<Definition> mutants_of(const Definition& rule) {
  std::vector<Definition> all;
  for (const Term& left : mutants_of(rule.left)) all.emplace_back(rule).left = left;
  for (const Term& right : mutants_of(rule.right)) all.emplace_back(rule).right = right;
  for (std::size_t i = 0; i < rule.conditions.size(); ++i) {
    for (const Term& value : mutants_of(rule.conditions[i].value))
      all.emplace_back(rule).conditions[i].value = value;
    if (rule.conditions[i].pattern) continue;
    auto& conditions = all.emplace_back(rule).conditions;
    conditions.erase(conditions.begin() + static_cast<std::ptrdiff_t>(i));
  }
  return all;
}

std::string text_of(const Definition& rule, const std::string& name) {
  std::string text = "rule " + name + ": " + print(rule.left) + " => " + print(rule.right);
  for (const hoist::pack::Condition& condition : rule.conditions) {
    const std::string test =
        (condition.pattern ? print(condition.pattern) + " = " : "") + print(condition.value);
    text += (&condition == &rule.conditions.front() ? " where " : ", ") +
            (condition.negated ? "!(" + test + ")" : test);
  }
  const char* domains[] = {"", " for integers", " for floats", " for reals"};
  return text + domains[static_cast<int>(rule.domain)] + "\n";
}

}  // namespace

TEST_CASE("prove: no mutant that evaluation shows wrong is proved") {
  std::mt19937 random(1);
  for (const char* path :
       {"strategies/arith.hoist", "strategies/integers.hoist", "examples/packs/bits.hoist"}) {
    hoist::pack::Library library;
    const hoist::pack::Pack& original =
        library.load_text("original", hoist::support::read_bytes(hoist::test::source_path(path)));
    std::vector<Definition> mutants;
    for (const Definition& rule : original.definitions) {
      if (!rule.is_rule() || !rule.parameters.empty()) continue;
      for (Definition& mutant : mutants_of(rule)) mutants.push_back(std::move(mutant));
    }
    std::map<std::string, std::string> texts;
    std::string all = "import original\n";
    for (std::size_t i = 0; i < scaled_count(10); ++i) {
      const std::string name = "mutant" + std::to_string(i);
      all += texts[name] = text_of(mutants[random() % mutants.size()], name);
    }
    std::string wrong = "import original\n";
    for (const auto& verdict : check_soundness(library, library.load_text("all", all), {.trials = 60})) {
      if (verdict.status == hoist::pack::RuleVerdict::Status::refuted) wrong += texts[verdict.rule->name];
    }
    const auto proofs = prove(library, library.load_text("wrong", wrong),
                              {.seconds = 1, .sampling = {.trials = 0}, .suggests = false});
    std::size_t refuted = 0;
    for (const hoist::pack::Proof& proof : proofs) {
      CHECK_MESSAGE(proof.status != hoist::pack::Proof::Status::proved, texts[proof.statement.rule->name]);
      refuted += proof.status == hoist::pack::Proof::Status::refuted ? 1 : 0;
    }
    MESSAGE(std::string(path), ": ", proofs.size(), " of ", texts.size(),
            " mutants are wrong, and the solver alone refutes ", refuted);
    CHECK(refuted > 0);
  }
}

}  // namespace mutants_test
