#include <unistd.h>

#include <iostream>

#include <hoist/trace/bisect.hpp>
#include <hoist/trace/show.hpp>

#include "commands/trace/shared/graph_traces.hpp"
#include "commands/trace/shared/reading.hpp"
#include "commands/trace/shared/user_test.hpp"
#include "common/command.hpp"

namespace hoist::cli {
namespace {

struct TraceBisectOptions {
  std::string file;
  UserTest test;
};

int run_trace_bisect(const TraceBisectOptions& options) {
  trace::Trace trace = open_trace(options.file);
  const auto text_of = [&](trace::NodeId program, std::size_t step) {
    return is_from_adapter(trace) ? module_after(trace, step) : program_text(trace, program);
  };
  const std::string input = text_of(program_after(trace, 0), 0);
  // The last run that fails is that of the step found.
  std::string complaint;
  const trace::Bisection found = trace::bisect(trace, [&](trace::NodeId program, std::size_t step) {
    const support::ProcessResult result =
        options.test.run(text_of(program, step), input, program_extension(trace));
    if (isatty(STDERR_FILENO) != 0)
      std::cerr << "after step " << step << (result.succeeded() ? ": passes\n" : ": fails\n");
    if (!result.succeeded()) complaint = result.out + result.err;
    return result.succeeded();
  });
  std::cerr << complaint;
  if (found.step.value_or(0) == 0) {
    std::cout << (found.step ? "the test fails on the input already\n"
                             : "the test passes on the input and on the result\n");
    return exit_failed;
  }
  std::cout << "the test first fails after step " << *found.step << " (" << found.runs << " runs)\n";
  trace::show(std::cout, trace, {.first_step = *found.step, .last_step = *found.step});
  return exit_done;
}

}  // namespace

void add_trace_bisect(Commands& commands) {
  Command& command = commands.add("trace bisect", "Find the first step after which a test fails",
                                  "hoist trace bisect t.jsonl --test 'hoist eval {} | grep -qx 42'");
  auto& options = command.state<TraceBisectOptions>();
  command.positional("FILE", options.file, "The trace").required();
  options.test.add_to(command);
  command.run([&options] { return run_trace_bisect(options); });
}

}  // namespace hoist::cli
