#include "commands/trace/shared/graph_traces.hpp"

#include <filesystem>
#include <iostream>

#include <hoist/support/diagnostic.hpp>
#include <hoist/support/process.hpp>

namespace hoist::cli {
namespace {

support::ProcessResult run_adapter(const trace::Trace& trace, std::vector<std::string> arguments) {
  if (!std::filesystem::is_regular_file(trace.file))
    throw support::InputError("to replay a graph's trace, give it as a file");
  const std::string name = "hoist-" + trace.header.codec.substr(trace.header.codec.find(':') + 1);
  const std::filesystem::path program =
      std::filesystem::read_symlink("/proc/self/exe").replace_filename(name);
  if (!std::filesystem::exists(program))
    throw support::InputError({}, "this trace needs " + program.string(),
                              "build it with scripts/build -DHOIST_ADAPTERS=ON");
  arguments.insert(arguments.begin(), {program, "--replay=" + trace.file});
  return support::run_process(arguments);
}

}  // namespace

std::string program_extension(const trace::Trace& trace) {
  const std::string& codec = trace.header.codec;
  return codec == "graph:llvm"   ? ".ll"
         : codec == "graph:mlir" ? ".mlir"
         : codec == "graph:onnx" ? ".onnx"
                                 : ".txt";
}

bool is_from_adapter(const trace::Trace& trace) { return trace.input && program_extension(trace) != ".txt"; }

int replay_by_adapter(const trace::Trace& trace, std::vector<std::string> arguments) {
  const support::ProcessResult result = run_adapter(trace, std::move(arguments));
  std::cout << result.out;
  std::cerr << result.err;
  return result.status;
}

std::string module_after(const trace::Trace& trace, std::size_t step) {
  support::ProcessResult result = run_adapter(trace, {"--at", std::to_string(step), "-o", "-"});
  if (!result.succeeded())
    throw support::InputError("cannot rebuild the module: " + result.err.substr(0, result.err.find('\n')));
  return std::move(result.out);
}

}  // namespace hoist::cli
