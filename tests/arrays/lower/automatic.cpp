// The target, the strategy `auto`, and `hoist tune`.

#include <hoist/array/target.hpp>
#include <hoist/support/diagnostic.hpp>

#include "programs.hpp"

using namespace programs;
using hoist::array::Target;
using hoist::term::parse;
using hoist::test::contains;
using hoist::test::run_hoist;

TEST_CASE("auto: a target is a name and values") {
  CHECK(Target::parse("avx2,l2=2M,threads=8").to_string() ==
        "vectorBits=256,registers=16,l1=32768,l2=2097152,l3=8388608,threads=8");
  CHECK(Target::parse(Target::native().to_string()).to_string() == Target::native().to_string());
  for (const char* wrong :
       {"avx3", "l2=", "l2=0", "l2=1G", "l4=1", "vectorBits=64", "threads=2,avx2", ",", "l1=99999999999"})
    CHECK_THROWS_AS((void)Target::parse(wrong), hoist::support::InputError);
}

TEST_CASE("auto: strategies read the target") {
  const auto compiled = [](const std::string& target, const std::string& scalar) {
    return run_hoist({"compile", "--target", target, "-s", "topdown(forTarget(vectorize(lanes)))", "-e",
                      "fun (a : [N]" + scalar + ") => map(neg, a)"})
        .out;
  };
  CHECK(contains(compiled("sse", "f32"), "io * 4]"));
  CHECK(contains(compiled("avx512", "f32"), "io * 16]"));
  CHECK(contains(compiled("avx512", "f64"), "io * 8]"));
}

TEST_CASE("auto: gemm takes products however they are written, and blocks a deep one") {
  const std::string start = "fun (a : [M][K]f32) (b : [K][N]f32) => ";
  const std::string scaled =
      start + "map(fun r => map(fun c => max(2.0 * dot(c, r), -3.0), transpose(b)), a)";
  // With so small a cache, a block is 16 deep and 64 wide.
  const hoist::pack::Library small = library_for("avx2,l2=8K");
  const auto executable =
      checked(hoist::lower::to_loops(*small.strategy("gemm ; lowerToC")(parse(scaled)), "kernel"));
  for (const Shape& size : {Shape{7, 24, 17}, {7, 24, 90}, {7, 25, 83}, {2, 48, 70}}) {
    const std::vector<Input> inputs = {random_input({size[0], size[1]}), random_input({size[1], size[2]})};
    CHECK(executable.run(inputs).values == interpreted(parse(scaled), inputs));
  }
  CHECK(rewritten("gemm", parse(start + "matmul(a, b)")) ==
        rewritten("gemm", parse(start + "map(fun r => map(fun c => dot(r, c), transpose(b)), a)")));
}

TEST_CASE("auto: a strategy that finds no map says what to write") {
  CHECK(contains(library().strategy("tile(32, 32)")(example("matmul")).failure().message(), "write topdown"));
  const Term turned = parse("fun (a : [M][N]f32) => transpose(a)");
  CHECK(contains(library().strategy("topdown(tile(32, 32))")(turned).failure().message(), "asLoops"));
  check_agreement("asLoops ; topdown(tile(4, 4))", turned, {{{5, 9}}});
}

