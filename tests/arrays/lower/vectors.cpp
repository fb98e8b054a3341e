#include <cmath>
#include <limits>

#include "programs.hpp"

using namespace programs;
using hoist::term::parse;
using hoist::test::contains;

namespace {

std::vector<std::string> obstacles_of(const std::string& strategy, const std::string& program) {
  std::vector<std::string> warnings;
  (void)hoist::lower::generate_c(lowered(strategy, parse(program)), {}, warnings);
  return warnings;
}

/// Special values, and then some of every magnitude and many where the functions bend.
template <class Real>
Input sweep() {
  using Limits = std::numeric_limits<Real>;
  Input input{
      "x",
      {{0}, {NAN, INFINITY, -INFINITY, 0.0, -0.0, 1, Limits::max(), Limits::min(), Limits::denorm_min()}}};
  std::mt19937 generator(7);  // NOLINT(cert-msc32-c,cert-msc51-cpp): the test is seeded
  const auto within = [&](double most) { return (static_cast<double>(generator()) / 0x1p31 - 1) * most; };
  while (input.tensor.values.size() < 40'000) {
    for (const double value :
         {within(1), 1 + within(0.5), within(25), within(Limits::max_exponent * 0.75),
          std::ldexp(within(1), static_cast<int>(within(Limits::max_exponent + Limits::digits)))})
      input.tensor.values.push_back(static_cast<Real>(value));
  }
  input.tensor.shape = {std::ssize(input.tensor.values)};
  return input;
}

/// The largest distance from `exact` in units of the last place. A wrong special value is infinitely far.
template <class Real>
double worst_error(const Input& input, std::span<const double> found, long double (*exact)(long double)) {
  double worst = 0;
  for (std::size_t at = 0; at < input.tensor.values.size(); ++at) {
    const long double wanted = exact(input.tensor.values[at]);
    const Real rounded = std::abs(static_cast<Real>(wanted));
    if (std::isnan(wanted) != std::isnan(found[at])) return INFINITY;
    if (std::isnan(wanted)) continue;
    if (std::signbit(wanted) != std::signbit(found[at])) return INFINITY;
    if (std::isinf(rounded) && std::isinf(found[at])) continue;
    const Real unit =
        std::max(rounded - std::nextafter(rounded, Real{0}), std::numeric_limits<Real>::denorm_min());
    worst = std::max(
        worst, std::isinf(rounded) ? INFINITY : static_cast<double>(std::abs(found[at] - wanted) / unit));
  }
  return worst;
}

template <class Real>
void check_approximations(const std::string& type) {
  const Input input = sweep<Real>();
  const std::size_t count = input.tensor.values.size();
  const hoist::lower::Function function =
      lowered("body(all(vectorize(8)))",
              parse("fun (a : [N]" + type + ") => [map(exp, a), map(log, a), map(tanh, a)]"));
  // With a fused multiply-add, if this machine has one, and without.
  for (const char* flag : {"-march=native", "-O0"}) {
    CAPTURE(type);
    CAPTURE(flag);
    const std::vector<double> found = hoist::lower::Executable(function, {flag}).run({&input, 1}).values;
    CHECK(worst_error<Real>(input, found, expl) <= 2);
    CHECK(worst_error<Real>(input, std::span(found).subspan(count), logl) <= 2);
    CHECK(worst_error<Real>(input, std::span(found).subspan(2 * count), tanhl) <= 4);
  }
}

}  // namespace

