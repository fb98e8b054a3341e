#include <doctest/doctest.h>

#include <stdexcept>

#include <hoist/loops/emit.hpp>

#include "harness/harness.hpp"

using namespace hoist::loops;

TEST_CASE("expressions get the parentheses that C needs or warns without") {
  const Node a = variable("a");
  const Node b = variable("b");
  CHECK(emit_c(binary("*", binary("+", a, b), a)) == "(a + b) * a");
  CHECK(emit_c(binary("-", binary("-", a, b), binary("-", a, b))) == "a - b - (a - b)");
  CHECK(emit_c(binary("||", binary("&&", a, b), binary("<", a, b))) == "(a && b) || a < b");
  CHECK(emit_c(binary("&", binary("+", a, b), b)) == "(a + b) & b");
  CHECK(emit_c(binary("==", unary("!", a), binary("<", a, b))) == "(!a) == (a < b)");
  CHECK(emit_c(unary("-", integer(-1))) == "-(-1)");
}

TEST_CASE("arithmetic on literal indices does not overflow an int") {
  const Node large = integer(100'000);
  const Node either = select(variable("c"), large, integer(2));
  CHECK(emit_c(binary("*", either, large)) == "(long)(c ? 100000 : 2) * 100000");
  CHECK(emit_c(binary("*", binary("*", large, large), large)) == "(long)100000 * 100000 * 100000");
  CHECK(emit_c(binary("-", integer(-INT32_MAX), either)) == "(long)-2147483647 - (c ? 100000 : 2)");
  CHECK(emit_c(binary("*", either, integer(3))) == "(c ? 100000 : 2) * 3");
}

TEST_CASE("a real literal keeps its value and its type") {
  CHECK(emit_c(real(0.1, {"float"})) == "0.1f");
  CHECK(emit_c(real(-0.0, {"double"})) == "-0.0");
  CHECK(emit_c(real(1e300, {"float"})) == "INFINITY");
}

TEST_CASE("a file of plain statements is C99 without warnings, and runs") {
  const Type int_type{"int"};
  const Node i = variable("i", int_type);
  const Node total = variable("total", int_type);
  const Node body = block({
      comment("*/ ?\?/ /*\n#error"),
      declare("table", {.name = "int", .is_const = true}, list({integer(5), integer(7)}), {integer(2)},
              Storage::internal),
      declare("total", int_type, integer(0)),
      for_loop(i, integer(9), integer(0), integer(-2),
               block({branch(binary("==", i, integer(7)), continue_loop(),
                             branch(binary("==", i, integer(1)), break_loop())),
                      assign(total, i, "+=")})),
      while_loop(binary("<", total, integer(20)),
                 assign(total, element(variable("table"), integer(1)), "+=")),
      evaluate(call("printf", {string("\"%d\"\n"), total})),
      return_value(integer(0)),
  });
  const hoist::test::TemporaryDirectory folder;
  const std::string source = folder.write(
      "a.c", emit_c(file({verbatim("#include <stdio.h>"), function("main", int_type, {}, body)})));
  const auto built = hoist::support::run_process(
      {"cc", "-std=c99", "-pedantic", "-Wall", "-Wextra", "-Werror", source, "-o", folder.file("a")});
  REQUIRE_MESSAGE(built.succeeded(), built.err);
  CHECK(hoist::support::run_process({folder.file("a")}).out == "\"24\"\n");
}

TEST_CASE("nesting has a limit") {
  Node nested = variable("x");
  for (std::size_t depth = 1; depth < max_depth; ++depth) nested = unary("-", nested);
  CHECK(emit_c(nested).size() > max_depth);
  CHECK_THROWS_AS(nested = unary("-", nested), std::length_error);
}

TEST_CASE("names that C has taken are not free") {
  CHECK(is_free_c_name("row2"));
  for (const char* name :
       {"", "2d", "for", "sqrtf", "_x", "hoist_min", "a b", "size_t", "é", "omp_get_thread_num"}) {
    CHECK_FALSE(is_free_c_name(name));
  }
}
