// Numerals, counting loops, tables and holes must change neither results nor fuel.

#include <doctest/doctest.h>

#include <random>

#include "rules.hpp"

namespace short_cuts_test {

using hoist::Term;
using hoist::term::parse;
using hoist::test::RuleText;

std::string numeral(int count, const std::string& zero = "z") {
  std::string text;
  for (int i = 0; i < count; ++i) text += "s(";
  return text + zero + std::string(static_cast<std::size_t>(count), ')');
}

/// Random rules that are, or just fail to be, the kinds that the machine has short cuts for.
class RandomRecursions {
 public:
  explicit RandomRecursions(unsigned seed) : random_(seed) {}

  std::vector<RuleText> rules() {
    std::vector<RuleText> made;
    for (const std::string name : {"f", "g", "h"}) {
      for (int i = 2 + below(3); i > 0; --i) made.push_back(counting(name));
    }
    for (const std::string name : {"p", "q"}) {
      for (int i = 3 + below(4); i > 0; --i) made.push_back(picking(name));
    }
    for (const std::string name : {"m", "n"}) {
      for (int i = 2 + below(2); i > 0; --i) made.push_back(building(name));
    }
    return made;
  }

  Term subject() {
    const auto number = [&] {
      return below(8) == 0 ? pick({"a", "b"}) : numeral(below(8), below(8) == 0 ? "a" : "z");
    };
    std::string list = "nil";
    for (int i = below(6); i > 0; --i) list = "c(" + number() + ", " + list + ")";
    const std::string name = pick({"f", "g", "h", "p", "q", "m", "m", "n"});
    return parse("top(" + name + "(" + (name == "m" || name == "n" ? list : number()) + ", " + number() +
                 "))");
  }

 private:
  int below(std::size_t bound) { return static_cast<int>(random_() % bound); }
  std::string pick(const std::vector<std::string>& choices) { return choices[below(choices.size())]; }

  /// A pattern for an argument, and what to pass for it.
  std::pair<std::string, std::string> argument(const std::string& variable) {
    const std::string next = "s(" + variable + ")";
    const std::vector<std::pair<std::string, std::string>> choices{
        {next, variable},     {next, variable},
        {next, variable},     {next, variable},
        {variable, variable}, {variable, variable},
        {variable, next},     {next, next},
        {"z", "z"},           {"s(" + next + ")", variable}};
    return choices[below(choices.size())];
  }

  RuleText counting(const std::string& name) {
    if (below(3) == 0) {
      const std::string base = pick({"z", "z", "z", "s(z)", "a", numeral(4), "?y"});
      return {name + (below(2) == 0 ? "(?y, " + base + ")" : "(" + base + ", ?y)"),
              pick({"?y", "z", "a", "p(?y, a)"})};
    }
    if (below(12) == 0) return {name + "(s(?x), ?y)", "?x"};
    const auto [first, next_first] = argument("?x");
    const auto [second, next_second] = argument("?y");
    const std::string call = name + "(" + next_first + ", " + next_second + ")";
    return {name + "(" + first + ", " + second + ")",
            below(2) == 0 ? call : pick({"s(", "s(", "s(", "c(a, "}) + call + ")"};
  }

  RuleText picking(const std::string& name) {
    const auto key = [&](const std::string& variable) {
      return name == "p" ? pick({"a", "b", "z", variable})
                         : numeral(below(6), below(4) == 0 ? variable : "z");
    };
    const std::string left = name + "(" + key("?x") + ", " + (below(2) == 0 ? "?y" : key("?y")) + ")";
    const std::string variable = pick({"?x", "?y"});
    return {left,
            hoist::test::contains(left, variable) ? variable : pick({"a", "b", numeral(3), "c(a, nil)"})};
  }

