#include "programs.hpp"

using namespace programs;
using hoist::term::parse;
using hoist::test::contains;

namespace {

/// The interpreter would take long over a large product, so it gives one row, and a plain loop the rest.
std::vector<double> expected_product(const std::vector<Input>& inputs) {
  const hoist::lower::Tensor& a = inputs[0].tensor;
  const hoist::lower::Tensor& b = inputs[1].tensor;
  if (a.values.size() < 1000) return interpreted(example("matmul"), inputs);
  const auto inner = static_cast<std::size_t>(a.shape[1]);
  const auto columns = static_cast<std::size_t>(b.shape[1]);
  std::vector<double> product(static_cast<std::size_t>(a.shape[0]) * columns);
  for (std::size_t at = 0; at < product.size(); ++at) {
    for (std::size_t k = 0; k < inner; ++k)
      product[at] += a.values[at / columns * inner + k] * b.values[k * columns + at % columns];
  }
  const Input last_row{"a", {{1, a.shape[1]}, {a.values.end() - a.shape[1], a.values.end()}}};
  CHECK(interpreted(example("matmul"), {last_row, inputs[1]}) ==
        std::vector(product.end() - b.shape[1], product.end()));
  return product;
}

std::string filter(const std::string& pipeline) { return "fun (image : [H][W]f32) => image |> " + pipeline; }

}  // namespace

TEST_CASE("every schedule of the product is right at sizes that no tile divides") {
  std::vector<std::pair<std::vector<Input>, std::vector<double>>> trials;
  for (const Shape& size : {Shape{1, 1, 1}, {7, 13, 5}, {127, 255, 129}, {1060, 2, 65}}) {
    const std::vector<Input> inputs = {random_input({size[0], size[1]}), random_input({size[1], size[2]})};
    trials.emplace_back(inputs, expected_product(inputs));
  }
  trials.push_back({{random_input({2, 0}), random_input({0, 1})}, {0, 0}});
  for (const std::string schedule : {"baseline", "blocking", "vectorized", "loopPermutation", "arrayPacking",
                                     "cacheBlocks", "parallel", "gemm", "registerTiled(6, 16, 176)"}) {
    CAPTURE(schedule);
    const auto executable = checked(lowered(schedule, example("matmul")));
    for (const auto& trial : trials) CHECK(executable.run(trial.first).values == trial.second);
  }
}

TEST_CASE("the schedules take literal sizes, doubles, and a product spelt with dot") {
  const std::string product = " => map(fun row => map(dot(row), transpose(b)), a)";
  check_agreement("parallel", parse("fun (a : [33][8]f32) (b : [8][64]f32)" + product), {{{33, 8}, {8, 64}}});
  check_agreement("registerTiled(6, 12, 2)", parse("fun (a : [13][3]f64) (b : [3][25]f64)" + product),
                  {{{13, 3}, {3, 25}}});
}

TEST_CASE("narrower vectors give the same results") {
  const std::vector<Input> image = {random_input({3, 50})};
  hoist::lower::Function function = lowered("separable", example("binomial"));
  function.vector_bits = 256;
  CHECK_FALSE(contains(hoist::lower::generate_c(function), "floatx16"));
  CHECK(are_close(checked(function).run(image).values, interpreted(example("binomial"), image)));
}

TEST_CASE("the paper's strategy is the schedule 'blocking'") {
  CHECK(rewritten("topdown(tile(32, 32)) ; topdown(isReduce ; split(4)) ; topdown(reorder(1, 2, 5, 6, 3, 4))",
                  example("matmul")) == rewritten("blocking", example("matmul")));
}

TEST_CASE("gemm has vectors, threads and packed panels, and no subscript of its inner loop divides") {
  const std::string code = hoist::lower::generate_c(lowered("gemm", example("matmul")));
  CHECK(contains(code, "#pragma omp for collapse(2)"));
  CHECK(count_of(code, "= hoist_allocate(K * 256)") == 1);
  CHECK(count_of(code, " = hoist_fma_floatx16(a[") == 3 * 24);
  CHECK_FALSE(contains(code, " % "));
}

