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
