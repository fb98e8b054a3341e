#include <doctest/doctest.h>

#include <hoist/array/infer.hpp>
#include <hoist/support/diagnostic.hpp>

#include "harness/harness.hpp"

using hoist::array::Size;

namespace {

hoist::array::Signature signature_of(std::string_view program) {
  return hoist::array::infer(hoist::term::parse(program));
}

std::string type_error(const std::string& program) {
  hoist::term::SourceMap places;
  const hoist::Term term = hoist::term::parse(hoist::support::make_source("p", program), {.places = &places});
  try {
    return "no error: " + hoist::array::infer(term, &places).result.to_string();
  } catch (const hoist::support::InputError& error) {
    return error.diagnostics().at(0).place.to_string() + " " + error.diagnostics().at(0).message;
  }
}

}  // namespace

TEST_CASE("sizes compare in one form") {
  const Size n = Size::variable("N");
  const Size m = Size::variable("M");
  CHECK(((n + 1) * (n - 1) == n * n - 1));
  CHECK((n.divided_by(4).value_or(0) * 4 == n));
  CHECK(((n * m).divided_by(m) == n));
  CHECK(((n * 8).ceil_div(4) == n * 2));
  CHECK((n.ceil_div(4) * 4 - n).is_never_negative());
  CHECK_FALSE((n - n.ceil_div(4) * 4).is_never_negative());
  CHECK((n.ceil_div(4) * m - 1).evaluate({{"N", 9}, {"M", 2}}) == 5);
  CHECK_FALSE(n.divided_by(m).value_or(0).evaluate({{"N", 9}, {"M", 2}}));
  CHECK_THROWS_AS(Size(INT64_MAX) * 2, std::overflow_error);
}

TEST_CASE("a function's signature has its sizes in order of first appearance") {
  const auto product = signature_of(
      "fun (a : [M][K]f32) (b : [K][N]f32) => a |> map(fun row => transpose(b) |> map(dot(row)))");
  CHECK(product.sizes == std::vector<std::string>{"M", "K", "N"});
  CHECK(product.result.to_string() == "[M][N]f32");
  CHECK(product.requirements.empty());
  CHECK(signature_of("fun (x : [H][W]f64) => slide2D(3, 1, x)").result.to_string() ==
        "[H - 2][W - 2][3][3]f64");
  CHECK(signature_of("fun (x : [N]f32) => reduce(add, 0, asVector(8, x))").result.to_string() == "<8>f32");
}

TEST_CASE("a division that the types cannot settle is recorded") {
  const auto chunks = signature_of("fun (x : [N]f32) => zip(x, join(split(4, x)))");
  REQUIRE(chunks.requirements.size() == 1);
  CHECK(chunks.requirements[0].message == "split needs 4 to divide N");
  CHECK(chunks.requirements[0].holds({{"N", 8}}));
  CHECK_FALSE(chunks.requirements[0].holds({{"N", 6}}));
}

TEST_CASE("ceilDiv sets conditions only where it is a size") {
  CHECK(signature_of("fun (x : [N]f32) => ceilDiv(N / 2 - 10, 4)").requirements.empty());
  const auto strips = signature_of("fun (x : [N]f32) => indices(ceilDiv(N - 10, 4))");
  REQUIRE(strips.requirements.size() == 1);
  CHECK(strips.requirements[0].message == "the size ceilDiv(N - 10, 4) must be 0 or more");
  CHECK(strips.requirements[0].holds({{"N", 7}}));
  CHECK_FALSE(strips.requirements[0].holds({{"N", 6}}));
}

TEST_CASE("a type error says where and why") {
  CHECK(type_error("fun (a : [N]f32) (b : [M]f32) =>\n  zip(a, b)") ==
        "p:2:3 'zip' needs arrays of one length, but is given [N]f32 and [M]f32");
  CHECK(type_error("split(2, [1, 2, 3])") == "p:1:1 split needs 2 to divide 3");
  CHECK(type_error("[1, join([1])]") == "p:1:5 'join' needs an array of arrays, but is given [1]int");
  CHECK(type_error("mapp(neg, [1])") == "p:1:1 unknown name 'mapp'");
  CHECK(type_error("map([1], neg)") == "p:1:1 argument 1 of 'map' must be a function, but is of type [1]int");
  CHECK(type_error("[[1], [2, 3]]") == "p:1:1 the elements of a list differ in type: [1]int and [2]int");
  CHECK(hoist::test::contains(type_error("fun x => x"), "the program's parameter 'x' needs a type"));
  CHECK(hoist::test::contains(type_error("build(3, fun i => indices(i))"), "p:1:19 indices needs a size"));
  CHECK(hoist::test::contains(type_error("(fun (a : [N]f32) (b : [N]f32) => a)([1], [1, 2])"),
                              "the parameter 'b' has type [1]f32, but is given [2]int"));
}