TEST_CASE("vectors: every scalar operation agrees with the interpreter") {
  const char* const elements[] = {"max(x, 0.0) + min(x, y)",
                                  "abs(x) + sqrt(abs(y))",
                                  "select(x > y, x, y * 2)",
                                  "if(or(x < 0, not(y == 1)), x, -x)",
                                  "exp(x) + tanh(y) + floor(x / 3)",
                                  "log(abs(x) + 1) + sin(y) + x % 3",
                                  "x * k + i",
                                  "min(k, 1) + abs(k) % 3",
                                  "mulAdd(x, y, 1.0)",
                                  "(x < y) == (k > 0)",
                                  "if(k != 0, 12 / k, 0)",
                                  "if(i > 0, get(i - 1, xs), 0.0)",
                                  "get(abs(k), xs) + get(i / 2, xs)",
                                  "let big = x > 1 in select(big, 1.0, 2.0) + select(big, y, x)",
                                  "ifold(fun s j => select(x > j, s + y, s), 0.0, 3)"};
  std::string all = "0";
  for (const std::string element : elements) {
    all =
        "pair(join(map(fun io => mapVec(fun lane => let i = io * 8 + lane in let x = get(i, xs) in let y = "
        "get(i, ys) in"
        " let k = get(i, ks) in " +
        element + ", indices(8)), indices(2))), " + all + ")";
  }
  for (const std::string real : {"f32", "f64"}) {
    const std::string program = "fun (xs : [16]" + real + ") (ys : [16]f32) (ks : [16]i32) => " + all;
    CHECK(obstacles_of("id", program).empty());
    check_agreement("id", parse(program), {{{16}, {16}, {16}}});
  }
}

TEST_CASE("vectors: each operation of the list is done on whole vectors") {
  const std::pair<const char*, const char*> forms[] = {
      {"min(x, y)", "hoist_min_floatx8(*"},
      {"select(x < y, x, y)", "hoist_select_floatx8("},
      {"f32(i16(x))", "hoist_saturate_float_to_int16_tx8(*"},
      {"sqrt(x)", "hoist_sqrt_floatx8(*"},
      {"exp(x)", "hoist_exp_floatx8(*"},
      {"log(x)", "hoist_log_floatx8(*"},
      {"tanh(f64(x))", "hoist_tanh_doublex8("},
      {"get(3 * i, a)", "__builtin_shufflevector("},
  };
  for (const auto& form : forms) {
    const std::string code = c_text(
        "id",
        std::string("fun (a : [N]f32) => mapVec(fun i => let x = get(i, a) in let y = get(i + 1, a) in ") +
            form.first + ", indices(8))");
    CHECK_MESSAGE(contains(code, form.second), code);
    CHECK_MESSAGE(!contains(code, "a[6]"), code);
  }
}

TEST_CASE("vectors: exp, log and tanh are within their stated errors") {
  check_approximations<float>("f32");
  check_approximations<double>("f64");
}

TEST_CASE("vectors: a minimum and a maximum pass over a NaN") {
  const Input input{"x", {{16}, {NAN, 2, -3, NAN, NAN, INFINITY, 0, 1, 5, NAN, 4, 4, -1, -INFINITY, NAN, 7}}};
  const Term program = parse(
      "fun (a : [16]f32) => let b = toMem(build(16, fun i => get(15 - i, a))) in [mapVec(max(1.0), a),"
      " mapVec(fun x => min(x, 1.0), a), mapVec(fun p => max(fst(p), snd(p)), zip(a, b)),"
      " mapVec(fun p => min(fst(p), snd(p)), zip(a, b))]");
  const std::vector<double> wanted = interpreted(program, {input});
  const auto same = [](double one, double other) {
    return one == other || (std::isnan(one) && std::isnan(other));
  };
  CHECK(std::ranges::equal(hoist::lower::Executable(lowered("id", program)).run({&input, 1}).values, wanted,
                           same));
  CHECK(std::ranges::equal(checked(lowered("id", program)).run({&input, 1}).values, wanted, same));
}

TEST_CASE("vectors: a strided read loads nothing outside its array") {
  std::string all = "0";
  for (const int lanes : {2, 4, 16}) {
    for (const int stride : {-4, -3, -2, -1, 2, 3, 4, 5}) {
      const int last = std::abs(stride) * (lanes - 1);
      all = "pair(let b = toMem(take(" + std::to_string(last + 1) + ", a)) in mapVec(fun i => get(" +
            std::to_string(stride < 0 ? last : 0) + " + " + std::to_string(stride) + " * i, b), indices(" +
            std::to_string(lanes) + ")), " + all + ")";
    }
  }
  check_agreement("id", parse("fun (a : [N]f32) => " + all), {{{80}}});
}

