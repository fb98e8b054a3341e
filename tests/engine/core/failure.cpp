#include <doctest/doctest.h>

#include <sstream>

#include "tree.hpp"

namespace core_test {
namespace {

std::string complaint(const Strategy& strategy, std::string_view input) {
  const Result result = strategy(tree(input));
  return result ? "succeeded" : result.failure().message();
}

TEST_CASE("strategies print as they were written") {
  const Strategy a = plain_rule("a", "a", "b");
  const auto b = hoist::rule<Tree>("b", Pattern("b", "c"));
  CHECK(hoist::to_string(hoist::norm(a | b | hoist::fail)) == "norm(a <+ b <+ fail)");
  CHECK(hoist::to_string((a >> b) | a) == "a ; b <+ a");
  CHECK(hoist::to_string(a >> Strategy(b | a) >> hoist::try_(a | b)) == "a ; (b <+ a) ; try(a <+ b)");
  CHECK(hoist::to_string(hoist::child(12, hoist::repeat_n(3, hoist::named("n", a)))) ==
        "child(12, repeatN(3, n))");
  CHECK(hoist::to_string(hoist::fix([=](auto self) { return a | hoist::one(self); })) ==
        "fix(a <+ one(self))");
  CHECK(hoist::to_string(hoist::contains(tree("g(a)"))) == "contains(g(a))");
  std::ostringstream out;
  out << hoist::try_all(hoist::id);
  CHECK(out.str() == "tryAll(id)");
}

TEST_CASE("a failure names the part that failed, and outlives the strategy") {
  const Strategy ab = plain_rule("ab", "a", "b");
  const Strategy bc = plain_rule("bc", "b", "c");
  CHECK(complaint(ab, "c") == "ab failed");
  CHECK(complaint(hoist::topdown(ab | bc), "g(c)") == "topdown(ab <+ bc) failed");
  CHECK(complaint(ab >> hoist::topdown(ab >> bc) >> bc, "a") == "topdown(ab ; bc) failed");
  CHECK(complaint(hoist::named("pass", ab >> (bc >> ab)), "a") == "ab failed in pass");
  CHECK(complaint([=](const Tree& term) { return bc(term); }, "a") == "bc failed");
  const Result result = hoist::one(plain_rule(std::string(200, 'r'), "a", "b"))(tree("c"));
  CHECK(result.failure().strategy() == "one(" + std::string(112, 'r') + "...");
}

TEST_CASE("the most telling reason reaches the user, and is built only then") {
  int built = 0;
  const auto declining = [&](const char* name, int rank) {
    return hoist::rule<Tree>(name, [&built, rank](const Tree& term) -> Result {
      if (term->children.empty()) return std::nullopt;
      const auto text = [&built, term] {
        ++built;
        return "it has " + std::to_string(term->children.size()) + " children";
      };
      return hoist::because(text, rank);
    });
  };
  const Strategy vague = declining("vague", 0);
  const Strategy exact = declining("exact", 1);
  const Result result = hoist::topdown(vague | exact | vague)(tree("f(g(a),a)"));
  CHECK(built == 0);
  CHECK(result.failure().message() == "topdown(vague <+ exact <+ vague) failed: exact: it has 2 children");
  CHECK(complaint(hoist::try_(exact) >> vague, "g(a)") == "vague failed: it has 1 children");
  CHECK(complaint(hoist::try_(exact) >> hoist::fail, "g(a)") == "fail failed");
  CHECK(complaint(hoist::rule<Tree>("no", [](const Tree&) -> Result { return hoist::because("never"); }),
                  "a") == "no failed: never");
}

}  // namespace
}  // namespace core_test
