#include <doctest/doctest.h>

#include <algorithm>
#include <random>

#include "hoist/term/binders.hpp"
#include "rules.hpp"

namespace {

using hoist::Term;
using hoist::term::parse;
using hoist::test::make_rule_set;
using hoist::test::RuleText;

/// Rules that look to every depth, copy, drop and wrap their operands, and change the heads of applications.
const std::vector<RuleText>& rules_to_draw_from() {
  static const std::vector<RuleText> rules{{"f(f(?x))", "?x"},
                                           {"f(a)", "b"},
                                           {"g(?x, ?x)", "f(?x)"},
                                           {"g(b, ?y)", "h(?y, ?y)"},
                                           {"g(f(g(?x, b)), ?y)", "h(?y, ?x)"},
                                           {"h(f(?x), ?y)", "f(h(?x, ?y))"},
                                           {"h(?x, ?y)", "?y", {"occurs(b, ?x)"}},
                                           {"h(?x, ?y)", "g(?y, ?x)", {"sizeOf(?y) == 3"}},
                                           {"h(b, b)", "f"},
                                           {"k", "f(a)"},
                                           {"g(?n, ?m)", "?m", {"isInt(?n)"}},
                                           {"f(0)", "1"},
                                           {"[?x, b]", "?x"},
                                           {"f{tag: 1}(b)", "k"},
                                           {"(fun x => ?b[x])(?v)", "?b[?v]"},
                                           {"let x = ?v in ?b", "?b"}};
  return rules;
}

/// Later nodes are made of earlier ones, so with `shared` some occur many times.
Term random_subject(std::mt19937& random, bool shared) {
  const auto leaf = [&] { return parse(std::array{"a", "b", "k", "0", "$0"}[random() % 5]); };
  std::vector<Term> made;
  const auto operand = [&] {
    if (made.empty() || random() % 4 == 0) return leaf();
    const auto chosen = made.end() - 1 - static_cast<int>(random() % std::min<std::size_t>(made.size(), 3));
    Term term = *chosen;
    if (!shared) made.erase(chosen);
    return term;
  };
  for (unsigned left = 2 + random() % 12; left > 0; --left) {
    const Term first = operand();
    const unsigned shape = random() % 12;
    const hoist::term::Symbol x("x");
    made.push_back(
        shape < 3    ? Term::call("f", {first})
        : shape < 5  ? Term::call("g", {first, operand()})
        : shape < 7  ? Term::call("h", {first, operand()})
        : shape == 7 ? Term::list({first, operand()})
        : shape == 8 ? Term::lambda(x, first)
        : shape == 9 ? Term::let(x, first, operand())
        : shape == 10
            ? Term::apply(first, {operand()})
            : Term::call("f", {first}).with_attribute(hoist::term::Symbol("tag"), Term::integer(1)));
  }
  return Term::list(made);
}

/// Whether every node's header is what building it anew would give.
bool is_up_to_date(const Term& term) {
  if (term.arity() == 0) return true;
  const Term anew = term.with_child(0, term[0]);
  return anew.hash() == term.hash() && anew.size() == term.size() && anew.loose() == term.loose() &&
         std::ranges::all_of(term.children(), is_up_to_date);
}

std::string replaced(std::string text, std::string_view part, const std::string& other) {
  const std::size_t at = text.find(part);
  return at == std::string::npos ? text : text.replace(at, part.size(), other);
}

std::uint64_t steps_of(const hoist::Strategy<Term>& strategy, const Term& term) {
  std::uint64_t steps = 0;
  const auto counting = hoist::rule<Term>("count", [&](const Term& node, hoist::Context& context) {
    static_cast<void>(strategy(node));
    steps = context.steps();
    return std::optional<Term>();
  });
  static_cast<void>(counting(term));
  return steps;
}

}  // namespace

TEST_CASE("norm in place agrees with its equation, and leaves its input as it was") {
  int changed = 0;
  for (unsigned seed = 0; seed < 120; ++seed) {
    std::mt19937 random(seed);
    std::vector<RuleText> texts = rules_to_draw_from();
    std::ranges::shuffle(texts, random);
    texts.resize(2 + seed % 10);
    const hoist::pack::RuleSet rules = make_rule_set(texts);
    hoist::test::PlainRules plain(texts);
    for (int i = 0; i < 12; ++i) {
      const bool shared = i % 2 == 0;
      const Term term = random_subject(random, shared);
      const std::string before = hoist::term::print(term);
      INFO("seed ", seed, ", term ", before);
      try {
        plain.refuel();
        const Term expected = plain.norm(term);
        const hoist::RewriteResult<Term> result = rules.norm()(term);
        CHECK(result.value_or(Term()) == expected);
        CHECK(is_up_to_date(result.value_or(term)));
        CHECK(result.changed() == (expected != term));
        CHECK(hoist::term::print(term) == before);
        if (!shared) CHECK(steps_of(rules.norm(), term) == steps_of(hoist::norm(rules.once()), term));
        changed += result.changed() ? 1 : 0;
      } catch (const hoist::test::PlainRules::TooLong&) {
        continue;
      }
    }
  }
  CHECK(changed > 500);
}

