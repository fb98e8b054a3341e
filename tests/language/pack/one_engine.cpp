// A pack means the same on a term, on a user's tree, on the machine and as native code.

#include <doctest/doctest.h>

#include <random>

#include "harness/harness.hpp"
#include "harness/tagged_tree.hpp"
#include "hoist/machine/native.hpp"
#include "hoist/match/matcher.hpp"
#include "hoist/pack.hpp"
#include "hoist/support/files.hpp"
#include "on_machine.hpp"

namespace one_engine {
namespace {

using hoist::Term;
using hoist::test::Tagged;
using hoist::test::term_of;
using hoist::test::tree_of;
using hoist::test::with_tag;

hoist::pack::Mapping<Tagged> mapping() {
  return hoist::test::tagged_mapping({"add", "mul", "neg", "f", "g", "h", "block", "if", "assign"});
}

hoist::pack::Library loaded(const std::string& text, hoist::pack::LibraryOptions options = {}) {
  hoist::pack::Library library({}, std::move(options));
  library.load_text("tested", text);
  return library;
}

class RandomPack {
 public:
  /// A plain pack suits the machine.
  RandomPack(unsigned seed, bool plain) : random_(seed), plain_(plain) {}

  std::string text() {
    std::string pack = "strategy run = innermost(rules)\n";
    for (const std::string symbol : {"add", "mul"}) {
      if (!plain_ && below(4) != 0)
        pack += "operator " + symbol + ": " +
                pick({"comm", "assoc", "assoc comm", "assoc comm",
                      symbol == "add" ? "assoc comm unit(0)" : "comm unit(1)"}) +
                "\n";
    }
    for (int rule = 0; rule < 12; ++rule) {
      variables_.clear();
      has_run_ = false;
      pack += "rule r" + std::to_string(rule) + ": " + node([&] { return pattern(below(3)); }, true);
      pack += " => " + (has_run_ ? "h(a, ?rest...)" : built(below(2)));
      if (!variables_.empty() && below(2) == 0) pack += " where " + condition();
      pack += "\n";
    }
    return pack;
  }

  Term subject(int depth, bool tagged) {
    if (depth == 0) return hoist::term::parse(pick({"a", "b", "0", "1", "2"}));
    const std::string symbol = pick({"add", "add", "mul", "f", "g", "h"});
    std::vector<Term> children{subject(depth - 1, tagged)};
    while (children.size() < arity_of(symbol)) children.push_back(subject(below(depth), tagged));
    return with_tag(Term::call(hoist::term::Symbol(symbol), children),
                    tagged && symbol.size() == 1 ? below(2) : 0);
  }

 private:
  int below(std::size_t bound) { return static_cast<int>(random_() % bound); }
  std::string pick(const std::vector<std::string>& choices) { return choices[below(choices.size())]; }
  static std::size_t arity_of(const std::string& symbol) { return symbol == "f" ? 1 : symbol == "h" ? 3 : 2; }

  template <class Child>
  std::string node(const Child& child, bool is_pattern) {
    const std::string symbol = pick({"add", "add", "mul", "f", "g", "h"});
    std::string text = symbol + "(" + child();
    if (is_pattern && !plain_ && below(6) == 0 && !std::exchange(has_run_, true)) return text + ", ?rest...)";
    for (std::size_t i = 1; i < arity_of(symbol); ++i) text += ", " + child();
    return text + ")";
  }

  std::string pattern(int depth) {
    if (depth > 0 && below(2) == 0) return node([&] { return pattern(depth - 1); }, true);
    if (below(6) == 0) return pick({"a", "0", "1"});
    if (!plain_ && below(5) == 0) {
      const std::string name = variables_.emplace_back("?v" + std::to_string(variables_.size()));
      return pick({name + ":int", name + " @ f(?)",
                   "(f(" + name + ") | g(?, " + name + ") | " + name + ":symbol)", name + " @ (a | ?:int)"});
    }
    if (!variables_.empty() && below(4) == 0) return pick(variables_);
    return variables_.emplace_back("?v" + std::to_string(variables_.size()));
  }

