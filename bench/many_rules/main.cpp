// The time to load a pack of 5,000 rules, and the cost of a step with it beside a step with 50.
// Every rule of a pack fires equally often, in a scattered order, and every result is checked.

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <random>
#include <stdexcept>
#include <string>
#include <vector>

#include <hoist/pack.hpp>

namespace {

using hoist::Term;
using Clock = std::chrono::steady_clock;

constexpr int steps = 100'000;
constexpr int repetitions = 9;

struct Shape {
  const char* name;
  /// The left side of rule `index`, over these two operands.
  std::string (*left)(int index, const std::string& x, const std::string& y);
};

std::string own_head(int index, const std::string& x, const std::string& y) {
  return "op" + std::to_string(index) + "(" + x + ", g(" + y + "))";
}

/// As in an instruction selector: few heads, told apart further down.
std::string shared_heads(int index, const std::string& x, const std::string& y) {
  return "op" + std::to_string(index % 5) + "(g" + std::to_string(index / 5 % 10) + "(" + x + "), h(" + y +
         ", k" + std::to_string(index / 50) + "))";
}

double seconds_since(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

struct Problem {
  Problem(const Shape& shape, int rules, const std::string& traversal) {
    std::string text;
    for (int index = 0; index < rules; ++index) {
      const std::string number = std::to_string(index);
      text.append("## Rule ").append(number).append(".\nrule r").append(number).append(": ");
      text.append(shape.left(index, "?x", "?y")).append(" => done(?y, ?x, ").append(number).append(")\n");
    }
    std::mt19937 random(1);  // NOLINT(cert-msc*): seeded on purpose
    std::vector<Term> redexes;
    std::vector<Term> results;
    for (int step = 0; step < steps; ++step) {
      const int index = static_cast<int>(random() % static_cast<unsigned>(rules));
      redexes.push_back(hoist::term::parse(shape.left(index, "a", "b")));
      results.push_back(Term::call("done", {Term::call("b"), Term::call("a"), Term::integer(index)}));
    }
    input = Term::list(redexes);
    expected = Term::list(results);

    const Clock::time_point start = Clock::now();
    hoist::pack::Library library;
    library.load_text("many", text);
    strategy = library.strategy(traversal + "(rules)");
    if (!strategy(Term::list({redexes.front()})).changed()) throw std::logic_error("no rule fired");
    load_seconds = seconds_since(start);
  }

  void measure() {
    const Clock::time_point start = Clock::now();
    const hoist::RewriteResult<Term> result = strategy(input);
    step_nanoseconds = std::min(step_nanoseconds, seconds_since(start) * 1e9 / steps);
    if (!result || !(*result == expected)) throw std::logic_error("wrong result");
  }

  hoist::Strategy<Term> strategy;
  Term input;
  Term expected;
  /// From the text to the end of the first step.
  double load_seconds = 0;
  double step_nanoseconds = 1e30;
};

}  // namespace

int main() try {
  std::printf("%-13s %-10s %10s %12s %12s %6s\n", "rules", "strategy", "load 5000", "step of 50",
              "step of 5000", "ratio");
  for (const Shape& shape : {Shape{"own heads", own_head}, Shape{"shared heads", shared_heads}}) {
    for (const char* traversal : {"all", "tryAll", "innermost"}) {
      Problem small(shape, 50, traversal);
      Problem large(shape, 5000, traversal);
      for (int repetition = 0; repetition < repetitions; ++repetition) {
        small.measure();
        large.measure();
      }
      std::printf("%-13s %-10s %7.0f ms %9.0f ns %9.0f ns %6.2f\n", shape.name, traversal,
                  large.load_seconds * 1e3, small.step_nanoseconds, large.step_nanoseconds,
                  large.step_nanoseconds / small.step_nanoseconds);
    }
  }
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
