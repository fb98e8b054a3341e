#include <optional>
#include <string>
#include <vector>

#include <hoist/lower/executable.hpp>

#include "commands/lower/compiling/compile_flags.hpp"
#include "commands/lower/compiling/data_files.hpp"

#include "common/interrupt.hpp"
#include "common/progress.hpp"

namespace hoist::cli {
namespace {

struct RunProgramArguments {
  CompileFlags program;
  std::vector<std::string> data;
  std::string output = "-";
};

/// The executable's folder is gone on return, before a closed pipe can end the process.
lower::Tensor build_and_run(const lower::Function& function, const std::vector<lower::Input>& inputs) {
  const InterruptHold hold;
  Progress progress("compiling the C");
  const lower::Executable executable(function);
  if (interrupted()) return {};
  progress.now("running the program");
  return executable.run(inputs);
}

int run_program(RunProgramArguments& arguments) {
  int status = exit_done;
  const std::optional<lower::Function> function = arguments.program.lower("kernel", status);
  if (!function) return status;
  const array::Signature& signature = function->signature;
  check_output_path(arguments.output, signature.result);

  std::vector<lower::Input> inputs;
  for (const std::string& path : arguments.data) {
    const Progress progress(path == "-" ? nullptr : "reading the data");
    const bool has_parameter = inputs.size() < signature.parameters.size();
    inputs.push_back(
        {path,
         read_tensor(path, has_parameter ? signature.parameters[inputs.size()].type.shape().size() : 0)});
  }
  (void)lower::match_inputs(signature, inputs);  // before the wait for the C compiler
  write_tensor(arguments.output, build_and_run(*function, inputs), function->output);
  return exit_done;
}

}  // namespace

void add_lower_run(Commands& commands) {
  Command& command =
      commands.add("run", "Compile an array program, and run it on data files",
                   "hoist run -s separable examples/arrays/binomial.term photo.png -o blurred.png");
  auto& arguments = command.state<RunProgramArguments>();
  arguments.program.add_to(command);
  command.positional("DATA", arguments.data, "A .npy, CSV, PGM or PNG file for each parameter, in order");
  command.option("-i,--input", arguments.data, "The same as DATA, for a program that is given with -e")
      .value_name("FILE");
  command
      .option("-o,--output", arguments.output,
              "A .npy, .csv, .pgm or .png file (default: CSV on standard output)")
      .value_name("FILE");
  command.run([&arguments] { return run_program(arguments); });
}

}  // namespace hoist::cli
