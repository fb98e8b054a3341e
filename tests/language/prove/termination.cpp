#include "hoist/prove/termination.hpp"

#include <doctest/doctest.h>

#include <algorithm>
#include <map>
#include <random>
#include <sstream>
#include <string>

#include "harness/harness.hpp"
#include "hoist/match/matcher.hpp"
#include "hoist/rec/rec.hpp"
#include "hoist/term/binders.hpp"
#include "hoist/term/parser.hpp"
#include "hoist/term/printer.hpp"
#include "scale.hpp"

namespace termination_test {
namespace {

using hoist::Term;
using hoist::pack::Termination;
using hoist::test::contains;

/// The rules have a `;` after each, and no names.
std::string pack_of(const std::string& rules, const std::string& heading = "") {
  std::istringstream parts(rules);
  std::string text = heading + "\n";
  int count = 0;
  for (std::string rule; std::getline(parts, rule, ';');)
    text += "rule r" + std::to_string(++count) + ": " + rule + "\n";
  return text;
}

/// With more time than the command gives, since this build may not be optimised.
Termination decided(const std::string& rules, const std::string& heading = "") {
  hoist::pack::Library library;
  return check_termination(library, library.load_text("planted", pack_of(rules, heading)), {.seconds = 5});
}

void expect(const std::string& answer, std::initializer_list<std::string> systems,
            const std::string& heading = "") {
  for (const std::string& rules : systems) {
    CAPTURE(rules);
    CHECK(decided(rules, heading).answer_name() == answer);
  }
}

const std::string minus = "minus(?x, z) => ?x; minus(s(?x), s(?y)) => minus(?x, ?y);";
const std::string at_most = "leq(z, ?) => true; leq(s(?), z) => false; leq(s(?x), s(?y)) => leq(?x, ?y);";
const std::string append = "app(nil, ?y) => ?y; app(cons(?n, ?x), ?y) => cons(?n, app(?x, ?y));";

std::string random_term(std::mt19937& random, int depth, const std::vector<std::string>& leaves,
                        bool is_root = false) {
  if (depth == 0 || (!is_root && random() % 4 == 0)) return leaves[random() % leaves.size()];
  const std::size_t symbol = random() % 4;
  const std::string first = random_term(random, depth - 1, leaves);
  return std::string(1, "fghk"[symbol]) + "(" + first +
         (symbol < 2 ? "" : ", " + random_term(random, depth - 1, leaves)) + ")";
}

/// Plain search, which shares nothing with the check but the matcher.
class LoopSearch {
 public:
  std::vector<hoist::pack::Matcher> rules;

  bool loops_from(const Term& term) {
    budget_ = 60;
    path_.clear();
    return visit(term);
  }

  [[nodiscard]] std::vector<Term> steps_from(const Term& term) const {
    std::vector<Term> all;
    for (const auto& rule : rules) {
      if (const auto result = rule.apply(term)) all.push_back(*result);
    }
    for (std::size_t i = 0; i < term.arity(); ++i) {
      for (const Term& child : steps_from(term[i])) all.push_back(term.with_child(i, child));
    }
    return all;
  }

 private:
  bool visit(const Term& term) {
    bool comes_back = false;
    hoist::term::for_each_subterm(term, [&](const Term& part, std::uint32_t) {
      return !(comes_back = comes_back || std::ranges::count(path_, part) != 0);
    });
    if (comes_back || term.size() > 40 || --budget_ < 0) return comes_back;
    path_.push_back(term);
    comes_back = std::ranges::any_of(steps_from(term), [&](const Term& next) { return visit(next); });
    path_.pop_back();
    return comes_back;
  }

