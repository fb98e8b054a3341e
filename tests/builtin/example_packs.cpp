#include <doctest/doctest.h>

#include <algorithm>
#include <string>

#include "harness/harness.hpp"

namespace example_packs_test {
namespace {

using hoist::test::contains;

auto rewrite_with(const std::string& pack, const std::string& strategy, const std::string& input) {
  return hoist::test::run_hoist({"rewrite", "-p",
                                 hoist::test::source_path("examples/packs/" + pack + ".hoist"), "-s",
                                 strategy, "--fuel", "2000000", "-e", input});
}

}  // namespace

TEST_CASE("a tenth power of four terms expands to its 286 monomials") {
  const auto expanded = rewrite_with("polynomials", "expand", "pow(x + y + z + 1, 10)");
  REQUIRE_MESSAGE(expanded.status == 0, expanded.err);
  CHECK_EQ(std::ranges::count(expanded.out, '+'), 285);
  // 10! / (3! 3! 2! 2!)
  CHECK(contains(expanded.out, "25200 * pow(x, 3) * pow(y, 3) * pow(z, 2)"));
}

TEST_CASE("the type checker says what is wrong") {
  const auto message = [](const std::string& program) {
    const auto result = rewrite_with("typed", "run", program);
    CHECK_EQ(result.status, 1);
    return result.err;
  };
  CHECK(contains(message(R"(lam("x", int, var("y")))"), "unbound name: y"));
  CHECK(contains(message("plus(num(1), yes)"), "yes is bool, but must be int"));
  CHECK(contains(message("app(num(1), num(2))"), "num(1) is int, and cannot be called"));
}

}  // namespace example_packs_test