  std::string built(int depth) {
    if (depth > 0) return node([&] { return built(depth - 1); }, false);
    return !variables_.empty() && below(4) != 0 ? pick(variables_) : pick({"a", "b", "2"});
  }

  std::string condition() {
    const std::string x = pick(variables_);
    const std::string y = pick(variables_);
    if (plain_) return pick({x + " != " + y, x + " == a", "run(f(" + x + ")) == " + y});
    return pick({x + " != " + y, x + " == " + y, "isInt(" + x + ")", x + " > 0", "not(isAtom(" + x + "))",
                 "occurs(" + x + ", " + y + ")", "g(?p, ?p) = " + x, "?p + ?q = " + x + ", isSymbol(?q)",
                 "sizeOf(" + x + ") < 4", "!(f(?) = " + x + ")", "$(" + x + " + 1 > " + y + ")"});
  }

  std::mt19937 random_;
  bool plain_;
  std::vector<std::string> variables_;
  bool has_run_ = false;
};

/// Packs with all that the general machine compiles, and with some rules that it hands to the matcher.
class RandomProgram {
 public:
  /// For a tree, it keeps to what `mapping` has.
  RandomProgram(unsigned seed, bool for_tree) : random_(seed), for_tree_(for_tree) {}

  std::string text() {
    std::string pack = pick(
        {"", "", "", "operator add, mul: comm\n", "operator add: assoc comm\n", "operator add, g: assoc\n",
         "operator g: comm\noperator mul: assoc comm\n", "operator add: comm unit(0)\n",
         "operator mul, g: assoc comm\noperator add: assoc comm unit(0)\n", "operator add: unit(1)\n"});
    pack += R"(
analysis low(?c:int) = ?c
analysis low(?x * ?y) = $(low(?x) + low(?y))
analysis low((g(?x, ?x) | f(?x))) = $(abs(low(?x)))
function last((? * ?x | g(?, ?x))) = last(?x)
function last(h(?..., ?x)) = f(?x)
function last(?x) = ?x
function isSmall(?x) = $(sizeOf(?x) < 3 || low(?x) > 1)
rule unwrap: f(f(?x)) => ?x
strategy tidy = innermost(unwrap)
strategy peel = @f(id) ; child(0, try(unwrap))
strategy spine = all(spine) ; try(first)
strategy first = r0 <+ r1 <+ r2 <+ r3 <+ r4
strategy second = r5 <+ r6 <+ r7 <+ r8 <+ r9
)";
    for (int rule = 0; rule < 10; ++rule) {
      variables_.clear();
      pack += "rule r" + std::to_string(rule) + ": ";
      pack += below(25) == 0 ? pick({"2", "b"}) : node([&] { return pattern(below(3)); });
      std::string conditions;
      for (int count = variables_.empty() ? 0 : below(3); count > 0; --count)
        conditions += (conditions.empty() ? " where " : ", ") + condition();
      pack += " => " + built(below(3) / 2 + below(2)) + conditions + "\n";
    }
    return pack;
  }

  /// It visits the whole term, and never fails.
  std::string strategy() {
    const std::string start =
        pick({"innermost(rules)", "innermost(first <+ second)", "tryAll(rules)", "spine",
              "innermost(first) ; tryAll(second)", "allbu(try(" + step(1) + "))", "alltd(try(first))",
              "downup(try(second))", "innermost(" + step(1) + ")"});
    return start + " ; try(" + step(2) + ")";
  }

  Term subject(int depth) { return hoist::term::parse(subject_text(depth)); }

 private:
  int below(std::size_t bound) { return static_cast<int>(random_() % bound); }
  std::string pick(const std::vector<std::string>& choices) { return choices[below(choices.size())]; }
  bool is_exotic() { return !for_tree_ && below(12) == 0; }
  std::string fresh() { return variables_.emplace_back("?v" + std::to_string(variables_.size())); }

