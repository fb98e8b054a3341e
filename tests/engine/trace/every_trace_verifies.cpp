// Random strategies on random terms.
#ifdef HOIST_HAS_BUILTIN

#include <doctest/doctest.h>

#include <map>
#include <random>

#include <hoist/builtin.hpp>
#include <hoist/builtin/replay.hpp>
#include <hoist/term/parser.hpp>
#include <hoist/trace/origin.hpp>

#include "session.hpp"

namespace trace_test {
namespace {

constexpr const char* varied_pack = R"(
import lambda
rule copy: twice(?x) => pair(?x, ?x)
rule dropZero: ?x + 0 => ?x
rule unwrap: same(?x) => ?x
rule rename: f => g
rule open: g => fun x => f(x)
rule inside: f(?x) => g(?y) where ?y = tidy(?x)
function first(pair(?x, ?)) = ?x
rule project: g(?p) => $(first(?p))
strategy tidy = topdown(dropZero <+ eta <+ inside)
)";

struct Run {
  std::string input;
  std::string strategy;
};

class RandomRuns {
 public:
  Run run(bool is_long) {
    Run made{term(4), "tryAll(beta <+ copy) ; " + strategy(2)};
    if (is_long) made.strategy += " ; " + strategy(3);
    return made;
  }

  std::string term(int depth, int binders = 0) {
    const auto part = [&] { return term(depth - 1, binders); };
    const auto bound = [&] { return "v" + std::to_string(binders); };
    if (depth == 0)
      return binders > 0 && below(2) == 0 ? "v" + std::to_string(below(binders))
                                          : one_of({"a", "f", "g", "0"});
    const std::size_t kind = below(9);
    if (kind < 3) return one_of({"twice", "twice", "f", "g"}) + '(' + part() + ')';
    if (kind == 3) return '(' + part() + " + 0)";
    const std::string head = kind == 4   ? "(fun " + bound() + " => f(" + bound() + "))"
                             : kind == 5 ? "same(f)"
                             : kind == 6 ? "(fun " + bound() + " => " + term(depth - 1, binders + 1) + ')'
                             : kind == 7 ? '(' + part() + ')'
                                         : "(fun " + bound() + " => pair(" + bound() + ", " + bound() + "))";
    return head + '(' + part() + ')';
  }

  std::string strategy(int depth) {
    if (depth == 0)
      return one_of({"copy", "dropZero", "unwrap", "rename", "open", "beta", "eta", "inside", "project",
                     "(eta <+ unwrap)", "(beta <+ copy)"});
    const std::string inner = strategy(depth - 1);
    const std::size_t kind = below(10);
    if (kind < 6)
      return one_of({"norm", "innermost", "topdown", "bottomup", "tryAll", "tryAll", "all", "some", "try"}) +
             '(' + inner + ')';
    if (kind == 6) return "try(tryAll(" + inner + ") ; fail)";
    if (kind == 7) return "best(size, id, " + inner + ", " + strategy(depth - 1) + ')';
    return '(' + inner + (kind == 8 ? " ; " : " <+ ") + strategy(depth - 1) + ')';
  }

 private:
  std::size_t below(std::size_t end) { return random_() % end; }
  std::string one_of(const std::vector<std::string>& choices) { return choices[below(choices.size())]; }

  std::mt19937 random_{20'261};
};

TEST_CASE("every trace verifies, under sharing, undone branches and applications whose heads change") {
  hoist::pack::Library library(hoist::builtin::registry());
  library.load_text("varied", varied_pack);
  const hoist::test::TemporaryDirectory folder;
  RandomRuns random;
  std::map<std::string, int> seen;
  const std::vector<Run> known = {{"(fun y => pair(y, y))((fun x => f(x))(0))", "beta ; norm(eta)"},
                                  {"twice(same(f)(same(f)(g)))", "copy ; best(size, id, norm(unwrap))"}};
  for (std::size_t round = 0; round < 1500; ++round) {
    const Run run = round < known.size() ? known[round] : random.run(round % 2 == 1);
    const std::string& input = run.input;
    const std::string& strategy = run.strategy;
    CAPTURE(input);
    CAPTURE(strategy);
    static_cast<void>(hoist::trace::record(folder.file("t"), library.strategy(strategy),
                                           hoist::term::parse(input), {.fuel = 150},
                                           hoist::builtin::record_options(library, strategy)));
    hoist::trace::Trace trace = hoist::trace::read(folder.file("t"));
    CHECK(hoist::builtin::verify(trace, library).problem == "");
    CHECK(contains(hoist::trace::describe_origin(trace, trace.last, {}), "from the input"));
    for (const hoist::trace::Event& event : trace.events)
      ++seen[event.undone ? "undone" : event.call ? "calls" : std::string(to_string(event.kind))];
  }
  for (const char* kind : {"step", "reuse", "edit", "undone", "calls"})
    CHECK_MESSAGE(seen[kind] >= 10, std::string(kind));
}

}  // namespace
}  // namespace trace_test

#endif
