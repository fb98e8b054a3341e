#if defined(HOIST_HAS_BUILTIN) && defined(HOIST_HAS_LOWER)

#include <doctest/doctest.h>

#include <cmath>

#include "harness/harness.hpp"
#include "hoist/array/interpreter.hpp"
#include "hoist/builtin.hpp"
#include "hoist/linalg.hpp"
#include "hoist/lower/executable.hpp"
#include "hoist/support/files.hpp"
#include "hoist/term/parser.hpp"

namespace {

using hoist::Term;
using hoist::term::parse;
using Numbers = std::vector<double>;

Term rewritten(std::string_view strategy, const Term& program,
               std::vector<hoist::ObserverBase*> observers = {}) {
  static const hoist::pack::Library library(hoist::builtin::registry());
  const auto result =
      hoist::run(library.strategy(strategy), program, {.fuel = 1'000'000, .observers = std::move(observers)});
  REQUIRE(result.succeeded());
  return *result;
}

Term list_of(std::span<const double> numbers) {
  std::vector<Term> elements;
  for (const double number : numbers) elements.push_back(Term::real(number));
  return Term::list(elements);
}

double real_of(const Term& number) {
  return number.is(Term::Kind::real) ? number.as_real() : static_cast<double>(number.as_integer());
}

/// A point `a`, a vector `b` and a matrix `m`, for functions `fun a m b => ...`.
struct GradientData {
  static constexpr std::size_t size = 4;
  Numbers a = {0.3, 1.1, 0.7, 1.9};
  Numbers m = {0.5, -1, 2, 0.25, 1.5, 0.1, -0.3, 0.8, -2, 0.6, 0.9, 1, 0.2, -0.7, 0.4, -1.2};
  Numbers b = {2, -0.5, 1.25, 0.75};

  [[nodiscard]] Term evaluate(const Term& function, const Numbers& at) const {
    std::vector<Term> rows;
    for (std::size_t i = 0; i < size; ++i) rows.push_back(list_of(std::span(m).subspan(i * size, size)));
    return hoist::array::evaluate(Term::apply(function, {list_of(at), Term::list(rows), list_of(b)}));
  }

  /// `loss` is a function of `x`, `m` and `b`.
  [[nodiscard]] Numbers finite_differences(const Term& loss) const {
    constexpr double step = 1e-5;
    Numbers slopes;
    for (std::size_t i = 0; i < size; ++i) {
      const auto moved = [&](double by) {
        Numbers at = a;
        at[i] += by;
        return real_of(evaluate(loss, at));
      };
      slopes.push_back((moved(step) - moved(-step)) / (2 * step));
    }
    return slopes;
  }

  void check_interpreted(const std::string& loss, const std::string& plain_loss) const {
    CAPTURE(loss);
    const Numbers expected = finite_differences(parse("fun x m b => " + plain_loss));
    const Term dual = rewritten("differentiate", parse("fun a m b => gradient(fun x => " + loss + ", a)"));
    for (const Term& program : {dual, rewritten("simplifyGradient", dual)}) {
      CAPTURE(program);
      const Term gradient = evaluate(program, a);
      REQUIRE(gradient.arity() == size);
      for (std::size_t i = 0; i < size; ++i)
        CHECK(real_of(gradient[i]) == doctest::Approx(expected[i]).epsilon(1e-6));
    }
  }
};

/// A random real expression over the elements of `x`, the constants and the names in scope.
std::string random_real(std::span<const double>& choices, int depth, const std::vector<std::string>& names) {
  const auto below = [&](std::size_t count) {
    const double choice = choices.front();
    choices = choices.subspan(1);
    return static_cast<std::size_t>(choice * static_cast<double>(count));
  };
  if (depth == 0) return names[names.size() - 1 - below(1 + below(names.size()))];
  const std::string level = std::to_string(depth);
  const auto with = [&](std::initializer_list<std::string> more) {
    std::vector<std::string> scope = names;
    scope.insert(scope.end(), more);
    return random_real(choices, depth - 1, scope);
  };
  const std::size_t kind = below(9);
  const std::string first = with({});
  const std::string element = "get(i" + level + ", x)";
  const std::string constant = "get(i" + level + ", b)";
  switch (kind) {
    case 0:
      return "sin(" + first + ")";
    case 1:
      return "(let y" + level + " = " + first + " in " + with({"y" + level}) + ")";
    case 2:
      return "ifold(fun s i" + level + " => s + " + with({constant, element}) + ", " + first +
             ", length(x) - 1)";
    case 3:
      return "ifold(fun s" + level + " i" + level + " => tanh(" + with({"s" + level, element}) + "), " +
             first + ", 3)";
    case 4:
      return "(let r = build(length(x), fun i" + level + " => " + with({constant, element}) +
             ") in dot(r, r) * " + first + ")";
    case 5:
      return "if(" + first + " > 0.4321, " + with({}) + ", 0.0)";
    default:
      return "(" + first + " " + "+-*"[kind - 6] + " " + with({}) + ")";
  }
}

}  // namespace

