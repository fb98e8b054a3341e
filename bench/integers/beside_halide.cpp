// bench_integers FILE...
//
// Simplifies each line of each file, a condition over integers, by `simplifyIntegers` on terms and on
// Halide's Expr, and by Halide's own `simplify`. On terms it also runs interpreted, step by step, and traced.
// Every result must have the input's value at random points, and hoist's must all be the same. If a file with
// the extension .truth stands beside it, with `true`, `false`, `unknown` or another word for each line, every
// verdict must agree with that too.

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <filesystem>
#include <map>
#include <random>
#include <sstream>
#include <string>
#include <vector>

#include "halide/mapping.hpp"
#include "hoist/builtin.hpp"
#include "hoist/builtin/replay.hpp"
#include "hoist/pack/embed.hpp"
#include "hoist/support/files.hpp"
#include "hoist/support/source.hpp"
#include "hoist/term/binders.hpp"
#include "hoist/term/parser.hpp"
#include "hoist/term/printer.hpp"

namespace {

using Halide::Expr;
using hoist::Term;
using hoist::support::InputError;
namespace ir = Halide::Internal;

constexpr int runs = 5;
constexpr int points = 3;

Expr expr_of(const Term& term) {
  using Subject = hoist::pack::detail::TreeSubject<Expr>;
  static const hoist::pack::Mapping<Expr> mapping = on_halide::mapping();
  std::vector<Expr> children;
  for (const Term& child : term.children()) children.push_back(expr_of(child));
  if (term.name() == "neg" && children.size() == 1) return 0 - children[0];
  std::vector<Subject::Node> nodes;
  nodes.reserve(children.size());
  for (const Expr& child : children) nodes.push_back(Subject::at(child));
  hoist::Traversal<Expr> traversal;
  Subject subject(mapping, traversal);
  const std::optional<Subject::Node> made = subject.make(term, nodes);
  if (!made) throw InputError("Halide has no expression over Int(32) for " + hoist::term::print(term));
  return Subject::handle(*made);
}

struct Problem {
  std::string place;
  Term term;
  Expr expr;
  /// Empty if it is not known.
  std::string truth;
};

std::string text_of(const std::string& file) { return hoist::support::read_source(file)->text; }

std::vector<Problem> read_problems(const std::string& file) {
  const std::string truth_file = std::filesystem::path(file).replace_extension(".truth");
  std::istringstream truths(std::filesystem::exists(truth_file) ? text_of(truth_file) : "");
  std::istringstream lines(text_of(file));
  std::vector<Problem> problems;
  int number = 0;
  for (std::string line; std::getline(lines, line);) {
    const std::string place = file + ":" + std::to_string(++number);
    if (line.find_first_not_of(" \t\r") == std::string::npos) continue;
    try {
      const Term term = hoist::term::parse(line);
      problems.push_back({place, term, expr_of(term), ""});
    } catch (const InputError& error) {
      throw InputError(place + ": " + error.diagnostics().front().message);
    }
    truths >> problems.back().truth;
  }
  if (problems.empty()) throw InputError(file + " has no expressions");
  return problems;
}

bool is_right(const Problem& problem, const Expr& result) {
  if (ir::is_const(result) && !problem.truth.empty() && problem.truth != "unknown" &&
      problem.truth != (ir::is_const_one(result) ? "true" : "false"))
    return false;
  std::mt19937 random(1);  // NOLINT(cert-msc32-c,cert-msc51-cpp): the same points on every run
  for (int point = 0; point < points; ++point) {
    std::map<std::string, Expr> values;
    hoist::term::for_each_subterm(problem.term, [&](const Term& part, std::uint32_t) {
      if (part.is_symbol())
        values.try_emplace(std::string(part.name()), static_cast<int>(random() % 101) - 50);
      return true;
    });
    const auto value_of = [&](const Expr& e) { return ir::simplify(ir::substitute(values, e)); };
    if (!ir::equal(value_of(problem.expr), value_of(result))) return false;
  }
  return true;
}

struct Score {
  int found_true = 0;
  int found_false = 0;
  int wrong = 0;
  double microseconds = 1e300;
  std::vector<Expr> results;
};

/// `simplify` is timed, at its best of several runs; `convert` makes an Expr of what it gives.
template <class Simplify, class Convert>
Score measure(const std::vector<Problem>& problems, const Simplify& simplify, const Convert& convert) {
  Score score;
  std::vector<decltype(simplify(problems.front()))> results;
  results.reserve(problems.size());
  for (int run = 0; run < runs; ++run) {
    results.clear();
    const auto start = std::chrono::steady_clock::now();
    for (const Problem& problem : problems) results.push_back(simplify(problem));
    const std::chrono::duration<double, std::micro> elapsed = std::chrono::steady_clock::now() - start;
    score.microseconds = std::min(score.microseconds, elapsed.count() / static_cast<double>(problems.size()));
  }
  for (std::size_t i = 0; i < problems.size(); ++i) {
    const Expr result = score.results.emplace_back(convert(results[i]));
    if (!result.defined() || !is_right(problems[i], result)) {
      std::fprintf(stderr, "%s: %s\n", problems[i].place.c_str(),
                   result.defined() ? "wrong result" : "no result");
      ++score.wrong;
    } else if (result.type().is_bool() && ir::is_const(result)) {
      ++(ir::is_const_one(result) ? score.found_true : score.found_false);
    }
  }
  return score;
}

/// The number of wrong results.
int compare(const std::string& file, const hoist::Strategy<Term>& on_terms,
            const hoist::Strategy<Term>& interpreted, const hoist::Strategy<Expr>& on_exprs) {
  const std::vector<Problem> problems = read_problems(file);
  const auto as_it_is = [](const Expr& result) { return result; };
  const Score halide = measure(
      problems, [](const Problem& problem) { return ir::simplify(problem.expr); }, as_it_is);
  const auto measure_on_terms = [&](const hoist::Strategy<Term>& strategy) {
    return measure(
        problems, [&](const Problem& problem) { return strategy(problem.term).value_or(Term()); },
        [](const Term& result) { return result ? expr_of(result) : Expr(); });
  };
  const Score terms = measure_on_terms(on_terms);
  const Score bytecode = measure_on_terms(interpreted);
  const Score plain = [&] {
    const hoist::pack::general::StepByStep off_the_machine;
    return measure_on_terms(on_terms);
  }();
  const Score exprs = measure(
      problems,
      [&](const Problem& problem) {
        const auto result = on_exprs(problem.expr);
        return result ? *result : Expr();
      },
      as_it_is);

  std::printf("%s: %zu expressions\n%-16s %6s %6s %6s %9s %10s\n", file.c_str(), problems.size(), "", "true",
              "false", "wrong", "us each", "to Halide");
  int wrong = 0;
  for (auto [name, score] : {std::pair{"Halide", halide},
                             {"hoist on terms", terms},
                             {"hoist on Expr", exprs},
                             {"interpreted", bytecode},
                             {"step by step", plain}}) {
    for (std::size_t i = 0; i < problems.size() && name != std::string_view("Halide"); ++i) {
      if (ir::equal(score.results[i], plain.results[i])) continue;
      std::fprintf(stderr, "%s: %s differs from step by step\n", problems[i].place.c_str(), name);
      ++score.wrong;
    }
    wrong += score.wrong;
    std::printf("%-16s %6d %6d %6d %9.1f %10.2f\n", name, score.found_true, score.found_false, score.wrong,
                score.microseconds, score.microseconds / halide.microseconds);
  }
  return wrong;
}

/// Times one run over all the conditions, off the machine and with a trace. The number of wrong results.
int compare_traced(const std::string& file, const hoist::pack::Library& library) {
  std::vector<Term> conditions;
  for (const Problem& problem : read_problems(file)) conditions.push_back(problem.term);
  const Term all = Term::list(conditions);
  conditions.clear();
  const std::string expression = "all(simplifyIntegers)";
  const hoist::Strategy<Term> strategy = library.strategy(expression);
  const Term expected = *strategy(all);
  const hoist::support::TemporaryDirectory folder;
  const hoist::pack::general::StepByStep off_the_machine;
  int wrong = 0;
  const auto seconds_for = [&](bool is_traced, bool has_calls) {
    double best = 1e300;
    for (int run = 0; run < runs; ++run) {
      hoist::trace::RecordOptions options = hoist::builtin::record_options(library, expression);
      if (!has_calls) options.record_calls = {};
      std::filesystem::remove(folder.file("run.jsonl"));
      const auto start = std::chrono::steady_clock::now();
      const auto result = is_traced
                              ? hoist::trace::record(folder.file("run.jsonl"), strategy, all, {}, options)
                              : strategy(all);
      best = std::min(best, std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
      wrong += result.value_or(Term()) == expected ? 0 : 1;
    }
    return best;
  };
  const double untraced = seconds_for(false, false);
  std::printf(
      "in one run, step by step: %.2f s; with a trace of the steps, %.2f times that; with the calls too, "
      "%.2f\n",
      untraced, seconds_for(true, false) / untraced, seconds_for(true, true) / untraced);
  return wrong;
}

}  // namespace

int main(int argc, char** argv) {
  if (argc < 2) {
    std::fputs("usage: bench_integers FILE...  (a condition over integers on each line)\n", stderr);
    return 2;
  }
  try {
    hoist::pack::Library library(hoist::builtin::registry());
    library.load("integers");
    const hoist::Strategy<Term> on_terms = library.strategy("simplifyIntegers");
    const hoist::Strategy<Expr> on_exprs =
        hoist::pack::embed(library, "simplifyIntegers", on_halide::mapping());
    hoist::pack::Registry without_code = hoist::builtin::registry();
    without_code.set_native_code(nullptr);
    const hoist::Strategy<Term> interpreted =
        hoist::pack::Library(without_code).strategy("integers.simplifyIntegers");
    int wrong = 0;
    for (int i = 1; i < argc; ++i) {
      wrong += compare(argv[i], on_terms, interpreted, on_exprs);
      wrong += compare_traced(argv[i], library);
    }
    return wrong == 0 ? 0 : 1;
  } catch (const InputError& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 2;
  }
}
