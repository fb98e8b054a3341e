#include <doctest/doctest.h>

#include "harness/harness.hpp"
#include "translation.hpp"

namespace {

using hoist::test::contains;

/// The first line of the error, or nothing.
std::string tym_error(const std::string& text) {
  try {
    static_cast<void>(hoist::test::translate_tym(text));
  } catch (const hoist::support::InputError& error) {
    const std::string message = error.what();
    return message.substr(0, message.find('\n'));
  }
  return "";
}

std::string in_function(const std::string& body) {
  return "function f(realArray a, int n)\n" + body + "\nend\n";
}

std::string repeated(const std::string& text, int times) {
  std::string all;
  for (int done = 0; done < times; ++done) all += text;
  return all;
}

}  // namespace

TEST_CASE("a mistake in a statement is named, with its place") {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"n = a", "2:5: error: type error: 'n' is int, but this is realArray"},
      {"real x = [1 2] + 1", "2:16: error: type error: 'x' is real, but this is realArray"},
      {"a = 'text'", "2:5: error: type error: 'a' is realArray, but this is a string"},
      {"n(2) = 1", "2:1: error: type error: 'n' is int, so it has no elements"},
      {"createArray(n, 2, 2)", "2:13: error: type error: 'n' is int, not an array"},
      {"real n", "2:6: error: 'n' is declared again, as real"},
      {"double x", "2:1: error: 'double' is not a type"},
      {"x = lenth", "2:5: error: 'lenth' is not defined"},
      {"x = y; y = 1", "2:5: error: nothing gives 'y' a value"},
      {"x = sqrt(1, 2)", "2:5: error: 'sqrt' takes 1 argument, not 2"},
      {"f(a)", "2:1: error: 'f' takes 2 arguments, not 1"},
      {"f(a, a)", "2:6: error: type error: argument 'n' of f is int"},
      {"x = f(a, n)", "2:5: error: 'f' has 0 results, not 1"},
      {"[x, y] = a", "2:10: error: only a call of a function has several results"},
      {"x = [1 2; 3]", "2:11: error: the rows of this matrix differ"},
      {"x = sqrt(end)", "2:10: error: 'end' is not in the subscript of a variable"},
      {"x = [~, 1]", "2:6: error: '~' can only stand for a result"},
      {"x = {1}", "2:5: error: cell arrays are not supported"},
      {"a.b = 1", "2:2: error: struct fields are not supported"},
      {"x = @sin", "2:5: error: function handles are not supported"},
      {"x = a(1)(1)", "2:9: error: indexing the result of an expression is not supported"},
      {"global g", "2:1: error: 'global' is not supported"},
      {"try, catch, end", "2:1: error: 'try' is not supported"},
      {"x = nargin", "2:5: error: 'nargin' is not supported"},
      {"break", "2:1: error: 'break' is outside any loop"},
      {"x = 'open", "2:5: error: this string is not closed"},
      {"x = [1 2", "2:5: error: this '[' is never closed"},
      {"switch n, case {1 2", "2:16: error: this '{' is never closed"},
      {"switch n, case {}, end", "2:16: error: this list is empty"},
      {"switch n, case {1 2; 3}, end", "2:22: error: the rows of this list differ"},
      {"%{", "2:1: error: this block comment is never closed"},
      {"x = 1 +", "2:8: error: expected an expression, found the end of the line"},
      {"x = 12abc", "2:5: error: '12abc' is not a decimal number"},
      {"1 = 2", "2:1: error: only a variable"},
      {"while n\nendif", "2:1: error: this 'while' has no 'end'"},
      {"$ 'no_check_range'", "2:3: error: unknown directive 'no_check_range'"},
  };
  for (const auto& entry : cases) {
    const std::string message = tym_error(in_function(entry.first));
    CHECK_MESSAGE(message.starts_with("f.tym:" + entry.second), entry.first, " gave ", message);
  }
}

TEST_CASE("a mistake in a file's functions is named") {
  CHECK(contains(tym_error(""), "expected 'function'"));
  CHECK(contains(tym_error("x = 1"), "1:1: error: expected 'function'"));
  CHECK(contains(tym_error("function f\nend\nfunction f\nend"),
                 "3:10: error: the function 'f' is defined twice"));
  CHECK(contains(tym_error("function f(a, a)\nend"), "1:15: error: 'a' is in this list twice"));
  CHECK(contains(tym_error("function r = f\nend"), "1:10: error: nothing gives 'r' a value"));
}

TEST_CASE("tym has limits on nesting, and works up to them") {
  CHECK(tym_error(in_function("x = " + repeated("(", 90) + "n" + repeated(")", 90))).empty());
  CHECK(tym_error(in_function("x = a" + repeated(" + a", 390))).empty());
  CHECK(tym_error(in_function("if n\n" + repeated("elseif n\n", 390) + "end")).empty());
  CHECK(tym_error(in_function(repeated("for i = 1:n\n", 90) + "a(i) = 1\n" + repeated("end\n", 90))).empty());
  CHECK(contains(tym_error(in_function("x = " + repeated("(", 50000))), "nested more than 100 deep"));
  CHECK(contains(tym_error(in_function("x = " + repeated("- ", 50000))), "nested more than 100 deep"));
  CHECK(contains(tym_error(in_function(repeated("while n\n", 50000))), "nested more than 100 deep"));
  CHECK(contains(tym_error(in_function("x = n" + repeated("'", 50000))), "more than 400 operators"));
  CHECK(contains(tym_error(in_function("if n\n" + repeated("elseif n\n", 500))), "more than 400 branches"));
}

TEST_CASE("what stays slow is pointed out") {
  const auto program =
      hoist::test::read_tym("function s = f(intArray x, y)\ns = 0;\ns = s + x(1);\nz = fft(x);\nend\nend");
  REQUIRE(program.warnings.size() == 4);
  CHECK(program.warnings[0].message.starts_with("'s' holds both real and int values"));
  CHECK(program.warnings[1].message.starts_with("'y' has no declared type"));
  CHECK(program.warnings[2].message.starts_with("'fft' is not in this file"));
  CHECK(program.warnings[3].render().starts_with("f.tym:6:1: warning: this 'end' closes nothing"));
}

TEST_CASE("types are inferred through assignments, loops and calls") {
  const std::string cpp = hoist::tym::to_cpp(hoist::tym::read_program(hoist::support::make_source("f.tym", R"(
function f(int n, floatArray x)
  half = n / 2; flag = half > 1; scaled = 2 * x; grown = 1; total = sum(x(:));
  for k = 1:3, grown(k) = twice(k); end
end
function r = twice(y), r = 2 * y; end)")));
  for (const char* declaration :
       {"Int v_half{}", "bool v_flag{}", "Array<float> v_scaled{}", "Array<double> v_grown{}",
        "  float v_total{}", "std::tuple<double> f_twice(double v_y)"}) {
    CHECK_MESSAGE(contains(cpp, declaration), declaration);
  }
}
