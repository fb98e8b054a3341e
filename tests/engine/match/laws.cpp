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

Term symbols(int count, const char* operation = "add", const std::string& stem = "s") {
  Term sum = Term::call(stem + "0");
  for (int i = 1; i < count; ++i) sum = Term::call(operation, {sum, Term::call(stem + std::to_string(i))});
  return sum;
}

/// Whether the rule fails, rather than apply or give up.
bool just_fails(const std::shared_ptr<const hoist::pack::Rule>& rule, const Term& subject) {
  const hoist::pack::Matcher matcher(rule);
  return hoist::run(hoist::rule<Term>("tested", [&](const Term& term) { return matcher.apply(term); }),
                    subject, {})
      .failed();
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

TEST_CASE("laws: an operator with a unit may stand for several operands of another") {
  const std::vector<Laws> ring{laws("add", "AC"), laws("mul", "AC", "1")};
  const auto linear = make_rule("w(?k * ?x + c)", "[?k, ?x]", {}, ring);
  CHECK(applied(linear, "w(a + b + c)") == "[1, a + b]");
  CHECK(applied(linear, "w(1 * (a + b) + c)") == "[1, a + b]");
  CHECK(applied(linear, "w(2 * (a + b) + c)") == "[2, a + b]");
  CHECK(applied(make_rule("w(?x * 1 + c)", "?x", {}, ring), "w(1 * (a + b) + c)") == "a + b");
}

TEST_CASE("laws: a run takes the operands that are left") {
  const std::vector<Laws> ac{laws("add", "AC")};
  const auto rest = make_rule("add(mark, ?rest...)", "[?rest...]", {}, ac);
  CHECK(applied(rest, "other + mark") == "[other]");
  CHECK(applied(rest, "a + (mark + b) + c") == "[a, b, c]");
  CHECK(applied(rest, "add(mark, a, b)") == "[a, b]");
  CHECK(applied(rest, "a + b") == "fails");
  const auto drop = make_rule("add(mark, ?rest...)", "add(?rest...)", {}, ac);
  CHECK(applied(drop, "other + mark") == "other");
  CHECK(applied(drop, "a + (mark + b) + c") == "a + b + c");
}

TEST_CASE("laws: the search tries no subsets that conditions or the rest of the pattern rule out") {
  const std::vector<Laws> ac{laws("add", "AC"), laws("mul", "AC")};
  const Term sum = symbols(60);
  for (const char* guard : {"isInt(?a)", "?a > 0", "?a == 0", "divides(2, ?a)", "and(isInt(?a), ?a > 0)"}) {
    CHECK(just_fails(make_rule("?x + ?a", "0", {guard}, ac), sum));
    CHECK(just_fails(make_rule("f(?x + ?a + ?y)", "0", {guard}, ac), Term::call("f", {sum})));
  }
  CHECK(just_fails(make_rule("?a + ?b", "0", {"?a > 0", "?b > 0"}, ac), sum));
  CHECK(just_fails(make_rule("?a + ?b", "0", {"?a > ?b"}, ac), sum));
  const Term products = Term::call("add", {symbols(40, "mul"), symbols(40, "mul", "t")});
  CHECK(just_fails(make_rule("?x * ?y + ?x * ?z", "0", {}, ac), products));
  CHECK(just_fails(make_rule("?x * ?y + ?x * ?z", "0", {"sizeOf(?x) > 1"}, ac), products));
  CHECK(
      just_fails(make_rule("?p + ?p * ?q", "0", {}, ac), Term::call("add", {sum, symbols(40, "mul", "t")})));
}

TEST_CASE("laws: operands that are as many as the variables meet them as they are written") {
  CHECK(applied(make_rule("?a + ?b", "[?a, ?b]", {"?b > 0"}, {laws("add", "AC")}), "1 + 2") == "[1, 2]");
}

}  // namespace match_test
