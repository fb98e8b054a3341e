// Rules with guards: the time of a step on the general machine beside one that is taken step by step, what a
// rule that is not compiled costs the others, and the time to build native code for 1,600 rules.
// Every result is checked.

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <optional>
#include <stdexcept>
#include <string>

#include <hoist/machine/detail/general.hpp>
#include <hoist/machine/native.hpp>
#include <hoist/pack.hpp>
#include <hoist/support/files.hpp>

namespace {

using hoist::Term;
using hoist::term::parse;

constexpr int repetitions = 3;
constexpr int many = 1600;

struct Problem {
  const char* name;
  std::string pack;
  std::string strategy;
  Term input;
  Term expected;
};

hoist::Strategy<Term> strategy_of(const Problem& problem,
                                  std::shared_ptr<hoist::pack::NativeCode> native = {}) {
  hoist::pack::Library library({}, {{std::move(native)}});
  library.load_text("guarded", problem.pack);
  return library.strategy(problem.strategy);
}

double milliseconds(const Problem& problem, const hoist::Strategy<Term>& strategy, int runs = repetitions) {
  double best = 1e30;
  for (int run = 0; run < runs; ++run) {
    const auto start = std::chrono::steady_clock::now();
    const hoist::RewriteResult<Term> result = strategy(problem.input);
    best = std::min(
        best, std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count());
    if (!result || *result != problem.expected)
      throw std::logic_error(std::string("wrong result: ") + problem.name);
  }
  return best;
}

/// No term comes twice, so nothing is gained by remembering.
Problem sum_of_remainders() {
  constexpr std::int64_t count = 300'000;
  std::int64_t sum = 0;
  for (std::int64_t n = count; n > 0; --n) sum += n % 3 == 0 ? n % 7 : 1;
  return {"a counting loop", R"(
rule done: loop(0, ?s) => ?s
rule third: loop(?n:int, ?s:int) => loop($(?n - 1), $(?s + ?n % 7)) where $(?n % 3) == 0
rule other: loop(?n:int, ?s:int) => loop($(?n - 1), $(?s + 1)) where ?n > 0)",
          "innermost(rules)", Term::call("loop", {Term::integer(count), Term::integer(0)}),
          Term::integer(sum)};
}

Problem insertion_sort() {
  constexpr int count = 1009;
  Term shuffled = parse("nil");
  Term sorted = shuffled;
  for (int n = count - 1; n >= 0; --n) {
    shuffled =
        Term::call("cons", {Term::integer(n * n % count * n % count * n % count * n % count), shuffled});
    sorted = Term::call("cons", {Term::integer(n), sorted});
  }
  return {"insertion sort", R"(
rule sortNil: sort(nil) => nil
rule sortCons: sort(cons(?x, ?l)) => insert(?x, sort(?l))
rule last: insert(?x, nil) => cons(?x, nil)
rule here: insert(?x, cons(?y, ?l)) => cons(?x, cons(?y, ?l)) where ?x <= ?y
rule later: insert(?x, cons(?y, ?l)) => cons(?y, insert(?x, ?l)))",
          "innermost(rules)", Term::call("sort", {shuffled}), sorted};
}

/// Each `min` is decided by an analysis of the sum below it.
Problem one_pass() {
  std::vector<Term> inputs;
  std::vector<Term> results;
  for (int n = 0; n < 5000; ++n) {
    const std::string sum = "x % " + std::to_string(n + 2) + " + y % " + std::to_string(n + 3) + " + 1";
    inputs.push_back(parse("min(" + sum + ", 20000)"));
    results.push_back(parse(sum));
  }
  return {"one pass, analysis", R"(
analysis high(?c:int) = ?c
analysis high(? % ?n:int) = $(?n - 1)
analysis high(?x + ?y) = $(high(?x) + high(?y))
rule known: min(?x, ?c:int) => ?x where high(?x) <= ?c)",
          "tryAll(rules)", Term::list(inputs), Term::list(results)};
}

/// This one stays off the machine, where copying the term would take longer than the pass.
Problem one_pass_of_guards() {
  Problem problem = one_pass();
  problem.name = "one pass, guards";
  problem.pack =
      "rule known: min(?x @ (? % ?m:int + ? % ?n:int + ?k:int), ?c:int) => ?x where $(?m + ?n + ?k) <= ?c";
  return problem;
}

