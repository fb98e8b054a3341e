#include <hoist/support/diagnostic.hpp>

#include "programs.hpp"

using namespace programs;
using hoist::term::parse;
using hoist::test::contains;

TEST_CASE("the function has the stated signature") {
  CHECK(contains(hoist::lower::generate_c(example("matmul"), "product"),
                 "void product(float* restrict out, long M, long K, long N, const float* restrict a, const "
                 "float* restrict b)"));
  CHECK_THROWS_AS((void)hoist::lower::generate_c(example("matmul"), "f(); int g"),
                  hoist::support::InputError);
}

TEST_CASE("rearranging costs no copy, on the way in or on the way out") {
  const std::string code = c_text("id", R"(fun (a : [N][8]f32) (b : [N][8]f32) =>
      zip(join(a), join(b)) |> pad(1, 1) |> slide(3, 1) |> split(4) |> transpose
      |> map(map(fun w => fst(get(0, w)) + snd(get(2, w)))) |> map(split(2)) |> transpose |> map(join) |> join)");
  CHECK(count_of(code, "for (") == 2);
  CHECK(count_of(code, "] = ") == 1);
}

TEST_CASE("what rewriting has duplicated is computed once") {
  CHECK(count_of(c_text("fuse", "fun (xs : [N]f32) => map(fun y => y + y, map(exp, xs))"), "expf(") == 1);
  const std::string centred =
      c_text("norm(inline)", "fun (xs : [N]f32) => let t = sum(map(exp, xs)) in map(fun x => x / t + t, xs)");
  CHECK(count_of(centred, "expf(") == 1);
  CHECK(contains(centred, "\n    s += expf("));

  Term doubled = Term::variable(0);
  for (int level = 0; level < 60; ++level) doubled = Term::call("add", {doubled, doubled});
  CHECK(c_text("id", hoist::term::print(Term::lambda(hoist::term::Symbol("x"), doubled, Term::call("f32"))))
            .size() < 5000);
}

TEST_CASE("temporaries that are not live together share their bytes") {
  const std::string chain =
      " => toMem(map(sin, toMem(map(cos, toMem(map(exp, toMem(map(neg, xs)))))))) |> pad(1, 1)";
  CHECK(contains(c_text("id", "fun (xs : [10000]f32)" + chain), "hoist_allocate(80000)"));
  check_agreement("id", parse("fun (xs : [N]f32)" + chain), {{{1}}, {{70}}});
}

TEST_CASE("a size that the types could not settle is checked on entry") {
  const std::string code = c_text("topdown(splitJoin(4))", "fun (xs : [N]f32) => map(neg, xs)");
  CHECK(contains(code, "if (N % 4 != 0) {"));
  CHECK(contains(code, "split needs 4 to divide N"));
}

TEST_CASE("each kind of term compiles to what the interpreter gives") {
  const char* const parts[] = {
      "asScalar(map(fun v => v * v - broadcast(2), asVector(4, join(a))))",
      "reduce(add, 0.0, asVector(4, join(a)))",
      "mapSeq(fun rows => map(sum, transpose(rows)), circularBuffer(3, mapSeq(map(exp), pad(1, 1, a))))",
      "mapSeq(dot([1, 2, 3]), rotateValues(3, mapSeq(neg, join(a))))",
      "mapPar(fun row => let t = toMem(map(sin, join(a))) in mapPar(fun x => x * get(1, t), row), a)",
      "mapPar(fun row => sum(toMem(map(fun x => x * get(0, row), join(a)))), a)",
      "reduceSeq(fun s row => map(fun p => fst(p) - snd(p), zip(s, row)), get(0, a), a)",
      "reduceSeq(fun s row => build(4, fun i => get(3 - i, s) + get(i, row)), [0, 0, 0, 0], a)",
      "ifold(fun s i => pair(snd(s), fst(s) + snd(s)), pair(0, 1), 10)",
      "build(N, fun i => ifold(fun s j => s + get(0, get(j, a)), 0, i))",
      "build(N + 1, fun i => if(i < N, sum(get(i, a)), -1))",
      "map(fun row => if(sum(row) > 0, row, map(neg, row)), a)",
      "padConst(1, 2, pair(1, 2.5), toMem(zip(get(0, a), indices(4))))",
      "[7 / 2, -7 % 4, ceilDiv(-7, N), min(N, 2), abs(1 - N), pow(2, N), max(x, 0.5), x % 3, floor(x / 3)]",
      "map(fun v => or(not(v > x), v == 1), join(a))",
      "(fun (k : [2]f32) => map(fun v => v / 2, k))([1, 3])",
  };
  std::string all = "0";
  for (const char* part : parts) all = "pair(" + std::string(part) + ", " + all + ")";
  // The names are ones that C, or the generated code, has uses for.
  const Term program = parse("fun (int : [N][4]f32) (out : f32) => let a = int in let x = out in " + all);
  check_agreement("id", program, {{{1, 4}, {}}, {{5, 4}, {}}});
}

