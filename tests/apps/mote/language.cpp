#include "applications.hpp"

namespace mote_tests {

TEST_CASE("mote: statements and scalar operators") {
  CHECK(run(single(R"py(
"""A docstring,
on two lines."""
N: const int = 2 ** 3 - 0b11
MASK: const uint32_t = 0x7FFFFFF0
calls: int
@effects { touch(&x) := write[all] x; }
def count(by: int, unused: float) -> boolean:
    calls += by
    return calls > 2

def sign(x: double) -> int:
    if x < 0: return -1
    elif x == 0:
        return 0
    else:
        return 1

@flow
def run():
    total: long = 0; idle: int
    for i in range(10, 0, -3):
        if i == 7 or not i:
            continue
        total = total * 10 +
            i
    end: int = 3
    for i in range(end):
        end = 0
        total -= 1
    while (!count(1, 0.5) && true)
        pass
    while True:
        if False and count(100, 0): break
        if calls or count(100, 0): break
    printf("%d %d %d %d\n", total, calls, N, sign(-2) + sign(0) + 3 * sign(1e-9))
    minus: int = -1
    printf("%d %x %d %d\n", minus < MASK, MASK >> 4, -7 / 2, -2 ** 2)
    printf("%.2f %.2f %c %lld %*d%%\n", 7.5 % 2, minus ** 2, 'a' + 1, 1 << 40, 3, min(abs(minus), 4))
)py")) == "1038 3 5 2\n1 7ffffff -3 -4\n1.50 1.00 b 1099511627776   1%\n");
}

TEST_CASE("mote: array operators, fused or not, and operands that the assignment overwrites") {
  const Sources sources = single(R"py(
w: float[2][2] = {1, 2, 3, 4}
wide: const int8_t[2, 3] = [[1, 0, -1], [2, 100, 100]]
v: float[2]
picks: int

def show(x: float[2]):
    printf("%g %g\n", x[0], x[1])

def multiply(out: float[2], by: float[2]):
    out = w * by

def pick() -> int:
    picks += 1
    return picks % 2

def run():
    v = [1, 2]
    v = v * w + [10, 20]
    show(v)
    multiply(v, v)
    show(v)
    v = v - v[0]
    show(v)
    v = 1
    v = v / sum(v)
    show(-v (*) [2, v[0] * 8])
    w = transpose(w)
    show(w[0])
    w = w * w
    show(w[1])
    w[pick()] += w[0]
    show(w[1])
    printf("%d %d %d\n", picks, wide[1] * wide[1], sum(transpose(wide) * wide))
    printf("%g %d %d %g\n", (v * wide)[1], argmax(wide[1]), min(wide), max(w * (v + v)))
    while v * v < 50:
        v *= 2
    show(max(v, [0, 9]) + (v > 7))
    printf("%d\n", len(wide[0]) + (sum(v) if picks > 1 else pick()))
)py");
  const std::string expected =
      "17 30\n77 171\n0 94\n-1 -2\n1 3\n10 22\n17 37\n1 20004 40804\n50 1 -1 54\n9 10\n3\n";
  CHECK(run(sources) == expected);
  CHECK(build_and_run(compile(sources, {.passes = 1, .fuse = false}).c_source) == expected);
}

TEST_CASE("mote: a ring reads from oldest to newest, wherever it goes") {
  CHECK(run({{"pipeline.py", "[a.run, b.run]"},
             {"a.py", R"py(
r: int ring[3]
pairs: int ring[2][2]
n: int
def add(to: int ring[3], value: int):
    push(to, value)
def run():
    n += 1
    add(r, n)
    pairs.push([n, -n])
    if n > 3:
        next(r, r, pairs[0])
)py"},
             {"b.py", R"py(
def run(same: int ring[3], copy: int[3], pair: int[2]):
    printf("%d %d %d %d\n", same[0], copy[2], same * [100, 10, 1], pair[1])
    same[1] = 0
)py"}},
            5) == "2 4 234 -3\n0 5 45 -4\n");
}

TEST_CASE("mote: a counter is wide enough for an unsigned bound") {
  CHECK(run(single(R"py(
n: uint32_t = 3000000000
size: size_t
def run():
    size = n
    for i in range(n - 2, n): printf("%u ", i)
    for i in range(size):
        printf("%u", i)
        break
)py")) == "2999999998 2999999999 0");
}

TEST_CASE("mote: next stores and selects, and branches join again") {
  const Sources sources = {{"pipeline.py", "[a, [b.left], [b.right, b.log], b.log]"},
                           {"a.py", R"py(
n: int
v: int[1]
@flow
def run():
    n += 1
    v = n
    if n == 1:
        next(v)
    elif n == 2:
        next(v)
        next(n, to=b.right)
    elif n == 3:
        next(0, to=b.log)
    v = v * 10
    printf("a")
)py"},
                           {"b.py", R"py(
def left(v: int[1]):
    next(v[0])
def right(n: int):
    next(n + 100)
def log(n: int):
    printf(" %d", n)
    next(n + 1)
)py"}};
  CHECK(run(sources, 4) == "a 10a 102 103a 0a");
}

TEST_CASE("mote: modules, their inits, and calls into C") {
  const Sources sources = {
      {"pipeline.py", "[a.run]"},
      {"config.json", R"({"codegen": {"stdincludes": ["limits.h"], "pathincludes": ["device.h"]}})"},
      {"device.h",
       "typedef struct { int gain; struct { float x; } axis; } Device;\n"
       "static int a_total = 5;\n"
       "static void start(Device* device) { device->gain = a_total; device->axis.x = 0.5f; }\n"
       "static float corner(float (*m)[2], const float* row) { return m[1][1] + row[0]; }\n"},
      {"shapes.py", "N: const int = 2\ndef init():\n    printf(\"shapes \")\n"},
      {"tools.py",
       "include shapes\nscale: float = sqrt(N * 8)\ndef init():\n    printf(\"tools \")\ndef twice(x: int) "
       "-> int:\n    return 2 * x\n"},
      {"a.py", R"py(
import tools;
include shapes
device: Device
total: int = CHAR_BIT
m: float[N][N]
def init():
    start(&device)
def run():
    double: int = tools.twice(device.gain)
    loop: Device
    m = tools.scale * device.axis.x
    printf("%d %d %d %g */ ??/ \"\n", double, total, loop.gain, corner(m, m[0] + 1))
)py"}};
  CHECK(run(sources) == "shapes tools 10 8 0 5 */ ?\?/ \"\n");
}

TEST_CASE("mote: @address puts a variable outside the arena, and main is optional") {
  const Compilation result =
      compile(single("@address(0x40020000)\nport: uint32_t[4]\n@address(0x40021000)\nflag: uint8_t\n"
                     "def run():\n    port[1] = flag\n    flag |= 2\n"),
              {.with_main = false});
  CHECK(result.memory.bytes == 0);
  CHECK(contains(result.c_source, "py_a_port = (volatile uint32_t*)0x40020000u;"));
  CHECK(build_and_run(result.c_source + "int main(void) { setup(); return puts(\"mine\") < 0; }\n") ==
        "mine\n");
}

TEST_CASE("mote: constants are folded in their own types") {
  CHECK(run(single(R"py(
def run():
    printf("%llu %u %u %u\n", uint64_t(2) ** 63, 3u ** 50, 2u ** 64, 1u << 63)
    printf("%d %d %d\n", 1 ** 100, (-1) ** 65, 0 ** 64)
    printf("%llx %llx\n", max(1, 0xffffffffffffffff), min(1, 0xffffffffffffffff))
    printf("%.10f %d\n", double(0.1f), 0.1f == float(0.1))
)py")) == "9223372036854775808 3500008393 0 0\n1 -1 0\nffffffffffffffff 1\n0.1000000015 1\n");
}

TEST_CASE("mote: 'if … else' chooses between structs and functions of C") {
  Sources sources = single(R"py(
first: boolean = True
def one() -> Point:
    return ONE
def run():
    two: Point = TWO
    chosen: Point = one() if first else two
    printf("%d %d %d", chosen.x, (ONE if first else TWO).x, (twice if first else abs)(-3))
)py");
  sources["config.json"] = R"({"includes": ["point.h"]})";
  sources["point.h"] =
      "typedef struct { int x; } Point;\nstatic Point ONE = {1}, TWO = {2};\n"
      "static int twice(int x) { return 2 * x; }\n";
  CHECK(run(sources) == "1 1 -6");
}

TEST_CASE("mote: a loop ends even if its last step leaves the range of int") {
  CHECK(run(single(R"py(
def run():
    for i in range(2147483640, 2147483647, 5): printf("%d ", i)
    for i in range(-2147483640, -2147483647, -5): printf("%d ", i)
)py")) == "2147483640 2147483645 -2147483640 -2147483645 ");
}

}  // namespace mote_tests
