#include <doctest/doctest.h>

#include <string>

#include "hoist/term/binders.hpp"
#include "hoist/term/integers.hpp"
#include "hoist/term/parser.hpp"
#include "hoist/term/printer.hpp"

using hoist::Term;
using hoist::term::Form;
using hoist::term::Kind;
using hoist::term::parse;
using hoist::term::parse_pattern;
using hoist::term::print;
using hoist::term::Symbol;

TEST_CASE("an integer is big only outside 64 bits") {
  CHECK(parse("0xFF") == Term::integer(255));
  CHECK(parse("-0x8000000000000000").is(Kind::integer));
  CHECK(parse("00000000000000000000000007") == Term::integer(7));
  CHECK(parse("9223372036854775808").is(Kind::big_integer));
  CHECK(parse("0x10000000000000000").limbs().size() == 2);
  CHECK(print(parse("-0x10000000000000000")) == "-18446744073709551616");
  CHECK_FALSE(hoist::term::parse_integer("1 2"));
  CHECK_FALSE(hoist::term::parse_integer("0x"));

  const Term rising = parse(
      "[-0x20000000000000000, -0xFFFFFFFFFFFFFFFF, -1, 5, 0x8000000000000000, 0x10000000000000000, 0.5]");
  for (std::size_t i = 0; i < rising.arity(); ++i) {
    for (std::size_t j = 0; j < i; ++j) {
      CHECK(hoist::term::compare(rising[j], rising[i]) < 0);
      CHECK(hoist::term::compare(rising[i], rising[j]) > 0);
    }
  }
}

TEST_CASE("the forms of rules parse to their parts") {
  const Term c = Term::meta(Symbol("c"));
  CHECK(parse_pattern("?") == Term::meta(Symbol()));
  CHECK(parse_pattern("?...") == Term::meta_run(Symbol()));
  CHECK(parse_pattern("?c:int") == Term::form(Form::test, {c, parse("int")}));
  CHECK(parse_pattern("?c @ f(x) + 1") ==
        Term::call("add", {Term::form(Form::alias, {c, parse("f(x)")}), parse("1")}));
  CHECK(parse_pattern("(a | b + 1 | c)") == Term::form(Form::either, parse("[a, b + 1, c]").children()));
  CHECK(parse_pattern("$(?c)") == Term::form(Form::computed, {c}));
  CHECK(parse("!a || b && c < d || e") == parse("or(or(not(a), and(b, lt(c, d))), e)"));
  CHECK(parse("x |> f(a){k: 1}") == parse("f{k: 1}(a, x)"));
  CHECK(parse("f{b: 1, a: 2}") == parse("f{a: 2}{b: 1}"));
}

TEST_CASE("forms and attributes print as they are read") {
  for (const char* text :
       {"f(?, ?..., ?:int, ?c:`a b`)", "?m @ (?a + ?b) * ?n @ -1", "(a | (b | c) | (fun x => x))",
        "$(?a + 1) * 2", "conv{group: 1, stride: ?s:int}(?x, 0{type: ?t})", "add{nsw: true}(a, b)",
        "neg(18446744073709551616)", "fun x => (fun y => y{k: x}){k: x}", "[a]{`in`: [1, 2]}",
        "f(a)(b){k: 1}", "?c:int{type: i8}", "fun (x : [?n:int]?t) => x", "fun (x : ?t:scalar) => x",
        "(?m @ f)(a)", "-1{type: i8}"}) {
    CHECK(print(parse_pattern(text)) == text);
    CHECK(parse_pattern(print(parse_pattern(text), {.width = 8})) == parse_pattern(text));
  }
  CHECK(print(Term::lambda(Symbol("x"), parse("f{k: x}($0)"))) == "fun x1 => f{k: x}(x1)");
}

TEST_CASE("variables in attributes are substituted, and traversals stay out") {
  using namespace hoist::term;
  const Term term = parse("f{k: $1}(fun x => x{j: $0}, $0{a: $2})");
  CHECK(term.loose() == 3);
  CHECK(term.with_attributes({}).with_child(1, parse("a")).loose() == 1);
  CHECK(count_uses(term, 0) == 2);
  CHECK(shift(term, 2, 1) == parse("f{k: $3}(fun x => x{j: $0}, $0{a: $4})"));
  CHECK(instantiate(term, parse("g{b: 1}")) == parse("f{k: $0}(fun x => x{j: g{b: 1}}, g{a: $1, b: 1})"));
  const Term local = Term::fresh_local(Symbol("v"));
  CHECK(abstract(instantiate(term, local), local) == term);

  const Term typed = parse("fun (x : t) => f{k: t}(t)");
  const auto rename = [](const Term& part, std::uint32_t) {
    return part.is(Symbol("t")) ? parse("u") : Term();
  };
  CHECK(replace(typed, rename) == parse("fun (x : t) => f{k: t}(u)"));
  CHECK(replace_parts(typed, rename) == parse("fun (x : u) => f{k: u}(u)"));
}

TEST_CASE("deep attributes cost no stack") {
  std::string text;
  for (int i = 0; i < 20000; ++i) text += "f{k: ";
  text += "$0" + std::string(20000, '}');
  const Term deep = parse(text);
  CHECK(deep == parse(text));
  CHECK(print(deep) == text);
  CHECK(hoist::term::shift(deep, 1).loose() == 2);
}