TEST_CASE("gradients in the shape that differentiation leaves compile") {
  check_agreement("id", parse(R"(fun (a : [N]f64) (b : [N]f64) => pair(
      build(length(a), fun i => snd(ifold(fun s j =>
        pair(fst(s) + get(j, a) * get(j, b), snd(s) + if(i == j, 1.0, 0.0) * get(j, b)), pair(0.0, 0.0), length(a)))),
      let t = ifold(fun s j => s + exp(get(j, a)), 0.0, length(a)) in build(length(a), fun i => exp(get(i, a)) / t)))"),
                  {{{6}, {6}}});
}

TEST_CASE("a long chain of operations compiles, and a deeper one is refused") {
  const auto chain = [](int length) {
    std::string program = "fun (x : f32) => x";
    for (int count = 0; count < length; ++count) program += " + x";
    return parse(program);
  };
  CHECK(count_of(hoist::lower::generate_c(chain(3000), "f"), "x[0]") == 3001);
  CHECK_THROWS_WITH_AS((void)hoist::lower::generate_c(chain(20'000), "f"),
                       doctest::Contains("nests more than"), hoist::support::InputError);
}

TEST_CASE("what nothing reads draws no warning") {
  const Term program = parse(R"(fun (xs : [N]f32) (unused : [M]f32) =>
      mapSeqUnroll(fun i => get(i, map(fun p => fst(p), toMem(zip(take(2, xs), [5, 6])))) + fst(toMem(pair(1, i))),
                   indices(2)))");
  check_agreement("id", program, {{{3}, {1}}});
  const std::string code = c_text("id", "fun (xs : [N]f32) (y : f32) => get(0, xs)");
  CHECK(contains(code, "{\n  (void)N;\n  (void)y;\n  out[0] = xs[0];\n}"));
}

TEST_CASE("a parameter of type real is read as C declares it") {
  check_agreement("id", parse("fun (a : [N]real) (b : f64) => map(add(b), a)"), {{{3}, {}}});
}

TEST_CASE("what is too large to lay out is refused") {
  std::string shuffles = "fun (xs : [N]f32) => map(exp, xs)";
  for (int count = 0; count < 40; ++count) shuffles += " |> split(2) |> transpose |> join";
  CHECK_THROWS_WITH_AS(c_text("id", shuffles + " |> take(3)"), doctest::Contains("more than 2000000 nodes"),
                       hoist::support::InputError);
  CHECK_THROWS_WITH_AS(c_text("id", "fun (x : f32) => get(1, toMem(build(4611686018427387904, fun i => x)))"),
                       doctest::Contains("too many bytes"), hoist::support::InputError);
}

TEST_CASE("integer arithmetic is that of the interpreter") {
  check_agreement("id", parse(R"(fun (xs : [N]f32) =>
      [ceilDiv(N - 10, 4), ceilDiv(N / 2, 4), ceilDiv(N / (N + 1), 2), -7 / 2 * 1000000000,
       if(N > 1, 100000, 2) * 100000])"),
                  {{{1}}, {{3}}, {{12}}});
}

TEST_CASE("a pipeline is lowered in work that grows with its length") {
  struct MissCounter : hoist::Observer<Term> {
    [[nodiscard]] bool wants_misses() const override { return true; }
    void on_miss(hoist::Name /*rule*/, hoist::Path /*path*/, const Term& /*term*/) override { ++misses; }
    int misses = 0;
  };
  const auto misses_for = [](const std::string& stage, int stages) {
    std::string program = "fun (xs : [N][M]f32) (a : f32) => xs";
    for (int count = 0; count < stages; ++count) program += " |> " + stage;
    MissCounter counter;
    REQUIRE(
        hoist::run(library().strategy("lowerToC"), parse(program), {.observers = {&counter}}).succeeded());
    return counter.misses;
  };
  for (const char* stage :
       {"map2D(fun x => x * a)", "map(fun r => map(fun x => x * x, r))", "map(map(sin))"}) {
    CAPTURE(stage);
    CHECK(misses_for(stage, 200) < 5 * misses_for(stage, 50));
  }
}
