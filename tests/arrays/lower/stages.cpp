// Pipelines of stencils: their stages fused, in lines and in strips.

#include <array>

#include <hoist/support/diagnostic.hpp>

#include "programs.hpp"

namespace stages_test {
namespace {

using namespace programs;
using hoist::term::parse;
using hoist::test::contains;

/// Each `$` is an earlier stage, and each `#` a small number. No stage is cheap enough to be computed again.
constexpr std::array stage_forms = {
    "map(sum, slide(# + 1, 1, $))",
    "map(reduce(sub, 1), slide(# + 1, # + 1, pad(#, #, $)))",
    "map(reduce(sub, 1), slide(2, 1, pad(4 * #, 4 * #, $)))",
    "map(reduce(sub, 1), slide(# + 1, 1, padConst(#, #, 7, $)))",
    "map(fun x => x * 3 - 1, drop(#, pad(#, #, $)))",
    "map(fun p => fst(p) * 2 - snd(p), zip(take(9, $), take(9, pad(#, #, $))))",
    "(let t = $ in build(length(t), fun i => 2 * get(max(i - #, 0), t) - get(min(i + #, length(t) - 1), t)))",
    "(let t = $ in build(length(t) - 2, fun i => sum(build(3, fun k => k * get(i + 2 - k, t))) - get(i, t)))",
    "(let t = $ in build(length(t), fun i => if(i > 1, get(i - 2, t), 0) - get(i, t)))",
    "(let t = $ in map(fun x => x * 2 - get(0, t), t))",
};

class RandomPipelines {
 public:
  const std::vector<Input> inputs = {random_input({23})};

  Term next(bool is_symbolic) {
    std::string text = is_symbolic ? "fun (s0 : [N]f64) => " : "fun (s0 : [23]f64) => ";
    for (std::size_t stages = 1;;) {
      std::string stage = stage_forms[generator_() % stage_forms.size()];
      for (std::size_t hole = 0; (hole = stage.find_first_of("$#")) != std::string::npos;) {
        const std::size_t source = generator_() % 3 == 0 ? generator_() % stages : stages - 1;
        stage.replace(hole, 1,
                      stage[hole] == '$' ? "s" + std::to_string(source) : std::to_string(generator_() % 4));
      }
      if (!fits(parse(text + stage))) continue;
      if (stages == 4) return parse(text + stage);
      text += "let s" + std::to_string(stages++) + " = " + stage + " in ";
    }
  }

 private:
  [[nodiscard]] bool fits(const Term& program) const {
    try {
      const hoist::array::Signature signature = hoist::array::infer(program);
      return signature.result.count().evaluate(hoist::lower::match_inputs(signature, inputs)) > 3;
    } catch (const hoist::support::InputError&) {
      return false;
    }
  }

  std::mt19937 generator_{5};  // NOLINT(cert-msc32-c,cert-msc51-cpp): the tests are seeded
};

constexpr const char* image = "fun (a : [H][W]f32) => ";

}  // namespace

TEST_CASE("stages: strips keep the value of random pipelines, and read only the rows that they have") {
  RandomPipelines random;
  int in_strips = 0;
  for (int count = 0; count < 90; ++count) {
    const Term program = random.next(count % 2 == 0);
    CAPTURE(program);
    const std::vector<double> expected = interpreted(program, random.inputs);
    const Term fused = rewritten("asLoops ; fuseStages ; lineBuffers", program);
    REQUIRE(interpreted(fused, random.inputs) == expected);
    const auto result =
        library().strategy("body(computeInStrips(" + std::to_string(2 + count % 3) + "))")(fused);
    if (!result) continue;
    REQUIRE(interpreted(*result, random.inputs) == expected);
    ++in_strips;
  }
  CHECK(in_strips > 30);
}

TEST_CASE("stages: auto keeps only a strip of each stage of a pipeline that branches") {
  const Term program =
      parse(std::string(image) +
            "let box = fun b => map2D(fun w => sum(join(w)), slide2D(3, pad2D(1, b))) in "
            "let smooth = box(a) in let wide = box(smooth) in let deep = box(wide) in "
            "build(H, fun y => build(W, fun x => get(x, get(y, smooth)) - get(x, get(y, deep))))");
  const std::string source = hoist::lower::generate_c(lowered("auto", program));
  CHECK(contains(source, "hoist_thread_arena"));
  CHECK_FALSE(contains(source, "H * W"));
  check_agreement("auto", program, {{{1, 1}}, {{14, 3}}, {{27, 18}}});
}

TEST_CASE("stages: auto separates a kernel of rank one, however it is written, and no other") {
  const std::string windows = std::string(image) + "slide2D(5, pad2D(2, a)) |> map2D(fun w => ";
  const auto has_line = [&](const std::string& element) {
    return contains(hoist::term::print(rewritten("auto", parse(windows + element + ")"))), "let line");
  };
  CHECK(has_line("sum(join(w)) / 25.0"));
  CHECK(has_line("dot(join(w), build(25, fun k => (k / 5 + 1) * (k % 5 - 2)))"));
  CHECK_FALSE(has_line("dot(join(w), build(25, fun k => k))"));
  check_agreement("auto", parse(windows + "dot(join(w), build(25, fun k => (k / 5 + 1) * (k % 5 - 2))))"),
                  {{{1, 1}}, {{3, 37}}});
}

TEST_CASE("stages: a convolution layer is a product over a padded copy") {
  const Term program = parse(
      "fun (a : [4][7][8]f32) (w : [3][3][8][5]f32) => slide2D(3, padConst2D(1, 0.0, a))"
      " |> map2D(fun window => map(dot(join(join(window))), transpose(join(join(w)))))");
  CHECK(contains(hoist::term::print(rewritten("auto", program)), "let padded"));
  check_agreement("auto", program, {{{4, 7, 8}, {3, 3, 8, 5}}});
}

}  // namespace stages_test