  template <class Child>
  std::string node(const Child& child) {
    const std::string symbol = pick({"add", "add", "add", "mul", "f", "f", "g", "g", "h"});
    std::string text = symbol + (is_exotic() ? "{k: 1}(" : "(") + child();
    for (int more = symbol == "f" ? 0 : symbol == "h" ? 3 : 1; more > 0; --more) text += ", " + child();
    return text + ")";
  }

  std::string subject_text(int depth) {
    if (is_exotic())
      return pick({"1.5", "\"s\"", "0{k: 2}", "true{k: 1}", "4611686018427387903", "18446744073709551616",
                   "[a, 1]", "1 / 2", "(fun x => f(f(x)))", "(fun y => f(f(y)))", "(f(f(a)))(b)"});
    if (depth == 0) return pick({"a", "b", "0", "1", "2", "-3"});
    return node([&] { return subject_text(below(3) == 0 ? 0 : depth - 1); });
  }

  std::string pattern(int depth) {
    if (depth > 0 && below(2) == 0) return node([&] { return pattern(depth - 1); });
    if (below(8) == 0) return pick({"a", "0", "1", "?"});
    if (!variables_.empty() && below(6) == 0) return pick(variables_);
    const std::string name = fresh();
    if (is_exotic())
      return pick({"?{k: " + name + "}", name + " @ (\"s\" | 1.5 | 18446744073709551616)",
                   "[" + name + ", ?]", name + ":number", name + ":list", "(fun x => " + name + ")"});
    return pick({name, name, name, name, name + ":int", name + ":int", name + ":symbol", name + ":isSmall",
                 name + " @ f(?)", "(f(" + name + ") | g(?, " + name + ") | " + name + ":int)"});
  }

  std::string number() {
    const std::string x = pick(variables_);
    const std::string y = pick(variables_);
    return pick({x, x + " + " + y, x + " * 3 - " + y, "-" + x, "min(" + x + ", 1)",
                 "max(low(" + x + "), " + y + ")", "gcd(" + x + ", 6)", "euclidDiv(7, " + x + ")",
                 "wrap(2, bitXor(" + x + ", 5))", "low(f(" + x + "))", "sizeOf(" + x + ")",
                 "if(" + x + " == " + y + ", 1, 2)", "if(low(" + x + ") > 0 && !(" + y + " < 2), 0, 1)"});
  }

  std::string built(int depth) {
    if (depth > 0) return node([&] { return built(depth - 1); });
    if (variables_.empty() || below(5) == 0) return pick({"a", "b", "1"});
    const std::string x = pick(variables_);
    if (is_exotic())
      return pick({x + "{k: 3}", "f{k: " + x + "}(a)", "[" + x + "]", "2.5", "$(" + x + " / 2)"});
    return pick({x, x, x, "$(" + number() + ")", "$(last(" + x + "))"});
  }

  std::string condition() {
    const std::string x = pick(variables_);
    const std::string y = pick(variables_);
    if (below(4) == 0) {
      const std::string value =
          pick({"$(" + number() + ")", "last(" + x + ")", "tidy(f(" + x + "))", "peel(" + x + ")", x});
      const std::string name = fresh();
      return pick({name, name + ":int", "(g(" + name + ", ?) | " + name + " + ? | " + name + ")"}) + " = " +
             value;
    }
    return pick({x + " != " + y, x + " == " + y, "isInt(" + x + ")", "!isInt(" + x + ")", x + " > 0",
                 x + " <= " + y, "precedes(" + x + ", " + y + ")", "occurs(" + x + ", " + y + ")",
                 "!((f(" + y + ") | ? + " + y + ") = " + x + ")", "low(" + x + ") >= 1",
                 "isSmall(" + x + ") || " + y + " < 1", "isAtom(" + x + ") && " + y + " != a",
                 "$(" + number() + " != 1)", "$(" + x + " > 0 || " + y + " == a)"});
  }

