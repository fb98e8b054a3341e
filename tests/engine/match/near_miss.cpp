#include "hoist/match/near_miss.hpp"

#include <doctest/doctest.h>

#include "match_support.hpp"

namespace match_test {
namespace {

using hoist::pack::NearMiss;
using Path = std::vector<std::size_t>;

NearMiss nearest(const std::shared_ptr<const hoist::pack::Rule>& rule, std::string_view subject) {
  const auto found = find_near_misses(rule, hoist::term::parse(subject));
  REQUIRE(!found.misses.empty());
  return found.misses.front();
}

}  // namespace

TEST_CASE("near miss: a clash shows both values") {
  const NearMiss miss = nearest(make_rule("?a * ?v + ?b * ?v", "0"), "f(y + 1, 2 * x + x * 3)");
  CHECK(miss.reason == NearMiss::Reason::clash);
  CHECK(miss.site.path == Path{1});
  CHECK(miss.earlier == "x");
  CHECK(miss.found == "3");
  CHECK(miss.message == "?v was `x` and then `3`");
}

TEST_CASE("near miss: the part of the pattern that failed") {
  const auto fusion = make_rule("map(?g, map(?f, ?xs))", "0");
  CHECK(nearest(fusion, "fun row => map(g, join(row))").message ==
        "expected `map(?f, ?xs)`, found `join(row)`");
  CHECK(nearest(fusion, "mop(g, map(f))").message ==
        "expected `map(?g, map(?f, ?xs))`, found `mop(g, map(f))`");
  CHECK(find_near_misses(fusion, hoist::term::parse("f(a, b)")).misses.empty());
}

TEST_CASE("near miss: a variable that may not use a binder") {
  const NearMiss miss = nearest(make_rule("fun x => ?f(x)", "?f"), "fun y => g(y)(y)");
  CHECK(miss.reason == NearMiss::Reason::scope);
  CHECK(miss.message == "?f may not use `y`, but met `g(y)`");
}

TEST_CASE("near miss: a false condition is nearest") {
  const auto fold = make_rule("f(?a + ?b)", "?c", {"isInt(?a)", "?b > 0", "?c := eval(?a + ?b)"});
  const auto found = find_near_misses(fold, hoist::term::parse("[f(z), f(x + 1), f(1 + 2), f(1 + y)]"));
  REQUIRE(found.misses.size() == 3);
  CHECK(found.misses[0].message == "the condition `gt(?b, 0)` cannot be decided: ?b is `y`");
  CHECK(found.misses[1].message == "the condition `isInt(?a)` is false: ?a is `x`");
  CHECK(found.misses[2].reason == NearMiss::Reason::shape);
  REQUIRE(found.match_count == 1);
  CHECK(found.matches[0].path == Path{2});
  CHECK(nearest(fold, "f(9223372036854775807 + 1)").message.find("has no result") != std::string::npos);
  CHECK(nearest(make_rule("f(?p)", "?x", {"g(?x) := ?p"}), "f(h)").message ==
        "the condition `g(?x) = ?p` does not match: expected `g(?x)`, found `h`");
}

TEST_CASE("near miss: modulo laws") {
  const auto cancel = make_rule("?x + neg(?x)", "0", {}, {laws("add", "AC")});
  CHECK(nearest(cancel, "a + neg(b) + c").message == "?x was `b`, which is not left in `a + -b + c`");
  const auto fold = make_rule("?a + ?b", "0", {"isInt(?a)", "isInt(?b)"}, {laws("add", "AC")});
  CHECK(nearest(fold, "x + 1 + y").message == "the condition `isInt(?b)` is false: ?b is `x`");
}

TEST_CASE("near miss: deep and shared terms") {
  Term deep = Term::call("f", {Term::integer(1)});
  for (int i = 0; i < 50'000; ++i) deep = Term::call("g", {deep, deep});
  const auto found = find_near_misses(make_rule("f(0)", "0"), deep);
  REQUIRE(found.misses.size() == 1);
  CHECK(found.misses[0].site.path.size() == 50'000);
}

}  // namespace match_test