TEST_CASE("auto: each kind of nest gets its schedule, and agrees with the interpreter") {
  const std::pair<const char*, const char*> kinds[] = {
      {"map(fun r => map(fun c => dot(r, c), transpose(a)), transpose(a))", "hoist_thread_arena"},
      {"map(fun r => let e = map(fun c => dot(r, c), a) in let t = sum(map(abs, e)) in map(fun x => x - t, "
       "e), a)",
       "hoist_thread_arena"},
      {"map(fun r => reduce(max, -inf, r) + dot(r, v), a)", "parts"},
      {"map(fun c => sum(c) + sum(v), transpose(a))", "sums"},
      {"transpose(a)", "io2 * 16"},
      {"a |> padConst2D(2, 0.0) |> slide2D(5, 1) |> map2D(fun w => sum(join(w)))", "hoist_floatx8"},
      {"a |> pad2D(2) |> slide2D(5, 1) |> map2D(fun w => dot(join(w), take(25, v)))", "hoist_load_clamped"},
      {"map(fun r => sum(take(20, r)), a)", "across"},
      {"map(fun r => map(map(neg), split(3, take(ceilDiv(N, 6) * 3, pad(0, 3, r)))), a)", "hoist_floatx8"},
  };
  const hoist::pack::Library packs = library_for("avx2");
  const std::vector<Input> inputs = {random_input({7, 37}), random_input({37})};
  for (const auto& kind : kinds) {
    const Term program = parse(std::string("fun (a : [M][N]f32) (v : [N]f32) => ") + kind.first);
    CAPTURE(program);
    const hoist::lower::Function function =
        hoist::lower::to_loops(*packs.strategy("auto ; lowerToC")(program), "kernel");
    CHECK(contains(hoist::lower::generate_c(function), kind.second));
    CHECK(checked(function).run(inputs).values == interpreted(program, inputs));
  }
}

TEST_CASE("auto: a long reduction is right at every length, on one thread or shared") {
  const Term program = parse("fun (a : [N]f32) => pair(dot(a, a), reduce(min, 3.0, a))");
  check_agreement("auto", program, {{{1}}, {{16}}, {{63}}, {{64}}, {{149}}});
  check_agreement("asLoops ; alltd(try(isLongReduction ; sharedResults(4, 2, 3)))", program,
                  {{{1}}, {{24}}, {{53}}});
}

TEST_CASE("auto: threads share a histogram") {
  const Term program = parse(
      "fun (a : [N]i32) => scatterBy(fun x => x + 4, fun total x => total + x * x, build(9, fun i => "
      "i32(i)), a)");
  CHECK(contains(hoist::lower::generate_c(lowered("auto", program)), "#pragma omp"));
  check_agreement("auto", program, {{{1}}, {{8}}, {{45}}});
}

TEST_CASE("auto: finds a product behind nested sums and another order of loops") {
  const Term program = parse(
      "fun (x : [2][4][8]f32) (w : [5][2][3][3]f32) => map(fun f => build(2, fun r => build(6, fun c =>"
      " sum(build(2, fun i => sum(build(3, fun a => sum(build(3, fun b =>"
      " get(b, get(a, get(i, f))) * get(c + b, get(r + a, get(i, x))))))))))), w)");
  CHECK(contains(hoist::term::print(rewritten("auto", program)), "let packed"));
  check_agreement("auto", program, {{{2, 4, 8}, {5, 2, 3, 3}}});
}

TEST_CASE("auto: hoist tune passes over what fails, is wrong or crashes, and writes a pack that works") {
  const hoist::test::TemporaryDirectory folder;
  const std::string program = folder.write("p.term", "fun (a : [N]f32) => map(neg, a)");
  const std::string pack = folder.write(
      "mine.hoist", "import tiling\nrule wrong: neg => abs\nrule crash: neg => fun x => x + 1 / (N - 100)\n");
  const auto tuned =
      run_hoist({"tune", program, "-p", pack, "--size", "N=100", "-o", folder.file("fast.hoist"), "-s",
                 "topdown(choose(fail, wrong, crash, split(choose(4, 0))))"});
  CHECK(tuned.status == 0);
  CHECK(contains(tuned.err, "topdown(fail): passed over"));
  CHECK(contains(tuned.err, "topdown(wrong): a wrong result"));
  CHECK_FALSE(contains(tuned.err, "topdown(crash): 0."));
  CHECK(contains(hoist::support::read_bytes(folder.file("fast.hoist")),
                 "strategy tuned = topdown(split(4))\n"));
  CHECK(run_hoist({"run", "-p", folder.file("fast.hoist"), "-s", "tuned", program, "-"}, "1,2\n").out ==
        "-1\n-2\n");

  CHECK(contains(run_hoist({"tune", program}).err, "the size 'N' has no value"));
  CHECK(contains(run_hoist({"tune", program, "--size", "N"}).err, "gives no size a value"));
  CHECK(contains(run_hoist({"tune", program, "--size", "N=1", "-s", "choose(id"}).err, "has no ')'"));
}