  std::string step(int depth) {
    if (depth == 0) return pick({"first", "second", "rules", "peel"});
    const std::string s = step(depth - 1);
    const std::string t = step(depth - 1);
    if (below(2) == 0) {
      return pick({"topdown", "bottomup", "sometd", "somebu", "stoptd", "one", "some", "all", "repeat", "not",
                   "probe", "contains", "allbu", "try"}) +
             "(" + s + ")";
    }
    return pick({"(" + s + " ; " + t + ")", "(" + s + " <+ " + t + ")",
                 "ifThenElse(" + s + ", " + t + ", fail)", "child(1, " + s + ")", "repeatN(2, " + s + ")",
                 "@g(" + s + ", try(" + t + "))"});
  }

  std::mt19937 random_;
  bool for_tree_;
  std::vector<std::string> variables_;
};

/// So little that no run uses the general machine.
constexpr std::uint64_t step_by_step_fuel = 120;

/// The rule `r` on a tree; null if it fails.
Term on_tree(const std::string& pack, const Term& subject, hoist::pack::Mapping<Tagged> words = mapping()) {
  const auto result = hoist::pack::embed(loaded(pack), "r", std::move(words))(tree_of(subject));
  return result ? term_of(*result) : Term();
}

Term parse(std::string_view text) { return hoist::term::parse(text); }

}  // namespace

TEST_CASE("random packs give one result on a term, on a user's tree, on the machine and as native code") {
  const hoist::support::TemporaryDirectory cache;
  const auto compiler = hoist::pack::compile_natively({.cache_directory = cache.path()});
  int changed = 0;
  int on_machine = 0;
  for (unsigned seed = 0; seed < 60; ++seed) {
    RandomPack random(seed, seed % 3 == 0);
    const std::string text = random.text();
    const hoist::pack::Library interpreted = loaded(text);
    const hoist::pack::Library compiled = loaded(text, {{seed < 5 ? compiler : nullptr}});
    on_machine += interpreted.rule_sets("rules").front().suits_machine() ? 1 : 0;
    for (const std::string expression : {"innermost(rules)", "norm(rules)"}) {
      const hoist::Strategy<Tagged> on_trees = hoist::pack::embed(interpreted, expression, mapping());
      for (int trial = 0; trial < 12; ++trial) {
        const Term subject = random.subject(3, trial % 2 == 1);
        INFO(text, expression, " on ", subject);
        const auto expected = hoist::run(on_trees, tree_of(subject), {.fuel = 40});
        if (expected.stopped()) continue;
        changed += expected.changed() ? 1 : 0;
        REQUIRE(*interpreted.strategy(expression)(subject) == term_of(*expected));
        REQUIRE(*compiled.strategy(expression)(subject) == term_of(*expected));
      }
    }
  }
  CHECK(changed > 400);
  CHECK(on_machine == 20);
}

TEST_CASE("the general machine and its native code give what the combinators do") {
  const hoist::support::TemporaryDirectory cache;
  const auto compiler = hoist::pack::compile_natively({.cache_directory = cache.path()});
  int compared = 0;
  int changed = 0;
  for (unsigned seed = 0; seed < 80; ++seed) {
    RandomProgram random(seed, false);
    const std::string text = random.text();
    const hoist::pack::Library interpreted = loaded(text);
    const hoist::pack::Library compiled = loaded(text, {{compiler}});
    for (int variant = 0; variant < 3; ++variant) {
      const std::string expression = random.strategy();
      for (int trial = 0; trial < 10; ++trial) {
        const Term subject = random.subject(3);
        INFO(text, expression, " on ", subject);
        const auto expected =
            hoist::run(interpreted.strategy(expression), subject, {.fuel = step_by_step_fuel});
        if (expected.stopped() || expected->size() > 1000) continue;
        const auto outcome = hoist::test::machine_outcome(seed < 4 && variant == 0 ? compiled : interpreted,
                                                          expression, subject);
        if (!outcome) continue;
        REQUIRE(outcome->status() == expected.status());
        REQUIRE(hoist::term::print(outcome->program_or(subject)) == hoist::term::print(*expected));
        ++compared;
        changed += expected.changed() ? 1 : 0;
      }
    }
  }
  CHECK(compared > 1500);
  CHECK(changed > 600);
}

