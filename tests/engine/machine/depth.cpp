// `norm` retries a rule of unbounded depth only on the ancestors that the decision tree does not rule out.
#include <doctest/doctest.h>

#include <random>

#include "rules.hpp"

namespace engine_depth_tests {

using hoist::Term;
using hoist::term::parse;
using hoist::test::RuleText;

const RuleText beta{"(fun x => ?b[x])(?a, ?more...)", "?b[?a](?more...)"};

/// How many nodes `norm` tries the rules on, until it ends or has made so many steps.
std::size_t attempts(const std::vector<RuleText>& rules, const Term& input, std::uint64_t steps) {
  std::size_t count = 0;
  const auto counter = hoist::rule<Term>("count", [&](const Term&) -> std::optional<Term> {
    ++count;
    return std::nullopt;
  });
  const auto step = counter.pure().depth(1) | hoist::test::make_rule_set(rules).once();
  CHECK_FALSE(hoist::run(hoist::norm(step), input, {.fuel = steps}).failed());
  return count;
}

std::string random_text(std::mt19937& random, int depth, bool under_binder) {
  const auto part = [&] { return random_text(random, depth - 1, under_binder); };
  const auto applied = [&](std::string head) { return "(" + head.append(")(") + part() + ")"; };
  switch (depth == 0 ? random() % 2 : random() % 9) {
    case 0:
      return under_binder ? "x" : "a";
    case 1:
      return "b";
    case 2:
      return "(fun x => " + random_text(random, depth - 1, true) + ")";
    case 3:
      return applied(part());
    case 4:
      return applied("fun x => " + random_text(random, depth - 1, true));
    case 5:
      return "w(" + part() + ")";
    case 6:
      return "s(" + part() + ")";
    default: {
      const std::string twin = part();
      return "f(w(s(s(w(" + twin + ")))), " + (random() % 2 == 0 ? "s(" + twin + ")" : part()) + ")";
    }
  }
}

TEST_CASE("norm of beta does work linear in its steps on a term that grows for ever") {
  CHECK(attempts({beta}, parse("(fun x => x(x)(x))(fun x => x(x)(x))"), 2000) < 10 * 2000);
  CHECK(attempts({beta}, parse("(fun x => s(x(x)))(fun x => s(x(x)))"), 2000) < 10 * 2000);
}

TEST_CASE("a repeated variable costs nothing above nodes that lack the rule's other symbols") {
  const std::vector<RuleText> rules{{"f(g(?x), ?x)", "?x"}, {"d(?x)", "f(a, d(?x))"}};
  CHECK(attempts(rules, parse("d(a)"), 2000) < 10 * 2000);
}

TEST_CASE("an ancestor that a step has brought near a match is then retried from any depth") {
  const auto rules =
      hoist::test::make_rule_set({{"f(g(?x), ?x)", "hit"}, {"early(?x)", "g(?x)"}, {"a", "b"}});
  CHECK(hoist::norm(rules.once())(parse("f(early(s(s(s(a)))), s(s(s(b))))")).value_or({}) == parse("hit"));
}

TEST_CASE("norm agrees with its equation under binders and repeated variables") {
  const std::vector<RuleText> texts{
      beta, {"fun x => ?f(x)", "?f"}, {"f(s(?x), ?x)", "hit"}, {"w(?x)", "?x"}, {"b(?x)", "a"}};
  const auto normalise = hoist::norm(hoist::test::make_rule_set(texts).once());
  hoist::test::PlainRules plain(texts);
  std::mt19937 random(11);
  int changed = 0;
  for (int round = 0; round < 600; ++round) {
    const Term term = parse(random_text(random, 1 + round % 5, false));
    CAPTURE(term);
    try {
      plain.refuel();
      const Term expected = plain.norm(term);
      CHECK(normalise(term).value_or({}) == expected);
      changed += expected != term ? 1 : 0;
    } catch (const hoist::test::PlainRules::TooLong&) {
      continue;
    }
  }
  CHECK(changed > 150);
}

}  // namespace engine_depth_tests