  std::vector<Term> path_;
  int budget_ = 0;
};

}  // namespace

TEST_CASE("terminates: the textbook systems") {
  expect(
      "yes",
      {
          "ack(z, ?n) => s(?n); ack(s(?m), z) => ack(?m, s(z)); ack(s(?m), s(?n)) => ack(?m, ack(s(?m), ?n))",
          minus + "quot(z, s(?)) => z; quot(s(?x), s(?y)) => s(quot(minus(?x, ?y), s(?y)))",
          minus + at_most +
              "g(z, ?y) => ?y; g(s(?x), z) => s(?x); g(s(?x), s(?y)) => pick(leq(?y, ?x), s(?x), s(?y));"
              "pick(true, s(?x), s(?y)) => g(minus(?x, ?y), s(?y)); pick(false, s(?x), s(?y)) => g(minus(?y, "
              "?x), s(?x))",
          at_most + append +
              "low(?, nil) => nil; low(?n, cons(?m, ?x)) => ifLow(leq(?m, ?n), ?n, cons(?m, ?x));"
              "ifLow(true, ?n, cons(?m, ?x)) => cons(?m, low(?n, ?x)); ifLow(false, ?n, cons(?, ?x)) => "
              "low(?n, ?x);"
              "high(?, nil) => nil; high(?n, cons(?m, ?x)) => ifHigh(leq(?m, ?n), ?n, cons(?m, ?x));"
              "ifHigh(true, ?n, cons(?, ?x)) => high(?n, ?x); ifHigh(false, ?n, cons(?m, ?x)) => cons(?m, "
              "high(?n, ?x));"
              "quick(nil) => nil; quick(cons(?n, ?x)) => app(quick(low(?n, ?x)), cons(?n, quick(high(?n, "
              "?x))))",
          append + "rev(nil) => nil; rev(cons(?n, ?x)) => app(rev(?x), cons(?n, nil)); shuffle(cons(?n, ?x)) "
                   "=> cons(?n, shuffle(rev(?x)))",
          "d(t) => 1; d(?:number) => 0; d(?x + ?y) => d(?x) + d(?y); d(?x * ?y) => ?y * d(?x) + ?x * d(?y); "
          "d(log(?x)) => d(?x) / ?x",
          "!!?p => ?p; !(?p && ?q) => !?p || !?q; !(?p || ?q) => !?p && !?q; ?p && (?q || ?r) => ?p && ?q || "
          "?p && ?r; (?q || ?r) && ?p => ?q && ?p || ?r && ?p",
          "e * ?x => ?x; i(?x) * ?x => e; ?x * ?y * ?z => ?x * (?y * ?z); i(e) => e; i(i(?x)) => ?x; i(?x * "
          "?y) => i(?y) * i(?x);"
          "?x * e => ?x; ?x * i(?x) => e; i(?x) * (?x * ?y) => ?y; ?x * (i(?x) * ?y) => ?y",
          "f(f(?x)) => f(g(f(?x)))",
          "a(a(?x)) => a(b(a(?x))); a(b(?x)) => b(b(?x))",
          "f(s(?x), ?y) => f(?y, ?x)",
      });
  CHECK(contains(decided(minus + "quot(s(?x), s(?y)) => s(quot(minus(?x, ?y), s(?y)))").lines.back(),
                 "r3, by a linear interpretation"));
  for (const char* path : {"examples/rec/naturals.rec", "examples/rec/sort.rec"}) {
    const auto specification = hoist::pack::rec::load(hoist::test::source_path(path));
    std::vector<std::shared_ptr<const hoist::pack::Rule>> rules;
    for (const auto& entry : specification.rules.entries()) rules.push_back(entry.rule);
    CHECK(hoist::pack::check_termination(rules, {.seconds = 20}).answer == Termination::Answer::yes);
  }
}

TEST_CASE("terminates: integers and guards") {
  const std::string fold = "?a:int - ?b:int => $(?a - ?b);";
  expect("yes", {
                    "fact(?n:int) => ?n * fact($(?n - 1)) where ?n > 0; ?a:int * ?b:int => $(?a * ?b)",
                    "sum(?i, ?n) => ?i + sum(?j, ?n) where isInt(?i), isInt(?n), ?i <= ?n, ?j = eval(?i + 1)",
                    "g(?a:int, ?b:int) => g(?b, $(?a % ?b)) where ?b > 0, ?a >= 0",
                    "f(?n:int) => f($(?n - 1)) where ?n > 0; f(?n:int) => f($(?n + 1)) where ?n < 0",
                    "f(?n:int) => f($(floorDiv(?n, 2))) where ?n > 0",
                    fold + "fib(?n:int) => fib(?n - 1) + fib(?n - 2) where ?n > 1",
                });
  expect("yes", {"f(?n) => f(?n - 1) where ?n > 0"}, "assume integers");
  expect("no", {"f(?n) => f(?m) where ?n > 0, ?m = eval(?n - 1)",  // `inf`
                "f(?n:int) => f($(floorDiv(?n, 2))) where ?n >= 0",
                "?a:int - ?:int => ?a; f(?n:int) => f(?n - 1) where ?n > 0"});
  expect("unknown", {"f(?n:int) => f($(?n + 1)) where ?n > 0", "f(?n:int) => f($(?n - 1)) where ?n != 0"});
}

TEST_CASE("terminates: a loop is shown") {
  expect("no", {"?x + ?y => ?y + ?x", "f(?x) => f(s(?x))", "a => g(b); b => a",
                "f(?x, ?y) => f(?y, ?x) where ?x != ?y",
                "f(0, 1, ?x) => f(?x, ?x, ?x); g(?x, ?y) => ?x; g(?x, ?y) => ?y", "?x => f(?x)",
                "g(fun x => ?b[x]) => h(g(fun x => ?b[x]))", "[?x, ?rest...] => [?rest..., ?x]"});
  const Termination loop = decided("k(z) => z; f(s(?x)) => g(?x); g(?x) => h(f(s(?x)))");
  CHECK(hoist::term::print(loop.loop) == "g(x1)");
  CHECK(loop.rules == std::vector<std::string>{"r3", "r2"});
}

TEST_CASE("terminates: laws count, and what is not ordered is named") {
  expect("yes", {"?x + 0 => ?x; ?x + neg(?x) => 0"}, "operator add: assoc comm");
  expect("yes", {"a + ?x => ?x + b"});
  expect("yes", {"a + b => b + a"});
  expect("no", {"a + b => b + a"}, "operator add: comm");
  CHECK(decided(minus + "f(?n:int) => f($(?n + 1))").rules == std::vector<std::string>{"r3"});
  CHECK(contains(decided("(fun x => ?b[x])(?a) => ?b[?a]").lines.front(), "binder"));
}

TEST_CASE("terminates: on random systems, never yes where a search finds a loop") {
  std::mt19937 random(1);
  std::map<Termination::Answer, std::size_t> counts;
  for (std::size_t system = 0; system < scaled_count(60); ++system) {
    std::string rules;
    for (std::size_t count = 2 + random() % 3; count > 0; --count) {
      const std::string left = random_term(random, 2, {"?x", "?y", "?x", "a", "b"}, true);
      std::vector<std::string> leaves{"a", "b"};
      for (const char* variable : {"?x", "?y"})
        leaves.insert(leaves.end(), contains(left, variable) ? 3 : 0, variable);
      rules += left + " => " + random_term(random, 2 + static_cast<int>(random() % 2), leaves) + ";";
    }
    CAPTURE(rules);
    hoist::pack::Library library;
    const hoist::pack::Pack& pack = library.load_text("random", pack_of(rules));
    const Termination verdict = check_termination(library, pack, {.seconds = 0.3});
    ++counts[verdict.answer];
    LoopSearch search;
    for (const auto& rule : pack.definitions) search.rules.emplace_back(library.instantiate(rule));
    if (verdict.answer == Termination::Answer::no) {
      // Each step that is shown is a step.
      Term term = verdict.loop;
      for (std::size_t i = 1; i < verdict.lines.size(); ++i) {
        const std::vector<Term> next = search.steps_from(term);
        const auto shown = std::ranges::find_if(next, [&](const Term& one) {
          return verdict.lines[i].starts_with("=> " + hoist::term::print(one) + "  ");
        });
        REQUIRE(shown != next.end());
        term = *shown;
      }
    }
    if (verdict.answer != Termination::Answer::yes) continue;
    for (const auto& rule : pack.definitions) {
      for (int instance = 0; instance < 6; ++instance) {
        const Term x = hoist::term::parse(random_term(random, instance / 2, {"a", "b"}));
        const Term y = hoist::term::parse(random_term(random, instance / 2, {"a", "b"}));
        CHECK(!search.loops_from(hoist::term::replace(rule.left, [&](const Term& part, std::uint32_t) {
          return part.is(hoist::term::Kind::meta) ? (part.name() == "x" ? x : y) : Term();
        })));
      }
    }
  }
  using Answer = Termination::Answer;
  MESSAGE(counts[Answer::yes], " end, ", counts[Answer::no], " loop, and ", counts[Answer::unknown],
          " are unknown");
  CHECK(counts[Answer::yes] > 10);
  CHECK(counts[Answer::no] > 3);
}

}  // namespace termination_test
