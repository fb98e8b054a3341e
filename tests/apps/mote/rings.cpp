#include "applications.hpp"

namespace mote_tests {

/// `a.run` pushes 1, 2, … on the ring `r` and runs `first`; `b.run` runs `second`, and `c.run` runs `third`.
Sources ring_pipeline(const std::string& first, const std::string& second,
                      const std::string& third = "pass") {
  const std::string show = "def show(v: int[3]): printf(\"%d%d%d \", v[0], v[1], v[2])\n";
  return {{"pipeline.py", "[a.run, b.run, c.run]"},
          {"a.py", "r: int ring[3]\nn: int\n" + show + "def more(): r.push(9)\n" +
                       "def late(v: int[3]):\n  more()\n  show(v)\n" +
                       "def run():\n  n += 1\n  r.push(n)\n  " + first + "\n"},
          {"b.py", "include a\ndef run(v: int[3]):\n  " + second + "\n"},
          {"c.py", "include a\ndef run(v: int[3]):\n  " + third + "\n"}};
}

TEST_CASE("mote: a ring that is only read as an array takes no second place") {
  for (const Sources& sources :
       {ring_pipeline("next(r)", "show(v)"), ring_pipeline("next(r)", "next(v)", "show(v)"),
        ring_pipeline("show(r)", "pass"),
        ring_pipeline("if n > 0:\n    next(r)\n    return\n  more()", "show(v)")}) {
    CHECK(compile(sources).memory.bytes == 12);
    CHECK(run(sources, 5) == "001 012 123 234 345 ");
  }
}

TEST_CASE("mote: a ring passed as an array behaves as a copy") {
  for (const Sources& sources :
       {ring_pipeline("next(r)\n  more()", "show(v)"), ring_pipeline("next(r)", "more()\n  show(v)"),
        ring_pipeline("next(r)", "next(v)", "more()\n  show(v)"), ring_pipeline("late(r)", "pass"),
        ring_pipeline("for i in range(2):\n    if i == 1: more()\n    if i == 0: next(r)", "show(v)")}) {
    CHECK(run(sources, 3) == "001 192 293 ");
  }
  for (const char* write : {"v = 0", "memset(v, 0, 12)", "memset(&v[2], 0, 4)"})
    CHECK(run(ring_pipeline("next(r)", std::string("show(v)\n  ") + write), 3) == "001 012 123 ");
}

TEST_CASE("mote: a ring of rows is put in order by rows, unless one of them is in use") {
  const auto pipeline = [](const std::string& row) {
    return Sources{{"pipeline.py", "[a.run, a.show]"},
                   {"a.py",
                    "r: float ring[3][2]\nn: int\n"
                    "def run():\n  n += 1\n  r.push([n, -n])\n  next(" +
                        row +
                        ", r)\n"
                        "def show(row: float[2], m: float[3][2]):\n"
                        "  printf(\"%d %d %d|\", row[0], m[0][0], m[2][1])\n"}};
  };
  CHECK(compile(pipeline("[0, 0]")).memory.bytes == 24 + 8);  // the ring, and the row that is pushed
  CHECK(run(pipeline("[0, 0]"), 4) == "0 0 -1|0 0 -2|0 1 -3|0 2 -4|");
  CHECK(run(pipeline("r[2]"), 4) == "1 0 -1|2 0 -2|3 1 -3|4 2 -4|");
}

}  // namespace mote_tests
