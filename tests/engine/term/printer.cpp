#include "hoist/term/printer.hpp"

#include <doctest/doctest.h>

#include "hoist/term/binders.hpp"
#include "hoist/term/parser.hpp"
#include "random_terms.hpp"

using hoist::Term;
using hoist::term::parse;
using hoist::term::print;

namespace {

Term inline_lets(const Term& term) {
  return hoist::term::replace(term, [](const Term& subterm, std::uint32_t) {
    if (!subterm.is(hoist::term::Kind::let)) return Term();
    return hoist::term::instantiate(inline_lets(subterm[1]), inline_lets(subterm[0]));
  });
}

}  // namespace

TEST_CASE("the usual spellings print as they were written") {
  for (const char* text : {"map(fun x => g(f(x)), xs)", "a - (b - c) * -d", "(fun x y => x)(1, 2.0)",
                           "neg(1)", "let x = [1, \"a\\n\"] in x / 2", "fun (a : [M][K](f32, i32)) b => a",
                           "`fun`($0)", "f(?x, ?ys..., fun z => ?b[z])", "[]"}) {
    CHECK(print(hoist::term::parse_pattern(text)) == text);
  }
}

TEST_CASE("a bound name never hides a symbol or an outer variable") {
  const Term term =
      Term::lambda(hoist::term::Symbol("b"), Term::call("add", {parse("b"), Term::variable(0)}));
  CHECK(print(term) == "fun b1 => b + b1");
  const std::vector<std::string> scope{"x"};
  CHECK(print(parse("fun x => f(x, $0)"), {.scope = scope}) == "fun x1 => f(x1, x)");
}

TEST_CASE("printing round-trips, on one line and on many") {
  hoist::testing::RandomTerms random(2);
  for (int round = 0; round < 600; ++round) {
    const Term term = random.make(1 + round % 4, round % 3);
    CHECK(parse(print(term)) == term);
    CHECK(parse(print(term, {.width = 30})) == term);
  }
}

TEST_CASE("a parameter's type reads back, whatever it holds") {
  for (const char* type : {"mul(a + b, c)", "array(2, [x])", "tuple(1, f32)", "[N + 1](idx(n), f32)"}) {
    const std::string text = "fun (a : " + std::string(type) + ") => a";
    CHECK(print(parse(text)) == text);
  }
}

TEST_CASE("long lines break at arguments") {
  CHECK(print(parse("outer(first(a, b), second(c, d))"), {.width = 20}) ==
        "outer(\n  first(a, b),\n  second(c, d))");
}

TEST_CASE("a limit cuts the text short") {
  CHECK(print(parse("f(alpha, beta, gamma, delta)"), {.limit = 10}) == "f(alpha, beta...");
}

TEST_CASE("much sharing prints with let, also under binders") {
  const hoist::term::Symbol name("x");
  for (const bool open : {false, true}) {
    Term tower = Term::call("add", {open ? Term::variable(0) : parse("x"), parse("0")});
    for (int level = 0; level < 40; ++level) {
      const Term inner = level % 8 == 0 ? Term::lambda(name, hoist::term::shift(tower, 1)) : tower;
      tower = Term::call("f", {inner, inner});
    }
    for (const Term& term : {tower, Term::lambda(name, tower)}) {
      const std::string text = print(term);
      CHECK(text.size() < 2000);
      CHECK((inline_lets(parse(text)) == term));
    }
  }
}
