#include <algorithm>
#include <cmath>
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
  const lower::Executable executable =
      with_progress("compiling the C", [&] { return lower::Executable(function); });
  if (interrupted()) return {};
  print_warnings(executable.warnings());
  const Progress progress("running the program");
  return executable.run(inputs);
}

/// Integers among floats are computed as doubles. They are written as floats where that loses nothing.
array::Scalar written_type(const lower::Function& function, const lower::Tensor& result) {
  const auto is_float = [](double value) { return std::isnan(value) || static_cast<float>(value) == value; };
  const bool fits = function.output == array::Scalar::f64 &&
                    lower::output_type(function.signature) == array::Scalar::f32 &&
                    std::ranges::all_of(result.values, is_float);
  return fits ? array::Scalar::f32 : function.output;
}

int run_program(RunProgramArguments& arguments) {
  int status = exit_done;
  const std::optional<lower::Function> function = arguments.program.lower("kernel", status, true);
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
  const lower::Tensor result = build_and_run(*function, inputs);
  write_tensor(arguments.output, result, written_type(*function, result));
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
