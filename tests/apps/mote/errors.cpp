#include "applications.hpp"

namespace mote_tests {

/// `place: message` of the error.
std::string error_of(const Sources& sources) {
  try {
    static_cast<void>(compile(sources));
  } catch (const hoist::support::InputError& error) {
    return error.diagnostics().at(0).place.to_string() + ": " + error.diagnostics().at(0).message;
  }
  return "no error";
}

std::string repeated_text(const std::string& text, int count) {
  std::string all;
  for (int index = 0; index < count; ++index) all += text;
  return all;
}

TEST_CASE("mote: a fault in a function is reported at its place") {
  const std::map<std::string, std::string> cases = {
      {"x = 1\n      x = 2", "7:7: unexpected indentation"},
      {"x = 1\n  x = 2", "7:3: the indentation matches no outer block"},
      {"x = 1\n\tx = 2", "7:2: the indentation mixes tabs and spaces"},
      {"if x:\n    x = 2", "7:5: expected an indented block, found 'x'"},
      {"else: pass", "6:5: 'else' has no 'if'"},
      {"x =\n    x = 1", "6:8: expected a value, found the end of the line"},
      {"x = (1 + 2", "6:9: '(' is never closed"},
      {"printf(\"a)", "6:12: the string is never closed"},
      {"x = 12abc", "6:9: this is not a number that C can hold"},
      {"x = 0 < x < 2", "6:15: comparisons cannot be chained"},
      {"v = v + m[0]", "6:11: shape mismatch: '+' of float[3] and float[2]"},
      {"v = m * v", "6:11: shape mismatch: the product of float[3][2] and float[3]"},
      {"v = v * m", "6:7: shape mismatch: cannot assign float[2] to float[3]"},
      {"x = v", "6:7: shape mismatch: cannot assign float[3] to int"},
      {"if v: pass", "6:8: shape mismatch: a condition must be one number, not float[3]"},
      {"m = [[1, 2], [3], [4, 5]]", "6:18: shape mismatch: this row differs in length from the first"},
      {"v[N] = 0", "6:7: index 3 is out of range for float[3]"},
      {"x = m[0][1 - 2]", "6:16: index -1 is out of range for float[2]"},
      {"v[0][0] = 0", "6:10: too many indices: float is not an array"},
      {"v[0.5] = 0", "6:7: an index must be an integer, not double"},
      {"y: float[x]", "6:14: an array's size must be a constant"},
      {"y: float[1 << 20][1 << 20]", "6:25: an array has at most 134217728 elements"},
      {"y: int8_t = 300", "6:17: this constant does not fit in int8_t"},
      {"x = x / (N - 3)", "6:16: division by zero"},
      {"N = 1", "6:5: a constant cannot be changed"},
      {"for i in range(3): i = 0", "6:24: the loop counter 'i' cannot be changed"},
      {"speed = 1", "6:5: unknown name 'speed'"},
      {"x + 1", "6:7: this value is not used"},
      {"break", "6:5: 'break' is not inside a loop"},
      {"v.push(1)", "6:5: 'push' needs a ring, not float[3]"},
      {"printf(\"%d %d\", x)", "6:12: the format needs more values than are given"},
      {"printf(\"%s\", x)", "6:18: %s cannot print int"},
      {"next(to=a.other)", "6:13: unknown stage: 'a.other' does not follow 'a.run'"},
      {"run()", "6:5: recursion is not allowed: a.run -> a.run"},
      {"f()\ndef f(): g()\ndef g(): f()", "8:10: recursion is not allowed: a.f -> a.g -> a.f"},
      {"f()\ndef f(): next()", "7:10: only a stage can use next(…)"},
      {"f(m[0])\ndef f(p: float[3]): pass", "6:7: shape mismatch: 'a.f' takes float[3] here, not float[2]"},
      {"f(v)\ndef f(p: int[3]): pass", "6:7: type mismatch: 'a.f' takes int[3] here, not float[3]"},
      {"f([1, 2])\ndef f(p: int[2]): p = 0",
       "7:19: 'p' cannot be changed: a constant array is passed for it"},
      {"f(v)\ndef f(p: const float[3]): g(p)\ndef g(q: float[3]): q[0] = 1",
       "8:21: 'q' cannot be changed: a constant array is passed for it"},
      {"f(m)\ndef f(p: const float[3][2]): g(p[1])\ndef g(q: float[2]): h(q)\ndef h(r: float[2]): r = 0",
       "9:21: 'r' cannot be changed: a constant array is passed for it"},
      {"pass\ndef f() -> int:\n    if x: return 1", "7:5: 'f' can end without returning a value"},
      {"pass\nA: const int = B\nB: const int = A", "7:1: 'A' is defined in terms of itself"},
      {"pass\nv: int", "7:1: 'v' is defined twice"},
      {"pass\nimport absent", "7:8: unknown module 'absent'"},
  };
  for (const auto& each : cases) {
    CHECK(error_of(single("N: const int = 3\nv: float[N]\nm: float[N][2]\nx: int\ndef run():\n    " +
                          each.first)) == "a.py:" + each.second);
  }
}

TEST_CASE("mote: a fault in the pipeline or the configuration is reported at its place") {
  const auto error_with = [](const std::string& file, const std::string& text) {
    Sources sources = single("def run(): next(1)\ndef take(v: float[2]): pass\n");
    sources[file] = text;
    return error_of(sources);
  };
  CHECK(error_with("pipeline.py", "[a.run,\n b.run]") == "pipeline.py:2:2: unknown module 'b'");
  CHECK(error_with("pipeline.py", "[a.rum]") ==
        "pipeline.py:1:2: unknown stage: module 'a' has no function 'rum'");
  CHECK(error_with("pipeline.py", "[]") == "pipeline.py:1:1: a list of stages cannot be empty");
  CHECK(error_with("pipeline.py", "[a.take]") ==
        "pipeline.py:1:2: the first stage cannot have parameters: nothing would pass them");
  CHECK(error_with("pipeline.py", "[a.run, a.take]") ==
        "a.py:1:17: shape mismatch: 'a.take' takes float[2] here, not int");
  CHECK(error_with("pipeline.py", "[a.run, a.run]") == "a.py:1:12: 'a.run' takes 0 arguments, not 1");
  CHECK(error_with("config.json", "{\n  oops") == "config.json:2:3: this is not valid JSON");
  CHECK(error_with("config.json", R"({"include": []})") == "config.json:1:2: unknown setting 'include'");
  CHECK(error_with("config.json", R"({"includes": ["a.h>/*"]})") ==
        "config.json:1:15: this is not the name of a header");
}

TEST_CASE("mote: likely mistakes get warnings") {
  const Compilation result = compile(
      {{"pipeline.py", "[a.run, a.run]"},
       {"a.py", "v: int[4]\ndef run():\n  for i in range(4):\n    v[i + 1] = 0\n    if i: v[i - 1] = 0"}});
  REQUIRE(result.warnings.size() == 2);
  CHECK(contains(result.warnings[0].render(),
                 "a.py:4:9: warning: index 4 is out of range for int[4], and the loop reaches it"));
  CHECK(contains(result.warnings[1].render(), "pipeline.py:1:9: warning: this stage never runs"));
}

TEST_CASE("mote: deep programs meet a stated limit") {
  const std::string head = "x: int\nv: int[2]\ndef run():\n  x = ";
  for (const std::string& deep :
       {repeated_text("(", 5000) + "1" + repeated_text(")", 5000), repeated_text("-", 5000) + "x",
        repeated_text("x + ", 5000) + "x", "1\n  if x: pass" + repeated_text("\n  elif x: pass", 5000)}) {
    CHECK(contains(error_of(single(head + deep)), "nests more than 256 deep"));
  }
  CHECK(error_of(single(head + "sum(" + repeated_text("v + ", 250) + "v)")) == "no error");
  const auto chain = [&](int length, int calls) {
    std::string module = head + "1\n  f0()\n";
    for (int level = 0; level < length; ++level) {
      module += "def f" + std::to_string(level) + "():\n" +
                repeated_text("  f" + std::to_string(level + 1) + "()\n", calls);
    }
    return error_of(single(module + "def f" + std::to_string(length) + "(): v[0] = 1"));
  };
  CHECK(contains(chain(100, 1), "calls nest more than 64 deep"));
  CHECK(contains(chain(40, 2), "more than 500000 steps"));
}

}  // namespace mote_tests
