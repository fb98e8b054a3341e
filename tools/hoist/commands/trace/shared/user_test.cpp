#include "commands/trace/shared/user_test.hpp"

#include <string_view>

#include <hoist/support/diagnostic.hpp>
#include <hoist/support/files.hpp>

#include "common/interrupt.hpp"
#include "common/progress.hpp"

namespace hoist::cli {
namespace {

void replace_in_script(std::string& script, std::string_view from, std::string_view to) {
  for (std::size_t at = script.find(from); at != std::string::npos; at = script.find(from, at + to.size())) {
    script.replace(at, from.size(), to);
  }
}

/// The program reaches the test only as a file and as standard input, never as part of the command line.
std::string test_script(std::string command) {
  const bool lone_path =
      command.find('/') != std::string::npos && command.find_first_of(" \t\n;|&<>{$") == std::string::npos;
  if (lone_path) command += " {}";
  // Quotes around the mark, as `find -exec` has taught people to write, would undo those of the variable.
  replace_in_script(command, " '{}'", " {}");
  replace_in_script(command, " \"{}\"", " {}");
  replace_in_script(command, "{}", "\"$HOIST_PROGRAM\"");
  return command;
}

}  // namespace

void UserTest::add_to(Command& command) {
  command
      .option("--test", command_,
              "A shell command that exits with 0 on a good program. It gets the program on standard input, "
              "and in a file whose path is {}. $HOIST_INPUT is a file with the run's input")
      .value_name("COMMAND")
      .required();
  command.option("--timeout", timeout_seconds_, "A test that takes longer fails").value_name("SECONDS");
}

support::ProcessResult UserTest::run(const std::string& program, const std::string& input,
                                     const std::string& extension) const {
  const InterruptHold hold;
  const Progress progress("running the test");
  const support::TemporaryDirectory scratch;
  const std::string file = scratch.write("program" + extension, program);
  const std::string input_file = scratch.write("input" + extension, input);
  support::ProcessResult result =
      support::run_process({"/bin/sh", "-c", test_script(command_), "sh", file},
                           {.input = program,
                            .environment = {"HOIST_PROGRAM=" + file, "HOIST_INPUT=" + input_file},
                            .timeout_seconds = timeout_seconds_,
                            .cancel = &cancel_flag()});
  exit_on_interrupt();  // once the hold ends
  // The shell's own statuses for a command that it cannot find or start.
  if (result.status == 126 || result.status == 127) {
    throw support::InputError("cannot run the test: " + result.err.substr(0, result.err.find('\n')));
  }
  return result;
}

}  // namespace hoist::cli
