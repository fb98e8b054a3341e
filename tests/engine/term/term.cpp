#include "hoist/term/term.hpp"

#include <doctest/doctest.h>

#include <thread>

#include "hoist/term/parser.hpp"
#include "hoist/term/printer.hpp"
#include "random_terms.hpp"

using hoist::Term;
using hoist::term::compare;
using hoist::term::parse;

TEST_CASE("terms are equal up to bound names") {
  CHECK(parse("fun x y => x + y") == parse("fun a b => a + b"));
  CHECK(parse("fun x y => x + y") != parse("fun y x => x + y"));
  CHECK(parse("fun (x : f32) => x") != parse("fun (x : f64) => x"));
  CHECK(parse("let a = 1 in a").hash() == parse("let b = 1 in b").hash());
}

TEST_CASE("zeros differ by sign and a NaN equals itself") {
  CHECK(parse("0.0") != parse("-0.0"));
  CHECK(parse("0.0") != parse("0"));
  CHECK(parse("f(nan)") == parse("f(nan)"));
  CHECK(Term::real(-std::nan("1")) == parse("nan"));
}

TEST_CASE("an application whose head becomes a symbol is that symbol's node") {
  CHECK(parse("f(a)(b, c)").with_child(0, parse("g")) == parse("g(b, c)"));
}

TEST_CASE("compare is a total order that agrees with equality") {
  hoist::testing::RandomTerms random(1);
  for (int round = 0; round < 2000; ++round) {
    const Term first = random.make(round % 3);
    const Term second = random.make(round % 3);
    const Term third = random.make(round % 3);
    CHECK(compare(first, second) == -compare(second, first));
    CHECK((compare(first, second) == 0) == (first == second));
    if (compare(first, second) <= 0 && compare(second, third) <= 0) CHECK(compare(first, third) <= 0);
  }
}

TEST_CASE("separately built terms with much sharing compare in linear time") {
  const auto tower = [](const char* bottom) {
    Term term = parse(bottom);
    for (int level = 0; level < 200; ++level) term = Term::call("f", {term, term});
    return term;
  };
  CHECK(tower("x") == tower("x"));
  CHECK(compare(tower("x"), tower("y")) < 0);
}

TEST_CASE("a chain of a million nodes is parsed, printed, compared and freed") {
  constexpr std::size_t depth = 1'000'000;
  std::string text;
  for (std::size_t i = 0; i < depth; ++i) text += "or(a, ";
  text += 'b' + std::string(depth, ')');
  const Term chain = parse(text);
  CHECK(chain.size() == 2 * depth + 1);
  CHECK((hoist::term::print(chain) == text));
  Term built = parse("b");
  for (std::size_t i = 0; i < depth; ++i) built = Term::call(chain.symbol(), {chain[0], built});
  CHECK((chain == built));
}

TEST_CASE("threads copy and free a shared term") {
  const Term shared = parse("f(g(a), [1, 2.5, \"s\"], fun (x : [N]f32) => x)").share();
  std::array<Term, 2> results;
  const auto work = [&](Term& result) {
    for (int round = 0; round < 100'000; ++round) result = shared.with_child(0, shared[1]);
  };
  std::thread first(work, std::ref(results[0]));
  std::thread second(work, std::ref(results[1]));
  first.join();
  second.join();
  CHECK(results[0] == results[1]);
  CHECK(shared[0] == parse("g(a)"));
}

TEST_CASE("attributes count in equality, in any order, and outlive a rebuild") {
  const hoist::term::Symbol stride("stride");
  const hoist::term::Symbol group("group");
  const hoist::Term one = hoist::Term::integer(1);
  const hoist::Term two = hoist::Term::integer(2);
  for (const char* text : {"conv(x, w)", "7", "1.5", "\"text\"", "[a]", "fun x => f(x)"}) {
    const hoist::Term plain = hoist::term::parse(text);
    const hoist::Term marked = plain.with_attribute(stride, two).with_attribute(group, one);
    CHECK(marked != plain);
    CHECK(marked != marked.with_attribute(stride, one));
    CHECK(marked == plain.with_attribute(group, one).with_attribute(stride, two));
    CHECK(marked.with_attributes({}) == plain);
    CHECK(marked.size() == plain.size());
    std::vector<hoist::Term> children(plain.arity(), one);
    CHECK(marked.rebuild(children).attribute(stride) == two);
  }
}
