#include <filesystem>
#include <iostream>

#include <hoist/core.hpp>
#include <hoist/tym/compiler.hpp>

#include "common/command.hpp"
#include "common/interrupt.hpp"
#include "common/run_flags.hpp"
#include "common/run_progress.hpp"

namespace hoist::cli {
namespace {

struct TymOptions {
  std::string input;
  std::string output;
  bool build = false;
  bool export_all = false;
  bool no_optimise = false;
  RunFlags run;
};

int build_tym(const tym::Program& program, const std::string& cpp, const TymOptions& options) {
  const std::filesystem::path beside =
      options.output.empty() || options.output == "-" ? options.input : options.output;
  const std::string path = (beside.parent_path() / (program.name + ".oct")).string();
  const support::ProcessResult built =
      with_progress("running mkoctfile", [&] { return tym::build_oct_file(cpp, path, &cancel_flag()); });
  // Ctrl-C at a terminal may end mkoctfile before we do.
  const bool cancelled = !built.succeeded() && interrupted();
  if (!cancelled) std::cerr << built.out << built.err;
  if (built.succeeded()) return exit_done;
  std::cerr << (cancelled ? "error: cancelled" : "error: mkoctfile failed") << "; " << path
            << " was not written\n";
  return cancelled ? exit_limit : exit_failed;
}

int compile_tym(TymOptions& options) {
  tym::Program program =
      tym::read_program(support::read_source(options.input),
                        options.export_all ? tym::Export::all_functions : tym::Export::main_function);
  for (const support::Diagnostic& warning : program.warnings) std::cerr << warning.render();

  const Strategy<tym::Tree> strategy = options.no_optimise ? Strategy<tym::Tree>(id) : tym::optimiser();
  const RewriteResult<tym::Tree> result = [&] {
    const RunOptions run_options = options.run.start<tym::Tree>();
    const Progress progress = run_progress(options.run.shown("optimising"), run_options);
    return hoist::run(strategy, program.tree, run_options);
  }();
  if (!result) return report_failure(result);
  exit_on_interrupt();
  program.tree = *result;

  const std::string cpp = tym::to_cpp(program);
  if (!options.output.empty() || !options.build) {
    write_output(options.output.empty() ? "-" : options.output, cpp);
  }
  return options.build ? build_tym(program, cpp, options) : exit_done;
}

}  // namespace

void add_tym_compile(Commands& commands) {
  Command& command =
      commands.add("tym", "Compile typed Matlab to an Octave oct-file", "hoist tym mandelbrot.tym --build");
  auto& options = command.state<TymOptions>();
  command.positional("FILE", options.input, "A .tym or .tm file, or - for standard input").required();
  command.option("-o,--output", options.output, "Write the C++ here, not to standard output")
      .value_name("F.cpp");
  command.flag("--build", options.build,
               "Run mkoctfile: FUNCTION.oct goes beside F.cpp, or else beside FILE");
  command.flag("--export-all", options.export_all,
               "Let Octave call every function of the file, through autoload");
  command.flag("--no-optimise", options.no_optimise, "Translate the program as it is written");
  options.run.add_to(command);
  command.run([&options] { return compile_tym(options); });
}

}  // namespace hoist::cli