TEST_CASE("tiles have any number of dimensions, and loops any order") {
  const Term cube = parse("fun (x : [A][B][C]f32) => map(map(map(fun v => v * v + 1)), x)");
  check_agreement("topdown(tile(2, 3, 4)) ; reorder(3, 1, 2, 6, 5, 4)", cube, {{{1, 1, 1}}, {{5, 7, 9}}});
  check_agreement("topdown(tile(2, 3)) ; reorder(5, 1, 2, 3, 4) ; reorder(2, 3, 1, 5, 4)", example("matmul"),
                  {{{5, 4}, {4, 7}}});
}

TEST_CASE("a loop of 100 split by 48 and then by 32 visits each point once") {
  const std::string code = c_text("split(48) ; loop(2, split(32))", "fun (x : [100]f32) => map(exp, x)");
  const hoist::test::TemporaryDirectory folder;
  folder.write("kernel.c", code);
  const std::string counting = folder.write("main.c", R"(#include <math.h>
static int visits[100];
#define expf(x) (float)++visits[(int)(x)]
#include "kernel.c"
int main(void) {
  float x[100], out[100];
  for (int i = 0; i < 100; i++) x[i] = (float)i;
  kernel(out, x);
  for (int i = 0; i < 100; i++) if (visits[i] != 1 || out[i] != 1) return 1;
})");
  REQUIRE(hoist::support::run_process({"cc", counting, "-o", folder.file("main")}).succeeded());
  CHECK(hoist::support::run_process({folder.file("main")}).succeeded());
}

TEST_CASE("loops with a dependence are neither tiled nor exchanged") {
  // A[i][j] = A[i + 1][j - 1], one element at a time.
  const Term sweep = parse(R"(ifold(fun before i => ifold(fun a j =>
      build(5, fun y => build(5, fun x => if(and(y == i, x == j + 1), get(j, get(i + 1, a)), get(x, get(y, a))))),
    before, 4), build(5, fun i => build(5, fun j => 5 * i + j)), 4))");
  for (const char* strategy : {"reorder(2, 1)", "tile(2, 2)", "reorder(1, 3, 2)",
                               "split(2) ; loop(3, split(2)) ; reorder(1, 3, 2, 4)"}) {
    CAPTURE(strategy);
    CHECK(library().strategy(strategy)(sweep).failed());
  }
  CHECK(contains(library().strategy("reorder(2, 1)")(sweep).failure().message(), "cannot be exchanged"));
  CHECK(interpreted(sweep, {}).at(3) == 7);
  CHECK(checked(lowered("topdown(tile(2, 2))", sweep)).run({}).values == interpreted(sweep, {}));
}

TEST_CASE("a separated convolution is right at any size") {
  const std::vector<std::vector<Shape>> sizes = {{{1, 1}}, {{7, 13}}, {{3, 16}}, {{6, 67}}};
  check_agreement("separable", example("sobel"), sizes);
  check_agreement("separable", example("binomial"), sizes);
  check_agreement("topdown(separateDot)", example("sobel"), sizes);
  check_agreement("rotated", example("binomial"), sizes);
}

