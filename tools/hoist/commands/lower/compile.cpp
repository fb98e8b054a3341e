#include <optional>
#include <string>
#include <vector>

#include <hoist/loops/passes.hpp>

#include "commands/lower/compiling/compile_flags.hpp"

#include "common/interrupt.hpp"
#include "common/progress.hpp"

namespace hoist::cli {
namespace {

struct CompileArguments {
  CompileFlags program;
  std::string name = "kernel";
  std::string output = "-";
  std::string loop_trace;
  bool takes_workspace = false;
};

int run_compile(CompileArguments& arguments) {
  int status = exit_done;
  if (auto function = arguments.program.lower(arguments.name, status, false)) {
    function->takes_workspace = arguments.takes_workspace;
    std::optional<trace::Recorder<loops::Node>> recorder;
    RunOptions options;
    if (!arguments.loop_trace.empty()) {
      options.cancel = &cancel_flag();
      options.observers.push_back(&recorder.emplace(arguments.loop_trace));
    }
    std::string source;
    std::vector<std::string> warnings;
    if (function->output != lower::exact_output_type(function->signature)) {
      warnings.push_back("the result, of type " + function->signature.result.to_string() +
                         ", is written as " + std::string(array::scalar_name(function->output)) +
                         ", which rounds large integers");
    }
    try {
      const Progress progress(arguments.loop_trace == "-" ? nullptr : "optimising the loops");
      source = lower::generate_c(*function, options, warnings);
    } catch (const support::InputError&) {
      if (!interrupted()) throw;
    }
    exit_on_interrupt();
    print_warnings(warnings);
    write_output(arguments.output, source);
  }
  return status;
}

}  // namespace

void add_lower_compile(Commands& commands) {
  Command& command =
      commands.add("compile", "Rewrite an array program, and write it as one C function",
                   "hoist compile -s gemm examples/arrays/matmul.term --name matmul -o matmul.c");
  auto& arguments = command.state<CompileArguments>();
  arguments.program.add_to(command);
  command.option("--name", arguments.name, "The function's name (default: kernel)").value_name("NAME");
  command.option("-o,--output", arguments.output, "The C file (default: standard output)").value_name("F.c");
  command.flag("--workspace", arguments.takes_workspace,
               "Also write NAME_in, which keeps its temporaries in the caller's memory");
  command.option("--trace-loops", arguments.loop_trace, "Write a trace of the passes over the loops")
      .value_name("FILE");
  command.run([&arguments] { return run_compile(arguments); });
}

}  // namespace hoist::cli
