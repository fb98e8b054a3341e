// Matching modulo laws, held to its definition.

#include <doctest/doctest.h>

#include <map>
#include <random>
#include <set>
#include <unordered_set>

#include "harness/tagged_tree.hpp"
#include "hoist/match/detail/attempt.hpp"
#include "match_support.hpp"

namespace match_test {
namespace {

using hoist::term::Symbol;
using hoist::test::Tagged;

/// A match gives the variables values with which the pattern equals the subject. This tries all values.
class BruteForce {
 public:
  using Solution = std::vector<std::string>;

  explicit BruteForce(std::vector<Laws> laws) { theory_.laws = std::move(laws); }

  /// The same text for terms that are equal modulo the laws.
  [[nodiscard]] std::string name_of(const Term& term) const { return text_of(normal(term)); }

  [[nodiscard]] std::set<Solution> solve(const Term& pattern, const std::vector<Term>& variables,
                                         const Term& subject) const {
    std::map<std::string, Term> values;
    add_values(normal(subject)[0], values);
    for (const Laws& laws : theory_.laws) {
      if (laws.unit) values.emplace(name_of(laws.unit), laws.unit);
    }
    const std::string wanted = name_of(subject);
    std::set<Solution> solutions;
    Solution names;
    const std::function<void(const Term&)> fill = [&](const Term& partial) {
      if (weight(partial) > weight(subject)) return;
      if (names.size() == variables.size()) {
        if (weight(partial) == weight(subject) && name_of(partial) == wanted) solutions.insert(names);
        return;
      }
      const Term& variable = variables[names.size()];
      for (const auto& [name, value] : values) {
        names.push_back(name);
        fill(replaced(partial, variable, value));
        names.pop_back();
      }
      if (!variable.is(Term::Kind::meta_run) || theory_.laws[0].unit) return;
      names.emplace_back();
      fill(replaced(partial, variable, {}));
      names.pop_back();
    };
    fill(pattern);
    return solutions;
  }

 private:
  static std::string text_of(const Term& term) {
    std::string text = std::string(term.name()) + (term.has_attributes() ? "'" : "");
    for (const Term& child : term.children()) text += "(" + text_of(child) + ")";
    return text;
  }

  /// The number of nodes that no law adds or takes away.
  static int weight(const Term& term) {
    int total = term.is(Term::Kind::call) && term.name().size() == 1 ? 1 : 0;
    for (const Term& child : term.children()) total += weight(child);
    return total;
  }

  static Term replaced(const Term& term, const Term& variable, const Term& value) {
    if (term == variable) return value;
    std::vector<Term> children;
    for (const Term& child : term.children()) children.push_back(replaced(child, variable, value));
    std::erase(children, Term());
    return term.rebuild(children);
  }

  /// An operator has all its operands as its children: sorted, and without units.
  [[nodiscard]] Term normal(const Term& term) const {
    const Laws* laws = theory_.laws_of(term.symbol());
    std::vector<Term> parts;
    for (const Term& child : term.children()) {
      const Term part = normal(child);
      if (laws != nullptr && laws->associative && part.is(laws->symbol)) {
        parts.insert(parts.end(), part.children().begin(), part.children().end());
      } else if (laws == nullptr || part != laws->unit) {
        parts.push_back(part);
      }
    }
    if (laws != nullptr && parts.size() < 2) return parts.empty() ? laws->unit : parts.front();
    if (laws != nullptr && laws->commutative) std::ranges::sort(parts, {}, text_of);
    return term.rebuild(parts);
  }

  void add_values(const Term& term, std::map<std::string, Term>& values) const {
    values.emplace(text_of(term), term);
    for (const Term& child : term.children()) add_values(child, values);
    for (unsigned chosen = 1; term.arity() > 2 && chosen < 1U << term.arity(); ++chosen) {
      std::vector<Term> group;
      for (std::size_t i = 0; i < term.arity(); ++i) {
        if ((chosen >> i & 1U) != 0) group.push_back(term[i]);
      }
      const Term sum = term.rebuild(group);
      values.emplace(name_of(sum), sum);
    }
  }

