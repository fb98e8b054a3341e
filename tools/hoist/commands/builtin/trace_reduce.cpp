#include <iostream>

#include <hoist/builtin.hpp>
#include <hoist/builtin/reduce.hpp>
#include <hoist/support/files.hpp>
#include <hoist/term/printer.hpp>
#include <hoist/trace/show.hpp>

#include "commands/trace/shared/reading.hpp"
#include "commands/trace/shared/user_test.hpp"
#include "common/command.hpp"
#include "common/interrupt.hpp"

namespace hoist::cli {
namespace {

struct TraceReduceOptions {
  std::string file;
  UserTest test;
  std::string output;
  builtin::ReduceOptions reduce{.run = {.fuel = 10'000'000}};
};

void print_reduction(const TraceReduceOptions& options, const trace::Trace& whole,
                     const builtin::Reduction& reduced) {
  const pack::Library library = builtin::carried_packs(whole.header, builtin::registry(), reduced.without);
  const std::string& strategy = whole.header.strategy;
  std::cout << "strategy  " << trace::printable(strategy) << "\ninput     " << term::print(reduced.input)
            << "\nresult    " << term::print(reduced.result) << '\n';
  for (const std::string& rule : reduced.without)
    std::cout << (&rule == reduced.without.data() ? "without   " : ", ") << trace::printable(rule);
  if (!reduced.without.empty()) std::cout << '\n';
  for (const std::string& rule : reduced.rules) {
    const auto definition = builtin::definition_of(library, rule);
    std::cout << '\n'
              << (definition ? "# " + trace::printable(definition->place) + '\n' + definition->text
                             : trace::printable(rule))
              << '\n';
  }

  const support::TemporaryDirectory scratch;
  const std::string path = scratch.write("reduced.jsonl", "");
  static_cast<void>(trace::record(path, library.strategy(strategy), reduced.input, options.reduce.run,
                                  builtin::record_options(library, strategy)));
  trace::Trace small = trace::read(path);
  trace::show(std::cout << '\n', small);
  if (!options.output.empty()) write_output(options.output, support::read_bytes(path));
}

int run_trace_reduce(const TraceReduceOptions& options) {
  const trace::Trace trace = open_trace(options.file);
  // The last run that counts is that of the reduction.
  std::string complaint;
  const char* verdict = "the strategy gives no result to test";
  const auto goes_wrong = [&](const Term& input, const Term& result) {
    const std::string before = term::print(input) + '\n';
    const support::ProcessResult after = options.test.run(term::print(result) + '\n', before);
    verdict = after.succeeded() ? "the test passes on the result" : "the test fails on the input already";
    // A smaller input may be no good program at all, and would then fail whatever the rules do.
    if (after.succeeded() || !options.test.run(before, before).succeeded()) return false;
    complaint = after.out + after.err;
    return true;
  };
  const std::optional<builtin::Reduction> reduced =
      builtin::reduce(trace, builtin::registry(), goes_wrong, options.reduce);
  if (!reduced) {
    std::cout << verdict << '\n';
    return exit_failed;
  }
  std::cerr << complaint;
  if (!reduced->is_finished)
    warn_about_trace("a smaller run may go wrong too: raise --tries to look further");
  print_reduction(options, trace, *reduced);
  return exit_done;
}

}  // namespace

void add_builtin_trace_reduce(Commands& commands) {
  Command& command = commands.add(
      "trace reduce", "Shrink the input and the rules while a test still fails",
      "hoist trace reduce t.jsonl --test 'test \"$(hoist eval {})\" = \"$(hoist eval $HOIST_INPUT)\"'");
  auto& options = command.state<TraceReduceOptions>();
  command.positional("FILE", options.file, "The trace").required();
  options.test.add_to(command);
  command.option("-o,--output", options.output, "Write the trace of the reduced run").value_name("F");
  command.option("--tries", options.reduce.max_tries, "How many smaller runs to try (default 10000)")
      .value_name("N");
  command.option("--fuel", options.reduce.run.fuel, "Fuel for each run (default 10000000)").value_name("N");
  command.run([&options] { return run_trace_reduce(options); });
}

}  // namespace hoist::cli
