#include <doctest/doctest.h>

#include <algorithm>
#include <chrono>
#include <map>
#include <random>
#include <set>
#include <unordered_set>

#include "hoist/core.hpp"
#include "hoist/machine/rule_set.hpp"
#include "hoist/term/binders.hpp"
#include "hoist/term/traversal.hpp"
#include "match_support.hpp"

namespace match_test {
namespace {

Term sum_of(const std::vector<Term>& operands) {
  Term sum = operands.front();
  for (const Term& operand : std::span(operands).subspan(1)) sum = Term::call("add", {sum, operand});
  return sum;
}

Term numbered(int number) { return Term::call("v", {Term::integer(number)}); }

/// Matching modulo laws by its definition: match as written, against every term that the laws make equal.
class BruteForce {
 public:
  using Solution = std::map<std::string, std::string>;

  explicit BruteForce(std::vector<Laws> laws) { theory_.laws = std::move(laws); }

  /// The same text for terms that are equal modulo the laws.
  [[nodiscard]] std::string name_of(const Term& term) const {
    const Laws* laws = term.arity() == 2 ? theory_.laws_of(term.symbol()) : nullptr;
    std::vector<std::string> parts;
    for (const Term& child : term.children()) gather(child, laws, parts);
    if (laws != nullptr && parts.size() < 2) return parts.empty() ? name_of(laws->unit) : parts.front();
    if (laws != nullptr && laws->commutative) std::ranges::sort(parts);
    std::string text(term.name());
    for (const std::string& part : parts) text += "(" + part + ")";
    return text;
  }

  /// A variable may also be a unit: try each set of such variables, taking them out of the pattern.
  [[nodiscard]] std::set<Solution> solve(const Term& pattern, const Term& subject) const {
    std::set<Solution> solutions;
    const Term& unit = theory_.laws.front().unit;
    for (unsigned vanished = 0; vanished < (unit ? 8U : 1U); ++vanished) {
      Solution given;
      const Term reduced = without(pattern, vanished, given);
      for (const Term& variant : variants(subject)) {
        if (Solution solution = given; match(reduced, variant, solution)) solutions.insert(solution);
      }
    }
    return solutions;
  }

 private:
  void gather(const Term& term, const Laws* laws, std::vector<std::string>& parts) const {
    if (laws != nullptr && laws->associative && term.is(laws->symbol, 2)) {
      for (const Term& child : term.children()) gather(child, laws, parts);
    } else if (laws == nullptr || !laws->unit || name_of(term) != name_of(laws->unit)) {
      parts.push_back(name_of(term));
    }
  }

  Term without(const Term& pattern, unsigned vanished, Solution& given) const {
    const Laws& sum = theory_.laws.front();
    if (pattern.is(Term::Kind::meta)) {
      if ((vanished >> static_cast<unsigned>(pattern.name()[0] - 'x') & 1U) == 0) return pattern;
      given[std::string(pattern.name())] = name_of(sum.unit);
      return sum.unit;
    }
    std::vector<Term> children;
    for (const Term& child : pattern.children()) children.push_back(without(child, vanished, given));
    if (pattern.is(sum.symbol) && children[0] == sum.unit) return children[1];
    if (pattern.is(sum.symbol) && children[1] == sum.unit) return children[0];
    return pattern.rebuild(children);
  }

  [[nodiscard]] std::vector<Term> neighbours(const Term& term) const {
    std::vector<Term> found;
    const Laws* laws = term.arity() == 2 ? theory_.laws_of(term.symbol()) : nullptr;
    const auto make = [&](const Term& a, const Term& b) { return Term::call(term.symbol(), {a, b}); };
    if (laws != nullptr && laws->commutative) found.push_back(make(term[1], term[0]));
    if (laws != nullptr && laws->associative) {
      if (term[0].is(laws->symbol)) found.push_back(make(term[0][0], make(term[0][1], term[1])));
      if (term[1].is(laws->symbol)) found.push_back(make(make(term[0], term[1][0]), term[1][1]));
    }
    for (std::size_t i = 0; i < term.arity(); ++i) {
      if (laws != nullptr && term[i] == laws->unit) found.push_back(term[1 - i]);
      for (const Term& child : neighbours(term[i])) found.push_back(term.with_child(i, child));
    }
    return found;
  }