  hoist::pack::Rule theory_;
};

Term random_algebra(std::mt19937& random, unsigned leaves, const Term& atoms, bool tagged) {
  if (random() % 8 == 0) return Term::call("f", {random_algebra(random, leaves, atoms, tagged)});
  if (tagged && random() % 8 == 0)
    return hoist::test::with_tag(Term::call("g", {random_algebra(random, leaves, atoms, tagged)}),
                                 random() % 3 == 0 ? 1 : 0);
  if (leaves == 1) return atoms[random() % atoms.arity()];
  const unsigned left = 1 + random() % (leaves - 1);
  const char* symbol = random() % 3 == 0 ? "mul" : "add";
  return Term::call(symbol, {random_algebra(random, left, atoms, tagged),
                             random_algebra(random, leaves - left, atoms, tagged)});
}

void add_variables(const Term& pattern, std::vector<Term>& variables) {
  const bool is_variable = pattern.is(Term::Kind::meta) || pattern.is(Term::Kind::meta_run);
  if (is_variable && std::ranges::count(variables, pattern) == 0) variables.push_back(pattern);
  for (const Term& child : pattern.children()) add_variables(child, variables);
}

struct Problem {
  explicit Problem(unsigned seed) {
    std::mt19937 random(seed);
    const std::vector<std::string> choices{"AC", "A", "C", ""};
    rule = make_rule("a", "a", {},
                     {laws("add", choices[seed % 4], seed % 8 < 4 ? "" : "zero"),
                      laws("mul", choices[random() % 4], random() % 3 == 0 ? "one" : "")});
    Term pattern = random_algebra(random, 2 + random() % 3,
                                  hoist::term::parse_pattern("[?x, ?x, ?y, ?y, ?z, a]"), false);
    Term sum =
        random_algebra(random, 2 + random() % 4, hoist::term::parse("[a, a, a, a, b, b, zero, one]"), true);
    if (rule->laws[0].associative && random() % 4 == 0) {
      pattern = Term::call("add", {pattern, Term::meta_run(Symbol("rest"))});
      sum = Term::call("add", {sum, Term::call("a")});
    }
    if (random() % 4 == 0) {
      // Twins, but perhaps for their data.
      const Term twin = Term::call("g", {random_algebra(random, 2, hoist::term::parse("[a, b]"), false)});
      sum = Term::call("add", {twin, hoist::test::with_tag(twin, random() % 2 == 0 ? 1 : 0)});
    }
    subject = Term::call("top", {sum});
    rule->left = Term::call("top", {pattern});
    add_variables(pattern, variables);
    // A run is wrapped, so that each variable is one argument.
    std::vector<Term> values;
    for (const Term& variable : variables) values.push_back(Term::call("top", {variable}));
    rule->right = Term::call(Symbol("top"), values);
  }

  [[nodiscard]] BruteForce::Solution solution_in(const Term& result, const BruteForce& reference) const {
    BruteForce::Solution names;
    for (const Term& value : result.children()) {
      const bool is_nothing = value.arity() == 0 && !rule->laws[0].unit;
      names.push_back(is_nothing
                          ? ""
                          : reference.name_of(
                                value.arity() == 1 ? value[0] : Term::call(Symbol("add"), value.children())));
    }
    return names;
  }

  std::shared_ptr<hoist::pack::Rule> rule;
  Term subject;
  std::vector<Term> variables;
};

Term applied_to_tree(const hoist::pack::Rule& rule, const Term& subject) {
  static const auto mapping = hoist::test::tagged_mapping({"add", "mul", "f", "g", "top"});
  hoist::Traversal<Tagged> traversal;
  hoist::pack::detail::TreeSubject<Tagged> tree(mapping, traversal);
  const Tagged root = hoist::test::tree_of(subject);
  const auto result =
      hoist::pack::matching::apply(hoist::pack::matching::CompiledRule(rule), tree, tree.at(root));
  return result ? hoist::test::term_of(tree.handle(*result)) : Term();
}

}  // namespace

TEST_CASE("laws: the matches are those that brute force finds, on terms and on a tree with data") {
  int matched = 0;
  for (unsigned seed = 0; seed < 1200; ++seed) {
    const Problem problem(seed);
    INFO("seed ", seed, ": ", problem.rule->left, " on ", problem.subject);
    const BruteForce reference(problem.rule->laws);
    const std::set<BruteForce::Solution> expected =
        reference.solve(problem.rule->left, problem.variables, problem.subject);
    matched += expected.empty() ? 0 : 1;

    std::set<BruteForce::Solution> found;
    const hoist::pack::Matcher matcher(problem.rule);
    matcher.for_each_match(problem.subject, [&](const hoist::pack::Match& match) {
      found.insert(problem.solution_in(match.result, reference));
      return true;
    });
    REQUIRE(found == expected);

    // The search for one match prunes, and must still find one.
    for (const Term& first :
         {matcher.apply(problem.subject).value_or(Term()), applied_to_tree(*problem.rule, problem.subject)})
      REQUIRE((first ? expected.contains(problem.solution_in(first, reference)) : expected.empty()));

    // A condition that turns down all but the n-th new match makes the tree give up each in turn.
    std::vector<Term> seen;
    std::size_t wanted = 0;
    hoist::pack::Rule picky = *problem.rule;
    const auto is_nth = [&](std::span<const Term> values) {
      if (std::ranges::count(seen, values[0]) == 0) seen.push_back(values[0]);
      return hoist::pack::truth(seen.size() > wanted);
    };
    picky.functions = {std::make_shared<hoist::pack::Function>(
        hoist::pack::Function{.name = Symbol("isNth"), .pure = false, .call = is_nth})};
    picky.conditions = {{{}, Term::call("isNth", {picky.right}), {}}};
    for (found.clear(); const Term result = applied_to_tree(picky, problem.subject); ++wanted, seen.clear())
      found.insert(problem.solution_in(result, reference));
    REQUIRE(found == expected);
  }
  CHECK(matched > 150);
}

}  // namespace match_test
