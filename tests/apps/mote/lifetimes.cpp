#include "applications.hpp"

namespace mote_tests {

/// Whether `v` keeps its contents between passes, if the stage runs `body` and then reads it.
bool is_kept_after(const std::string& body) {
  std::string module =
      "v: int[4]\nm: int[2][4]\nc: int\ndef fill(x: int[4]):\n  x = 1\ndef peek():\n  c = v[3]\ndef run():\n";
  return array_named(compile(single(module + body + "\n  c = sum(v) + v[0] + sum(m)\n")),
                     contains(body, "m[") ? "a.m" : "a.v")
      .kept;
}

TEST_CASE("mote: an array that is all written before it is read is not kept") {
  for (const char* body : {
           "  v = 0",
           "  fill(v)",
           "  for i in range(4): v[i] = i",
           "  for i in range(3, -1, -1): v[i] = i",
           "  v[0] = 1\n  for i in range(1, 4): v[i] = v[i - 1] * 2",
           "  for i in range(2):\n    v[i] = c\n    v[i + 2] = c",
           "  for i in range(4):\n    if c: v[i] = 1\n    else: v[i] = 2",
           "  if c: v = 1\n  else: fill(v)",
           "  if c: return\n  v = 1",
           "  for k in range(3): fill(v)",
           "  while True:\n    fill(v)\n    if c: break",
           "  m[0] = 1\n  m[1] = m[0]",
       }) {
    CHECK_MESSAGE(!is_kept_after(body), std::string(body));
  }
}

TEST_CASE("mote: an array that may show old contents, or that C knows, is kept") {
  for (const char* body : {
           "  v = v + 1",
           "  if c: v = 0",
           "  v[c] = 0",
           "  for i in range(3): v[i] = i",
           "  for i in range(c): v = 0",
           "  for i in range(0, 4, 2): v[i] = i",
           "  for i in range(4): v[i] = v[3]",
           "  for i in range(4):\n    if c: v[i] = 1",
           "  for i in range(4):\n    if c: continue\n    v[i] = 1",
           "  for i in range(4):\n    v[i] = 1\n    if c: break",
           "  for i in range(4):\n    v[i] = 1\n    peek()",
           "  while c: v = 0",
           "  fill(m[0])",
           "  v = 0\n  start_transfer(v)",
           "  v = 0\n  start_transfer(&v[1])",
           "  v = 0\n  start_transfer(uint32_t(v))",
       }) {
    CHECK_MESSAGE(is_kept_after(body), std::string(body));
  }
}

TEST_CASE("mote: an array that is only passed on the path that wrote it is not kept") {
  const Compilation result = compile({{"pipeline.py", "[a.run, [a.left], [a.right], a.last]"}, {"a.py", R"py(
def run():
    x: float[100]
    y: float[100]
    if rand() % 2:
        x = 1
        next(x)
    elif rand() % 2:
        y = 2
        next(y, to=a.right)
def left(v: float[100]):
    next(v)
def right(v: float[100]):
    next(v)
def last(v: float[100]):
    printf("%f", v[0])
)py"}});
  CHECK(result.memory.bytes == 400);
  CHECK(result.memory.unshared_bytes == 800);
}

TEST_CASE("mote: an array that only the setup needs gives its bytes to the stages") {
  const Sources sources = single(R"py(
level: double
def init():
    calibration: double[8]
    calibration = 0.5
    level = calibration * calibration
def run():
    bytes: uint8_t[3]
    words: int16_t[20]
    bytes = 7
    words = bytes[2] * level
    printf("%d\n", sum(words) + bytes[0])
)py");
  CHECK(compile(sources).memory.bytes == 64);
  CHECK(build_and_run(compile(sources, {.passes = 2}).c_source, {"-O2"}) == "287\n287\n");
}

TEST_CASE("mote: fusion needs no temporaries, but a product's reread operand is stored") {
  const std::string head = "a: float[8]\nb: float[8]\nw: float[8][8]\ndef run():\n";
  const auto arrays = [&](const std::string& body, bool fuse = true) {
    return compile(single(head + body), {.fuse = fuse}).memory.arrays.size();
  };
  CHECK(arrays("  a = tanh(w * b + a (*) b * 2)") == 3);
  CHECK(arrays("  a = tanh(w * b + a (*) b * 2)", false) == 7);
  CHECK(arrays("  a = w * (a + b)") == 4);
  CHECK(arrays("  t: float[8] = w * b\n  a = t + 1") == 3);
  CHECK(arrays("  t: float[8] = w * b\n  a = t + t") == 4);
  CHECK(arrays("  t: float[8] = w * b\n  b = 0\n  a = t + 1") == 4);
}

}  // namespace mote_tests