TEST_CASE("transposing twice gives the matrix back in the paper's 12 steps") {
  struct StepCounter : hoist::Observer<Term> {
    void on_step(const hoist::Step<Term>& /*step*/) override { ++steps; }
    int steps = 0;
  };
  const auto steps_of = [](std::string_view strategy, const Term& input) {
    StepCounter counter;
    rewritten(strategy, input, {&counter});
    return counter.steps;
  };
  const Term twice = parse("transpose(transpose(M))");
  // Parsed again, so that the three copies of the inner transpose are not one shared node.
  const Term example = parse(hoist::term::print(rewritten("tryAll(unfold)", twice)));
  CHECK(steps_of("fuseArrays", example) == 12);
  CHECK(steps_of("fuseArrays ; norm(buildEta)", example) == 14);
  CHECK(steps_of("tryAll(unfold) ; norm(getBuild <+ lenBuild <+ beta <+ buildEta)", twice) == 12);
  CHECK(rewritten("tryAll(unfold) ; fuseArrays ; norm(buildEta)", twice) == parse("M"));
}

TEST_CASE_FIXTURE(GradientData, "the examples' gradients, compiled to C, agree with finite differences") {
  const hoist::lower::Input point{"a", {{size}, a}};
  const hoist::lower::Input matrix{"m", {{size, size}, m}};
  const hoist::lower::Input vector{"b", {{size}, b}};
  const auto check = [&](const std::string& name, const std::string& loss,
                         const std::vector<hoist::lower::Input>& inputs) {
    CAPTURE(name);
    check_interpreted(loss, loss);
    const Numbers expected = finite_differences(parse("fun x m b => " + loss));
    const Term program =
        parse(hoist::support::read_bytes(hoist::test::source_path("examples/gradients/" + name + ".term")));
    for (const char* strategy : {"differentiate ; lowerToC", "fastGradient ; lowerToC"}) {
      const hoist::lower::Executable compiled(
          hoist::lower::to_loops(rewritten(strategy, program), "gradient"), {"-O0"});
      const Numbers gradient = compiled.run(inputs).values;
      REQUIRE(gradient.size() == size);
      for (std::size_t i = 0; i < size; ++i) CHECK(gradient[i] == doctest::Approx(expected[i]).epsilon(1e-6));
    }
  };
  check("dot", "dot(x, b)", {point, vector});
  check("sum_of_squares", "sum(map(fun y => y * y, x))", {point});
  check("log_sum_exp", "log(sum(map(exp, x)))", {point});
  check("least_squares", "let r = build(length(m), fun i => dot(get(i, m), x) - get(i, b)) in dot(r, r)",
        {point, matrix, vector});
}

TEST_CASE_FIXTURE(GradientData, "differentiation passes through every form of the language") {
  for (const char* loss : {
           "let top = reduce(max, get(0, x), x) in top + log(sum(map(fun y => exp(y - top), x)))",
           "sum(map(fun p => pow(fst(p), snd(p)) + pow(snd(p), 2) / sqrt(fst(p)), zip(x, b)))",
           "sum(map(fun y => abs(1.0 - y) * cos(-y) + min(tan(y), pow(y, y)) + floor(y), x)) / length(x)",
           "ifold(fun s i => s + get(i, x) * i / length(x), 0.0, length(x) / 2 + 1)",
           "ifold(fun s i => s + pow(get(i + 1, x) - get(i, x), 2), 0.0, length(x) - 1)",
           "fst(ifold(fun s i => pair(snd(s), fst(s) + snd(s) * get(i, x)), pair(0.0, 1.0), length(x)))",
           "sum(ifold(fun v k => map(fun r => tanh(dot(r, v)), m), x, 2))",
           "let square = fun y => y * y in dot([square(get(1, x)), 2.0], [get(0, b), square(get(0, x))])",
           "let t = transpose(m) in dot(x, map(fun r => dot(r, x), t))",
           "sum(b)",
       }) {
    check_interpreted(loss, loss);
  }
  check_interpreted("dot(b, gradient(fun y => dot(y, y) * get(0, x) * sum(y), x))",
                    "get(0, x) * (2.0 * dot(b, x) * sum(x) + dot(x, x) * sum(b))");
  check_interpreted("get(0, x) * derivative(fun y => get(0, x) + y, get(1, x))", "get(0, x)");
}

TEST_CASE_FIXTURE(GradientData, "gradients of random programs agree with finite differences") {
  for (std::uint64_t seed = 0; seed < 30; ++seed) {
    const hoist::linalg::Matrix drawn = hoist::linalg::random(100, 1, seed);
    std::span<const double> choices = drawn.data();
    const std::string loss = random_real(choices, 3, {"0.5", "get(1, b)", "get(3, x)", "get(0, x)"});
    check_interpreted(loss, loss);
  }
}

TEST_CASE("rewriting leaves no loop within the loop over the inputs") {
  const auto is_linear = [](const std::string& loss) {
    Term program = rewritten("fastGradient", parse("gradient(fun x => " + loss + ", a)"));
    while (program.is(Term::Kind::let)) program = program[1];
    return !hoist::test::contains(hoist::term::print(program), "ifold");
  };
  CHECK(is_linear("dot(x, b)"));
  CHECK(is_linear("dot(b, x)"));
  CHECK(is_linear("dot(x, x)"));
  CHECK(is_linear("log(sum(map(exp, x)))"));
  CHECK(is_linear("sqrt(dot(x, x)) * sum(x)"));
}

#endif
