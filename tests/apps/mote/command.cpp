#include "applications.hpp"

namespace mote_tests {

using hoist::support::read_bytes;
using hoist::test::run_hoist;

TEST_CASE("hoist mote: reports, draws, traces and refuses") {
  const hoist::test::TemporaryDirectory folder;
  folder.write("app/pipeline.py", "\xEF\xBB\xBF[a.run]\r\n");
  folder.write("app/a.py",
               "def run():\r\n  x: float[10]\r\n  y: float[20]\r\n  z: float[20]\r\n  x = 1\r\n  y = "
               "x[0]\r\n  y[0] = x * (x + x)\r\n  printf(\"%g\", y[0])\r\n  z = 0\r\n");
  const auto mote = [&](std::vector<std::string> arguments) {
    arguments.insert(arguments.begin(), {"mote", "app", "-o", "out.c"});
    return run_hoist(arguments, "", folder.path());
  };

  const auto done =
      mote({"--passes", "2", "--ram", "120", "--report", "--map", "map.svg", "--trace", "t.jsonl"});
  CHECK(done.status == 0);
  CHECK(done.out.starts_with(
      "with sharing:    120 bytes\nwithout sharing: 200 bytes\nlower bound:     120 bytes\n"));
  const std::string c_source = read_bytes(folder.file("out.c"));
  CHECK(build_and_run(c_source) == "2020");
  CHECK(contains(read_bytes(folder.file("map.svg")), "<title>a.run.y: float[20], 80 bytes at "));
  CHECK(contains(run_hoist({"trace", "stats", folder.file("t.jsonl")}).out, "fuseElementwise"));

  const auto refused = mote({"--ram", "119"});
  CHECK(refused.status == 1);
  CHECK(contains(refused.err, "a.py:6:3: error: the arrays do not fit in 119 bytes: they need 120 bytes"));
  CHECK(contains(refused.err, "a.run.x takes 40 bytes"));
  CHECK(contains(refused.err, "a.run.y takes 80 bytes"));
  CHECK_FALSE(contains(refused.err, "a.run.z"));

  CHECK(mote({"--fuel", "1"}).status == 3);
  folder.write("app/a.py", "def run():\npass\n");
  CHECK(mote({}).status == 2);
  CHECK(run_hoist({"mote", folder.file("absent")}).status == 2);
  CHECK(read_bytes(folder.file("out.c")) == c_source);
}

TEST_CASE("hoist mote: a trace keeps the parentheses that matter") {
  const hoist::test::TemporaryDirectory folder;
  folder.write("pipeline.py", "[a.run]");
  folder.write("a.py", "v: int[2]\nw: int[2]\ndef run():\n  v = (v | w) & w\n");
  REQUIRE(run_hoist({"mote", ".", "--trace", "t.jsonl"}, "", folder.path()).status == 0);
  CHECK(contains(run_hoist({"trace", "show", folder.file("t.jsonl")}).out, "v = (v | w) & w"));
}

}  // namespace mote_tests
