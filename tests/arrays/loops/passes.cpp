#include <doctest/doctest.h>

#include <algorithm>
#include <map>
#include <random>

#include <hoist/loops/passes.hpp>

#include "harness/harness.hpp"

using namespace hoist::loops;

namespace {

std::int64_t index_value(const Node& node, const std::map<std::string, std::int64_t>& counters) {
  if (node.is(Kind::integer)) return node.label().integer;
  if (node.is(Kind::counter)) return counters.at(node.text());
  const std::int64_t left = index_value(node[0], counters);
  const std::int64_t right = index_value(node[1], counters);
  const std::string& op = node.text();
  if (op == "min" || op == "max") return op == "min" ? std::min(left, right) : std::max(left, right);
  if (op == "/" || op == "%") return op == "/" ? left / right : left % right;
  return op == "+" ? left + right : op == "-" ? left - right : left * right;
}

Node random_index(std::mt19937& generator, int depth) {
  const auto pick = [&](int count) {
    return static_cast<std::int64_t>(generator() % static_cast<unsigned>(count));
  };
  if (depth == 0) {
    const Node leaves[] = {counter("i", {0, 3}), counter("j", {0, 1}), counter("n", {.low = 0}),
                           integer(pick(9) - 2)};
    return leaves[pick(4)];
  }
  const char* const operators[] = {"+", "+", "-", "*", "/", "%", "min", "max"};
  const std::string op = operators[pick(8)];
  const Node left = random_index(generator, depth - 1);
  const bool scales = op == "/" || op == "%" || (op == "*" && pick(3) != 0);
  return binary(op, left,
                scales ? integer(1 + pick(4)) : random_index(generator, static_cast<int>(pick(depth))));
}

}  // namespace

TEST_CASE("simplifying an index keeps its value") {
  std::mt19937 generator(5);  // NOLINT(cert-msc32-c,cert-msc51-cpp): the test is seeded
  const auto tidy = simplify();
  for (int trial = 0; trial < 1500; ++trial) {
    const Node index = random_index(generator, 4);
    const Node simpler = *tidy(index);
    bool agrees = true;
    for (std::int64_t point = 0; point < 24; ++point) {
      const std::map<std::string, std::int64_t> counters = {
          {"i", point % 4}, {"j", point / 4 % 2}, {"n", point / 8 * 5}};
      agrees = agrees && index_value(index, counters) == index_value(simpler, counters);
    }
    REQUIRE_MESSAGE(agrees, (emit_c(index) + " became " + emit_c(simpler)));
  }
}

TEST_CASE("no division is left where a split meets a join") {
  const Node four = integer(4);
  const Node i = counter("i", {.low = 0});
  const Node flat = binary("+", binary("*", i, four), counter("j", {0, 3}));
  CHECK(emit_c(*simplify()(binary("/", flat, four))) == "i");
  CHECK(emit_c(*simplify()(binary("%", flat, four))) == "j");
  CHECK(emit_c(*simplify()(binary("/", flat, integer(12)))) == "i / 3");
  const Node n = counter("n", {.low = 0});
  CHECK(emit_c(*simplify()(binary("+", binary("*", binary("/", i, n), n), binary("%", i, n)))) == "i");
}

TEST_CASE("a vector loop gets an interior without its clamp, and gathers what is strided") {
  const Node lane = counter("l", {0, 7});
  const Node last = counter("last", {.low = 0});
  const auto copy_from = [&](const Node& subscript) {
    const Node store =
        assign(element(variable("to", {"float"}), lane), element(variable("from", {"float"}), subscript));
    return emit_c(*optimize()(for_loop(lane, integer(0), integer(8), integer(1), store, Schedule::vector)));
  };
  CHECK(
      copy_from(binary("min", lane, last))
          .starts_with("if (7 <= last) {\n  *(hoist_floatx8*)&to[0] = *(hoist_floatx8*)&from[0];\n} else {"));
  CHECK(hoist::test::contains(copy_from(binary("*", lane, integer(5))),
                              "= (hoist_floatx8){from[0], from[5], "));
}

TEST_CASE("a node knows its operator and its number, however it was made") {
  const Node byte = variable("b", {"uint8_t"});
  CHECK(binary("+", byte, byte).is(Operator::add));
  CHECK(unary("-", byte).is(Operator::neg));
  CHECK(assign(byte, byte, "*=").op() == Operator::mul);
  CHECK_FALSE(assign(byte, byte, "*=").is(Operator::mul));
  CHECK(byte.number() == Number::u8);
  CHECK(variable("p", {"uint8_t", 1}).number() == Number::none);
  for (const NumberTraits& number : numbers()) CHECK(type_of(number.number).number() == number.number);
  for (const OperatorTraits& known : operators())
    CHECK(operation(known.op, std::vector(known.arity, variable("x", {"float"}))).op() == known.op);
  CHECK(emit_c(binary("+", byte, byte)) == "b + b");
  CHECK(emit_c(operation(Operator::add, {byte, byte})) == "(uint8_t)(b + b)");
  CHECK_THROWS_AS((void)operation(Operator::add, {byte}), std::invalid_argument);
}

TEST_CASE("a vector loop takes a call of C's library, and not what C computes in a wider type") {
  const Node lane = counter("l", {0, 7});
  const auto optimized = [&](const Node& place, const Node& value) {
    return *optimize()(
        for_loop(lane, integer(0), integer(8), integer(1), assign(place, value), Schedule::vector));
  };
  const Node single = element(variable("xs", {"float"}), lane);
  CHECK(hoist::test::contains(emit_c(optimized(single, call("sqrtf", {single}, {"float"}))),
                              "hoist_sqrt_floatx8("));
  const Node byte = element(variable("bs", {"uint8_t"}), lane);
  CHECK(vector_obstacles(optimized(byte, binary("/", binary("+", byte, byte), byte))).size() == 1);
}