TEST_CASE("a transparent mapping changes no result") {
  int changed = 0;
  for (unsigned seed = 0; seed < 40; ++seed) {
    RandomProgram random(seed, true);
    const std::string text = random.text();
    const std::string expression = random.strategy();
    const hoist::pack::Library library = loaded(text);
    const auto strategy = hoist::pack::embed(library, expression, mapping().transparent());
    for (int trial = 0; trial < 10; ++trial) {
      const Tagged subject = tree_of(random.subject(3));
      INFO(text, expression, " on ", term_of(subject));
      const auto expected = hoist::run(strategy, subject, {.fuel = step_by_step_fuel});
      // Only a term knows its size without being unfolded.
      const auto on_terms =
          hoist::run(library.strategy(expression), term_of(subject), {.fuel = step_by_step_fuel});
      if (expected.stopped() || !on_terms || on_terms->size() > 1000) continue;
      const auto result = strategy(subject);
      REQUIRE(result.status() == expected.status());
      REQUIRE(term_of(*result) == term_of(*expected));
      changed += expected.changed() ? 1 : 0;
    }
  }
  CHECK(changed > 100);
}

TEST_CASE("the machine builds only the result of a tree, unless the tree would have refused a step") {
  int made = 0;
  hoist::pack::Mapping<Tagged> words;
  words.symbol("add", "add", 2, [](std::span<Tagged> parts) {
    return tree_of(Term::call("add", {term_of(parts[0]), term_of(parts[1])}));
  });
  words.integers(
      "#", [](const Tagged& node) { return node->leaf.as_integer(); },
      [&made](std::int64_t n) {
        return ++made, n < 100 ? std::optional(tree_of(Term::integer(n))) : std::nullopt;
      });
  const auto fold = hoist::pack::embed(loaded("rule r: ?a:int + ?b:int => $(?a + ?b)"), "innermost(r)",
                                       words.transparent());
  CHECK(term_of(*fold(tree_of(parse("50 + -1 + -1 + -1 + -1")))) == parse("46"));
  CHECK(made == 1);
  CHECK(term_of(*fold(tree_of(parse("60 + 60 + -60")))) == parse("60 + 60 + -60"));
  CHECK(term_of(*fold(tree_of(parse("unnamed(1 + 1)")))) == parse("unnamed(2)"));
}

TEST_CASE("the short ways through a choice of rules give the first match of the search") {
  int applied = 0;
  for (unsigned seed = 100; seed < 160; ++seed) {
    RandomPack random(seed, false);
    std::string text = random.text();
    // With laws, the search for one match prunes, and may come upon another first.
    while (text.find("operator") != std::string::npos) text.replace(text.find("operator"), 1, "#");
    const hoist::pack::Library library = loaded(text);
    const hoist::Strategy<Term> choice = library.strategy("rules");
    std::vector<hoist::pack::Matcher> matchers;
    for (const auto& rule : library.rules_in("rules")) matchers.emplace_back(rule);
    for (int trial = 0; trial < 40; ++trial) {
      const Term subject = random.subject(2, trial % 2 == 1);
      Term first;
      for (std::size_t rule = 0; rule < matchers.size() && !first; ++rule)
        matchers[rule].for_each_match(
            subject, [&](const hoist::pack::Match& match) { return !(first = match.result); });
      INFO(text, subject);
      REQUIRE(choice(subject).value_or(Term()) == first);
      applied += first ? 1 : 0;
    }
  }
  CHECK(applied > 500);
}

