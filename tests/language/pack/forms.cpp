// The forms of patterns, `$( )`, functions and analyses.

#include <doctest/doctest.h>

#include "hoist/match/clauses.hpp"
#include "hoist/pack.hpp"

namespace pack_forms {
namespace {

using hoist::Term;

hoist::pack::Library loaded(const std::string& text, hoist::pack::Registry registry = {}) {
  hoist::pack::Library library(std::move(registry));
  library.load_text("tested", text);
  return library;
}

/// The result, or why there is none.
std::string outcome(const std::string& pack, std::string_view input, std::string_view strategy = "r") {
  const auto result = hoist::run(loaded(pack).strategy(strategy), hoist::term::parse(input), {});
  return result ? hoist::term::print(*result) : result.stopped() ? "stop: " + result.stop().detail : "fails";
}

std::string value_of(std::string_view expression, const std::string& pack = "") {
  const std::optional<Term> value = loaded(pack).compute(hoist::term::parse_pattern(expression));
  return value ? hoist::term::print(*value) : "none";
}

std::string error_in(const std::string& pack) try {
  static_cast<void>(loaded(pack));
  return "no error";
} catch (const hoist::support::InputError& error) {
  const hoist::support::Diagnostic& first = error.diagnostics().front();
  return std::string(first.place.text()) + ": " + first.message;
}

}  // namespace

TEST_CASE("wildcards, tests, names and alternatives") {
  CHECK(outcome("rule r: f(?, ?, ?x) => ?x", "f(a, b, c)") == "c");
  CHECK(outcome("rule r: f(fun x => ?) => yes", "f(fun y => g(y))") == "yes");
  CHECK(outcome("rule r: [?..., ?x:int, ?...] => ?x", "[a, 1.0, 18446744073709551616, 2]") ==
        "18446744073709551616");
  CHECK(outcome("rule r: f(?x:symbol) => ?x", "f(g(a))") == "fails");
  CHECK(outcome("rule r: f(?x:symbol, ?y:list, ?:string) => ?x", "f(g, [1], \"s\")") == "g");
  CHECK(outcome("function even(?n:int) = $(?n % 2 == 0)\nrule r: [?..., ?x:even, ?...] => ?x",
                "[1, a, 4, 6]") == "4");
  CHECK(outcome("rule r: f(?m @ (?a * ?)) => [?m, ?a]", "f(2 * b)") == "[2 * b, 2]");
  const std::string either = "rule r: f(?m @ (min(?a, ?b) | max(?b, ?a:int))) => [?m, ?a]";
  CHECK(outcome(either, "f(min(p, q))") == "[min(p, q), p]");
  CHECK(outcome(either, "f(max(p, 1))") == "[max(p, 1), 1]");
  CHECK(outcome(either, "f(max(p, q))") == "fails");
}

TEST_CASE("the forms hold under laws") {
  const std::string laws = "operator add: assoc comm\n";
  CHECK(outcome(laws + "rule r: ?a + ?b => $(?a + ?b)", "x + 1 + y + 2") == "x + 3 + y");
  CHECK(outcome(laws + "rule r: ?m @ (?:int + ?:int) => f(?m)", "x + 1 + y + 2") == "x + f(1 + 2) + y");
  CHECK(outcome(laws + "rule r: f(?m @ (a + b) + ?) => ?m", "f(b + c + a + d)") == "b + a");
  CHECK(outcome(laws + "rule r: (a + b | neg(c)) => z", "b + c + a") == "z + c");
  CHECK(outcome(laws + "rule r: ?x + ?x:int => z", "a + a + 1 + 1") == "a + a + z");
  std::string sum = "s0";
  for (int i = 1; i < 60; ++i) sum += " + s" + std::to_string(i);
  CHECK(outcome(laws + "rule r: ?a + ?b => $(?a * ?b)", sum) == "fails");
}

TEST_CASE("a pattern names the attributes that it cares about, and a right side builds those that it names") {
  const std::string pack =
      "rule r: conv{stride: ?s, group: 1}(?x, 0{type: ?t}) => pool{stride: $(2 * ?s)}(?x{type: ?t})";
  CHECK(outcome(pack, "conv{group: 1, pad: 0, stride: 3}(a{k: 1}, 0{type: u8})") ==
        "pool{stride: 6}(a{k: 1, type: u8})");
  CHECK(outcome(pack, "conv{group: 2, stride: 3}(a, 0{type: u8})") == "fails");
  CHECK(outcome(pack, "conv{group: 1, stride: 3}(a, 0)") == "fails");
  CHECK(outcome("rule r: f(g(?x)) => g(?x)", "f(g{k: 1}(a))") == "g(a)");
  CHECK(outcome("rule r: ?x - ?x => 0", "a{k: 1} - a{k: 2}") == "fails");
  CHECK(outcome("rule r: ?x + 0 => ?x", "f{k: b + 0}(a + 0{type: u8})", "innermost(r)") == "f{k: b + 0}(a)");
  CHECK(outcome("rule r: fun (x : ?T) => ?b[x] => typed(?T, fun (y : [2]?T) => ?b[y])",
                "fun (v : f32) => g(v)") == "typed(f32, fun (v : [2]f32) => g(v))");
  CHECK(outcome("rule r: fun (x : ?T) => ?b[x] => ?T", "fun v => v") == "fails");
}

TEST_CASE("$( ) is exact") {
  for (const auto& [expression, value] : std::initializer_list<std::pair<const char*, const char*>>{
           {"1/3 + 1/6", "1 / 2"},
           {"6 / 3", "2"},
           {"1 / 0", "none"},
           {"-7 % 2", "-1"},
           {"pow(2, -2)", "1 / 4"},
           {"pow(2, 64) - 1", "18446744073709551615"},
           {"pow(4, 1/2)", "2.0"},
           {"1/2 + 0.25", "0.75"},
           {"floor(-1/2)", "-1"},
           {"1/3 < 1/2", "true"},
           {"9223372036854775807 + 1 - 1", "9223372036854775807"},
           {"wrap(8, 300)", "44"},
           {"wrap(64, -1)", "18446744073709551615"},
           {"signed(8, 200)", "-56"},
           {"signed(8, -128)", "-128"},
           {"signed(8, 128)", "-128"},
           {"bitAnd(-1, 0xFF)", "255"},
           {"bitNot(0)", "-1"},
           {"bitXor(5, 3)", "6"},
           {"shiftRight(-5, 1)", "-3"},
           {"shiftRight(5, pow(2, 70))", "0"},
           {"log2(1024)", "10"},
           {"log2(12)", "none"},
           {"log2(0)", "none"},
           {"popCount(255)", "8"},
           {"trailingZeros(0)", "none"},
           {"euclidMod(-7, -2)", "1"},
           {"euclidDiv(-7, -2)", "4"},
           {"euclidDiv(1, 0)", "0"},
           {"if(1 < 2, a, 1 / 0)", "a"},
           {"a + 1", "none"},
           {"1 / 0 > 0 || true", "true"},
           {"1 / 0 > 0 || false", "none"},
           {"!(a == b)", "true"},
           {"[1 + 1, sizeOf(f(a))]", "[2, 2]"}}) {
    CHECK(expression + (" is " + value_of(expression)) == expression + std::string(" is ") + value);
  }
  CHECK(outcome("rule r: f(?a, ?b) => $(?a * ?b)", "f(2 / 3, 1 + 1 / 2)") == "1");
  CHECK(outcome("rule r: f(?a) => ?a where ?a > 0", "f(0xFFFFFFFFFFFFFFFF)") == "18446744073709551615");
  CHECK(outcome("rule r: f(?a) => $(1 / ?a)\nrule s: f(?) => other", "f(0)", "innermost(r <+ s)") == "other");
}

TEST_CASE("the first clause of a function that has a value wins") {
  const std::string pack = R"(
function lookup(?key, [?..., bind(?key, ?value), ?...]) = ?value
function inverse(?n) = $(1 / ?n)
function inverse(?) = infinite
function count(?xs...) = $(arityOf([?xs...]))
function both(?n) = [inverse(?n), not(?n)])";
  CHECK(outcome(pack + "\nrule r: f(?k, ?e) => ?v where ?v = lookup(?k, ?e)",
                "f(b, [bind(a, 1), bind(b, g(2)), bind(b, 3)])") == "g(2)");
  CHECK(value_of("lookup(b, [])", pack) == "none");
  CHECK(value_of("inverse(2 + 2)", pack) == "1 / 4");
  CHECK(value_of("both(0)", pack) == "[infinite, not(0)]");
  CHECK(value_of("count(a, b, c)", pack) == "3");
}

