#include "hoist/match/matcher.hpp"

#include <doctest/doctest.h>

#include <functional>
#include <random>

#include "hoist/support/diagnostic.hpp"
#include "hoist/term/binders.hpp"
#include "match_support.hpp"

namespace match_test {

TEST_CASE("matcher: a repeated variable matches equal terms") {
  const auto factor = make_rule("?a * ?v + ?b * ?v", "(?a + ?b) * ?v");
  CHECK(applied(factor, "2 * x + 3 * x") == "(2 + 3) * x");
  CHECK(applied(factor, "2 * x + x * 3") == "fails");
  const auto same = make_rule("f(?x, ?x)", "yes");
  CHECK(applied(same, "f(fun a => a, fun b => b)") == "yes");
  CHECK(applied(same, "f(nan, nan)") == "yes");
  CHECK(applied(same, "f(0.0, -0.0)") == "fails");
  CHECK(applied(same, "f(1, 1.0)") == "fails");
  CHECK(applied(make_rule("f(0.0)", "yes"), "f(-0.0)") == "fails");
}

TEST_CASE("matcher: runs") {
  const auto rotate = make_rule("f(?first, ?rest...)", "g(?rest..., ?first)");
  CHECK(applied(rotate, "f(1, 2, 3)") == "g(2, 3, 1)");
  CHECK(applied(rotate, "f(1)") == "g(1)");
  CHECK(applied(rotate, "f") == "fails");
  const auto duplicate = make_rule("[?a..., ?x, ?b..., ?x, ?c...]", "[?a..., ?x, ?b..., ?c...]");
  CHECK(applied(duplicate, "[1, 2, 3, 2, 4]") == "[1, 2, 3, 4]");
  CHECK(applied(duplicate, "[1, 2, 3]") == "fails");
  CHECK(applied(make_rule("[?xs..., ?xs...]", "[?xs...]"), "[1, 2, 1, 2]") == "[1, 2]");
  CHECK(applied(make_rule("[?a..., ?x, ?b...]", "?x", {"?x > 2"}), "[1, y, 5, 7]") == "5");
  const auto hoisted = make_rule("fun x => f(?xs..., x)", "[?xs...]");
  CHECK(applied(hoisted, "fun y => f(outer, inner, y)") == "[outer, inner]");
  CHECK(applied(hoisted, "fun y => f(y, y)") == "fails");
  CHECK(applied(make_rule("f(?xs...)", "fun y => f(y, ?xs...)"), "f(inner)") == "fun y => f(y, inner)");
}

TEST_CASE("matcher: a variable head is an application or a symbol's node") {
  const auto swap = make_rule("?f(?a, ?b)", "?f(?b, ?a)");
  CHECK(applied(swap, "g(1, 2)") == "g(2, 1)");
  CHECK(applied(swap, "inner(1, 2)") == "inner(2, 1)");
  CHECK(applied(swap, "g(0)(1, 2)") == "g(0)(2, 1)");
  CHECK(applied(swap, "g(1, 2, 3)") == "fails");
  CHECK(applied(swap, "[1, 2]") == "fails");
  CHECK(applied(make_rule("?f(?f(?x))", "?f(?x)"), "abs(abs(y))") == "abs(y)");
  CHECK(applied(make_rule("?f(?xs...)", "[?f, ?xs...]"), "g(1, 2)") == "[g, 1, 2]");
}

TEST_CASE("matcher: binders neither capture nor lose a variable") {
  const auto beta = make_rule("(fun x => ?b[x])(?e)", "?b[?e]");
  CHECK(applied(beta, "(fun a => fun c => f(a, c, outer))(inner)") == "fun c => f(inner, c, outer)");
  CHECK(applied(beta, "(fun g => g(1))(h)") == "h(1)");
  const auto eta = make_rule("fun x => ?f(x)", "?f");
  CHECK(applied(eta, "fun y => outer(y)") == "outer");
  CHECK(applied(eta, "fun y => y(y)") == "fails");
  CHECK(applied(eta, "fun y => g(inner)") == "fails");
  CHECK(applied(make_rule("map(?g, map(?f, ?xs))", "map(fun x => ?g(?f(x)), ?xs)"),
                "map(outer, map(inner, inner))") == "map(fun x => outer(inner(x)), inner)");
  CHECK(applied(make_rule("fun a b => ?e[a, b]", "fun b a => ?e[a, b]"), "fun p q => f(p, q, inner)") ==
        "fun q p => f(p, q, inner)");
  const auto second = make_rule("fun a b => ?e[b]", "?e[0]");
  CHECK(applied(second, "fun p q => f(q, outer)") == "f(0, outer)");
  CHECK(applied(second, "fun p q => f(p)") == "fails");
  const auto across = make_rule("f(?c, fun x => ?c)", "?c");
  CHECK(applied(across, "f(inner, fun y => inner)") == "inner");
  CHECK(applied(across, "f(inner, fun y => y)") == "fails");
  CHECK(applied(make_rule("f(fun a b => ?e[a, b], fun a b => ?e[b, a])", "yes"),
                "f(fun a b => a - b, fun a b => b - a)") == "yes");
  CHECK(applied(make_rule("let x = (let y = ?a in ?b[y]) in ?c[x]", "let y = ?a in let x = ?b[y] in ?c[x]"),
                "let p = (let q = inner in q + outer) in p * inner") ==
        "let q = inner in let p = q + outer in p * inner");
}

TEST_CASE("matcher: under binders, a rule does what it does with names for their variables") {
  const std::vector<std::pair<std::string, std::string>> rules{
      {"(fun x => ?b[x])(?e)", "?b[?e]"},
      {"fun x => f(?c, ?b[x])", "f(?c, fun y z => f(?b[f(y, ?c)], z))"},
      {"fun x y => f(?b[y], ?c[y, x])", "let z = ?b[a] in fun w => ?c[z, ?b[w]]"},
      {"f(?c, fun x => f(?c, ?rest...))", "fun x y => [?rest..., x, ?c]"},
  };
  std::mt19937 random(3);  // NOLINT(cert-msc32-c,cert-msc51-cpp): the same cases on every run
  const std::function<Term(std::uint32_t, int)> any_term = [&](std::uint32_t binders, int height) {
    if (height == 0 || random() % 3 == 0) return Term::variable(random() % binders);
    if (random() % 2 == 0) return Term::lambda(hoist::term::Symbol("v"), any_term(binders + 1, height - 1));
    return Term::call("g", {any_term(binders, height - 1), any_term(binders, height - 1)});
  };
  const std::vector<Term> names{Term::fresh_local({}), Term::fresh_local({})};
  const auto named = [&](const Term& term) { return hoist::term::instantiate(term, names); };
  for (const auto& sides : rules) {
    const hoist::pack::Matcher matcher(make_rule(sides.first, sides.second));
    int fired = 0;
    for (int trial = 0; trial < 400; ++trial) {
      const Term subject =
          hoist::term::replace(matcher.rule().left, [&](const Term& part, std::uint32_t depth) {
            return part.is(Term::Kind::meta) || part.is(Term::Kind::meta_run) ? any_term(depth + 2, trial % 3)
                                                                              : Term();
          });
      const std::optional<Term> result = matcher.apply(subject);
      CAPTURE(subject);
      REQUIRE((result ? named(*result) : Term()) == matcher.apply(named(subject)).value_or(Term()));
      fired += result ? 1 : 0;
    }
    CHECK(fired > 5);
  }
}

TEST_CASE("matcher: a binder keeps its name and type") {
  const auto wrap = make_rule("fun x => ?b[x]", "fun x => g(?b[x])");
  CHECK(applied(wrap, "fun (row : [N]f32) => h(row)") == "fun (row : [N]f32) => g(h(row))");
  CHECK(applied(make_rule("fun (x : f32) => ?b[x]", "yes"), "fun (y : i32) => y") == "fails");
}

TEST_CASE("matcher: a right side builds a repeated subterm once") {
  const auto result =
      hoist::pack::Matcher(make_rule("f(?x)", "g(h(?x), h(?x))")).apply(hoist::term::parse("f(a)"));
  const Term built = result.value_or(Term::call("none", {Term::integer(0), Term::integer(1)}));
  CHECK(built[0].identity() == built[1].identity());
}

TEST_CASE("matcher: conditions") {
  const auto fold = make_rule("?a / ?b", "?c", {"isInt(?a)", "isInt(?b)", "?c := eval(?a / ?b)"});
  CHECK(applied(fold, "-7 / 2") == "-3");
  CHECK(applied(fold, "7 / 0") == "fails");
  CHECK(applied(fold, "-9223372036854775808 / -1") == "fails");
  CHECK(applied(fold, "x / 2") == "fails");
  CHECK(applied(make_rule("f(?p)", "?y", {"[?a..., g(?y), ?b...] := ?p", "?y != 1"}), "f([g(1), 0, g(2)])") ==
        "2");
}

TEST_CASE("matcher: standard functions") {
  const auto value = [](const std::string& call) {
    return applied(make_rule("go", "?v", {"?v := " + call}), "go");
  };
  const std::vector<std::pair<std::string, std::string>> expected{
      {"eval(9223372036854775807 + 1)", "fails"},
      {"eval(neg(-9223372036854775808))", "fails"},
      {"eval(-9223372036854775808 % -1)", "0"},
      {"eval(floorDiv(-7, 2) * 10 + floorMod(-7, 2))", "-39"},
      {"eval(pow(2, 62))", "4611686018427387904"},
      {"eval(pow(2, 63))", "fails"},
      {"eval(1.0 / 0)", "inf"},
      {"eval(inf * 0.0)", "nan"},
      {"eval(1 + 1e20 - 1e20)", "0.0"},
      {"eval(min(0.0, -0.0))", "-0.0"},
      {"eval(1 + true)", "fails"},
      {"eval(sqrt(1, 2))", "fails"},
      {"1 + 1 < 2.5", "true"},
      {"not(x < 1)", "not(lt(x, 1))"},
      {"or(x < 1, isSymbol(x))", "true"},
      {"and(x < 1, isInt(x))", "false"},
      {"divides(0, 0)", "false"},
      {"divides(-1, -9223372036854775808)", "true"},
      {"mayDivide(2, [1, 2, 3])", "false"},
      {"mayDivide(3, [1, 2, 3])", "true"},
      {"mayDivide(n, [1, 2, 3])", "true"},
      {"mayDivide(-2, xs)", "false"},
      {"occurs(g(x), f(fun y => g(x)))", "true"},
      {"occurs(x, fun x => x)", "false"},
      {"uses(fun x => f(x, fun y => x))", "2"},
      {"collect(col, f(col(a), col(b), col(a), fun y => col(y)))", "[col(a), col(b)]"},
      {"unionOf([a, b], [b, c])", "[a, b, c]"},
      {"intersectionOf([a, b], [b, c])", "[b]"},
      {"differenceOf([a, b], [b, c])", "[a]"},
      {"isSubset([a], [b, a])", "true"},
      {"[sizeOf(f(g(a))), arityOf([a, b])]", "[3, 2]"},
      {"precedes(a, b)", "true"},
  };
  for (const auto& entry : expected) {
    CAPTURE(entry.first);
    CHECK(value(entry.first) == entry.second);
  }
  CHECK(applied(make_rule("f(?a, ?b)", "yes", {"occurs(?a, ?b)"}), "f(inner, fun y => inner)") == "yes");
  CHECK(applied(make_rule("f(?a, ?b)", "yes", {"occurs(?a, ?b)"}), "f(inner, fun y => y)") == "fails");
}

TEST_CASE("matcher: a strategy's argument is not evaluated") {
  const auto rule = make_rule("f(?x)", "?y", {"?y := [quote(?x < 2), ?x < 2]"});
  rule->functions.push_back(std::make_shared<hoist::pack::Function>(
      hoist::pack::Function{.name = hoist::term::Symbol("quote"),
                            .call = [](std::span<const Term> arguments) { return arguments[0]; },
                            .innermost_of = [] { return nullptr; }}));
  CHECK(applied(rule, "f(1)") == "[lt(1, 2), true]");
}

TEST_CASE("matcher: ill-formed rules are refused") {
  const auto refuses = [](std::string_view left, std::string_view right, const char* message) {
    CHECK_THROWS_WITH_AS(validate(*make_rule(left, right)), doctest::Contains(message),
                         hoist::support::InputError);
  };
  refuses("f(?x)", "?y", "`?y` is not bound");
  refuses("f(?x...)", "g(?x)", "`?x...` is also written `?x`");
  refuses("fun x => ?b[x]", "?b", "`?b[_]` is also written `?b`");
  refuses("f(?b[1])", "a", "distinct variables");
  refuses("fun x => ?b[x, x]", "a", "distinct variables");
  refuses("f(?xs...)", "?xs...", "only among arguments");
  refuses("fun x => ?xs...", "a", "only among arguments");
  std::string wide = "f(?x";
  for (int i = 0; i < 2000; ++i) wide += ", ?x";
  refuses(wide + ")", "a", "more than 1000 parts");
}

TEST_CASE("matcher: deep subjects and deep right sides use no stack") {
  constexpr int depth = 100'000;
  const hoist::term::Symbol successor("s");
  Term deep = Term::integer(0);
  Term open = Term::meta(hoist::term::Symbol("x"));
  for (int i = 0; i < depth; ++i) {
    deep = Term::call(successor, {deep});
    open = Term::call(successor, {open});
  }
  const auto rule = make_rule("f(?x, ?y, ?y)", "a");
  rule->right = open;
  CHECK(hoist::pack::Matcher(rule).apply(Term::call("f", {Term::integer(0), deep, deep})) == deep);
  rule->left = deep;
  rule->right = Term::integer(depth);
  CHECK(hoist::pack::Matcher(rule).apply(deep) == Term::integer(depth));
}

}  // namespace match_test