TEST_CASE("vectors: the interior of a flattened, padded window is read as whole vectors") {
  const std::string code = c_text("normalize ; topdown(vectorize(8))",
                                  "fun (a : [H][W]f32) (k : [3][3]f32) => a |> pad2D(1) |> slide2D(3, 1)"
                                  " |> map2D(fun w => dot(join(k), join(w)))");
  CHECK(contains(code, "*(const hoist_floatx8*)&a["));
  CHECK(contains(c_text("topdown(vectorize(8))", "fun (a : [N]f32) => map(fun x => max(x, 0.0), a)"),
                 "hoist_at_least_floatx8(*"));
}

TEST_CASE("vectors: a loop that stays scalar says why") {
  const auto says = [](const std::string& body, const char* reason) {
    const std::vector<std::string> warnings = obstacles_of("id", "fun (a : [N]f32) => " + body);
    return warnings.size() == 1 && contains(warnings[0], reason);
  };
  CHECK(says("mapVec(neg, a)", "not a constant"));
  CHECK(says("mapVec(fun i => ifold(fun s j => s + get(j, a), 0.0, i), indices(4))", "a different count"));
  CHECK(says("mapVec(fun i => sum(toMem(map(fun x => x * i, take(3, a)))), indices(4))",
             "an array of its own"));
}

TEST_CASE("vectors: partial results at any length") {
  const Term program = parse(
      "fun (a : [N]f32) (b : [N]i32) => [dot(a, a), reduce(max, -inf, a), reduce(min, 2, a), sum(b), "
      "reduce(add, 5, a)]");
  const std::string strategy = "body(body(all(vectorizeReduction(4, 2))))";
  CHECK(contains(hoist::lower::generate_c(lowered(strategy, program)), "hoist_max_floatx8"));
  check_agreement(strategy, program, {{{1}, {1}}, {{8}, {8}}, {{100}, {100}}});
}

TEST_CASE("vectors: a parallel loop of scalar steps does not join the one around it") {
  const std::string start = "fun (a : [M][N]f32) => mapPar(";
  CHECK(c_text("id", start + "mapPar(add(1)), a)") == c_text("id", start + "mapSeq(add(1)), a)"));
}

TEST_CASE("the edges of an array are vectors too, at every length and for every width of number") {
  for (const std::string type : {"f32", "f64", "u8", "i16"}) {
    const Term program =
        hoist::term::parse("fun (a : [N]" + type +
                           ") => zip(slide(4, 1, pad(3, 0, a)), slide(4, 1, padConst(1, 2, 1, a)))"
                           " |> map(fun p => reduce(sub, 0, fst(p)) + 2 * sum(snd(p)))");
    const hoist::lower::Function function = lowered("auto", program);
    const std::string code = hoist::lower::generate_c(function);
    for (const char* helper : {"hoist_load_clamped", "hoist_first_lanes", "hoist_store_lanes"})
      CHECK(count_of(code, helper) > 1);
    const hoist::lower::Executable portable = checked(function);
    const hoist::lower::Executable native(
        function, {"-O2", "-march=native", "-fopenmp", "-Wall", "-Wextra", "-Werror"});
    const hoist::lower::Executable plain(lowered("id", program), {"-O0"});
    for (const std::int64_t length : {1, 2, 7, 16, 17, 31, 64, 67, 130}) {
      std::vector<Input> inputs = {random_input({length})};
      for (double& value : inputs[0].tensor.values) value += 4;
      CAPTURE(type);
      CAPTURE(length);
      const std::vector<double> expected = plain.run(inputs).values;
      CHECK(portable.run(inputs).values == expected);
      CHECK(native.run(inputs).values == expected);
    }
  }
}