TEST_CASE("an analysis is computed once for each node, however deep or shared the term") {
  int leaves_seen = 0;
  hoist::pack::Registry registry;
  registry.add_predicate("seen", [&](const Term&) { return ++leaves_seen > 0; });
  const hoist::pack::Library library = loaded(R"(
analysis low(?c:int) = ?c
analysis low(?a + ?b) = $(low(?a) + low(?b)) where seen(?a)
merge low(?p, ?q) = $(max(?p, ?q))
rule r: ?x < 0 => false where low(?x) >= 0)",
                                              registry);
  Term shared = Term::integer(1);
  for (int i = 0; i < 100; ++i) shared = Term::call("add", {shared, shared});
  CHECK(hoist::term::print(*library.function("low")->call({&shared, 1})) ==
        "1267650600228229401496703205376");
  CHECK(leaves_seen < 400);
  Term deep = Term::integer(0);
  for (int i = 0; i < 30'000; ++i) deep = Term::call("add", {deep, Term::integer(1)});
  CHECK(*library.strategy("r")(Term::call("lt", {deep, Term::integer(0)})) == Term::call("false"));
  CHECK(library.function("low")->clauses->merge(Term::integer(1), Term::integer(2)) == Term::integer(2));
}

TEST_CASE("negated matches, fresh names, failures with a message, and strategies as calls") {
  const std::string absent = "rule r: f(?xs) => ?xs where !([?..., g(?x), ?...] = ?xs), ?x = 1";
  CHECK(outcome(absent, "f([a, b])") == "[a, b]");
  CHECK(outcome(absent, "f([a, g(b)])") == "fails");
  CHECK(outcome("rule r: f(?x) => [$(fresh(\"t\", ?x)), $(fresh(\"t\"))]", "f(t_1)") == "[t_2, t_3]");
  const auto failed = hoist::run(loaded("rule r: var(?x) => $(fail(\"unbound name: \", ?x))").strategy("r"),
                                 hoist::term::parse("var(q)"), {});
  CHECK(failed.failure().message() == "r failed: unbound name: q");
  const std::string calls = R"(
rule put(name, value): var(name) => value
rule ab: a => b
strategy deep(s) = allbu(try(s))
rule r: def(?n, ?v, ?e) => $(deep(put(?n, ?v))(?e))
rule one: f(?x) => $(ab(?x)))";
  CHECK(outcome(calls, "def(x, 1, var(x) + var(y))") == "1 + var(y)");
  CHECK(outcome(calls, "f(a)", "one") == "b");
  CHECK(outcome(calls, "f(c)", "one") == "fails");
  CHECK(outcome(calls, "app(a, a)", "@app(ab, id)") == "app(b, a)");
  CHECK(outcome(calls, "app(a, a)", "@app(id, id) ; @app(id, ab)") == "app(a, b)");
  CHECK(outcome(calls, "other(a, a)", "@app(ab, id)") == "fails");
}