/// Each sum has two operands, but for one in ten.
Problem cancelling() {
  std::vector<Term> inputs;
  std::vector<Term> results;
  for (int n = 0; n < 5000; ++n) {
    const std::string x = "x(" + std::to_string(n) + ")";
    inputs.push_back(parse(n % 10 == 0 ? "f(y + " + x + " + neg(" + x + "), 2 * 3)"
                                       : "f(y * (neg(" + x + ") + " + x + "), 2 + z)"));
    results.push_back(parse(n % 10 == 0 ? "f(y, 6)" : "f(0, 2 + z)"));
  }
  return {"associative laws", R"(
operator add, mul: assoc comm
rule cancel: ?x + neg(?x) => 0
rule dropZero: ?x + 0 => ?x
rule timesZero: ? * 0 => 0
rule sum: ?a:int + ?b:int => $(?a + ?b)
rule product: ?a:int * ?b:int => $(?a * ?b))",
          "innermost(rules)", Term::list(inputs), Term::list(results)};
}

Problem peano(const char* name, const std::string& more_rules) {
  const auto numeral = [](int n) {
    Term term = parse("z");
    while (n-- > 0) term = Term::call("s", {term});
    return term;
  };
  return {name, more_rules + R"(
rule plusZ: plus(z, ?n) => ?n
rule plusS: plus(s(?m), ?n) => s(plus(?m, ?n))
rule timesZ: times(z, ?) => z
rule timesS: times(s(?m), ?n) => plus(times(?m, ?n), ?n))",
          "innermost(rules)", Term::call("times", {numeral(120), numeral(120)}), numeral(120 * 120)};
}

/// Forty heads, with a guard and some arithmetic in each rule.
Problem many_guarded_rules() {
  Problem problem{"1,600 guarded rules", "", "innermost(rules)"};
  std::vector<Term> inputs;
  std::vector<Term> results;
  for (int n = 0; n < many; ++n) {
    const std::string number = std::to_string(n);
    const std::string heads = "op" + std::to_string(n % 40) + "(g" + std::to_string(n / 40);
    problem.pack.append("rule r").append(number).append(": ").append(heads).append("(?x, ?a:int), ?b:int)");
    problem.pack.append(" => done(?x, $(?a * ?b + ").append(number).append(")) where ?a < ?b, ?x != k\n");
    inputs.push_back(parse(heads + "(x, 2), 3)"));
    results.push_back(Term::call("done", {parse("x"), Term::integer(6 + n)}));
  }
  problem.input = Term::list(inputs);
  problem.expected = Term::list(results);
  return problem;
}

/// One head, with conditions that the first-order machine can test, and a call under a constructor.
Problem many_conditional_rules() {
  Problem problem{"1,600 first-order rules", "", "innermost(rules)", parse("nil"), parse("f(nil, k)")};
  for (int n = 0; n < many; ++n) {
    const std::string number = std::to_string(n);
    problem.pack.append("rule r").append(number).append(": f(c").append(number).append("(?x, ?l), ?k) => d");
    problem.pack.append(number).append("(g(?x), f(?l, ?k)) where ?x != ?k\n");
    problem.input = Term::call("c" + number, {parse("x"), problem.input});
    problem.expected = Term::call("d" + number, {parse("g(x)"), problem.expected});
  }
  problem.input = Term::call("f", {problem.input, parse("k")});
  return problem;
}

}  // namespace

int main() try {
  const hoist::support::TemporaryDirectory cache;
  const auto compiler = hoist::pack::compile_natively({.cache_directory = cache.path()});
  std::printf("%-24s %14s %12s %10s %14s\n", "ms", "step by step", "interpreted", "native", "native, first");
  for (const Problem& problem : {sum_of_remainders(), insertion_sort(), one_pass(), one_pass_of_guards(),
                                 cancelling(), many_guarded_rules(), many_conditional_rules()}) {
    const double interpreted = milliseconds(problem, strategy_of(problem));
    const hoist::Strategy<Term> native = strategy_of(problem, compiler);
    const double first = milliseconds(problem, native, 1);
    const double warm = milliseconds(problem, native);
    const hoist::pack::general::StepByStep off_the_machine;
    std::printf("%-24s %14.2f %12.2f %10.2f %14.0f\n", problem.name,
                milliseconds(problem, strategy_of(problem)), interpreted, warm, first);
  }
  std::printf("\nmultiplying Peano numbers, ms\n");
  for (const Problem& problem :
       {peano("first-order rules", ""),
        peano("and other symbols'",
              "rule beta: (fun x => ?b[x])(?a) => ?b[?a]\nrule sum: ?a:int + ?b:int => $(?a + ?b)"),
        peano("and a guard on plus", "rule fold: plus(?a:int, ?b:int) => $(?a + ?b)")})
    std::printf("%-24s %14.2f\n", problem.name, milliseconds(problem, strategy_of(problem)));
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