TEST_CASE("norm in place does not change a node that a condition has kept") {
  std::vector<std::pair<Term, std::string>> kept;
  hoist::pack::Function keep;
  keep.call = [&](std::span<const Term> arguments) {
    kept.emplace_back(arguments[0], hoist::term::print(arguments[0]));
    return std::optional(hoist::pack::truth(false));
  };
  const hoist::pack::RuleSet rules(
      hoist::test::make_entries({{"top(?x)", "?x", {"run(?x)"}}, {"f(?x)", "?x"}}, keep));
  CHECK(*rules.norm()(parse("top(g(h(f(a), f(b)), f(f(c))))")) == parse("top(g(h(a, b), c))"));
  CHECK(kept.size() == 5);
  for (const auto& [term, text] : kept) CHECK(hoist::term::print(term) == text);
}

TEST_CASE("norm in place rewrites a shared subterm once, and walks a normal form no more than twice") {
  Term doubled = parse("f(a)");
  Term expected = parse("a");
  for (int level = 0; level < 60; ++level) {
    doubled = Term::call("g", {doubled, doubled});
    expected = Term::call("g", {expected, expected});
  }
  CHECK(*make_rule_set({{"f(?x)", "?x"}}).norm()(doubled) == expected);

  // Each step at `carry` gives a result with the whole list in it, to the left of the next redex.
  Term list = parse("end");
  Term count = parse("z");
  for (int i = 0; i < 20'000; ++i) {
    list = Term::call("item", {list});
    count = Term::call("s", {count});
  }
  const auto rules = make_rule_set({{"carry(?l, ready(?n))", "carry(?l, ?n)"}, {"s(?n)", "ready(?n)"}});
  CHECK(*rules.norm()(Term::call("carry", {list, count})) == Term::call("carry", {list, parse("z")}));
}

TEST_CASE("norm in place stops where the general one does") {
  const auto stop_of = [](const std::vector<RuleText>& texts, const char* input, hoist::RunOptions options) {
    const hoist::pack::RuleSet rules = make_rule_set(texts);
    const hoist::RewriteResult<Term> fast = hoist::run(rules.norm(), parse(input), options);
    const hoist::RewriteResult<Term> general = hoist::run(hoist::norm(rules.once()), parse(input), options);
    REQUIRE(fast.stopped());
    CHECK(fast.failure().message() == general.failure().message());
    return fast.stop().reason;
  };
  using hoist::StopReason;
  CHECK(stop_of({{"f(?x, ?y)", "f(?y, ?x)"}}, "g(a, f(a, b))", {}) == StopReason::cycle);
  CHECK(stop_of({{"f(b)", "f(a)"}, {"a", "b"}}, "g(f(a))", {}) == StopReason::cycle);
  CHECK(stop_of({{"f(?x)", "f(s(?x))"}}, "g(f(a))", {.fuel = 100}) == StopReason::fuel);
  CHECK(stop_of({{"f(?x)", "s(f(?x))"}}, "f(a)", {.max_depth = 100}) == StopReason::depth);
}

TEST_CASE("a right side that folds integers on its way gives what `eval` does") {
  const std::array operands{"0",   "-1", "7",     "9223372036854775807", "-9223372036854775808",
                            "2.5", "x",  "1 + 2", "3{unit: m}"};
  for (const std::string value : {"?a + ?b", "?a - ?b", "?a * ?b", "?a / ?b", "?a % ?b", "neg(?a)",
                                  "pow(?a, ?b)", "min(?a, 2)", "?a < ?b", "eval(?a + 1) * ?b"}) {
    auto rule = std::make_shared<hoist::pack::Rule>();
    rule->name = "fold";
    rule->left = hoist::term::parse_pattern("f(?a, ?b)");
    rule->right = hoist::term::parse_pattern("g(?b, ?c)");
    rule->functions = hoist::pack::standard_functions();
    rule->conditions.push_back(
        {hoist::term::parse_pattern("?c"), hoist::term::parse_pattern("eval(" + value + ")"), {}});
    const hoist::pack::RuleSet rules({{rule}});
    const hoist::pack::Matcher matcher(rule);
    for (const std::string a : operands) {
      for (const std::string b : operands) {
        const std::string with_operands =
            replaced(replaced(replaced(value, "eval", ""), "?a", "(" + a + ")"), "?b", "(" + b + ")");
        INFO(value, " of ", a, " and ", b);
        const Term subject = Term::call("f", {parse(a), parse(b)});
        const std::optional<Term> number = hoist::pack::evaluate_constant(parse(with_operands));
        const Term expected = number ? Term::call("g", {subject[1], *number}) : Term();
        CHECK(rules.once()(subject).value_or(Term()) == expected);
        CHECK(matcher.apply(subject).value_or(Term()) == expected);
      }
    }
  }
}