TEST_CASE("bad uses of the forms are errors or stops that give the place") {
  CHECK(error_in("rule r: f(?x) => $(nosuch(?x) + 1)") == "nosuch(?x): unknown function 'nosuch'");
  CHECK(error_in("rule r: f(?x) => $(wrap(?x))") == "wrap(?x): 'wrap' does not take 1 argument");
  CHECK(error_in("meaning f(?x) = $(nosuch(?x))") == "nosuch(?x): unknown function 'nosuch'");
  CHECK(error_in("rule r: f(?x:itn) => ?x") == "itn: unknown test 'itn'");
  CHECK(error_in("rule r: (f(?x) | g(?y)) => a") ==
        "f(?x): this alternative does not bind `?y`, which another does");
  CHECK(error_in("rule r: f($(1)) => a") == "$(1): `$( )` cannot stand in a pattern");
  CHECK(error_in("rule r: f(?x) => g(?)") == "?: `?` stands only in a pattern");
  CHECK(error_in("rule r: f(?x) => ?y where !(g(?y) = ?x)") ==
        "?y: the right side uses '?y', which is unbound");
  CHECK(error_in("merge low(?p, ?q) = ?p") == "low: this file has no analysis 'low'");
  CHECK(outcome("function f(?n) = $(f(?n + 1))\nrule r: a => $(f(0))", "a")
            .starts_with("stop: tested.hoist:1:10: calls of 'f' nest"));
  CHECK(outcome("analysis f(?t) = $(f(s(?t)))\nrule r: g(?x) => $(f(?x))", "g(h(a))")
            .starts_with("stop: tested.hoist:1:10: calls of 'f' nest"));
  CHECK(outcome("rule r: a => $(pow(7, pow(10, 12)))", "a")
            .starts_with("stop: tested.hoist:1:16: this number would have more than"));
}

TEST_CASE("what only $( ) knows builds a term elsewhere, and a later built-in pack hides nothing") {
  CHECK(
      outcome(
          "rule ab: a => b\nrule r: f(?x) => ?y where ?y = [wrap(8, ?x), fresh(?x), ab(?x)], $(ab(?x)) == b",
          "f(a)") == "[wrap(8, a), fresh(a), ab(a)]");
  hoist::pack::Registry registry;
  registry.add_pack("early", "rule same: a => early");
  registry.add_pack({"late", "rule same: a => late\nrule own: a => late\nrule mine: a => late", true});
  registry.add_rule("mine", [](const Term&) { return Term::call("native"); });
  const hoist::pack::Library library(registry);
  for (const auto& [strategy, result] :
       {std::pair{"same", "early"}, {"late.same", "late"}, {"own", "late"}, {"mine", "native"}})
    CHECK(*library.strategy(strategy)(Term::call("a")) == Term::call(result));
}

}  // namespace pack_forms
