// The reference's examples of checking packs, of array programs and of the small compilers. As in main.cpp,
// each says whether it came to the result that it shows.

#include <map>
#include <string>
#include <utility>
#include <vector>

#include <hoist/array/interpreter.hpp>
#include <hoist/builtin.hpp>
#include <hoist/lint/check.hpp>
#include <hoist/lower/executable.hpp>
#include <hoist/mote/compiler.hpp>
#include <hoist/rec/rec.hpp>
#include <hoist/tym/compiler.hpp>
#include <hoist/verify/sound.hpp>

#include "report.hpp"

using hoist::Term;
using hoist::support::make_source;
using hoist::term::parse;

namespace {

// clang-format off
//! [check]
bool check_example() {
  hoist::pack::Library library;
  const hoist::pack::Pack& pack = library.load_text("mine", R"(
    rule dropZero: ?x + 0 => ?x
    test dropZero: a + 0 => a
    test dropZero: 0 + a => a)");
  const hoist::pack::CheckReport report = hoist::pack::check(library, pack);
  return report.tests_passed == 1 && report.tests_failed == 1;
}
//! [check]

//! [check_soundness]
bool soundness_example() {
  using Status = hoist::pack::RuleVerdict::Status;
  hoist::pack::Library library(hoist::builtin::registry());
  const hoist::pack::Pack& pack = library.load_text("mine", R"(
    rule right: ?x + ?x => 2 * ?x
    rule wrong: ?x - ?y => ?y - ?x)");
  const auto verdicts = hoist::pack::check_soundness(library, pack);
  return verdicts.at(0).status == Status::passed && verdicts.at(1).status == Status::refuted;
}
//! [check_soundness]

//! [Specification]
bool rec_example() {
  const hoist::pack::rec::Specification specification = hoist::pack::rec::load(make_source("twice.rec", R"(
    REC-SPEC Twice
    SORTS Nat
    CONS  z : -> Nat  s : Nat -> Nat
    OPNS  twice : Nat -> Nat
    VARS  N : Nat
    RULES twice(z) -> z
          twice(s(N)) -> s(s(twice(N)))
    EVAL  twice(s(z))
    END-SPEC)"));
  return *specification.rules.innermost()(specification.terms.at(0)) == parse("s(s(z))");
}
//! [Specification]

//! [evaluate]
bool evaluate_example() {
  return hoist::array::evaluate(parse("map(fun x => x * x, [1, 2, 3])")) == parse("[1, 4, 9]");
}
//! [evaluate]

//! [Executable]
bool executable_example() {
  const hoist::pack::Library library(hoist::builtin::registry());
  const Term program = parse("fun (xs : [N]f32) => map(fun x => x * x, xs)");
  const Term lowered = *library.strategy("lowerToC")(program);
  const hoist::lower::Function function = hoist::lower::to_loops(lowered, "squares");
  const std::string c_source = hoist::lower::generate_c(function);  // for a build of your own

  const hoist::lower::Executable executable(function, {"-O2"});
  const std::vector<hoist::lower::Input> inputs = {{"xs", {.shape = {3}, .values = {1, 2, 3}}}};
  return c_source.find("void squares(") != std::string::npos &&
         executable.run(inputs).values == std::vector<double>{1, 4, 9};
}
//! [Executable]

//! [tym]
bool tym_example() {
  hoist::tym::Program program = hoist::tym::read_program(make_source("twice.tym", R"(
    function real y = twice(real x)
      y = 2 * x;
    end)"));
  program.tree = *hoist::tym::optimiser()(program.tree);
  const std::string cpp = hoist::tym::to_cpp(program);  // build_oct_file(cpp, "twice.oct") builds it for Octave
  return program.name == "twice" && cpp.find("f_twice") != std::string::npos;
}
//! [tym]

//! [mote]
bool mote_example() {
  std::map<std::string, hoist::support::SourcePtr> files = {
      {"pipeline.py", make_source("pipeline.py", "[meter.read]\n")},
      {"meter.py", make_source("meter.py", R"(
@flow
def read() -> void:
    samples: float[8]
    for i in range(8):
        samples[i] = i
    printf("%.1f\n", sum(samples))
)")}};
  const hoist::mote::Compilation done =
      hoist::mote::compile([&](const std::string& name) { return files[name]; }, {.passes = 1});
  return done.memory.bytes == 32 && done.c_source.find("int main") != std::string::npos;
}
//! [mote]
// clang-format on

}  // namespace

int main() {
  const std::vector<std::pair<const char*, bool>> outcomes = {{"check", check_example()},
                                                              {"check_soundness", soundness_example()},
                                                              {"Specification", rec_example()},
                                                              {"evaluate", evaluate_example()},
                                                              {"Executable", executable_example()},
                                                              {"tym", tym_example()},
                                                              {"mote", mote_example()}};
  return report_examples(outcomes);
}
