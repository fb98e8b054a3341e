#include <filesystem>

#include "programs.hpp"

using hoist::test::contains;
using hoist::test::run_hoist;
using hoist::test::source_path;

TEST_CASE("hoist eval prints a value, or an error with its place") {
  CHECK(run_hoist({"eval", "-e", "dot([1, 2], [3, 4])"}).out == "11\n");
  const auto wrong = run_hoist({"eval", "-"}, "let a = [1, 2] in\n  zip(a, [3])");
  CHECK(wrong.status == 2);
  CHECK(contains(wrong.err, ":2:3: error: 'zip' needs arrays of one length"));
  CHECK(run_hoist({"eval", "--fuel", "100", "-e", "ifold(add, 0, 1000)"}).status == 3);
}

TEST_CASE("hoist compile writes no file unless all is well") {
  const hoist::test::TemporaryDirectory folder;
  const auto compile = [&](const std::string& strategy, const std::string& program) {
    return run_hoist({"compile", "-s", strategy, "-e", program, "--name", "f", "-o", folder.file("f.c")});
  };
  const auto mismatch = compile("id", "fun (a : [N]f32) (b : [M]f32) => dot(a, b)");
  CHECK(mismatch.status == 2);
  CHECK(contains(mismatch.err, ":1:34: error:"));
  const auto shallow = compile("gemm", "fun (a : [N]f32) => map(neg, a)");
  CHECK(shallow.status == 1);
  CHECK(contains(shallow.err, "too few loops"));
  CHECK(compile("topdown(reorder(1, 1))", "[1]").status == 2);
  CHECK_FALSE(std::filesystem::exists(folder.file("f.c")));

  CHECK(compile("topdown(vectorize(4))", "fun (a : [N]f32) => map(neg, a)").status == 0);
  CHECK(contains(hoist::support::read_bytes(folder.file("f.c")), "hoist_floatx4"));
}

TEST_CASE("hoist compile takes a symbol that the user's rules remove") {
  const hoist::test::TemporaryDirectory folder;
  const std::string pack = folder.write("mine.hoist", "rule twice: twice(?x) => ?x + ?x\n");
  const std::string program = "fun (x : f32) => twice(x)";
  CHECK(
      contains(run_hoist({"compile", "-p", pack, "-s", "topdown(twice)", "-e", program}).out, "x[0] + x[0]"));
  CHECK(contains(run_hoist({"compile", "-e", program}).err, ":1:18: error: unknown name 'twice'"));
}

TEST_CASE("hoist run multiplies data files, and names both shapes of one that does not fit") {
  const hoist::test::TemporaryDirectory folder;
  const std::string program = source_path("examples/arrays/matmul.term");
  const std::string a = folder.write("a.csv", "1,2\n3,4\n");
  const std::string b =
      folder.write("b b.npy", hoist::lower::format_npy({{2, 1}, {0.5, 10}}, hoist::array::Scalar::f64));
  CHECK(run_hoist({"run", "-s", "gemm", program, a, b}).out == "20.5\n41.5\n");
  const auto misfit = run_hoist({"run", program, b, a, "-o", folder.file("c.npy")});
  CHECK(misfit.status == 2);
  CHECK(
      contains(misfit.err,
               "a.csv has the shape [2][2], but the parameter 'b' has type [K][N]f32, which here is [1][2]"));
  CHECK_FALSE(std::filesystem::exists(folder.file("c.npy")));
}

TEST_CASE("hoist run and compile leave their inputs alone") {
  const hoist::test::TemporaryDirectory folder;
  const std::string program = folder.write("p.term", "fun (a : [N]f32) => map(neg, a)");
  const std::string data = folder.write("a.csv", "1\n");
  CHECK(run_hoist({"compile", program, "-o", program}).status == 2);
  CHECK(run_hoist({"compile", program, "--trace-loops", program}).status == 2);
  CHECK(run_hoist({"run", program, data, "-o", data}).status == 2);
  CHECK(run_hoist({"run", program, "-i", data, "--trace", data}).status == 2);
  CHECK(run_hoist({"run", program, data}).out == "-1\n");
}

TEST_CASE("hoist run needs no OpenMP for a sequential program") {
  const hoist::test::TemporaryDirectory folder;
  const std::string compiler =
      folder.write("cc", "for word; do [ \"$word\" != -fopenmp ] || exit 1; done; exec cc \"$@\"");
  const auto result = hoist::support::run_process(
      {hoist::test::command_path(), "run", "-e", "fun (a : [N]f32) => map(neg, a)", "-i", "-"},
      {.input = "1\n", .environment = {"CC=sh " + compiler}});
  CHECK(result.out == "-1\n");
}

TEST_CASE("hoist run takes an image through PNG and back") {
  const hoist::test::TemporaryDirectory folder;
  const std::string invert = "fun (image : [H][W]f32) => map2D(fun x => 255 - x, image)";
  const std::string grey = folder.write("in.pgm", "P2 3 1 255 0 7 200");
  REQUIRE(run_hoist({"run", "-e", invert, "-i", grey, "-o", folder.file("out.png")}).succeeded());
  CHECK(run_hoist({"run", "-e", invert, "-i", folder.file("out.png")}).out == "0,7,200\n");
  const std::string torn =
      folder.write("torn.png", hoist::support::read_bytes(folder.file("out.png")).substr(0, 60));
  CHECK(contains(run_hoist({"run", "-e", invert, "-i", torn}).err, "damaged"));
}

TEST_CASE("hoist run reads a PNG's samples as they are, whatever its gamma and alpha") {
  // Two pixels of 16 bits with a gamma of 1 / 2.2: one is half transparent, and the other wholly.
  const std::string bytes(
      "\x89\x50\x4e\x47\x0d\x0a\x1a\x0a\x00\x00\x00\x0d\x49\x48\x44\x52\x00\x00\x00\x02\x00\x00\x00\x01"
      "\x10\x04\x00\x00\x00\x0e\xbb\x6b\x42\x00\x00\x00\x04\x67\x41\x4d\x41\x00\x00\xb1\x8f\x0b\xfc\x61"
      "\x05\x00\x00\x00\x11\x49\x44\x41\x54\x78\x9c\x63\x60\x7e\xd1\xc0\x50\x6a\xc0\xc0\x00\x00\x0b\xdd"
      "\x02\x11\xdb\xe0\xec\x34\x00\x00\x00\x00\x49\x45\x4e\x44\xae\x42\x60\x82",
      90);
  const hoist::test::TemporaryDirectory folder;
  CHECK(run_hoist({"run", "-e", "fun (a : [H][W]f32) => a", "-i", folder.write("in.png", bytes)}).out ==
        "1000,30000\n");
}
