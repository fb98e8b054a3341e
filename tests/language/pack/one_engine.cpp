// A pack means the same on a term, on a user's tree, on the machine and as native code.

#include <doctest/doctest.h>

#include <random>

#include "harness/harness.hpp"
#include "harness/tagged_tree.hpp"
#include "hoist/machine/native.hpp"
#include "hoist/match/matcher.hpp"
#include "hoist/pack.hpp"
#include "hoist/support/files.hpp"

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