TEST_CASE("data that is no child tells a user's nodes apart, wherever a rule compares them") {
  const Term x = with_tag(parse("assign(1 + b)"), 1);
  const Term y = with_tag(parse("assign(b + 1)"), 2);
  const Term like_x = with_tag(parse("assign(1 + b)"), 2);
  const auto branch = [](const Term& a, const Term& b) {
    return Term::call("block", {parse("a"), Term::call("if", {parse("c"), a, b})});
  };
  for (const std::string rule : {"rule r: block(?a..., if(?_c, ?s, ?s), ?b...) => block(?a..., ?s, ?b...)",
                                 "rule r: block(?a, if(?_c, ?s, ?t)) => block(?a, ?s) where ?s == ?t",
                                 "rule r: block(?a, if(?_c, ?s, ?t)) => block(?a, ?s) where [?s] == [?t]",
                                 "rule r: block(?a, if(?_c, ?s, ?t)) => block(?a, ?s) where occurs(?s, ?t)",
                                 "rule r: block(?a, if(?_c, ?f(?e), ?f(?e))) => block(?a, ?f(?e))"}) {
    for (const std::string laws : {"", "operator add: comm\n"}) {
      INFO(laws, rule);
      CHECK(!on_tree(laws + rule, branch(x, y)));
      CHECK(!on_tree(laws + rule, branch(x, like_x)));
      CHECK(on_tree(laws + rule, branch(x, x)) == Term::call("block", {parse("a"), x}));
    }
  }
  CHECK(on_tree("operator add: comm\nrule r: g(?s, ?s) => ?s", Term::call("g", {like_x, y})) == like_x);
}

TEST_CASE("a strategy in a condition keeps the data of the nodes that it rebuilds") {
  const std::string pack =
      "rule drop: neg(neg(?x)) => ?x\nstrategy tidy = innermost(drop)\nrule r: f(?s) => ?t where ?t = "
      "tidy(?s)";
  CHECK(on_tree(pack, Term::call("f", {with_tag(parse("assign(neg(neg(a)))"), 7)})) ==
        with_tag(parse("assign(a)"), 7));
}

TEST_CASE("a node that fits two entries of a mapping matches the patterns of both, with laws or without") {
  const auto two_names = [] {
    hoist::pack::Mapping<Tagged> words;
    const auto make = [](std::span<Tagged> children) {
      return tree_of(Term::call("add", {term_of(children[0]), term_of(children[1])}));
    };
    words.symbol("addNsw", "add", 2, make, [](const Tagged& node) { return node->tag == 1; })
        .symbol("add", "add", 2, make);
    return words.integers(
        "#", [](const Tagged& node) { return node->leaf.as_integer(); },
        [](std::int64_t n) { return tree_of(Term::integer(n)); });
  };
  const Term flagged = with_tag(parse("5 + 0"), 1);
  for (const std::string laws : {"", "operator add: comm\n", "operator add: assoc comm unit(0)\n"}) {
    CHECK(on_tree(laws + "rule r: ?x + 0 => ?x", flagged, two_names()) == parse("5"));
    CHECK(on_tree(laws + "rule r: addNsw(?x, 0) => ?x", flagged, two_names()) == parse("5"));
    CHECK(!on_tree(laws + "rule r: addNsw(?x, 0) => ?x", parse("5 + 0"), two_names()));
  }
}

TEST_CASE("a traversal of a long sum takes at most quadratic work") {
  const hoist::pack::Library library = loaded(R"(
operator add, mul: assoc comm
rule factor: ?x * ?y + ?x * ?z => ?x * (?y + ?z)
rule cancel: ?x + neg(?x) => 0
rule rename: f(?x) => g(?x))");
  const auto work = [&](const char* expression, std::string_view operand, int length) {
    std::string text = "a";
    for (int i = 0; i < length; ++i) {
      text += " + ";
      for (const char letter : operand) text += letter == '#' ? std::to_string(i) : std::string(1, letter);
    }
    const Tagged sum = tree_of(parse(text));
    hoist::test::children_visited = 0;
    CHECK(hoist::pack::embed(library, expression, mapping())(sum));
    return hoist::test::children_visited;
  };
  for (const auto& [expression, operand] : {std::pair{"norm(factor)", "s# * t#"},
                                            {"innermost(factor)", "s# * t# * u#"},
                                            {"norm(cancel <+ rename)", "f(#)"}})
    CHECK(work(expression, operand, 80) < 5 * work(expression, operand, 40));
}

}  // namespace one_engine
