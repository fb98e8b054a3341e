#include "hoist/term/parser.hpp"

#include <doctest/doctest.h>

#include "hoist/support/diagnostic.hpp"
#include "hoist/term/printer.hpp"

using hoist::Term;
using hoist::term::Kind;
using hoist::term::parse;
using hoist::term::parse_pattern;

namespace {

std::string parse_error(const std::string& text) {
  try {
    return "parsed as " + hoist::term::print(parse(text));
  } catch (const hoist::support::InputError& error) {
    const std::string message = error.what();
    return message.substr(0, message.find('\n'));
  }
}

}  // namespace

TEST_CASE("operators bind as documented, and to the left") {
  CHECK(parse("a + b * c") == parse("add(a, mul(b, c))"));
  CHECK(parse("a - b - c") == parse("sub(sub(a, b), c)"));
  CHECK(parse("-f(x) * y") == parse("mul(neg(f(x)), y)"));
  CHECK(parse("a % 2 + 1 <= b") == parse("le(add(mod(a, 2), 1), b)"));
  CHECK(parse("a + b |> map(f) |> join") == parse("join(map(f, add(a, b)))"));
  CHECK(parse("x |> fun y => y |> g") == parse("(fun y => g(y))(x)"));
  CHECK(parse("fun g => x |> g(a)") == parse("fun g => g(a, x)"));
}

TEST_CASE("a minus on a number is part of it") {
  CHECK(parse("-9223372036854775808").as_integer() == INT64_MIN);
  CHECK(parse("-(1)") == parse("neg(1)"));
  CHECK(parse("a -1") == parse("sub(a, 1)"));
  CHECK(parse("1e3").as_real() == 1000.0);
}

TEST_CASE("a parameter shadows a symbol") {
  CHECK(parse("fun f => f(a)")[0].is(Kind::apply));
  CHECK(parse("let y = y in y") == Term::let({}, parse("y"), Term::variable(0)));
  CHECK(parse("g(fun f => f, f(a))")[1].is(Kind::call));
  CHECK(parse("fun x y => x") == parse("fun x => fun y => x"));
}

TEST_CASE("parameter types are terms") {
  CHECK(parse("fun (a : [M + 2](f32, [K]i32)) => a").parameter_type() ==
        parse("array(M + 2, tuple(f32, array(K, i32)))"));
}

TEST_CASE("patterns") {
  const Term pattern = parse_pattern("fun x => f(?b[x], ?g(x), ?rest...)")[0];
  CHECK(pattern[0].is(Kind::meta));
  CHECK(pattern[0][0] == Term::variable(0));
  CHECK(pattern[1].is(Kind::apply));
  CHECK(pattern[2].is(Kind::meta_run));
  CHECK(pattern[2].name() == "rest");
}

TEST_CASE("the source map knows where each node was written") {
  hoist::term::SourceMap places;
  const Term term = parse("f(a,\n  b + c)", {.places = &places});
  const auto place = places.find(term[1]).value_or(hoist::support::Place());
  CHECK(place.offset == 7);
  CHECK(place.length == 5);
}

TEST_CASE("syntax errors give their place and cause") {
  CHECK(parse_error("f(a,\n  )") == "<term>:2:3: error: expected a term, found ')'");
  CHECK(parse_error("f(a\n\n") == "<term>:1:4: error: expected ',' or ')', found the end of the text");
  CHECK(parse_error("fun x -> x") == "<term>:1:7: error: expected '=>', found '->' (write => for ->)");
  CHECK(parse_error("“a”") ==
        "<term>:1:1: error: expected a term, found '“' (a curly quote; write a straight \")");
  CHECK(parse_error("f(\"a)") ==
        "<term>:1:3: error: expected a term, found a quote that is not closed on its line");
  CHECK(parse_error("f{a: 1, a: 2}") == "<term>:1:9: error: the attribute 'a' is given twice");
  CHECK(parse_error("f{a 1}") == "<term>:1:5: error: expected ':', found '1'");
  CHECK(parse_error("f($(1))") == "<term>:1:3: error: a computed value belongs in a rule, not in a term");
  CHECK(parse_error("f(?x)") == "<term>:1:3: error: a pattern variable belongs in a rule, not in a term");
  CHECK(parse_error("fun (a : x |> f - g) => a") == "<term>:1:10: error: expected a type, such as [N]f32");
  CHECK(parse_error("a b") == "<term>:1:3: error: expected an operator or the end of the term, found 'b'");
  CHECK(parse_error("fun (x : " + std::string(300, '(')) ==
        "<term>:1:210: error: a type may nest 200 deep at most");
}
