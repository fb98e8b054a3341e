#include <doctest/doctest.h>

#include <random>

#include "rules.hpp"

namespace {

using hoist::Term;
using hoist::test::RuleText;

/// Random rules and terms over a few symbols, so that patterns overlap and most terms have redexes.
class RandomSystem {
 public:
  explicit RandomSystem(unsigned seed) : random_(seed) {}

  std::vector<RuleText> rules(std::size_t count, bool first_order) {
    std::vector<RuleText> made;
    for (std::size_t i = 0; i < count; ++i) {
      variables_.clear();
      RuleText rule{node(pick(defined), [&] { return pattern(below(3)); }), built(2)};
      while (below(4) == 0) {
        rule.conditions.push_back((below(4) == 0 ? built(1) : "run(" + built(1) + ")") +
                                  (below(2) == 0 ? " == " : " != ") + "run(" + built(below(2)) + ")");
      }
      if (!first_order && !variables_.empty() && below(3) == 0) {
        rule.conditions.push_back(below(2) == 0 ? "isSymbol(" + pick(variables_) + ")"
                                                : "not(" + pick(variables_) + " == a)");
      }
      made.push_back(first_order || below(3) != 0 ? rule : higher_order());
    }
    return made;
  }

  Term subject() {
    variables_ = {"\"text\"", "7",   "other(a)", "(fun x => f(x))", "(let y = f(a) in c(y, b))",
                  "f(a)(b)",  "k(0)"};
    return hoist::term::parse(node(pick(defined), [&] { return built(below(3)); }));
  }

 private:
  using Head = std::pair<const char*, int>;
  static constexpr std::array<Head, 6> defined{
      {{"f", 1}, {"g", 2}, {"g", 2}, {"h", 3}, {"k", 0}, {"wide", 7}}};
  static constexpr std::array<Head, 14> data{{{"a", 0},
                                              {"a", 0},
                                              {"b", 0},
                                              {"s", 1},
                                              {"s", 1},
                                              {"c", 2},
                                              {"c", 1},
                                              {"0", 0},
                                              {"-1", 0},
                                              {"0.0", 0},
                                              {"[", 2},
                                              {"f", 1},
                                              {"q", 5},
                                              {"[", 0}}};

  int below(std::size_t bound) { return static_cast<int>(random_() % bound); }

  template <class Choices>
  typename Choices::value_type pick(const Choices& choices) {
    return choices[below(choices.size())];
  }

  template <class Child>
  std::string node(Head head, const Child& child) {
    const bool is_list = head.first[0] == '[';
    std::string text = is_list ? "[" : std::string(head.first) + "(";
    for (int i = 0; i < head.second; ++i) text += (i == 0 ? "" : ", ") + child();
    return text + (is_list ? "]" : ")");
  }

  std::string pattern(int depth) {
    if (depth > 0 && below(4) != 0) return node(pick(data), [&] { return pattern(depth - 1); });
    if (!variables_.empty() && below(12) == 0) return pick(variables_);
    return variables_.emplace_back("?v" + std::to_string(variables_.size()));
  }

  std::string built(int depth) {
    if (!variables_.empty() && below(depth == 0 ? 2 : 5) == 0) return pick(variables_);
    if (depth == 0) return below(2) == 0 ? "a" : "b";
    return node(below(3) == 0 ? pick(defined) : pick(data), [&] { return built(depth - 1); });
  }

  RuleText higher_order() {
    return pick(
        std::vector<RuleText>{{"g(a, ?xs...)", "[?xs...]"},
                              {"h(?xs..., b)", "b"},
                              {"f(fun x => ?b[x])", "?b[a]"},
                              {"?any(s(?x))", "?x"},
                              {"g(\"text\", ?y)", "?y"},
                              {"g(?m, ?n)", "c(?n, ?n)", {"isNumber(?m)", "not(isMember(?n, [a, 0]))"}},
                              {"f(?n)", "a", {"isInt(?n)"}}});
  }

  std::mt19937 random_;
  std::vector<std::string> variables_;
};

/// Returns how many of the terms were changed by `innermost`.
int check_against_equations(unsigned seed, std::size_t rule_count, bool first_order, int terms,
                            const hoist::pack::RuleSet::Options& options) {
  RandomSystem random(seed);
  const std::vector<RuleText> texts = random.rules(rule_count, first_order);
  const hoist::pack::RuleSet rules = hoist::test::make_rule_set(texts, options);
  hoist::test::PlainRules plain(texts);
  int changed = 0;
  for (int i = 0; i < terms; ++i) {
    const Term term = random.subject();
    INFO("seed ", seed, ", term ", term);
    try {
      plain.refuel();
      const Term step = plain.once(term).value_or(Term());
      CHECK(rules.once()(term).value_or(Term()) == step);
      plain.refuel();
      const Term normal = plain.innermost(term);
      const hoist::RewriteResult<Term> result = rules.innermost()(term);
      CHECK(result.value_or(Term()) == normal);
      CHECK(result.changed() == (normal != term));
      changed += result.changed() ? 1 : 0;
      plain.refuel();
      const Term outermost = plain.norm(term);
      CHECK(hoist::norm(rules.once())(term).value_or(Term()) == outermost);
      CHECK(rules.norm()(term).value_or(Term()) == outermost);
    } catch (const hoist::test::PlainRules::TooLong&) {
      continue;
    }
  }
  return changed;
}

}  // namespace

TEST_CASE("interpreted rule sets agree with the plain equations") {
  int changed = 0;
  for (unsigned seed = 0; seed < 90; ++seed)
    changed += check_against_equations(seed, 2 + seed % 30, seed % 3 != 0, 20, {});
  CHECK(changed > 300);
}

TEST_CASE("so do rule sets too tangled for one full decision tree") {
  CHECK(check_against_equations(100, 400, true, 60, {}) + check_against_equations(101, 400, false, 30, {}) >
        10);
}

TEST_CASE("so does native code") {
  int changed = 0;
  for (unsigned seed = 200; seed < 205; ++seed) {
    changed += check_against_equations(seed, 25, seed != 200, 80, hoist::test::native_options());
  }
  CHECK(changed > 50);
}

TEST_CASE("a guard that demands a leaf bounds how deeply a rule looks") {
  const auto reach = [](const RuleText& rule) {
    return hoist::test::make_rule_set({rule}).once().properties().depth;
  };
  CHECK(reach({"f(?a, ?b)", "?a"}) == 1);
  CHECK(reach({"?a + ?b", "?a", {"isInt(?a)", "isMember(?b, [0, 1.0])", "?a < ?b"}}) == 2);
  CHECK(reach({"f(g(?a), ?b)", "?b", {"not(isInt(?a))"}}) == 3);
  CHECK(reach({"f(?a, g(?a))", "?a", {"isSymbol(?a)"}}) == 3);
  CHECK(reach({"f(?a, ?a)", "?a"}) == hoist::unbounded);
  CHECK(reach({"?a + ?b", "?a", {"isInt(?a)", "?a < ?b"}}) == hoist::unbounded);
  CHECK(reach({"f(?a)", "?a", {"run(isInt(?a)) == true"}}) == hoist::unbounded);
}

TEST_CASE("a right side builds a repeated subterm once, and keeps what the left side had") {
  const Term subject = hoist::term::parse("f(s(a))");
  const Term result = *hoist::test::make_rule_set({{"f(s(?x))", "c(g(?x), g(?x), s(?x))"}}).once()(subject);
  CHECK(result[0].identity() == result[1].identity());
  CHECK(result[2].identity() == subject[0].identity());
}