  [[nodiscard]] std::vector<Term> variants(const Term& term) const {
    std::vector<Term> all{term};
    std::unordered_set<Term> seen{term};
    for (std::size_t i = 0; i < all.size(); ++i) {
      for (const Term& neighbour : neighbours(all[i])) {
        if (seen.insert(neighbour).second) all.push_back(neighbour);
      }
    }
    return all;
  }

  bool match(const Term& pattern, const Term& subject, Solution& solution) const {
    if (pattern.is(Term::Kind::meta)) {
      const std::string name = name_of(subject);
      return solution.try_emplace(std::string(pattern.name()), name).first->second == name;
    }
    const auto match_child = [&](const Term& a, const Term& b) { return match(a, b, solution); };
    return pattern.head() == subject.head() &&
           std::ranges::equal(pattern.children(), subject.children(), match_child);
  }

  hoist::pack::Rule theory_;
};

Term random_algebra(std::mt19937& random, unsigned leaves, const std::vector<Term>& atoms) {
  if (random() % 8 == 0) return Term::call("f", {random_algebra(random, leaves, atoms)});
  if (leaves == 1) return atoms[random() % atoms.size()];
  const unsigned left = 1 + random() % (leaves - 1);
  const char* symbol = random() % 3 == 0 ? "mul" : "add";
  return Term::call(symbol,
                    {random_algebra(random, left, atoms), random_algebra(random, leaves - left, atoms)});
}

}  // namespace

TEST_CASE("laws: backtracking through nested operators") {
  const auto factor =
      make_rule("?x * ?y + ?x * ?z", "?x * (?y + ?z)", {}, {laws("add", "AC"), laws("mul", "AC")});
  CHECK(applied(factor, "a * b + b * c") == "b * (a + c)");
  CHECK(applied(factor, "p + a * b + q + c * d * b") == "p + b * (a + c * d) + q");
  CHECK(applied(factor, "a * b + c * d") == "fails");
  const auto guarded =
      make_rule("?x * ?y + ?x * ?z", "?x", {"sizeOf(?x) > 1"}, {laws("add", "AC"), laws("mul", "AC")});
  CHECK(applied(guarded, "a * b * c + d * c * a") == "a * c");
}

TEST_CASE("laws: each law alone") {
  CHECK(applied(make_rule("?x * 1", "?x", {}, {laws("mul", "C")}), "1 * a") == "a");
  CHECK(applied(make_rule("a * b", "yes", {}, {laws("mul", "C")}), "c * a * b") == "fails");
  const auto inverse = make_rule("?m * inv(?m)", "e", {}, {laws("mul", "A")});
  CHECK(applied(inverse, "p * (a * (b * inv(a * b))) * q") == "p * e * q");
  CHECK(applied(inverse, "inv(a) * a") == "fails");
  const auto linear =
      make_rule("f(?k * x + ?c)", "[?k, ?c]", {}, {laws("add", "AC", "0"), laws("mul", "AC", "1")});
  CHECK(applied(linear, "f(x)") == "[1, 0]");
  CHECK(applied(linear, "f(a + x * 2 + b)") == "[2, a + b]");
}

TEST_CASE("laws: a unit does not make a rule fire for ever") {
  const std::vector<Laws> monoid{laws("add", "AC", "0")};
  CHECK(applied(make_rule("?x + 0", "?x", {}, monoid), "a + b") == "fails");
  CHECK(applied(make_rule("?x + 0", "?x", {}, monoid), "0 + a + b") == "a + b");
  CHECK(applied(make_rule("?x + ?x", "2 * ?x", {}, monoid), "a + b") == "fails");
  CHECK(applied(make_rule("?x + ?y", "?x", {}, monoid), "a") == "fails");
  CHECK(applied(make_rule("?x + neg(?x)", "0", {}, monoid), "a + b + neg(a)") == "b");
}

TEST_CASE("laws: a choice of rules looks through a unit below the root, as the matcher does") {
  const auto rule = make_rule("f(g(?x), a)", "?x", {}, {laws("add", "AC", "0")});
  const hoist::pack::RuleSet rules(std::vector<hoist::pack::RuleSet::Entry>{{rule}});
  const Term subject = hoist::term::parse("f(g(b) + 0, 0 + a)");
  CHECK(rules.once()(subject).value_or({}) == Term::call("b"));
  CHECK(rules.innermost()(subject).value_or({}) == Term::call("b"));
}

TEST_CASE("laws: under binders") {
  const auto constant =
      make_rule("sum(fun i => ?c * ?e[i])", "?c * sum(fun i => ?e[i])", {}, {laws("mul", "AC")});
  CHECK(applied(constant, "sum(fun k => f(k) * inner * k)") == "inner * sum(fun k => f(k) * k)");
  CHECK(applied(constant, "sum(fun k => f(k) * k)") == "fails");
}

TEST_CASE("laws: long sums need no search through their subsets, and no stack") {
  std::vector<Term> operands;
  for (int i = 0; i < 20'000; ++i) operands.push_back(numbered(i));
  const Term sum = sum_of(operands);
  const std::vector<Laws> ac{laws("add", "AC")};
  const hoist::pack::Matcher fold(make_rule("?a + ?b", "0", {"isInt(?a)", "isInt(?b)"}, ac));
  const hoist::pack::Matcher twice(make_rule("?x + ?x", "2 * ?x", {}, ac));
  const hoist::pack::Matcher cancel(make_rule("?x + neg(?x)", "0", {}, ac));
  CHECK(!fold.apply(sum));
  CHECK(!twice.apply(sum));
  const Term subject = Term::call("add", {sum, Term::call("neg", {operands[777]})});
  operands[777] = Term::integer(0);
  std::vector<Term> left_over;
  hoist::term::for_each_subterm(cancel.apply(subject).value_or(subject),
                                [&](const Term& part, std::uint32_t) {
                                  if (part.name() != "add") left_over.push_back(part);
                                  return part.name() == "add";
                                });
  CHECK(left_over == operands);
}

TEST_CASE("laws: a hopeless search heeds the deadline") {
  std::vector<Term> operands;
  for (int i = 0; i < 60; ++i) operands.push_back(numbered(i));
  const hoist::pack::Matcher never(make_rule("?a + ?b", "0", {"?a == ?b"}, {laws("add", "AC")}));
  const auto attempt = hoist::rule<Term>("never", [&](const Term& term) { return never.apply(term); });
  hoist::RunOptions options;
  options.deadline = std::chrono::steady_clock::now() + std::chrono::milliseconds(20);
  CHECK(hoist::run(attempt, sum_of(operands), options).stopped());
}

TEST_CASE("laws: the matches are those that brute force finds") {
  const auto atoms = [](std::string_view list) {
    const Term terms = hoist::term::parse_pattern(list);
    return std::vector<Term>(terms.children().begin(), terms.children().end());
  };
  const std::vector<Term> in_patterns = atoms("[?x, ?x, ?y, ?y, ?z, a]");
  const std::vector<Term> in_subjects = atoms("[a, a, a, b, b, e]");
  const std::vector<std::string> choices{"AC", "A", "C", ""};
  std::mt19937 random(5);  // NOLINT(cert-msc32-c,cert-msc51-cpp): the same cases on every run
  int matched = 0;
  for (unsigned trial = 0; trial < 1600; ++trial) {
    const std::vector<Laws> theory{laws("add", choices[trial % 4], trial % 8 < 4 ? "" : "e"),
                                   laws("mul", choices[random() % 4])};
    const auto rule = make_rule("a", "a", {}, theory);
    rule->left = Term::call("top", {random_algebra(random, 2 + random() % 2, in_patterns)});
    const Term subject = Term::call("top", {random_algebra(random, 2 + random() % 3, in_subjects)});
    CAPTURE(trial);
    CAPTURE(rule->left);
    CAPTURE(subject);
    const BruteForce reference(theory);
    std::set<BruteForce::Solution> found;
    const hoist::pack::Matcher matcher(rule);
    matcher.for_each_match(subject, [&](const hoist::pack::Match& match) {
      BruteForce::Solution solution;
      for (const auto& [name, value] : match.bindings) solution[name] = reference.name_of(value);
      found.insert(solution);
      return true;
    });
    REQUIRE(found == reference.solve(rule->left, subject));
    REQUIRE(matcher.apply(subject).has_value() == !found.empty());
    matched += found.empty() ? 0 : 1;
  }
  CHECK(matched > 200);
}

}  // namespace match_test