  RuleText building(const std::string& name) {
    if (below(3) == 0)
      return {name + "(nil, ?y)", pick({"nil", "?y", "f(?y, ?y)", "p(?y, ?y)", "c(?y, nil)"})};
    const std::string item =
        pick({"?x", "?x", "p(?x, ?y)", "q(?x, ?y)", "g(?x, ?y)", "n(?l, b)", "s(?y)", "d(?l, ?y, ?x)"});
    const std::string rest = pick({"m", "n", name}) + "(?l, " + pick({"?y", "?x", "s(?y)"}) + ")";
    const std::string around =
        pick({"c(?y, @)", "c(@, ?y)", "c(#, @)", "c(#, @)", "c(@, #)", "d(a, c(#, @), s(?x))", "s(c(#, @))",
              "@", "?l", "c(m(?l, ?y), n(?l, ?y))"});
    std::string right;
    for (const char letter : around)
      right += letter == '@' ? rest : letter == '#' ? item : std::string(1, letter);
    return {name + "(c(" + pick({"?x", "?x", "s(?x)"}) + ", ?l), ?y)", right};
  }

  std::mt19937 random_;
};

/// Returns the number of steps that were compared.
std::uint64_t check_against_equation(unsigned seed, int terms, const hoist::pack::RuleSet::Options& options) {
  RandomRecursions random(seed);
  const std::vector<RuleText> texts = random.rules();
  const hoist::Strategy<Term> normalise = hoist::test::make_rule_set(texts, options).innermost();
  hoist::test::PlainRules plain(texts);
  std::uint64_t steps = 0;
  for (int i = 0; i < terms; ++i) {
    const Term term = random.subject();
    INFO("seed ", seed, ", term ", term);
    try {
      plain.refuel(2000);
      const Term normal = plain.innermost(term);
      CHECK(hoist::run(normalise, term, {.fuel = plain.steps()}).value_or(Term()) == normal);
      CHECK(normalise(term).value_or(Term()) == normal);
      if (plain.steps() != 0) CHECK(hoist::run(normalise, term, {.fuel = plain.steps() - 1}).stopped());
      steps += plain.steps();
    } catch (const hoist::test::PlainRules::TooLong&) {
      continue;
    }
  }
  return steps;
}

TEST_CASE("the machine's short cuts give the results of the plain equation, for the same fuel") {
  std::uint64_t steps = 0;
  for (unsigned seed = 0; seed < 60; ++seed) steps += check_against_equation(seed, 25, {});
  CHECK(steps > 1500);
}

TEST_CASE("so do they in native code") {
  std::uint64_t steps = 0;
  for (unsigned seed = 1000; seed < 1004; ++seed)
    steps += check_against_equation(seed, 100, hoist::test::native_options());
  CHECK(steps > 300);
}

TEST_CASE("native code for very many rules, which is brief and in parts, does the same") {
  constexpr int count = 260;
  std::vector<RuleText> texts{{"m(nil, ?y)", "?y"}};
  for (int n = 0; n < count; ++n) {
    const std::string head = "k" + std::to_string(n);
    const std::string rest = "m(?l, " + std::string(n % 2 == 0 ? "box(?y)" : "?x") + ")";
    texts.push_back(
        {"m(" + head + "(?x, ?l), ?y)", n % 3 == 0 ? rest : "c(w(?x, ?y), " + rest + ")", {"ne(?x, ?y)"}});
    texts.push_back({"pick(?x, ?y)", "d(?y, s(?y), " + head + ")", {"eq(?x, " + head + ")"}});
  }
  texts.push_back({"many(z, ?l)", "?l"});
  texts.push_back({"many(s(?n), ?l)", "k1(a, k2(pick(k259, b), k258(b, many(?n, ?l))))"});
  texts.push_back({"twice(z)", "z"});
  texts.push_back({"twice(s(?n))", "s(s(twice(?n)))"});
  const hoist::Strategy<Term> native =
      hoist::test::make_rule_set(texts, hoist::test::native_options()).innermost();
  hoist::test::PlainRules plain(texts);
  std::mt19937 random(1);  // NOLINT(cert-msc32-c,cert-msc51-cpp): the same terms on every run
  const auto head = [&] { return "k" + std::to_string(random() % (count + 10)); };
  for (int trial = 0; trial < 40; ++trial) {
    std::string list = "nil";
    for (int i = 0; i < 4; ++i)
      list = head() + (random() % 2 == 0 ? "(a, " : "(pick(" + head() + ", b), ") + list + ")";
    const Term term = parse("m(" + list + ", b)");
    plain.refuel(2000);
    const Term normal = plain.innermost(term);
    CHECK(hoist::run(native, term, {.fuel = plain.steps()}).value_or(Term()) == normal);
  }
  const Term collecting = parse("m(many(twice(twice(twice(twice(" + numeral(900) + ")))), nil), z)");
  const auto interpreted = hoist::test::make_rule_set(texts).innermost()(collecting);
  CHECK(interpreted->size() > 100'000);
  CHECK((native(collecting).value_or(Term()) == *interpreted));
}

void check_in_both_modes(const std::vector<std::pair<std::string, std::string>>& normal_forms) {
  const std::vector<RuleText> rules{
      {"sum(z, ?y)", "?y"},
      {"sum(s(?x), ?y)", "s(sum(?x, ?y))"},
      {"power(z)", "s(z)"},
      {"power(s(?x))", "sum(power(?x), power(?x))"},
      {"less(s(?x), s(?y))", "less(?x, ?y)"},
      {"upTo(z)", "nil"},
      {"upTo(s(?x))", "c(box(?x), upTo(?x))"},
      {"mirror(nil)", "nil"},
      {"mirror(c(?x, ?l))", "c(mirror(?l), last(upTo(s(s(s(z)))), ?x))"},
      {"flip(c(?l, ?x))", "c(?x, flip(?l))"},
      {"flip(nil)", "nil"},
      {"flipped(nil)", "nil"},
      {"flipped(c(?x, ?l))", "c(flipped(?l), ?x)"},
      {"last(?l, ?x)", "?x"},
      {"same(?x, ?x)", "yes"},
  };
  for (const bool native : {false, true}) {
    const hoist::Strategy<Term> normalise =
        hoist::test::make_rule_set(rules,
                                   native ? hoist::test::native_options() : hoist::pack::RuleSet::Options())
            .innermost();
    CAPTURE(native);
    for (const auto& example : normal_forms) {
      INFO(example.first);
      CHECK((normalise(parse(example.first)).value_or(Term()) == parse(example.second)));
    }
  }
}

TEST_CASE("holes are filled across collections, and numerals go on past the greatest count") {
  const std::string list = "upTo(power(" + numeral(19) + "))";
  const std::string greatest = "power(" + numeral(26) + ")";
  const std::string many = "power(" + numeral(17) + ")";
  check_in_both_modes({
      {"same(flip(mirror(" + list + ")), " + list + ")", "yes"},
      {"same(flip(flipped(" + list + ")), " + list + ")", "yes"},
      {"less(sum(" + numeral(3) + ", " + greatest + "), s(" + greatest + "))", "less(s(s(z)), z)"},
      {"same(sum(" + numeral(2) + ", " + greatest + "), s(s(" + greatest + ")))", "yes"},
      {"less(sum(" + many + ", open), " + many + ")", "less(open, z)"},
  });
}

TEST_CASE("small numerals in a result share no nodes, so that they print without names") {
  std::string list = "[sum(z, z)";
  for (int i = 0; i < 100; ++i) list += ", " + numeral(100);
  const auto normalise =
      hoist::test::make_rule_set({{"sum(z, ?y)", "?y"}, {"sum(s(?x), ?y)", "s(sum(?x, ?y))"}}).innermost();
  CHECK_FALSE(
      hoist::test::contains(hoist::term::print(normalise(parse(list + "]")).value_or(Term())), "let"));
}

}  // namespace short_cuts_test
