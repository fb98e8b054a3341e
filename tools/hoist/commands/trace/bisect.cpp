#include <unistd.h>

#include <iostream>

#include <hoist/support/diagnostic.hpp>
#include <hoist/support/files.hpp>
#include <hoist/support/process.hpp>
#include <hoist/trace/bisect.hpp>
#include <hoist/trace/show.hpp>

#include "commands/trace/shared/reading.hpp"
#include "common/command.hpp"
#include "common/interrupt.hpp"
#include "common/progress.hpp"

namespace hoist::cli {
namespace {

struct TraceBisectOptions {
  std::string file;
  std::string test;
  double timeout_seconds = 0;
};

void replace_in_script(std::string& script, std::string_view from, std::string_view to) {
  for (std::size_t at = script.find(from); at != std::string::npos; at = script.find(from, at + to.size())) {
    script.replace(at, from.size(), to);
  }
}

/// The program reaches the test only as a file and as standard input, never as part of the command line.
std::string bisect_script(std::string command) {
  const bool lone_path =
      command.find('/') != std::string::npos && command.find_first_of(" \t\n;|&<>{$") == std::string::npos;
  if (lone_path) command += " {}";
  // Quotes around the mark, as `find -exec` has taught people to write, would undo those of the variable.
  replace_in_script(command, " '{}'", " {}");
  replace_in_script(command, " \"{}\"", " {}");
  replace_in_script(command, "{}", "\"$HOIST_PROGRAM\"");
  return command;
}

support::ProcessResult run_bisect_test(const TraceBisectOptions& options, const std::string& program) {
  const InterruptHold hold;
  const Progress progress("running the test");
  const support::TemporaryDirectory scratch;
  const std::string file = scratch.write("program.txt", program);
  support::ProcessResult result = support::run_process(
      {"/bin/sh", "-c", bisect_script(options.test), "sh", file}, {.input = program,
                                                                   .environment = {"HOIST_PROGRAM=" + file},
                                                                   .timeout_seconds = options.timeout_seconds,
                                                                   .cancel = &cancel_flag()});
  exit_on_interrupt();  // once the hold ends
  // The shell's own statuses for a command that it cannot find or start.
  if (result.status == 126 || result.status == 127) {
    throw support::InputError("cannot run the test: " + result.err.substr(0, result.err.find('\n')));
  }
  return result;
}

int run_trace_bisect(const TraceBisectOptions& options) {
  trace::Trace trace = open_trace(options.file);
  // The last run that fails is that of the step found.
  std::string complaint;
  const trace::Bisection found = trace::bisect(trace, [&](trace::NodeId program, std::size_t step) {
    const support::ProcessResult result = run_bisect_test(options, program_text(trace, program));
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
  command
      .option("--test", options.test,
              "A shell command that exits with 0 on a good program. It gets the program on standard input, "
              "and in a file whose path is {}")
      .value_name("COMMAND")
      .required();
  command.option("--timeout", options.timeout_seconds, "A test that takes longer fails")
      .value_name("SECONDS");
  command.run([&options] { return run_trace_bisect(options); });
}

}  // namespace hoist::cli
