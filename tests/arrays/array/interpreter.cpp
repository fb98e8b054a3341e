#include <doctest/doctest.h>

#include <hoist/array/interpreter.hpp>
#include <hoist/support/diagnostic.hpp>
#include <hoist/term/printer.hpp>

#include "harness/harness.hpp"

namespace {

std::string value_of(std::string_view program) {
  return hoist::term::print(hoist::array::evaluate(hoist::term::parse(program)));
}

}  // namespace

TEST_CASE("each primitive has its value") {
  const std::pair<const char*, const char*> cases[] = {
      {"map(fun x => x * 2, [1, 2, 3])", "[2, 4, 6]"},
      {"reduce(sub, 10, [1, 2, 3])", "4"},
      {"zip([1, 2], [3.5, 4.5])", "[pair(1, 3.5), pair(2, 4.5)]"},
      {"unzip(zip([1, 2], [3, 4]))", "pair([1, 2], [3, 4])"},
      {"transpose(split(2, [1, 2, 3, 4, 5, 6]))", "[[1, 3, 5], [2, 4, 6]]"},
      {"join(slide(3, 2, [1, 2, 3, 4, 5]))", "[1, 2, 3, 3, 4, 5]"},
      {"slide(3, 1, pad(1, 1, [1, 2, 3]))", "[[1, 1, 2], [1, 2, 3], [2, 3, 3]]"},
      {"padConst2D(1, 0, 9, [[1]])", "[[9, 9], [9, 1]]"},
      {"extend(4, drop(1, take(3, indices(5))))", "[1, 2, 2, 2]"},
      {"[[1, 2], [3, 4]] |> pad2D(1) |> slide2D(3)(1) |> map2D(fun w => sum(join(w)))",
       "[[18, 21], [24, 27]]"},
      {"map(dot([1, 10]), rotateValues(2, [1, 2, 3]))", "[21, 32]"},
      {"asScalar(map(fun v => v * v + broadcast(1), asVector(2, [1, 2, 3, 4])))", "[2, 5, 10, 17]"},
      {"build(4, fun i => ifold(fun s j => s + j, 0, i + 1))", "[0, 1, 3, 6]"},
      {"build(3, fun i => if(i < 2, get(i, [7, 8]), length([0])))", "[7, 8, 1]"},
      {"[7 / 2, -7 / 2, ceilDiv(7, 2), 7 % 4]", "[3, -3, 4, 3]"},
      {"sqrt(16) + exp(0.0)", "5.0"},
      {"let twice = fun f x => f(f(x)) in pair(twice(neg, 1), twice(transpose, [[1, 2]]))",
       "pair(1, [[1, 2]])"},
      {"(fun (xs : [N]f32) => map(fun x => x / N, xs))([1, 2, 3])", "[0.33333334, 0.6666667, 1.0]"},
  };
  for (const auto& one : cases) {
    CAPTURE(one.first);
    CHECK(value_of(one.first) == one.second);
  }
}

TEST_CASE("a whole literal that stands among reals divides as a real") {
  CHECK(value_of("reduce(fun s x => s / 2 + x, 1, [1.0])") == "1.5");
  CHECK(value_of("map(fun x => x / 2, [1, 2.5])") == "[0.5, 1.25]");
}

TEST_CASE("a function that is used at two types divides as each of them does") {
  CHECK(value_of("let half = fun x => x / 2 in pair(half(1), half(1.0))") == "pair(0, 0.5)");
  CHECK(value_of("let half = fun x => x / 2 in pair(map(half, [1, 2.5]), map(half, [1, 3]))") ==
        "pair([0.5, 1.25], [0, 1])");
}

TEST_CASE("a shared subterm is evaluated once") {
  hoist::Term doubled = hoist::Term::real(1.0);
  for (int level = 0; level < 60; ++level) doubled = hoist::Term::call("add", {doubled, doubled});
  CHECK(hoist::array::evaluate(doubled).as_real() == 0x1p60);
}

TEST_CASE("a program that cannot end or fit is refused") {
  using hoist::support::InputError;
  CHECK_THROWS_WITH_AS(value_of("(fun x => x(x))(fun x => x(x))"), doctest::Contains("nests more than"),
                       InputError);
  CHECK_THROWS_WITH_AS(value_of("build(100000, fun i => indices(100000))"), doctest::Contains("limit"),
                       InputError);
  CHECK_THROWS_WITH_AS(value_of("1 / (2 - 2)"), doctest::Contains("divided by zero"), InputError);
  CHECK_THROWS_WITH_AS(value_of("get(1 + 1, [1, 2])"), doctest::Contains("index 2 is outside"), InputError);
  CHECK_THROWS_AS(
      (void)hoist::array::evaluate(hoist::term::parse("ifold(add, 0, 1000000)"), {.max_steps = 1000}),
      hoist::array::OutOfSteps);
}
