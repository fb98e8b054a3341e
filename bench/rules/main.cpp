// The time of one step of a pack's rules under `norm` and `innermost`, as the number of redexes grows.
// The peer of `norm` is core's traversal of the same name, for any tree, over the same rules.

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <hoist/builtin.hpp>
#include <hoist/pack/library.hpp>
#include <hoist/pack/native.hpp>
#include <hoist/term.hpp>

namespace {

using hoist::Term;

struct Problem {
  const char* name;
  const char* rules;
  Term input;
  Term expected;
};

Term chain(int length, const char* symbol, const Term& bottom, const Term& side = {}) {
  const hoist::term::Symbol head(symbol);
  Term term = bottom;
  for (int i = 0; i < length; ++i) term = side ? Term::call(head, {term, side}) : Term::call(head, {term});
  return term;
}

Term balanced(int leaves, const char* leaf) {
  if (leaves == 1) return hoist::term::parse(leaf);
  return Term::call("pair", {balanced(leaves / 2, leaf), balanced(leaves - leaves / 2, leaf)});
}

/// Each takes `steps` steps.
std::vector<Problem> problems(int steps) {
  const Term zero = Term::call("z");
  return {{"chain", "addZero", chain(steps, "add", zero, Term::integer(0)), zero},
          {"balanced tree", "addZero", balanced(steps, "x + 0"), balanced(steps, "x")},
          {"guarded chain", "fold", chain(steps, "add", Term::integer(0), Term::integer(1)),
           Term::integer(steps)},
          {"recursion", "twiceZero <+ twiceNext", Term::call("twice", {chain(steps - 1, "s", zero)}),
           chain(2 * steps - 2, "s", zero)}};
}

/// The best of three, or a negative time for a wrong result.
double seconds_for(const hoist::Strategy<Term>& strategy, const Problem& problem) {
  double best = 1e9;
  for (int repeat = 0; repeat < 3; ++repeat) {
    const auto start = std::chrono::steady_clock::now();
    const hoist::RewriteResult<Term> result = strategy(problem.input);
    best = std::min(best, std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
    if (result.value_or({}) != problem.expected) return -1;
  }
  return best;
}

hoist::pack::Library load_rules(bool native) {
  hoist::pack::Library library(hoist::builtin::registry(),
                               {{native ? hoist::pack::compile_natively() : nullptr}, true});
  library.load_text("doubling",
                    "rule twiceZero: twice(z) => z\nrule twiceNext: twice(s(?n)) => s(s(twice(?n)))");
  return library;
}

}  // namespace

int main() {
  const std::array libraries{load_rules(false), load_rules(true)};
  std::puts(
      "| ns a step | steps | general norm | norm | norm, native | innermost | innermost, native "
      "|\n|---|--:|--:|--:|--:|--:|--:|");
  for (const int steps : {10'000, 100'000, 1'000'000}) {
    for (const Problem& problem : problems(steps)) {
      std::printf("| %s | %d |", problem.name, steps);
      std::vector<hoist::Strategy<Term>> strategies{hoist::norm(libraries[0].strategy(problem.rules))};
      for (const std::string traversal : {"norm(", "innermost("}) {
        for (const hoist::pack::Library& library : libraries)
          strategies.push_back(library.strategy(traversal + problem.rules + ")"));
      }
      for (const hoist::Strategy<Term>& strategy : strategies) {
        const double seconds = seconds_for(strategy, problem);
        if (seconds < 0) {
          std::puts(" wrong result");
          return 1;
        }
        std::printf(" %.0f |", seconds * 1e9 / steps);
      }
      std::puts("");
    }
  }
}