TEST_CASE("separable takes a convolution however it is spelt") {
  const std::string sobel = "[[-1, 0, 1], [-2, 0, 2], [-1, 0, 1]]";
  const std::string windows = "pad2D(1) |> slide2D(3, 1) |> ";
  const std::string weighted = "fun w => dot(join(" + sobel + "), join(w))";
  const std::string wanted = c_text("separable", filter(windows + "map2D(" + weighted + ")"));
  CHECK(count_of(wanted, "__builtin_shufflevector") == 2 * 2);  // in the interior, and at the edge
  for (const std::string& program : {
           filter("pad2D(1, 1) |> slide2D(3)(1) |> map(map(" + weighted + "))"),
           filter(
               "map(pad(1, 1)) |> pad(1, 1) |> map(slide(3, 1)) |> slide(3, 1) |> map(transpose) |> map2D(" +
               weighted + ")"),
           filter(
               "pad(1, 1) |> map(pad(1, 1)) |> map(slide(3, 1)) |> slide(3, 1) |> map(transpose) |> map2D(" +
               weighted + ")"),
           filter(windows + "map2D(fun w => dot(join(w), [-1, 0, 1, -2, 0, 2, -1, 0, 1]))"),
           filter(windows + "map2D(fun w => dot(join(" + sobel + "))(join(w)))"),
           filter(windows + "map2D(join) |> map2D(dot(join(" + sobel + ")))"),
           filter(windows + "map2D(fun w => zip(join(w), join(" + sobel +
                  ")) |> map(fun p => fst(p) * snd(p)) |> reduce(add, 0.0))"),
           filter(windows + "map2D(fun w => sum(map(fun p => dot(fst(p), snd(p)), zip(" + sobel + ", w))))"),
           "let dot = fun a b => reduce(add, 0.0, map(fun p => fst(p) * snd(p), zip(a, b))) in " +
               filter(windows + "map2D(" + weighted + ")"),
           "(fun (k : [3][3]f32) => " +
               filter(windows + "map2D(fun w => dot(join(k), join(w))))(" + sobel + ")"),
       }) {
    CAPTURE(program);
    CHECK(count_of(c_text("separable", program), "__builtin_shufflevector") == 2 * 2);
    const std::vector<Input> image = {random_input({2, 3})};
    CHECK(interpreted(rewritten("separable", parse(program)), image) == interpreted(example("sobel"), image));
  }
}

TEST_CASE("separable takes other borders, shapes and uses of the window") {
  std::string wide = "[1.0";
  for (int weight = 2; weight <= 19; ++weight) wide += ", " + std::to_string(weight) + " / 7.0";
  check_agreement("separable",
                  parse(filter("slide2D(1, 1, 19, 1) |> map2D(fun w => abs(dot(" + wide + "], join(w))))")),
                  {{{2, 19}}, {{1, 70}}});
  check_agreement("separable", parse(filter(R"(pad2D(1) |> slide2D(3, 1) |> map2D(fun w =>
      let x = dot(join([[-1, 0, 1], [-2, 0, 2], [-1, 0, 1]]), join(w)) in
      let y = dot(join([[-1, -2, -1], [0, 0, 0], [1, 2, 1]]), join(w)) in sqrt(x * x + y * y)))")),
                  {{{3, 40}}});
  check_agreement("separable",
                  parse(filter("slide2D(3, 2) |> map2D(fun w => dot([1, 2, 1, 2, 4, 2, 1, 2, 1], join(w)))")),
                  {{{5, 41}}});
  check_agreement("separable",
                  parse(filter("pad2D(1) |> slide2D(3, 1) |> map2D(fun w => sum(join(w)) / 9.0)")),
                  {{{3, 20}}});
}

TEST_CASE("a box filter over ones that are padded with 1 gives 9 everywhere") {
  const Term box =
      parse(filter("padConst2D(1, 1.0) |> slide2D(3, 1) |> map2D(fun w => dot(join([[1, 1, 1], [1, 1, 1], "
                   "[1, 1, 1]]), join(w)))"));
  const std::vector<Input> ones = {{"ones", {{4, 50}, std::vector<double>(200, 1.0)}}};
  CHECK(checked(lowered("separable", box)).run(ones).values == std::vector<double>(200, 9.0));
}

TEST_CASE("separable says why it fails") {
  const auto reason = [](const std::string& program) {
    return library().strategy("separable")(parse(program)).failure().message();
  };
  const std::string windows = "pad2D(1) |> slide2D(3, 1) |> map2D(fun w => dot(join(";
  CHECK(contains(reason(filter(windows + "[[0, 1, 0], [1, -4, 1], [0, 1, 0]]), join(w)))")),
                 "the kernel has rank 2"));
  CHECK(contains(reason("fun (k : [3][3]f32) => " + filter(windows + "k), join(w)))")),
                 "weights are not known"));
}
